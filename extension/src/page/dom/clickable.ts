// Evidence that an element with no role responds to clicks.
import { CONTROLS, parentOf } from './flat-tree';

const withListener = new WeakSet<Node>();

/** The debugger calls this for each node that listens for clicks. */
export function markListener(node: Node): void {
  withListener.add(node);
}

/** An app's root listens for every click under it, and is no button. */
function delegates(element: Element): boolean {
  if (element.getElementsByTagName('*').item(60)) return true;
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
