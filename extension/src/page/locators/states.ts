// An element's states as Playwright defines them. They differ in places from those that decide whether Pillion can act.
import { Refusal } from '../../shared/refusal';
import { isElement, isField, isText } from '../dom/flat-tree';
import { roleOf } from '../dom/roles';
import { setOf } from '../dom/text/words';
import { isLaidOut, isRendered } from '../dom/visibility';

const CHECKABLE = setOf('checkbox menuitemcheckbox menuitemradio option radio switch treeitem');
const MAY_BE_READ_ONLY = setOf(`checkbox columnheader combobox grid gridcell listbox menuitemcheckbox menuitemradio
  radiogroup rowheader searchbox slider spinbutton switch textbox treegrid`);
const MAY_BE_DISABLED = MAY_BE_READ_ONLY.union(
  setOf(`application button group link menu menubar menuitem option radio row scrollbar separator tab tablist toolbar tree
  treeitem`),
);
const PRESSABLE = 'button,[role=button],[role=checkbox],[role=radio]';

const hasArea = ({ width, height }: DOMRect): boolean => width > 0 && height > 0;

/** An element with display: contents has no box, so its children answer for it. */
function showsThroughChildren(element: Element, shows: (child: Element) => boolean): boolean {
  if (getComputedStyle(element).display !== 'contents') return false;
  const range = document.createRange();
  return [...element.childNodes].some((child) => {
    if (!isText(child)) return isElement(child) && shows(child);
    range.selectNode(child);
    return hasArea(range.getBoundingClientRect());
  });
}

/** True when the element has a box with an area, and the visibility property does not hide it. */
export function hasVisibleBox(element: Element): boolean {
  if (!isLaidOut(element)) return showsThroughChildren(element, hasVisibleBox);
  return isRendered(element) && hasArea(element.getBoundingClientRect());
}

/** The nearest element that matches, looking out of shadow roots too. */
function closestThroughHosts(element: Element, selector: string): Element | undefined {
  const host = (element.getRootNode() as Partial<ShadowRoot>).host;
  return element.closest(selector) ?? (isElement(host) ? closestThroughHosts(host, selector) : undefined);
}

export function isInAccessibilityTree(element: Element): boolean {
  if (closestThroughHosts(element, '[aria-hidden=true i]')) return false;
  if (isLaidOut(element)) return isRendered(element);
  // The options of a closed select are not laid out.
  const parent =
    element.matches('select option') && getComputedStyle(element).display !== 'none' && element.closest('select');
  if (parent) return isLaidOut(parent) && !element.parentElement?.hidden;
  return showsThroughChildren(element, isInAccessibilityTree);
}

export function isEnabled(element: Element): boolean {
  if (element.matches(':disabled:not(fieldset)')) return false;
  if (!MAY_BE_DISABLED.has(roleOf(element))) return true;
  const stated = closestThroughHosts(element, '[aria-disabled=true i],[aria-disabled=false i]');
  return stated?.getAttribute('aria-disabled')?.toLowerCase() !== 'true';
}

/** The control that answers for an element: the button that it is part of, or the control of its label. */
export function controlFor(element: Element): Element {
  if (element.matches('input,textarea,select') || (element as HTMLElement).isContentEditable) return element;
  const own = element.closest(PRESSABLE) ?? element;
  return own.matches(`${PRESSABLE},a,[role=link]`) ? own : (own.closest('label')?.control ?? own);
}

export function isWritable(element: Element): boolean {
  if (isField(element) || element instanceof HTMLSelectElement) return !element.hasAttribute('readonly');
  if (MAY_BE_READ_ONLY.has(roleOf(element))) return element.getAttribute('aria-readonly') !== 'true';
  if ((element as HTMLElement).isContentEditable) return true;
  throw new Refusal(
    'bad_argument',
    'The element is not a field or an editor, so it is neither editable nor read-only.',
  );
}

export function isTicked(element: Element): boolean {
  if (element instanceof HTMLInputElement && /^(checkbox|radio)$/.test(element.type)) return element.checked;
  if (CHECKABLE.has(roleOf(element))) return element.getAttribute('aria-checked') === 'true';
  throw new Refusal('bad_argument', 'The element is not a checkbox or a radio button, so it has no checked state.');
}
