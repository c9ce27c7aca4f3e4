// What changed since the caller last looked. A small page is compared whole; a large one where it
// is in view and where it was touched.
import type { Change, Uncompared } from '../../shared/protocol';
import {
  collapseSpace,
  isEditable,
  isElement,
  isLargerThan,
  isSmall,
  isText,
  NON_RENDERED_TAGS,
  pageRoot,
  parentOf,
  selfAndAncestors,
} from '../dom/flat-tree';
import { safeLine, shownValueOf } from '../dom/masking/secrets';
import {
  containsTicker,
  counts,
  flushMutations,
  type MutatedNodes,
  observe,
  queryObserved,
  takeMutated,
} from '../dom/mutations';
import { dropTransients, takeTransients } from '../dom/transient-messages';
import { hasOpacity, isRendered } from '../dom/visibility';
import { compress } from '../snapshot/compress';
import { type Item, textItem } from '../snapshot/describe';
import { openDialogs, toTreeNode } from '../snapshot/snapshot';
import { TreeBuilder } from '../snapshot/tree-builder';
import { isFrameShown } from '../targets/frames';
import { containerRef, hasRef } from '../targets/refs';
import { stableText } from '../targets/rows';
import { difference } from './diff';
import { withDestinations, withExcerpts } from './legible';
import { followRedrawn, type ItemLine, type LineChange, remark } from './redrawn';
import { otherMutations, restyledText } from './restyled';

const SMALL_PAGE = 2500;
const BUDGET = { chars: 400_000, nodes: 5000 };
const MAX_ADDED = 30;
/** On a long page, even this many lines are much less than a snapshot. */
const MAX_ADDED_ON_LONG_PAGE = 80;
const MAX_REMOVED = 12;
const MAX_CHARS = 4000;
const ALWAYS_REPORTED = /^(dialog|alertdialog|menu|listbox|iframe|progressbar|video|audio)$/;

interface View {
  builder: TreeBuilder;
  lines: ItemLine[];
  isWhole: boolean;
  /** The state of every field, in view or not. A script can change it with no mutation and no event. */
  fields: Map<Element, string>;
  /** The count of changes at which the view was taken. */
  at: number;
}

export interface Changes {
  changes: Change[];
  omitted: number;
  /** So much changed that a snapshot should be sent instead. */
  isLarge: boolean;
  /** True if no line of the tree changed, so that any changes are of the smaller kind. */
  isTreeSame?: boolean;
  /** What may have changed besides. */
  uncompared?: Uncompared[];
}

let baseline: View | undefined;

/** A native select is one line, with its choice as its text. Its options only go into the key. */
function selectLine(item: Item, select: HTMLSelectElement): ItemLine {
  const text = safeLine([...select.selectedOptions].map((option) => option.label).join(', '));
  const options = `${select.length} ${select.textContent}`;
  const key = [item.role, item.name, item.states, text, options].join('\n');
  return { item: { ...item, text, children: [] }, key, options, source: select, isBoundToSource: false };
}

/** Gives the number of options of a select that is new, or has other options than before. */
function countNewOptions(found: LineChange[]): LineChange[] {
  const known = new Set(found.filter(({ added }) => !added).map(({ line }) => line.options));
  return found.map((change) => {
    const { item, options } = change.line;
    if (!(item.source instanceof HTMLSelectElement) || known.has(options)) return change;
    const states = [...item.states, `options=${item.source.length}`];
    return { ...change, line: { ...change.line, item: { ...item, states } } };
  });
}

function flatten(items: Item[], lines: ItemLine[] = []): ItemLine[] {
  for (const item of items) {
    if (item.source instanceof HTMLSelectElement) {
      lines.push(selectLine(item, item.source));
      continue;
    }
    if (item.name || item.text || item.ref === 'control' || ALWAYS_REPORTED.test(item.role)) {
      const { source } = item;
      const isCut = item.text.endsWith('…') && item.role !== 'text' && isElement(source) && isEditable(source);
      const wholeText = isCut ? collapseSpace(shownValueOf(source)) : undefined;
      const key = [item.role, item.name, item.states, wholeText ?? item.text].join('\n');
      // An editor's lines share one element, which therefore tells none of them apart.
      const isEditorLine = item.role === 'text' && isElement(source);
      lines.push({ item, key, wholeText, source: isEditorLine ? item : source, isBoundToSource: false });
    }
    flatten(item.children, lines);
  }
  return lines;
}

function fieldStates(): Map<Element, string> {
  const stateOf = (field: HTMLInputElement): string =>
    field instanceof HTMLSelectElement
      ? [...field.selectedOptions].map((option) => option.index).join()
      : `${field.checked} ${field.indeterminate} ${field.value}`;
  const fields = queryObserved('input:not([type=hidden]),textarea,select') as HTMLInputElement[];
  return new Map(fields.map((field) => [field, stateOf(field)]));
}

