// The caret and the selection.
import { Mask } from '../../../shared/protocol';
import { copy, ownSelection } from '../../dom/copy-events';
import { isTerminal, surfaceOf } from '../../dom/drawn-editors';
import { focusedElement, isField } from '../../dom/flat-tree';
import { mask, safeLine, sensitivityOf } from '../../dom/masking/secrets';

const MAX_SELECTED = 1000;

/** Editors learn of a new selection from this event, which would otherwise come after the text. */
export function announceSelection(): void {
  document.dispatchEvent(new Event('selectionchange'));
}

export function selectAll(element: Element): void {
  if (isField(element)) element.select();
  else getSelection()?.selectAllChildren(element);
}

export function moveCaretToEnd(element: Element): void {
  selectAll(element);
  // Unlike setSelectionRange, this works in e-mail and number fields too.
  getSelection()?.modify('move', 'forward', 'documentboundary');
}

/** The selected text, as the model may see it. */
export function selectedText(): string {
  const focused = focusedElement();
  const isDrawn = focused && surfaceOf(focused);
  if (isDrawn && (isTerminal(focused) || !ownSelection(focused))) return '';
  // With nothing selected, an editor would copy the caret's line.
  const text = isDrawn ? copy(focused) : (focused && ownSelection(focused)) || String(getSelection() ?? '');
  if (text && focused && sensitivityOf(focused)) return Mask;
  // A part of a secret would pass the mask.
  const whole = focused && isField(focused) ? focused.value : (getSelection()?.anchorNode?.textContent ?? '');
  if (whole.includes(text) && !mask(whole).includes(mask(text))) return Mask;
  return text.length > MAX_SELECTED ? safeLine(text, MAX_SELECTED) : mask(text).toWellFormed();
}
