// A control that is drawn again as a new node keeps its ref, so that a diff need not list it.
import type { Item } from '../snapshot/describe';
import { hasRef, passRef } from '../targets/refs';
import type { Line } from './diff';

export interface ItemLine extends Line {
  item: Item;
  /** For a native select, a text that changes when its options do. */
  options?: string;
  /** A field's whole value, where the item has only its start. */
  wholeText?: string;
}

export interface LineChange {
  line: ItemLine;
  added: boolean;
}

/** A line that the diff adds to say something about a node. */
export function remark(item: Item, added = true): LineChange {
  return { line: { item, source: item.source, key: item.text, isBoundToSource: false }, added };
}

/** How many look-alikes are tried for each control, which allows for a few new rows. */
const LOOKAHEAD = 4;

const actedOn = new WeakSet<Node>();

/** An action's own target is listed when it is redrawn, since what was put in it may be lost. */
export function noteTarget(element: Element): void {
  actedOn.add(element);
}

/** Groups the controls that read the same and stand under the same heading. */
function lookAlikes(lines: ItemLine[]): Map<string, ItemLine[]> {
  let heading = '';
  const groups = Map.groupBy(lines, ({ item, key }) => {
    if (/^(heading|dialog|alertdialog)$/.test(item.role)) heading = key;
    return item.ref === 'control' ? `${heading}\n${key}` : '';
  });
  groups.delete('');
  return groups;
}

/** Passes refs on, and points each old line at its successor. Look-alikes must be told apart by their rows. */
export function followRedrawn(before: ItemLine[], after: ItemLine[]): void {
  const isLost = ({ item }: ItemLine): boolean =>
    !item.source.isConnected && hasRef(item.source) && !actedOn.has(item.source);
  if (!before.some(isLost)) return;
  const drawn = lookAlikes(after);
  for (const [key, old] of lookAlikes(before)) {
    const candidates = drawn.get(key) ?? [];
    const needsRow = old.length > 1 || candidates.length > 1;
    const known = new Set(old.map((line) => line.source));
    const fresh = candidates.filter((line) => !known.has(line.source));
    for (const line of old.filter(isLost)) {
      const index = fresh
        .slice(0, LOOKAHEAD)
        .findIndex(({ item }) => passRef(line.item.source, item.source as Element, needsRow));
      const successor = fresh.splice(0, index + 1).at(-1);
      if (successor) line.source = successor.source;
    }
  }
}
