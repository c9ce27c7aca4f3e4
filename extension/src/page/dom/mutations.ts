// Watches the DOM of a page that the agent works in, until the tab goes idle.
import { isElement, isText } from './flat-tree';
import { markSensitive } from './masking/secrets';
import { MatchCache } from './match-cache';
import { setOf } from './text/words';
import { dropTransients, watchTransient } from './transient-messages';

const MAX_MUTATED = 300;
/** Something that changes by itself does so at least this often. */
const TICK_MS = 6000;

export const TEXT = '#text';

/** What has changed since the last diff. */
export interface MutatedNodes {
  added: Set<Node>;
  /** Elements with a changed attribute, and text that was edited. */
  edited: Set<Node>;
  /** Each removed node, with the parent that it had. */
  removed: Map<Node, Node>;
  /** Elements whose content changed, except tickers: elements such as clocks, whose text keeps changing by itself. */
  textChanged: Set<Node>;
  /** The earlier values of edited nodes, by attribute name or TEXT. What keeps changing by itself is left out. */
  oldValues: Map<Node, Map<string, string | null>>;
  /** True if there was too much to record. */
  hasOverflowed: boolean;
}

const noMutations = (): MutatedNodes => ({
  added: new Set(),
  edited: new Set(),
  removed: new Map(),
  textChanged: new Set(),
  oldValues: new Map(),
  hasOverflowed: false,
});

const observer = new MutationObserver(recordMutations);
const roots = new Set<Document | ShadowRoot>();
/** The roots that have been found since a reader last emptied this list. */
export const newRoots: (Document | ShadowRoot)[] = [];
/** The last two times that each element changed outside an action: in any way, in its text, and in an attribute. */
const changeTimes = new WeakMap<Node, [number, number]>();
const textChangeTimes = new WeakMap<Node, [number, number]>();
const attributeChangeTimes = new WeakMap<Node, [number, number]>();
const matches = new MatchCache();
const scrolledPanes = new Set<Element>();
let mutated = noMutations();
let isActing = false;
let scrollSteps = 0;
let scrolledAt = Number.NEGATIVE_INFINITY;

/**
 * Running totals: all changes, those outside elements that keep changing, those to text or children outside
 * clocks, added elements, and changed attributes.
 */
export const counts = { all: 0, significant: 0, content: 0, elements: 0, attributes: 0 };

function addBounded(set: Set<Node>, node: Node): void {
  if (set.size < MAX_MUTATED) set.add(node);
  else mutated.hasOverflowed = true;
}

function recordOldValue({ target, attributeName, oldValue }: MutationRecord): void {
  const values = mutated.oldValues.get(target) ?? new Map<string, string | null>();
  if (!values.has(attributeName ?? TEXT)) values.set(attributeName ?? TEXT, oldValue);
  if (mutated.oldValues.size < MAX_MUTATED) mutated.oldValues.set(target, values);
}

function recordMutations(records: MutationRecord[]): void {
  matches.note(records);
  // A list that recycles its rows while the user scrolls is not a ticker.
  const mayTick = !isActing && performance.now() - scrolledAt > 500;
  const [holders, textHolders, restyled] = [new Set<Node>(), new Set<Node>(), new Set<Node>()];
  for (const record of records) {
    const { target } = record;
    const holder = isText(target) ? (target.parentNode ?? target) : target;
    const [keepsChanging, isClock] = [changesRepeatedly(changeTimes, holder), isTicking(holder)];
    holders.add(holder);
    counts.all++;
    if (record.type === 'attributes') counts.attributes++;
    (record.type === 'attributes' ? restyled : textHolders).add(holder);
    if (record.type !== 'attributes' && !isClock) {
      addBounded(mutated.textChanged, holder);
      counts.content++;
    }
    if (!keepsChanging) counts.significant++;
    if (record.type !== 'childList') addBounded(mutated.edited, target);
    if (record.type !== 'childList' && !keepsChanging) watchTransient(target, isActing);
    if (record.type === 'attributes' ? !isAnimatedByScript(holder) : record.type === 'characterData' && !isClock)
      recordOldValue(record);
    if (record.attributeName === 'type' && record.oldValue === 'password') markSensitive(target as Element, 'password');
    for (const node of record.addedNodes) {
      addBounded(mutated.added, node);
      if (!isClock) watchTransient(node, isActing);
      if (isElement(node)) counts.elements++;
    }
    for (const node of record.removedNodes) {
      const isNews = !mutated.added.delete(node) && !mutated.removed.has(node);
      if (isNews && mutated.removed.size < MAX_MUTATED) mutated.removed.set(node, target);
    }
  }
  if (!mayTick) return;
  for (const holder of holders) recordTime(changeTimes, holder);
  for (const holder of textHolders) recordTime(textChangeTimes, holder);
  for (const holder of restyled) recordTime(attributeChangeTimes, holder);
}

