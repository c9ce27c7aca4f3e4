// Copy and paste events that carry their own data, so the user's clipboard is neither read nor written.
import { canvasText, focusedCanvasTerminal, surfaceOf } from './drawn-editors';
import { editContextOf, isField } from './flat-tree';

/** Returns true if the page took the event over. */
function dispatch(type: string, element: Element, clipboardData: DataTransfer): boolean {
  const init = { clipboardData, bubbles: true, cancelable: true, composed: true };
  return !element.dispatchEvent(new ClipboardEvent(type, init));
}

/** Editors take pasted text as it is: with no indent or bracket added, and no Enter key, which in a chat would send. */
export function paste(element: Element, text: string): boolean {
  const data = new DataTransfer();
  data.setData('text/plain', text);
  return dispatch('paste', element, data);
}

/** What is selected in a field or an EditContext itself. Editors mirror some of their own selection there. */
export function ownSelection(element: Element): string {
  const holder = isField(element) ? element : editContextOf(element);
  if (!holder) return '';
  const text = 'value' in holder ? holder.value : holder.text;
  return text.substring(holder.selectionStart ?? 0, holder.selectionEnd ?? 0);
}

/** An editor's selection, as a copy would give it: exact, and with the lines that are out of view. Unmasked. */
export function copy(element: Element): string {
  const data = new DataTransfer();
  dispatch('copy', element, data);
  return (data.getData('text/plain') || ownSelection(element)).replace(/\r\n?/g, '\n');
}

/**
 * Reads the screen of the focused terminal, if it is a canvas, by selecting it with mouse events and copying that.
 * Returns true if there is such a terminal.
 */
export function readCanvasTerminal(): boolean {
  const catcher = focusedCanvasTerminal();
  const surface = catcher && surfaceOf(catcher);
  if (!catcher || !surface) return false;
  // Without a text cursor, the program in the terminal listens to the mouse, and would take this for a click.
  if (getComputedStyle(surface).cursor !== 'text') {
    canvasText.delete(catcher);
    return true;
  }
  const { left, top, right, bottom } = surface.getBoundingClientRect();
  const send = (type: string, clientX: number, clientY: number): void => {
    const buttons = type === 'mouseup' ? 0 : 1;
    const init = {
      clientX,
      clientY,
      buttons,
      detail: 1,
      bubbles: true,
      cancelable: true,
      composed: true,
      view: window,
    };
    surface.dispatchEvent(new MouseEvent(type, init));
  };
  send('mousedown', left + 1, top + 1);
  send('mousemove', right - 1, bottom - 1);
  canvasText.set(catcher, copy(catcher).replace(/ +$/gm, '').trimEnd());
  // The drag ends where it began, so nothing stays selected.
  send('mousemove', left + 1, top + 1);
  send('mouseup', left + 1, top + 1);
  return true;
}
