// Words for what a page draws and does not spell out: formulas, and the ticks and crosses of a table.

import { isLaidOut } from '../dom/visibility';

const CELLS = 'td,th,[role=cell],[role=gridcell]';

/** The source of a formula, which keeps the fractions and powers that its bare text loses. */
export function texOf(element: Element): string {
  if (element.localName !== 'math') return '';
  return (
    element.querySelector('annotation[encoding*=tex i]')?.textContent ??
    element.getAttribute('alttext') ??
    ''
  ).trim();
}

/** True for the typeset twin that follows a formula's MathML. */
export function redrawsFormula(element: Element): boolean {
  if (element.localName !== 'span' || element.ariaHidden !== 'true') return false;
  const before = element.previousElementSibling;
  return before?.firstElementChild?.localName === 'math' && isLaidOut(before);
}

/** The name of an icon that is all that its cell shows. */
export function iconLabelOf(element: Element): string {
  const { localName } = element;
  if (localName !== 'svg' && !(/^(i|span)$/.test(localName) && !element.firstChild)) return '';
  const label = element.ariaLabel ?? element.getAttribute('title') ?? element.querySelector('title')?.textContent;
  return label && element.closest(CELLS)?.textContent.trim() === element.textContent.trim() ? label : '';
}
