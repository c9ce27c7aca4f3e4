// In a real window, Chromium drops all input to a new page until it has painted something, or for half a second.
import { nextFrame } from '../dom/animation';
import { pageRoot, textNodesIn } from '../dom/flat-tree';
import { isReadable } from '../dom/visibility';

/** The browser's 500 ms, and a few frames for it to notice that they are over. */
const HOLD_MS = 550;

function isHeld(): boolean {
  const [timing] = performance.getEntriesByType('navigation') as PerformanceNavigationTiming[];
  // The hold begins when the page can first be drawn, which is no later than its load event.
  const since = Math.max(timing?.responseStart ?? 0, timing?.domInteractive ?? 0, timing?.loadEventStart ?? 0);
  if (performance.now() > since + HOLD_MS || performance.getEntriesByType('paint').length > 0) return false;
  // That entry comes a frame or two after the paint, so text is taken as proof without it.
  return !textNodesIn(pageRoot()).some(
    ({ data, parentElement }) => data.trim() && parentElement && isReadable(parentElement),
  );
}

/** Waits out the hold, which a page with only a blank canvas gets in full. */
export async function awaitFirstPaint(): Promise<void> {
  while (window === top && !document.hidden && isHeld()) await nextFrame();
}
