// Watches the DOM of a page that the agent works in, until the tab goes idle.
import { isElement, isText } from './dom';
import { markSensitive } from './secrets';

const MOST_TOUCHED = 300;

/** What has changed since the last look at the page. */
export interface Touched {
  added: Set<Node>;
  /** Elements with a changed attribute, and text that was edited. */
  edited: Set<Node>;
  removed: Set<Node>;
  /** True when more changed than is listed. */
  overflow: boolean;
}

const nothingTouched = (): Touched => ({ added: new Set(), edited: new Set(), removed: new Set(), overflow: false });

const observer = new MutationObserver(note);
const roots = new Set<Document | ShadowRoot>();
const ticks = new WeakMap<Node, number>();
let touched = nothingTouched();
let isActing = false;
let scrolledAt = Number.NEGATIVE_INFINITY;

/** Counts that only grow: all changes, those that are no clock's, and added elements. */
export const counts = { all: 0, meant: 0, elements: 0 };

function keep(set: Set<Node>, node: Node): void {
  if (set.size < MOST_TOUCHED) set.add(node);
  else touched.overflow = true;
}

function note(records: MutationRecord[]): void {
  // A list that recycles its rows while the user scrolls is no clock.
  const mayTick = !isActing && performance.now() - scrolledAt > 500;
  const holders = new Set<Node>();
  for (const record of records) {
    const { target } = record;
    const holder = isText(target) ? (target.parentNode ?? target) : target;
    holders.add(holder);
    counts.all++;
    if (!isTicking(holder)) counts.meant++;
    if (record.type !== 'childList') keep(touched.edited, target);
    if (record.attributeName === 'type' && record.oldValue === 'password') markSensitive(target as Element, 'password');
    for (const node of record.addedNodes) {
      keep(touched.added, node);
      if (isElement(node)) counts.elements++;
    }
    for (const node of record.removedNodes) {
      if (!touched.added.delete(node)) keep(touched.removed, node);
    }
  }
  if (mayTick) for (const holder of holders) ticks.set(holder, (ticks.get(holder) ?? 0) + 1);
}

function noteEvent(event: Event): void {
  counts.all++;
  if (event.type === 'scroll') scrolledAt = performance.now();
}

const EVENTS = [
  'scroll',
  'input',
  'change',
  'focusin',
  'toggle',
  'resize',
  'pointerover',
  'transitionend',
  'animationend',
];

export function observe(root: Document | ShadowRoot): void {
  if (roots.has(root)) return;
  if (roots.size === 0) {
    for (const name of EVENTS) addEventListener(name, noteEvent, { capture: true, passive: true });
    counts.all++;
  }
  roots.add(root);
  observer.observe(root, { subtree: true, childList: true, characterData: true, attributeOldValue: true });
}

export function stopObserving(): void {
  observer.disconnect();
  roots.clear();
  touched = nothingTouched();
  for (const name of EVENTS) removeEventListener(name, noteEvent, true);
}

/** The document and the shadow roots that have been read. */
export function observedRoots(): (Document | ShadowRoot)[] {
  for (const root of roots) if (!root.isConnected) roots.delete(root);
  return [...roots];
}

export function flushMutations(): void {
  note(observer.takeRecords());
}

export function takeTouched(): Touched {
  flushMutations();
  const taken = touched;
  touched = nothingTouched();
  return taken;
}

export function setActing(acting: boolean): void {
  flushMutations();
  isActing = acting;
}

/** True for an element that keeps changing by itself, such as a clock. */
export function isTicking(holder: Node): boolean {
  return (ticks.get(holder) ?? 0) >= 2;
}

/** True when the element or something close under it keeps changing by itself. */
export function holdsTicker(element: Element): boolean {
  if (isTicking(element)) return true;
  const inside = element.getElementsByTagName('*');
  for (let index = 0; index < 30 && inside[index]; index++) if (isTicking(inside[index] as Element)) return true;
  return false;
}
