// One phase of the raw mouse: a move, a press, a release or a turn of the wheel.
import type { Point } from '../../shared/protocol';
import { dragEvent, interceptDrags, mouseEvent } from '../cdp/input';
import { modifierBits } from '../cdp/key-chords';
import { callPage } from '../frames/call-page';
import { ignore } from '../signal';
import type { CallContext } from '../tabs/call-context';
import type { ActionState } from './action-state';
import { BUTTONS } from './click';
import { requireTrustedInput, sendInput } from './send-input';

/** Three notches of a common wheel. */
const WHEEL_PIXELS = 360;

export async function mouse(ctx: CallContext, action: ActionState): Promise<void> {
  const { phase, path = [], delta, clicks: clickCount = 1 } = action.request;
  const point = action.request.point as Point;
  const modifiers = modifierBits(action.request.modifiers);
  const button = (action.request.button ?? 'left') as keyof typeof BUTTONS;
  const held = { button, buttons: BUTTONS[button].bit, force: 0.5, modifiers };
  const send = async (...commands: Parameters<typeof sendInput>[1][]): Promise<void> => {
    if (!(await sendInput(ctx, ...commands))) throw new Error('the debugger was detached');
  };
  if (phase === 'wheel') {
    await send(mouseEvent('mouseWheel', point, { deltaX: delta?.x ?? 0, deltaY: delta?.y ?? 0, modifiers }));
    // The browser starts to scroll a few frames later.
    await callPage(ctx, action.frame, 'awaitFrames', 3);
  } else if (phase === 'down') {
    action.dragData = undefined;
    await send((cdp) => interceptDrags(cdp, true), mouseEvent('mousePressed', point, { ...held, clickCount }));
  } else if (phase === 'up') {
    const { dragData } = action;
    action.dragData = undefined;
    interceptDrags(ctx.cdp, false).catch(ignore);
    if (dragData) await send(dragEvent('dragOver', point, dragData), dragEvent('drop', point, dragData));
    else await send(mouseEvent('mouseReleased', point, { button, clickCount, modifiers }));
  } else {
    // One by one, because the browser merges moves that arrive within a frame.
    for (const at of [...path, point]) {
      const { dragData } = action;
      const details = action.request.button ? held : { modifiers };
      await send(dragData ? dragEvent('dragOver', at, dragData) : mouseEvent('mouseMoved', at, details));
      if (!action.request.button || dragData) continue;
      // A native drag that this move began is announced a moment later.
      if (at === point) await callPage(ctx, action.frame, 'awaitFrames', 1);
      if (action.dragData) await send(dragEvent('dragEnter', at, action.dragData));
    }
  }
}

/** A scroll over something that answers the wheel by itself, such as a map. */
export async function wheel(ctx: CallContext, action: ActionState, point: Point): Promise<void> {
  const { direction = '', amount } = action.request;
  const distance = (amount || WHEEL_PIXELS) * (/^(up|left)$/.test(direction) ? -1 : 1);
  const delta = /^(left|right)$/.test(direction) ? { deltaX: distance, deltaY: 0 } : { deltaX: 0, deltaY: distance };
  await requireTrustedInput(ctx, 'The wheel');
  await sendInput(ctx, mouseEvent('mouseMoved', point), mouseEvent('mouseWheel', point, delta));
  await callPage(ctx, action.frame, 'awaitFrames', 3);
}
