// A select that the page draws is often a bare input in a bordered box, beside its placeholder, choice or chips.
import { selfAndAncestors } from './flat-tree';

export const LIST_INPUTS = 'input:is([role=combobox],[aria-haspopup=listbox])';

const hasBorder = (element: Element): boolean => getComputedStyle(element).borderBottomWidth !== '0px';

/** The box that a user takes for the field. A bordered cell, row or form with other things in it is none. */
export function drawnBoxOf(field: Element): Element | undefined {
  if (!field.matches(LIST_INPUTS) || hasBorder(field)) return undefined;
  const box = selfAndAncestors(field).take(7).find(hasBorder);
  const isShared = box?.matches('td,th,li,article') || box?.querySelector('label,a[href],td,h1,h2,h3,h4,h5,h6');
  return isShared ? undefined : box;
}