function recordTime(times: typeof textChangeTimes, holder: Node): void {
  times.set(holder, [times.get(holder)?.[1] ?? Number.NEGATIVE_INFINITY, performance.now()]);
}

function changesRepeatedly(times: typeof textChangeTimes, holder: Node): boolean {
  const [before, last] = times.get(holder) ?? [];
  return before !== undefined && last !== undefined && last - before < TICK_MS && performance.now() - last < TICK_MS;
}

/** True for an element whose attributes are changing by themselves right now, such as a progress bar's. */
export function isAnimatedByScript(holder: Node): boolean {
  const [before = Number.NEGATIVE_INFINITY, last = 0] = attributeChangeTimes.get(holder) ?? [];
  // Two changes while a page loaded are no rhythm, so the next one must not be long overdue.
  return last - before < TICK_MS && performance.now() - last < (last - before) * 2 + 100;
}

function noteEvent(event: Event): void {
  counts.all++;
  if (event.type === 'scroll') [scrollSteps, scrolledAt] = [isScrolling() ? scrollSteps + 1 : 1, performance.now()];
  if (event.type === 'scrollend') scrollSteps = 0;
  const pane = event.target as Node;
  if (event.type === 'scroll' && isActing && isElement(pane) && scrolledPanes.size < 3) scrolledPanes.add(pane);
}

/** The elements that have scrolled during actions since the last call. */
export function takeScrolledPanes(): Element[] {
  const panes = [...scrolledPanes];
  scrolledPanes.clear();
  return panes;
}

/** True in the middle of a smooth scroll. A single step may be the browser keeping its place, which has no end event. */
export function isScrolling(): boolean {
  return scrollSteps > 0 && performance.now() - scrolledAt < (scrollSteps === 1 ? 50 : 250);
}

const EVENTS = setOf('scroll scrollend input change focusin toggle resize pointerover transitionend animationend');

export function observe(root: Document | ShadowRoot): void {
  if (roots.has(root)) return;
  if (roots.size === 0) {
    for (const name of EVENTS) addEventListener(name, noteEvent, { capture: true, passive: true });
    counts.all++;
  }
  roots.add(root);
  newRoots.push(root);
  matches.clear();
  observer.observe(root, { subtree: true, childList: true, characterDataOldValue: true, attributeOldValue: true });
}

export function stopObserving(): void {
  observer.disconnect();
  roots.clear();
  newRoots.length = 0;
  matches.clear();
  dropTransients();
  mutated = noMutations();
  for (const name of EVENTS) removeEventListener(name, noteEvent, true);
}

/** The document and the shadow roots that have been read. */
export function observedRoots(): (Document | ShadowRoot)[] {
  for (const root of roots) if (!root.isConnected) roots.delete(root);
  return [...roots];
}

/** Resolves soon after the document or one of those shadow roots changes, or when the time is up. */
export function awaitChange(ms: number): Promise<null> {
  /** Changes come in bursts, and reading the page costs more than this wait. */
  const burstMs = 40;
  return new Promise((resolve) => {
    const finish = (delay: number): void => {
      watcher.disconnect();
      clearTimeout(timer);
      setTimeout(resolve, delay, null);
    };
    const watcher = new MutationObserver(() => finish(burstMs));
    const timer = setTimeout(finish, ms, 0);
    const attributeFilter = ['hidden', 'open', 'class', 'disabled', 'aria-busy'];
    for (const root of new Set([document, ...observedRoots()]))
      watcher.observe(root, { subtree: true, childList: true, characterData: true, attributeFilter });
  });
}

/** Searches those roots. The selector may test an element's own tag and attributes, but no ancestor and no state. */
export function queryObserved(selector: string): Element[] {
  flushMutations();
  return matches.get(selector, () => observedRoots().flatMap((root) => [...root.querySelectorAll(selector)]));
}

export function flushMutations(): void {
  recordMutations(observer.takeRecords());
}

/** What has changed since the last diff. The next diff still gets it. */
export function pendingMutations(): Readonly<MutatedNodes> {
  flushMutations();
  return mutated;
}

export function takeMutated(): MutatedNodes {
  flushMutations();
  const taken = mutated;
  mutated = noMutations();
  return taken;
}

export function setActing(acting: boolean): void {
  flushMutations();
  isActing = acting;
}

/** True for an element that keeps changing by itself, such as a clock. */
export function isTicking(holder: Node): boolean {
  return changesRepeatedly(textChangeTimes, holder);
}

/** True when the element or something close under it keeps changing by itself. */
export function containsTicker(element: Element): boolean {
  if (isTicking(element)) return true;
  const inside = element.getElementsByTagName('*');
  for (let index = 0; index < 30 && inside[index]; index++) if (isTicking(inside[index] as Element)) return true;
  return false;
}
