// What changed since the caller last looked. A small page is compared whole; a large one where it
// is in view and where it was touched.
import type { Change } from '../../shared/protocol';
import { isElement, isSmall, isText, isVisible, lineage, parentOf, UNDRAWN } from '../dom/flat-tree';
import { tidy } from '../dom/secrets';
import { compress } from '../snapshot/compress';
import { type Item, textItem } from '../snapshot/describe';
import { openDialogs, pageRoot, publish } from '../snapshot/snapshot';
import { Outline } from '../snapshot/tree-builder';
import { hasRef } from '../targets/refs';
import { steady } from '../targets/rows';
import { difference, type Line } from './diff';
import { counts, flushMutations, holdsTicker, observe, type Touched, takeTouched } from './mutations';
import { dropFlashes, takeFlashes } from './transient-messages';

const SMALL_PAGE = 2500;
const BUDGET = { chars: 400_000, nodes: 5000 };
const MOST_ADDED = 30;
const MOST_REMOVED = 12;
const MOST_CHARS = 4000;
const ALWAYS_TOLD = /^(dialog|alertdialog|menu|listbox|iframe|progressbar|video|audio)$/;

interface PageLine extends Line {
  item: Item;
}

interface View {
  outline: Outline;
  lines: PageLine[];
  isWhole: boolean;
  /** The count of changes at which the view was taken. */
  at: number;
}

export interface Changes {
  changes: Change[];
  omitted: number;
  /** So much came that a snapshot says it better. */
  isLarge: boolean;
}

let baseline: View | undefined;

function flatten(items: Item[], lines: PageLine[] = []): PageLine[] {
  for (const item of items) {
    if (item.name || item.text || item.ref === 'control' || ALWAYS_TOLD.test(item.role)) {
      const key = [item.role, item.name, item.states, item.text].join('\n');
      lines.push({ item, key, source: item.source, isPinned: false });
    }
    flatten(item.children, lines);
  }
  return lines;
}

function look(focus: Iterable<Node>): View {
  observe(document);
  flushMutations();
  let outline = new Outline(pageRoot(), BUDGET);
  const isSmallPage = !document.getElementsByTagName('*').item(SMALL_PAGE);
  if (isSmallPage) outline.add(outline.root);
  const isWhole = isSmallPage && !outline.isCut;
  if (!isWhole) {
    outline = new Outline(pageRoot(), BUDGET);
    for (const dialog of openDialogs()) outline.add(dialog, 0.05);
    outline.add(outline.root, 0.1, true);
    for (const node of focus) if (node.isConnected) outline.add(node, 0.01);
  }
  return { outline, lines: flatten(compress(outline.items(false))), isWhole, at: counts.all };
}

/** Makes the page as it is now what the next changes are measured from. */
export function setBaseline(focus: Node[] = []): void {
  takeTouched();
  dropFlashes();
  baseline = look(focus);
}

export function dropBaseline(): void {
  baseline = undefined;
}

function isClock(item: Item, touched: Touched): boolean {
  const holder = isElement(item.source) ? item.source : item.source.parentElement;
  if (!holder?.isConnected || !holdsTicker(holder)) return false;
  return !touched.reworded.values().some((node) => holder.contains(node));
}

type Found = { line: PageLine; added: boolean };

/** Drops the pairs of lines that differ only in a number that ticks by itself. */
function withoutClocks(found: Found[], touched: Touched): Found[] {
  const shape = ({ line }: Found): string => steady(line.key, false);
  const ticking = found.filter((change) => change.added && isClock(change.line.item, touched));
  const noise = new Set<Found>();
  for (const tick of ticking.slice(0, 200)) {
    const old = found.find((change) => !change.added && !noise.has(change) && shape(change) === shape(tick));
    if (old) noise.add(old).add(tick);
  }
  return found.filter((change) => !noise.has(change));
}

/** A control that was only drawn anew needs its new ref told, and nothing else. */
function withoutRedrawn(found: Found[]): Found[] {
  const added = Map.groupBy(
    found.filter((change) => change.added),
    ({ line }) => line.key,
  );
  return found.filter(
    ({ line, added: isAdded }) => isAdded || line.item.source.isConnected || !added.get(line.key)?.pop(),
  );
}

