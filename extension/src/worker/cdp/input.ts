// Trusted mouse, keyboard and drag events.
import type { Protocol } from 'devtools-protocol';
import type { Point } from '../../shared/protocol';
import type { Debugger, Params } from './debugger';
import type { Chord } from './key-chords';

/** One input event, ready to be sent. */
export type InputCommand = (cdp: Debugger) => Promise<void>;

export function mouseEvent(
  type: Params<'Input.dispatchMouseEvent'>['type'],
  point: Point,
  details: Partial<Params<'Input.dispatchMouseEvent'>> = {},
): InputCommand {
  return (cdp) => cdp.send('Input.dispatchMouseEvent', { type, ...point, ...details });
}

export function keystroke(chord: Chord): [down: InputCommand, up: InputCommand] {
  const { key, code, keyCode, text, modifiers, commands } = chord;
  const both = { key, code, windowsVirtualKeyCode: keyCode, modifiers };
  const type = text ? 'keyDown' : 'rawKeyDown';
  return [
    (cdp) => cdp.send('Input.dispatchKeyEvent', { ...both, type, text, unmodifiedText: text, commands }),
    (cdp) => cdp.send('Input.dispatchKeyEvent', { ...both, type: 'keyUp' }),
  ];
}

/** Inserts text as an input method does, with no key events. */
export function insertText(text: string): InputCommand {
  return (cdp) => cdp.send('Input.insertText', { text });
}

export function dragEvent(
  type: Params<'Input.dispatchDragEvent'>['type'],
  point: Point,
  data: Protocol.Input.DragData,
): InputCommand {
  return (cdp) => cdp.send('Input.dispatchDragEvent', { type, ...point, data });
}

/** While this is on, a native drag gives the dragStarted event in place of the system's drag loop. */
export function interceptDrags(cdp: Debugger, enabled: boolean): Promise<void> {
  return cdp.send('Input.setInterceptDrags', { enabled });
}
