// Fields that a page draws itself around a bare input: a select with its placeholder, choice or chips, or a switch.
import { CONTROLS, isSmall, labelsOf, selfAndAncestors } from './flat-tree';

export const LIST_INPUTS = 'input:is([role=combobox],[aria-haspopup=listbox])';
/** A few lines of chips. A taller box is a card or a panel. */
const MAX_BOX_HEIGHT = 160;

function hasOutline(element: Element): boolean {
  const { borderBottomWidth, boxShadow } = getComputedStyle(element);
  return borderBottomWidth !== '0px' || boxShadow !== 'none';
}

/** An outlined cell, row or form with other things in it is no field. */
function selectBoxOf(input: Element): Element | undefined {
  if (hasOutline(input)) return undefined;
  const box = selfAndAncestors(input)
    .drop(1)
    .take(6)
    .find((around) => around.role === 'combobox' || hasOutline(around));
  if (!box || box.role === 'combobox') return box;
  const isShared = box.matches('td,th,li,article') || box.querySelector('label,a[href],td,h1,h2,h3,h4,h5,h6');
  return isShared || box.clientHeight > MAX_BOX_HEIGHT ? undefined : box;
}

/** With no size and no label, a checkbox can be reached only through the picture beside it. */
function switchBoxOf(input: HTMLInputElement): Element | undefined {
  const box = input.parentElement;
  if (!box || input.offsetWidth > 0 || !input.offsetParent || labelsOf(input).length > 0) return undefined;
  return isSmall(box) && !box.textContent.trim() && box.querySelectorAll(CONTROLS).length === 1 ? box : undefined;
}

/** The box that a user takes for the field. */
export function drawnBoxOf(field: Element): Element | undefined {
  if (field.matches(LIST_INPUTS)) return selectBoxOf(field);
  return field instanceof HTMLInputElement && field.type === 'checkbox' ? switchBoxOf(field) : undefined;
}
