// Waiting for frames, and finding the animations that are worth waiting for.
import { observedRoots } from './mutations';

const LONGEST_ANIMATION_MS = 2000;
const COSMETIC =
  /color|shadow|^(background|outline|fill|stroke|filter|textDecoration|offset|computedOffset|easing|composite)|Radius/i;

export function nextFrame(): Promise<void> {
  return new Promise((resolve) => {
    if (!document.hidden) {
      requestAnimationFrame(() => resolve());
      // Frames stop in a frame that is scrolled out of view.
      setTimeout(resolve, 60);
      return;
    }
    // With no debugger a background tab has no frames, and its timers tick once a second.
    const { port1, port2 } = new MessageChannel();
    const until = performance.now() + 8;
    port1.onmessage = () => (performance.now() < until ? port2.postMessage(0) : resolve(port1.close()));
    port2.postMessage(0);
  });
}

/** Running animations that will end soon, and that move, size or fade something. */
export function finiteAnimations(): Animation[] {
  if (document.hidden) return [];
  const matters = (animation: Animation): boolean => {
    const { effect } = animation;
    if (animation.playState !== 'running' || !(effect instanceof KeyframeEffect)) return false;
    const { endTime } = effect.getComputedTiming();
    if (typeof endTime !== 'number' || endTime > LONGEST_ANIMATION_MS) return false;
    return effect.getKeyframes().some((frame) => Object.keys(frame).some((property) => !COSMETIC.test(property)));
  };
  return observedRoots()
    .slice(0, 300)
    .flatMap((root) => root.getAnimations().filter(matters));
}

export async function awaitFrames(count: number): Promise<void> {
  for (let left = count; left > 0; left--) await nextFrame();
}
