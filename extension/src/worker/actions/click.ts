// Sends a click or a hover.
import type { Point } from '../../shared/protocol';
import { mouseEvent } from '../cdp/input';
import { modifierBits } from '../cdp/key-chords';
import { callPage } from '../frames/call-page';
import type { CallContext } from '../tabs/call-context';
import type { ActionState } from './action-state';
import { sendInput, warnOfSyntheticInput } from './send-input';

export const BUTTONS = {
  left: { index: 0, bit: 1, domEvent: 'click' },
  middle: { index: 1, bit: 4, domEvent: 'auxclick' },
  right: { index: 2, bit: 2, domEvent: 'contextmenu' },
};

/** Dispatches only those events that had not arrived when the debugger was lost. */
async function sendSynthetic(ctx: CallContext, action: ActionState, types: string[], button = 0): Promise<void> {
  const seen = await callPage(ctx, action.frame, 'eventsSeen', null);
  const missing = types.slice(types.findLastIndex((type) => seen.includes(type)) + 1);
  if (missing.length === 0) return;
  warnOfSyntheticInput(ctx);
  const modifiers = modifierBits(action.request.modifiers);
  await callPage(ctx, action.frame, 'syntheticPointer', { types: missing, button, modifiers });
}

export async function hover(ctx: CallContext, action: ActionState, point: Point): Promise<void> {
  if (await sendInput(ctx, mouseEvent('mouseMoved', point))) return;
  await sendSynthetic(ctx, action, ['pointerover', 'mouseover', 'mouseenter', 'pointermove', 'mousemove']);
}

export async function click(ctx: CallContext, action: ActionState, point: Point): Promise<void> {
  const { request } = action;
  const button = (request.button ?? 'left') as keyof typeof BUTTONS;
  const { index, bit, domEvent } = BUTTONS[button];
  const modifiers = modifierBits(request.modifiers);
  const presses = (request.double ? [1, 2] : [request.clicks ?? 1]).flatMap((clickCount) => [
    mouseEvent('mousePressed', point, { button, buttons: bit, clickCount, modifiers, force: 0.5 }),
    mouseEvent('mouseReleased', point, { button, clickCount, modifiers }),
  ]);
  if (await sendInput(ctx, mouseEvent('mouseMoved', point, { modifiers }), ...presses)) return;
  const types = ['pointerdown', 'mousedown', 'pointerup', 'mouseup', domEvent];
  if (request.double && button === 'left') types.push('dblclick');
  await sendSynthetic(ctx, action, types, index);
}

/** Activates a control that only screen readers are meant to find, as they do. */
export function clickAsScreenReader(ctx: CallContext, action: ActionState): Promise<void> {
  return callPage(ctx, action.frame, 'perform', null);
}
