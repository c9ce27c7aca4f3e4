// Evidence that an element with no role responds to the pointer.
import { CONTROLS, isLargerThan, parentOf } from './flat-tree';

const withListener = new WeakSet<Node>();

/** The debugger calls this for each node that listens for clicks. */
export function markListener(node: Node): void {
  withListener.add(node);
}

/** True for an element, such as an app's root, that only listens for its descendants' clicks. */
function delegates(element: Element): boolean {
  if (isLargerThan(element, 60)) return true;
  const isRoot = element.parentElement === document.body && element.querySelector(CONTROLS) !== null;
  return isRoot || element.querySelectorAll(CONTROLS).length > 2 || element.textContent.length > 400;
}

export function isClickable(element: Element, style: CSSStyleDeclaration): boolean {
  if (element === document.body || element === document.documentElement) return false;
  if (element instanceof HTMLLabelElement && element.control) return false;
  if (withListener.has(element) || element.hasAttribute('onclick')) {
    if (!delegates(element)) return true;
  }
  if (style.cursor !== 'pointer') return false;
  // The cursor is inherited, so only the outermost element counts.
  const parent = parentOf(element);
  return parent === null || getComputedStyle(parent).cursor !== 'pointer';
}

export function isDraggable(element: Element, style: CSSStyleDeclaration): boolean {
  if (element.getAttribute('draggable') === 'true') return true;
  const parent = element.parentElement;
  return /^(grab|move)$/.test(style.cursor) && (!parent || getComputedStyle(parent).cursor !== style.cursor);
}
