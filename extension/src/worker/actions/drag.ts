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
/** The first small moves, in pixels, by which pages and the browser tell a drag from a click. */
const NUDGES = [4, 11] as const;
const HELD = { button: 'left', buttons: 1, force: 0.5 } as const;

export async function drag(ctx: CallContext, action: ActionState, from: Point): Promise<void> {
  const { cdp } = ctx;
  const { destination = '', through = [] } = action.request;
  const move = async (point: Point): Promise<void> => {
    const { dragData } = action;
    const send = dragData ? dragEvent('dragOver', point, dragData) : mouseEvent('mouseMoved', point, HELD);
    await ctx.guard(send(cdp));
    await callPage(ctx, action.frame, 'awaitFrames', 1);
  };
  const stops = [];
  for (const stop of [...through, destination]) {
    const frame = await frameOfTarget(ctx, stop);
    const target = await localTarget(ctx, frame, stop);
    await callPage(ctx, frame, 'checkDestination', target);
    stops.push({ frame, target });
  }
  await ctx.guard(interceptDrags(cdp, true));
  let at = from;
  let hasArrived = false;
  try {
    await sendInput(ctx, mouseEvent('mouseMoved', from), mouseEvent('mousePressed', from, { ...HELD, clickCount: 1 }));
    await callPage(ctx, action.frame, 'confirm', null);
    await callPage(ctx, action.frame, 'awaitLongPress', null);
    for (const [index, { frame, target }] of stops.entries()) {
      // Found before the pointer moves, because the dragged element's image may then cover the destination.
      const to = await pointInTab(ctx, frame, target, await callPage(ctx, frame, 'findDestination', target));
      const start = at;
      const length = Math.hypot(to.x - start.x, to.y - start.y);
      const along = (pixels: number): Point => {
        const share = Math.max(0, Math.min(1, pixels / (length || 1)));
        return { x: start.x + (to.x - start.x) * share, y: start.y + (to.y - start.y) * share };
      };
      if (index === 0) {
        for (const nudge of NUDGES) await move(along(nudge));
        await callPage(ctx, action.frame, 'awaitFrames', 2);
      }
      if (action.dragData) await ctx.guard(dragEvent('dragEnter', to, action.dragData)(cdp));
      // A sortable list would swap with each item on the way, so unless a path was asked for, the pointer jumps to
      // just before the destination.
      const stride = through.length > 0 ? Math.max(0, length - NUDGES[1]) / (DRAG_STEPS + 1) : 1.5;
      for (let step = DRAG_STEPS; step > 0; step--) await move(along(length - step * stride));
      await move(to);
      at = to;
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