/** Between partial views, a line that only one of them looked at is no change. */
function isReal({ line, added }: Found, before: View, after: View, touched: Touched): boolean {
  const { source } = line.item;
  if (!added) return after.isWhole || !source.isConnected || after.outline.covers(source);
  if (before.isWhole || before.outline.covers(source) || touched.added.has(source) || touched.edited.has(source))
    return true;
  const showsOwnText =
    isElement(source) && [...source.childNodes].some((n) => touched.added.has(n) || touched.edited.has(n));
  return showsOwnText || lineage(source).some((e) => touched.added.has(e) || (touched.edited.has(e) && isSmall(e)));
}

/** Text that was removed where a partial view was not looking. */
function removedUnseen(before: View, touched: Touched): Found[] {
  if (before.isWhole) return [];
  return [...touched.removed].flatMap((node) => {
    const wasUnseen =
      isElement(node) && !node.isConnected && !before.outline.covers(node) && !UNDRAWN.has(node.localName);
    const text =
      wasUnseen && isSmall(node) && !node.querySelector('script,style,textarea') ? tidy(node.textContent, 100) : '';
    return text
      ? [{ line: { item: textItem(node, text), source: node, key: text, isPinned: false }, added: false }]
      : [];
  });
}

function newPictures(touched: Touched): Found[] {
  return [...touched.redrawn].flatMap((node) => {
    if (!(node instanceof HTMLImageElement) || !isVisible(node)) return [];
    const item = { ...textItem(node, 'shows another picture', 'img'), name: tidy(node.alt) };
    return [{ line: { item, source: node, key: item.text, isPinned: false }, added: true }];
  });
}

function bounded(found: Found[], isLargeWelcome: boolean): Changes {
  const room = { added: MOST_ADDED, removed: MOST_REMOVED, chars: MOST_CHARS };
  const added = found.filter((change) => change.added).length;
  if (isLargeWelcome && (added > MOST_ADDED * 1.5 || found.length - added > 150))
    return { changes: [], omitted: found.length, isLarge: true };
  const changes: Change[] = [];
  for (const { line, added } of found) {
    if (room.chars < 0 || room[added ? 'added' : 'removed']-- <= 0) continue;
    const item = {
      ...line.item,
      text: tidy(line.item.text, added ? 600 : 120),
      children: [],
      ref: added ? line.item.ref : undefined,
    };
    room.chars -= item.name.length + item.text.length;
    changes.push({ added, node: publish(item) });
  }
  return { changes, omitted: found.length - changes.length, isLarge: false };
}

/** Reports the changes since the baseline, and moves the baseline on. */
export function takeChanges(options: { focus?: Node[]; late?: boolean } = {}): Changes {
  const focus = options.focus ?? [];
  const before = baseline;
  const touched = takeTouched();
  const isUntouched = before?.at === counts.all && focus.every((node) => before.outline.covers(node));
  if (before && options.late && isUntouched) return bounded([], false);
  const edited = [...touched.edited].filter((node) => !isElement(node) || isSmall(node));
  const places = [...touched.added, ...edited].map((node) => (isText(node) ? (parentOf(node) ?? node) : node));
  const after = look(new Set([...focus, ...places]));
  baseline = after;
  if (!before) return bounded([], false);
  // A control that was drawn anew is told again if the caller holds its old ref.
  for (const line of before.lines) line.isPinned = line.item.ref === 'control' && hasRef(line.item.source);
  const found = difference(before.lines, after.lines).filter((change) => isReal(change, before, after, touched));
  const real = withoutClocks([...removedUnseen(before, touched), ...withoutRedrawn(found)], touched);
  const told = bounded(real.length > 0 || options.late ? real : newPictures(touched), !options.late);
  const isKnown = (phrase: string): boolean =>
    [before, after].some((view) => view.lines.some((line) => line.key.includes(phrase)));
  const news = real.map(({ line }) => line.item.source);
  return { ...told, changes: [...told.changes, ...takeFlashes(isKnown, news)] };
}