function captureView(focus: Iterable<Node>): View {
  observe(document);
  flushMutations();
  let builder = new TreeBuilder(pageRoot(), BUDGET);
  const isSmallPage = !isLargerThan(document, SMALL_PAGE);
  if (isSmallPage) builder.add(builder.root);
  const isWhole = isSmallPage && !builder.isTruncated;
  if (!isWhole) {
    builder = new TreeBuilder(pageRoot(), BUDGET);
    for (const dialog of openDialogs()) builder.add(dialog, 0.05);
    builder.add(builder.root, 0.1, true);
    for (const node of focus) if (node.isConnected) builder.add(node, 0.01);
  }
  return { builder, lines: flatten(compress(builder.items(false))), isWhole, fields: fieldStates(), at: counts.all };
}

/** Makes the page as it is now what the next changes are measured from. */
export function setBaseline(focus: Node[] = []): void {
  takeMutated();
  dropTransients();
  baseline = captureView(focus);
}

export function dropBaseline(): void {
  baseline = undefined;
}

function isClock(item: Item, mutated: MutatedNodes): boolean {
  const holder = isElement(item.source) ? item.source : item.source.parentElement;
  if (!holder?.isConnected || !containsTicker(holder)) return false;
  return !mutated.textChanged.values().some((node) => holder.contains(node));
}

/** Drops the pairs of lines that differ only in a number that ticks by itself. */
function withoutClocks(found: LineChange[], mutated: MutatedNodes): LineChange[] {
  const shape = ({ line }: LineChange): string => stableText(line.key, false);
  const ticking = found.filter((change) => change.added && isClock(change.line.item, mutated));
  const noise = new Set<LineChange>();
  for (const tick of ticking.slice(0, 200)) {
    const old = found.find((change) => !change.added && !noise.has(change) && shape(change) === shape(tick));
    if (old) noise.add(old).add(tick);
  }
  return found.filter((change) => !noise.has(change));
}

/** A control that was only re-rendered is reported as added, for its new ref, and not also as removed. */
function withoutRedrawn(found: LineChange[]): LineChange[] {
  const added = Map.groupBy(
    found.filter((change) => change.added),
    ({ line }) => line.key,
  );
  return found.filter(
    ({ line, added: isAdded }) => isAdded || line.item.source.isConnected || !added.get(line.key)?.pop(),
  );
}

/** Many elements that turn clickable at once, with no text of their own, are listeners that were found late. */
function withoutLateListeners(found: LineChange[], before: View): LineChange[] {
  const isLate = ({ added, line: { item } }: LineChange): boolean =>
    added &&
    item.states.join() === 'clickable' &&
    !item.text &&
    !item.nameHasAllText &&
    before.builder.sawAsPlain(item.source);
  const rest = found.filter((change) => !isLate(change));
  return found.length - rest.length > 10 ? rest : found;
}

/** Between partial views, a line that only one of them covered is not a change. */
function isReal({ line, added }: LineChange, before: View, after: View, mutated: MutatedNodes): boolean {
  const { source } = line.item;
  if (!added) return after.isWhole || !source.isConnected || after.builder.covers(source);
  if (before.isWhole || before.builder.covers(source) || mutated.added.has(source) || mutated.edited.has(source))
    return true;
  const showsOwnText =
    isElement(source) && [...source.childNodes].some((n) => mutated.added.has(n) || mutated.edited.has(n));
  return (
    showsOwnText || selfAndAncestors(source).some((e) => mutated.added.has(e) || (mutated.edited.has(e) && isSmall(e)))
  );
}

/** Text that was removed where a partial view was not looking. */
function removedUnseen(before: View, mutated: MutatedNodes): LineChange[] {
  if (before.isWhole) return [];
  return [...mutated.removed.keys()].flatMap((node) => {
    const wasUnseen =
      isElement(node) && !node.isConnected && !before.builder.covers(node) && !NON_RENDERED_TAGS.has(node.localName);
    const text =
      wasUnseen && isSmall(node) && !node.querySelector('script,style,textarea') ? safeLine(node.textContent, 100) : '';
    return text ? [remark(textItem(node, text), false)] : [];
  });
}

