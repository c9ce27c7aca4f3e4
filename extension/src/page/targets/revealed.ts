// Tells the confirmation that an approved input opens from what was on the page before it.
import { DIALOGS, queryAll } from '../dom/flat-tree';
import { isReadable } from '../dom/visibility';
import { displayName } from './refs';

let before: { shown: WeakSet<Element>; target: WeakRef<Element>; name: string } | undefined;

/** Called just before an approved input. */
export function noteWhatIsShown(target: Element): void {
  const isShown = (element: Element): boolean =>
    isReadable(element) &&
    // A closed drawer or dialog is often only moved out of sight, and marked as hidden.
    !element.closest(`:is(${DIALOGS}):is([aria-hidden=true],[inert])`);
  before = {
    shown: new WeakSet(queryAll('*').filter(isShown)),
    target: new WeakRef(target),
    name: displayName(target),
  };
}

/** True too for the approved button itself once its label has changed, as from "Delete" to "Really delete?". */
export function isRevealed(element: Element): boolean {
  if (!before) return false;
  if (before.target.deref() === element) return displayName(element) !== before.name;
  return !before.shown.has(element);
}
