// Drags with mouse events, and changes to drag events if the page starts a native drag.
import type { Point } from '../../shared/protocol';
import { dragEvent, interceptDrags, mouseEvent } from '../cdp/input';
import { callPage } from '../frames/call-page';
import { frameOfTarget, localTarget, pointInTab } from '../frames/frame-tree';
import { ignore } from '../signal';
import type { CallContext } from '../tabs/call-context';
import type { ActionState } from './action-state';
import { sendInput } from './send-input';

const DRAG_STEPS = 6;
const HELD = { button: 'left', buttons: 1, force: 0.5 } as const;

export async function drag(ctx: CallContext, action: ActionState, from: Point): Promise<void> {
  const { cdp } = ctx;
  const { destination = '' } = action.request;
  const frame = await frameOfTarget(ctx, destination);
  const move = async (point: Point): Promise<void> => {
    const { dragData } = action;
    const send = dragData ? dragEvent('dragOver', point, dragData) : mouseEvent('mouseMoved', point, HELD);
    await ctx.guard(send(cdp));
    await callPage(ctx, action.frame, 'awaitFrames', 1);
  };
  const target = await localTarget(ctx, frame, destination);
  await callPage(ctx, frame, 'checkDestination', target);
  await ctx.guard(interceptDrags(cdp, true));
  let at = from;
  let hasArrived = false;
  try {
    await sendInput(ctx, mouseEvent('mouseMoved', from), mouseEvent('mousePressed', from, { ...HELD, clickCount: 1 }));
    await callPage(ctx, action.frame, 'confirm', null);
    // Found before the pointer moves, because the dragged element's image may then cover the destination.
    const to = await pointInTab(ctx, frame, target, (await callPage(ctx, frame, 'findPoint', target)).point as Point);
    await callPage(ctx, action.frame, 'awaitFrames', 1);
    const [dx, dy] = [to.x - from.x, to.y - from.y];
    for (const nudge of [3, 8])
      await move({ x: from.x + nudge * Math.sign(dx), y: from.y + nudge * (Math.sign(dy) || 1) });
    await callPage(ctx, action.frame, 'awaitFrames', 2);
    if (action.dragData) await ctx.guard(dragEvent('dragEnter', to, action.dragData)(cdp));
    // A sortable list would swap with each item on the way, so the pointer jumps to just before the destination.
    for (let step = DRAG_STEPS; step >= 0; step--) {
      const back = Math.min(1, (step * 1.5) / (Math.hypot(dx, dy) || 1));
      at = { x: to.x - dx * back, y: to.y - dy * back };
      await move(at);
    }
    hasArrived = true;
  } finally {
    interceptDrags(cdp, false).catch(ignore);
    const release = action.dragData
      ? dragEvent(hasArrived ? 'drop' : 'dragCancel', at, action.dragData)
      : mouseEvent('mouseReleased', hasArrived ? at : { x: -1, y: -1 }, { button: 'left', clickCount: 1 });
    action.dragData = undefined;
    await sendInput(ctx, release);
  }
}
