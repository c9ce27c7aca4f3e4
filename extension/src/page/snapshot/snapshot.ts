import { SnapshotChars, type SnapshotRequest, type Node as TreeNode } from '../../shared/protocol';
import { DIALOGS, isElement, isPdf, MAIN, pageRoot } from '../dom/flat-tree';
import { safeLine } from '../dom/masking/secrets';
import { queryObserved } from '../dom/mutations';
import { isVisible } from '../dom/visibility';
import { containerRef, knowsRef, nodeOf, refOf } from '../targets/refs';
import { compress } from './compress';
import type { Item } from './describe';
import { type Budget, TreeBuilder } from './tree-builder';

/** Bounds the time spent on a page of endless wrappers with nothing in them. */
const MAX_NODES = 20_000;

export function openDialogs(): Element[] {
  return queryObserved(`${DIALOGS},[popover]`)
    .filter((each) => each.matches('[open],[role$=dialog],[aria-modal=true],:popover-open') && isVisible(each))
    .reverse();
}

function addressOf(item: Item): string | undefined {
  const href = item.role === 'link' && isElement(item.source) ? item.source.getAttribute('href') : null;
  const url = href === null ? null : URL.parse(href, document.baseURI);
  if (!url) return undefined;
  return safeLine(url.origin === location.origin ? url.href.slice(url.origin.length) : url.href, 500);
}

/** Converts an item for the wire, which assigns its refs. */
export function toTreeNode(item: Item, options: Pick<SnapshotRequest, 'boxes' | 'urls'> = {}): TreeNode {
  const { source } = item;
  const node: TreeNode = { role: item.role };
  const states = [...item.states];
  if (options.boxes && isElement(source) && !item.more) {
    const box = source.getBoundingClientRect();
    states.push(`box=${[box.x, box.y, box.width, box.height].map(Math.round).join(',')}`);
  }
  if (item.name) node.name = item.name;
  if (item.text) node.text = item.text;
  if (states.length > 0) node.states = states;
  if (item.more) node.more = item.more;
  if (item.ref) node.ref = item.ref === 'control' ? refOf(source as Element) : containerRef(source);
  if (options.urls) node.url = addressOf(item);
  if (item.children.length > 0) node.children = item.children.map((child) => toTreeNode(child, options));
  return node;
}

/** Spends the budget on open dialogs, then the viewport, then the main content, then the rest in order. */
function prioritise(builder: TreeBuilder, request: SnapshotRequest): void {
  const preferred = (request.prefer ?? []).filter(knowsRef).flatMap((ref) => {
    try {
      return [nodeOf(ref)];
    } catch {
      return []; // The page may have removed it since.
    }
  });
  builder.add(builder.root, 0.001);
  for (const dialog of openDialogs()) builder.add(dialog, 0.7);
  for (const node of preferred) builder.add(node);
  if (preferred.length > 0 && request.only) return;
  builder.add(builder.root, 0.6, true);
  const main = document.querySelector(MAIN);
  if (main) builder.add(main);
  builder.add(builder.root);
}

/** Drops the folds that stand for what came before a cursor. */
function fromCursor(items: Item[], cursor: Node): Item[] {
  const isEarlier = (item: Item): boolean =>
    Boolean(item.more) && Boolean(cursor.compareDocumentPosition(item.source) & Node.DOCUMENT_POSITION_PRECEDING);
  return items
    .filter((item) => !isEarlier(item))
    .map((item) => ({ ...item, children: fromCursor(item.children, cursor) }));
}

export function snapshot(request: SnapshotRequest, target?: Element): { tree: TreeNode[]; spent: number } {
  if (isPdf()) return { tree: [{ role: 'document', name: 'PDF', text: 'browser_read has its text' }], spent: 0 };
  const budget: Budget = {
    chars: (request.maxChars ?? SnapshotChars) * 0.92,
    nodes: MAX_NODES,
    depth: request.depth,
    extra: (item) =>
      (request.boxes ? 24 : 0) + (request.urls && item.role === 'link' ? 16 + (addressOf(item)?.length ?? 0) : 0),
  };
  const start = (): TreeBuilder => new TreeBuilder(target ?? pageRoot(), budget, target !== undefined);
  let builder = start();
  const cursor = request.cursor ? nodeOf(request.cursor) : undefined;
  if (cursor) builder.addFrom(cursor);
  else if (!request.only) builder.add(builder.root);
  if (!cursor && !target && (builder.isTruncated || request.only)) {
    builder = start();
    prioritise(builder, request);
  }
  const items = cursor ? fromCursor(builder.items(true), cursor) : builder.items(true);
  const [first] = items;
  // A target keeps its own line, whatever it is.
  const compressed = target && first ? [{ ...first, children: compress(first.children, first) }] : compress(items);
  return { tree: compressed.map((item) => toTreeNode(item, request)), spent: builder.spent };
}
