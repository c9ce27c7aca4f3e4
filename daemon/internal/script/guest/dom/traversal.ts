// Moves through the tree. It is worked out from parents and lists of children, since a walk that asked the page for
// each next node could read nothing ahead.
import { call, handleOf } from './handle';
import { strict } from './refusals';

export const NODE_FILTER = {
  FILTER_ACCEPT: 1,
  FILTER_REJECT: 2,
  FILTER_SKIP: 3,
  SHOW_ALL: 0xffffffff,
  SHOW_ELEMENT: 1,
  SHOW_TEXT: 4,
  SHOW_COMMENT: 128,
  SHOW_DOCUMENT: 256,
};

const positions = new WeakMap<object, Map<unknown, number>>();

function indexIn(list: ArrayLike<Node>, node: Node): number {
  const items = list as Node[];
  if (items.length < 32) return items.indexOf(node);
  let known = positions.get(items);
  if (!known) {
    known = new Map([...items].map((item, at) => [item, at]));
    positions.set(items, known);
  }
  return known.get(node) ?? -1;
}

export function sibling(node: Node, step: 1 | -1): Node | null {
  const all = node.parentNode?.childNodes;
  const at = all ? indexIn(all, node) : -1;
  return at < 0 ? null : (all?.[at + step] ?? null);
}

export function elementSibling(node: Node, step: 1 | -1): Node | null {
  const all = node.parentNode?.children;
  const at = all ? indexIn(all, node) : -1;
  if (at >= 0) return all?.[at + step] ?? null;
  let next = sibling(node, step);
  while (next && next.nodeType !== 1) next = sibling(next, step);
  return next;
}

export function contains(outer: Node, inner: Node | null): boolean {
  let node = inner;
  while (node && node !== outer) node = node.parentNode;
  return Boolean(node);
}

function pathTo(node: Node): Node[] {
  return node.parentNode ? [...pathTo(node.parentNode), node] : [node];
}

export const NODE_CONSTANTS = {
  ELEMENT_NODE: 1,
  ATTRIBUTE_NODE: 2,
  TEXT_NODE: 3,
  CDATA_SECTION_NODE: 4,
  PROCESSING_INSTRUCTION_NODE: 7,
  COMMENT_NODE: 8,
  DOCUMENT_NODE: 9,
  DOCUMENT_TYPE_NODE: 10,
  DOCUMENT_FRAGMENT_NODE: 11,
  DOCUMENT_POSITION_DISCONNECTED: 1,
  DOCUMENT_POSITION_PRECEDING: 2,
  DOCUMENT_POSITION_FOLLOWING: 4,
  DOCUMENT_POSITION_CONTAINS: 8,
  DOCUMENT_POSITION_CONTAINED_BY: 16,
  DOCUMENT_POSITION_IMPLEMENTATION_SPECIFIC: 32,
};

/** Returns a sum of the DOCUMENT_POSITION constants. */
export function comparePosition(node: Node, other: Node): number {
  if (node === other) return 0;
  const [own, others] = [pathTo(node), pathTo(other)];
  const fork = own.findIndex((step, depth) => step !== others[depth]);
  if (fork === 0) return 1 + 32 + ((handleOf(node)?.id ?? 0) < (handleOf(other)?.id ?? 0) ? 4 : 2);
  if (fork < 0) return 16 + 4;
  const [parent, branch, otherBranch] = [own[fork - 1], own[fork], others[fork]];
  if (!parent || !branch || !otherBranch) return 8 + 2;
  return indexIn(parent.childNodes, branch) < indexIn(parent.childNodes, otherBranch) ? 4 : 2;
}

type Filter = ((node: Node) => number) | { acceptNode(node: Node): number } | null;

/** A TreeWalker that goes forwards, which is how pages are read. */
export function createTreeWalker(root: Node, whatToShow = NODE_FILTER.SHOW_ALL, filter: Filter = null): object {
  const { FILTER_ACCEPT, FILTER_REJECT } = NODE_FILTER;
  const below = handleOf(root);
  if (!below) throw new TypeError('createTreeWalker needs a node as its first argument.');
  const nodes = call<Node[]>(below, 'view.descendants', whatToShow);
  let at = -1;
  let current = root;
  return strict('TreeWalker', {
    root,
    whatToShow,
    filter,
    get currentNode() {
      return current;
    },
    nextNode(): Node | null {
      for (let node = nodes[++at]; node; node = nodes[++at]) {
        const verdict = filter
          ? Number('acceptNode' in filter ? filter.acceptNode(node) : filter(node))
          : FILTER_ACCEPT;
        if (verdict === FILTER_ACCEPT) {
          current = node;
          return node;
        }
        if (verdict === FILTER_REJECT) while (contains(node, nodes[at + 1] ?? null)) at++;
      }
      return null;
    },
  });
}