/** What was added gets the room first: it is what the page shows now. */
function bounded(found: LineChange[], mayUseSnapshot: boolean, pageLines = 0): Changes {
  const most = mayUseSnapshot
    ? Math.min(Math.max(MAX_ADDED, Math.floor(pageLines / 3)), MAX_ADDED_ON_LONG_PAGE)
    : MAX_ADDED;
  const [added, removed] = [found.filter((change) => change.added), found.filter((change) => !change.added)];
  const isLarge = added.length > Math.max(most, MAX_ADDED * 1.5) || removed.length > 150;
  if (mayUseSnapshot && isLarge) return { changes: [], omitted: found.length, isLarge: true };
  const shown = new Map<LineChange, Item>();
  let room = MAX_CHARS;
  const take = (change: LineChange): void => {
    if (room < 0) return;
    const { item } = change.line;
    const text = safeLine(item.text, change.added ? 600 : item.text.startsWith('…') ? 400 : 120);
    room -= item.name.length + text.length;
    shown.set(change, { ...item, text, children: [], ref: change.added ? item.ref : undefined });
  };
  for (const change of mayUseSnapshot ? added : added.slice(0, MAX_ADDED)) take(change);
  if (mayUseSnapshot && shown.size < added.length) return { changes: [], omitted: found.length, isLarge: true };
  for (const change of removed.slice(0, MAX_REMOVED)) take(change);
  const changes = found.flatMap((change) => {
    const item = shown.get(change);
    return item ? { added: change.added, node: toTreeNode(item) } : [];
  });
  return { changes, omitted: found.length - changes.length, isLarge: false };
}

function isFaded({ item: { source } }: ItemLine): boolean {
  const holder = isElement(source) ? source : parentOf(source);
  return holder !== null && isRendered(holder) && !hasOpacity(holder);
}

/** The lines of the tree that differ. */
function changedLines(before: View, after: View, mutated: MutatedNodes): LineChange[] {
  // A re-rendered control is reported again if the caller holds an old ref that cannot follow it.
  for (const line of before.lines) line.isBoundToSource = line.item.ref === 'control' && hasRef(line.item.source);
  followRedrawn(before.lines, after.lines);
  const stayed = [
    ({ item }: ItemLine) => !selfAndAncestors(item.source).some((element) => mutated.added.has(element)),
    ({ item }: ItemLine) => item.role === 'heading',
  ];
  const real = difference(before.lines, after.lines, stayed).filter((change) => isReal(change, before, after, mutated));
  const found = withDestinations(countNewOptions(real), before.lines, after.lines);
  return withoutClocks(
    [...removedUnseen(before, mutated), ...withoutRedrawn(withoutLateListeners(found, before))],
    mutated,
  );
}

/** Reports the changes since the baseline, and moves the baseline on. */
export function takeChanges(options: { focus?: Node[]; late?: boolean } = {}): Changes {
  const focus = options.focus ?? [];
  const before = baseline;
  const mutated = takeMutated();
  const changedFields = [...fieldStates()].flatMap(([field, now]) =>
    (before?.fields.get(field) ?? now) === now ? [] : field,
  );
  for (const field of changedFields) mutated.edited.add(field);
  const isUntouched =
    before?.at === counts.all && changedFields.length === 0 && focus.every((node) => before.builder.covers(node));
  if (before && options.late && isUntouched) return bounded([], false);
  const edited = [...mutated.edited].filter((node) => !isElement(node) || isSmall(node));
  const places = [...mutated.added, ...edited].map((node) => (isText(node) ? (parentOf(node) ?? node) : node));
  const after = captureView(new Set([...focus, ...places]));
  baseline = after;
  if (!before) return { ...bounded([], false), uncompared: ['earlier_page'] };
  const real = [...withExcerpts(changedLines(before, after, mutated)), ...restyledText(before.builder, after.builder)];
  const reported = bounded(real, !options.late, after.lines.length);
  const isKnown = (phrase: string): boolean =>
    [before, after].some((view) => view.lines.some((line) => line.key.includes(phrase) && !isFaded(line)));
  const changedNodes = real.map(({ line }) => line.item.source);
  let changes = [...reported.changes, ...takeTransients(isKnown, changedNodes)];
  const isTreeSame = changes.length === 0 && !reported.isLarge;
  if (isTreeSame && !options.late) {
    const faded = restyledText(before.builder, after.builder, true);
    changes = bounded(faded.length > 0 ? faded : otherMutations(mutated, before.builder, changedFields), false).changes;
  }
  const isPartial = !(before.isWhole && after.isWhole) && (changes.length === 0 || mutated.hasOverflowed);
  return { ...reported, changes, isTreeSame, uncompared: isPartial ? ['out_of_view'] : [] };
}

/** The refs of the frames that the last view saw. */
export function framesShown(): string[] {
  return (baseline?.lines ?? []).flatMap(({ item: { role, source } }) =>
    role === 'iframe' && isElement(source) && isFrameShown(source) ? containerRef(source) : [],
  );
}
