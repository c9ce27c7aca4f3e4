// Refs such as e12. A ref names one control for as long as it shows the same record. Numbers are never reused.
import type { Element as ElementIdentity } from '../../shared/protocol';
import { Refusal } from '../../shared/refusal';
import { isElement, isLargerThan } from '../dom/flat-tree';
import { containsTicker } from '../dom/mutations';
import { contentOf, nameOf } from '../dom/names';
import { roleOf, WIDGET_ROLES } from '../dom/roles';
import { RowIdentity, rowOf, stableText } from './rows';

interface Entry {
  ref: string;
  node: WeakRef<Node>;
  /** The name that the caller last saw, for a control. */
  name?: string;
  row?: RowIdentity;
}

/** The ref numbers that this call may use. The worker gives each frame its own range. */
export interface RefRange {
  next: number;
  end: number;
}

const byRef = new Map<string, Entry>();
const byNode = new WeakMap<Node, Entry>();
const seenRows = new WeakMap<Element, RowIdentity>();
let refRange: RefRange = { next: 0, end: 0 };
let sweepAt = 5000;

export function setRefRange(range: RefRange): void {
  refRange = range;
}

export function isRef(target: string): boolean {
  return /^e\d+$/.test(target);
}

function entryFor(node: Node): Entry {
  if (refRange.next >= refRange.end)
    throw new Refusal('internal', 'This reply would need too many refs. Ask for less.');
  if (byRef.size > sweepAt) sweep();
  const entry = { ref: `e${refRange.next++}`, node: new WeakRef(node) };
  byRef.set(entry.ref, entry);
  byNode.set(node, entry);
  return entry;
}

function sweep(): void {
  for (const [ref, entry] of byRef) {
    const node = entry.node.deref();
    if (node?.isConnected) continue;
    byRef.delete(ref);
    if (node) byNode.delete(node);
  }
  sweepAt = byRef.size * 2 + 5000;
}

function currentRow(element: Element): RowIdentity | undefined {
  const row = rowOf(element);
  if (!row) return undefined;
  const now = new RowIdentity(row);
  const seen = seenRows.get(row);
  if (seen?.isSameRecord(now)) return seen;
  seenRows.set(row, now);
  return now;
}

function isSameRecord(entry: Entry, element: Element): boolean {
  if (!entry.row) return true;
  const row = entry.row.row.contains(element) ? entry.row.row : rowOf(element);
  return row !== undefined && entry.row.isSameRecord(new RowIdentity(row));
}

/** A ref for a container or a cursor. It stays valid when the content changes. */
export function containerRef(node: Node): string {
  return (byNode.get(node) ?? entryFor(node)).ref;
}

/** A ref for a container that is acted on while its content changes. Each action ties a ref to the content. */
export function untiedRef(node: Node): string {
  const entry = byNode.get(node);
  return (entry && !entry.name && !entry.row ? entry : entryFor(node)).ref;
}

/** The ref to show the caller. An element that a list has reused for another record gets a new one. */
export function refOf(element: Element): string {
  let entry = byNode.get(element);
  if (!entry || !isSameRecord(entry, element)) entry = entryFor(element);
  entry.row ??= currentRow(element);
  entry.name = identifyingName(element);
  return entry.ref;
}

/** Moves a ref to the element that was drawn in its node's place, unless that belongs to another record. */
export function passRef(from: Node, to: Element, needsRow: boolean): boolean {
  const entry = byNode.get(from);
  if (!entry || byNode.has(to) || (needsRow && !entry.row) || !isSameRecord(entry, to)) return false;
  const row = currentRow(to);
  if (Boolean(row) !== Boolean(entry.row)) return false;
  byNode.delete(from);
  byNode.set(to, Object.assign(entry, { node: new WeakRef(to), row }));
  return true;
}

export function hasRef(node: Node): boolean {
  return byNode.has(node);
}

/** The name in replies: an element with only a listener is known by its text. */
export function displayName(element: Element): string {
  const role = roleOf(element);
  const isPlain = /^(generic|none|listitem|paragraph|article|strong|emphasis)$/.test(role);
  return nameOf(element) || (isPlain && element !== document.body ? contentOf(element, 80) : '');
}

/** Fields are left out: their names often take in their values, hints and errors. */
function identifyingName(element: Element): string | undefined {
  const role = roleOf(element);
  const isKnownByName =
    role === 'generic' || (WIDGET_ROLES.has(role) && !/(text|search|combo|list)box|slider|spin/.test(role));
  return isKnownByName && !isLargerThan(element, 80) ? displayName(element) : undefined;
}

export function identify(element: Element): ElementIdentity {
  return { role: roleOf(element), name: displayName(element), ref: refOf(element) };
}

export function formatIdentity({ role, name, ref }: ElementIdentity): string {
  return `${role}${name ? ` ${JSON.stringify(name)}` : ''}${ref ? ` [ref=${ref}]` : ''}`;
}

/** How a message names an element, with a ref that can be used. */
export function describeElement(element: Element): string {
  return formatIdentity(identify(element));
}

export function knowsRef(ref: string): boolean {
  return byRef.has(ref);
}

/** The element of a ref, if it is still on the page, whatever it stands for now. */
export function liveElementOf(ref: string): Element | undefined {
  const node = byRef.get(ref)?.node.deref();
  return isElement(node) && node.isConnected ? node : undefined;
}

/** The node of a ref, whatever it stands for now. */
export function nodeOf(ref: string): Node {
  const entry = byRef.get(ref);
  if (!entry) throw new Refusal('not_found', `The ref ${ref} is not on this page. Take a snapshot for current refs.`);
  const node = entry.node.deref();
  if (node?.isConnected) return node;
  const what = entry.name ? `${ref} (${JSON.stringify(entry.name)})` : ref;
  throw new Refusal(
    'gone',
    `The element ${what} is gone from the page, so nothing was done. Use browser_find or a snapshot for current refs.`,
  );
}

/** The element of a ref, provided that it still stands for what the caller saw. */
export function elementOf(ref: string): Element {
  const node = nodeOf(ref);
  const entry = byRef.get(ref) as Entry;
  if (!isElement(node)) throw new Refusal('bad_argument', `${ref} is a cursor. Pass it to browser_snapshot as cursor.`);
  const changedError = (before: string, now: string): Refusal => {
    // The old ref stays refused, so that repeating the call cannot hit the new record.
    if (byNode.get(node) === entry) byNode.delete(node);
    const change = `it was ${JSON.stringify(before)} and is ${JSON.stringify(now)}`;
    return new Refusal(
      'changed',
      `${ref} now stands for something else: ${change}. Nothing was done. If you mean the new one, use ${describeElement(node)}.`,
    );
  };
  if (entry.row && !isSameRecord(entry, node)) throw changedError(entry.row.text, currentRow(node)?.text ?? '');
  if (entry.name) {
    const name = displayName(node);
    const keepNumbers = name !== entry.name && !containsTicker(node);
    if (stableText(name, keepNumbers) !== stableText(entry.name, keepNumbers)) throw changedError(entry.name, name);
  }
  return node;
}

export function acceptOwnChange(element: Element): void {
  byNode.get(element)?.row?.acceptOwnChange();
}
