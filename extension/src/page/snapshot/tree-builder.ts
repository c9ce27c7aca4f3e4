// Chooses the part of a page that fits a budget. The page is read lazily, so its size hardly matters.

import { bisect } from '../dom/bisect';
import { CATCHERS, catchersIn, layoutOf, surfaceOf } from '../dom/drawn-editors';
import {
  childrenOf,
  isElement,
  isText,
  NON_RENDERED_TAGS,
  parentOf,
  selfAndAncestors,
  shadowOf,
} from '../dom/flat-tree';
import { mask } from '../dom/masking/secrets';
import { observe, queryObserved } from '../dom/mutations';
import { isCollapsed, isRendered, viewportSide } from '../dom/visibility';
import { describe, type Item } from './describe';
import { ItemList } from './item-list';
import { foldShapes, isShape, MAX_SHAPES } from './shapes';

interface Entry {
  item?: Item;
  depth: number;
  isHidden?: boolean;
  isBlock?: boolean;
  /** Its text is not listed, because an ancestor's name has it. */
  isTextInName?: boolean;
  isInvisible?: boolean;
  isTransparent?: boolean;
  isStruckOut?: boolean;
}

export interface Budget {
  chars: number;
  nodes: number;
  depth?: number;
  /** What each line costs besides its own text, for boxes and addresses. */
  extra?: (item: Item) => number;
}

/** Of an editor that draws its own text, only the catcher is listed, and it lists the lines. */
type EditorPart = 'catcher' | 'line' | 'wrapper';

const HIDDEN: Entry = { depth: 0, isHidden: true };
/** Left out of the tree, though a person may see it. */
const ARIA_HIDDEN: Entry = { ...HIDDEN };
const LONG_LIST = 100;
/** Folds cost characters too, and are known only afterwards. */
const FOLD_COST = 36;

function renderedChildren(element: Element): Node[] {
  const children = childrenOf(element);
  const isClosed = element instanceof HTMLDetailsElement && !element.open;
  return isClosed ? children.filter((child) => child.nodeName === 'SUMMARY') : children;
}

function childrenInView(element: Element): Node[] {
  const inView = (node: Node): boolean => !isElement(node) || viewportSide(node) === 0;
  const all = element.children;
  if (!(all instanceof HTMLCollection) || all.length < LONG_LIST || shadowOf(element))
    return renderedChildren(element).filter(inView);
  const low = bisect(all.length, (index) => viewportSide(all[index] as Element) < 0);
  const found = new Set<Node>();
  for (let node: Node | null = all[low] ?? null, misses = 0; node && misses < 10; node = node.nextSibling) {
    if (inView(node)) found.add(node);
    else misses++;
  }
  // Banners and toasts are fixed to the viewport from either end of a list.
  for (const index of [0, 1, 2, -3, -2, -1]) {
    const edge = all[index < 0 ? all.length + index : index] as Element;
    if (inView(edge)) found.add(edge);
  }
  return [...found];
}

/** The document may be large, and is read after every action, so its search is cached. */
function catchersOf(root: Node): Element[] {
  if (root !== document) return catchersIn(root as ParentNode);
  observe(document);
  return queryObserved(CATCHERS).filter((each) => document.contains(each) && surfaceOf(each));
}

let sharedEntries: Map<Element, Entry> | undefined;

/** Has the builders of the whole page read each element once between them. The work must not change the page, or wait. */
export function withSharedReads<Result>(work: () => Result): Result {
  sharedEntries = new Map();
  try {
    return work();
  } finally {
    sharedEntries = undefined;
  }
}

export class TreeBuilder {
  /** True once something did not fit. */
  isTruncated = false;
  private readonly entries = new Map<Node, Entry>();
  private readonly texts = new Map<Node, string>();
  private readonly editorParts = new Map<Element, EditorPart>();
  private readonly searchedRoots = new Set<Node>();
  /** False where the caller asked for this very part, by a target or a cursor. */
  private foldsShapes: boolean;
  private shapesInRun = 0;
  private chars = 0;
  private ceiling: number;

  constructor(
    readonly root: Element,
    private readonly budget: Budget,
    private readonly isTarget = false,
  ) {
    this.ceiling = budget.chars;
    this.foldsShapes = !isTarget;
  }

  get spent(): number {
    return this.chars;
  }

  private get isFull(): boolean {
    const isFull = this.chars >= this.ceiling || this.entries.size >= this.budget.nodes;
    this.isTruncated ||= isFull;
    return isFull;
  }

  /** Adds a node and what is under it, spending at most a share of the whole budget. */
  add(node: Node, share = 1, onlyInView = false): void {
    this.ceiling = Math.min(this.budget.chars, this.chars + this.budget.chars * share);
    const around = this.enterAround(node);
    if (around) this.visit(node, around, onlyInView);
  }

  /** Adds a node and all that follows it. */
  addFrom(start: Node): void {
    this.foldsShapes = false;
    this.add(start);
    for (
      let node = start, parent = parentOf(node);
      parent && node !== this.root;
      node = parent, parent = parentOf(node)
    ) {
      const around = this.entries.get(parent);
      if (!around || around.isHidden) continue;
      const siblings = renderedChildren(parent);
      for (let index = siblings.indexOf(node) + 1; index < siblings.length && !this.isFull; index++) {
        this.visit(siblings[index] as Node, around, false);
      }
    }
  }

  private enterAround(node: Node): Entry | undefined {
    let around: Entry | undefined = { depth: 0 };
    if (node === this.root) return around;
    const path = selfAndAncestors(node)
      .filter((element) => element !== node)
      .toArray();
    const top = path.indexOf(this.root);
    if (top < 0 || this.isFull) return undefined;
    for (const element of path.slice(0, top + 1).reverse()) {
      const isNew = !this.entries.has(element);
      around = this.enter(element, around);
      if (!around || around.isHidden || around.item?.isLeaf) return undefined;
      if (isNew && around.item) this.chars += FOLD_COST;
      if (element.matches('details:not([open])') && !path.concat(node as Element).some((e) => e.nodeName === 'SUMMARY'))
        return undefined;
    }
    return around;
  }

  private visit(node: Node, around: Entry, onlyInView: boolean): void {
    if (isText(node)) this.enterText(node, around);
    if (!isElement(node)) return;
    const entry = this.enter(node, around);
    if (!entry || entry.isHidden || entry.item?.isLeaf) return;
    for (const child of onlyInView ? childrenInView(node) : renderedChildren(node)) {
      // The rest of a control's label is free, and would otherwise leave a fold inside it.
      if (!entry.isTextInName && this.isFull) return;
      this.visit(child, entry, onlyInView && !entry.isTextInName);
    }
  }

  private enterText(node: Text, around: Entry): void {
    if (around.isTextInName || around.isInvisible || this.texts.has(node) || !/\S/.test(node.data)) return;
    const room = Math.max(300, this.ceiling - this.chars);
    // Run together, 17<sup>99</sup> would read as another price.
    const raised = node.parentElement?.localName === 'sup' && /^\d/.test(node.data) ? '^' : '';
    const whole = raised + mask(node.data).replace(/\s+/g, ' ');
    const text = whole.length > room ? `${whole.slice(0, room)}… (cut; browser_read has all of it)` : whole;
    this.shapesInRun = 0;
    this.texts.set(node, text);
    this.chars += text.length + (around.isBlock ? around.depth * 2 + 9 : 2);
  }

  private enter(element: Element, around: Entry): Entry | undefined {
    let entry = this.entries.get(element);
    if (entry) return entry;
    const shared = this.isTarget ? undefined : sharedEntries;
    entry = shared?.get(element) ?? this.read(element, around);
    shared?.set(element, entry);
    if (entry.item && entry.depth > (this.budget.depth ?? Number.POSITIVE_INFINITY)) return undefined;
    this.entries.set(element, entry);
    if (entry.item) this.shapesInRun = this.foldsShapes && isShape(entry.item) ? this.shapesInRun + 1 : 0;
    // The run will be folded, so the rest of it is free.
    if (this.shapesInRun > MAX_SHAPES) return entry;
    for (const item of entry.item ? [entry.item, ...entry.item.children] : []) {
      const states = item.states.reduce((sum, state) => sum + state.length + 3, 0);
      this.chars += entry.depth * 2 + item.role.length + item.name.length + item.text.length + states + 6;
      this.chars += (item.ref ? 13 : 0) + (this.budget.extra?.(item) ?? 0);
    }
    return entry;
  }

  private editorPart(element: Element): EditorPart | undefined {
    const root = element.getRootNode();
    for (const catcher of this.searchedRoots.has(root) ? [] : catchersOf(root)) {
      const { lines, gutter } = layoutOf(catcher);
      for (const line of [...lines, ...gutter]) this.editorParts.set(line, 'line');
      for (const inner of [catcher, ...lines.slice(0, 1)].filter((each) => each !== surfaceOf(catcher))) {
        for (const around of selfAndAncestors(inner).drop(1)) {
          this.editorParts.set(around, 'wrapper');
          if (around === surfaceOf(catcher)) break;
        }
      }
      this.editorParts.set(catcher, 'catcher');
    }
    this.searchedRoots.add(root);
    return this.editorParts.get(element);
  }

  private read(element: Element, around: Entry): Entry {
    const isTarget = this.isTarget && element === this.root;
    if (NON_RENDERED_TAGS.has(element.localName)) return HIDDEN;
    const style = getComputedStyle(element);
    const { display } = style;
    const isAriaHidden = element.getAttribute('aria-hidden') === 'true' && element !== document.body;
    const isUnrendered = element instanceof HTMLAreaElement ? !isRendered(element) : display === 'none';
    const part = this.editorPart(element);
    if (!isTarget && (isUnrendered || (part ? part === 'line' : isCollapsed(element, style)))) return HIDDEN;
    if (!isTarget && isAriaHidden) return ARIA_HIDDEN;
    const shadow = shadowOf(element);
    if (shadow) observe(shadow);
    const isInvisible = style.visibility !== 'visible';
    const isTextInName = around.isTextInName ?? false;
    const item =
      (isInvisible || part === 'wrapper') && !isTarget
        ? undefined
        : describe(element, style, { isTextInName, isTarget });
    const isBlock = (display !== 'inline' && display !== 'contents') || element.localName === 'br';
    return {
      item,
      depth: around.depth + (item ? 1 : 0),
      isBlock,
      isInvisible,
      isTransparent: Number(style.opacity) < 0.1,
      isStruckOut: style.textDecorationLine.includes('line-through'),
      isTextInName: isTextInName || item?.nameHasAllText,
    };
  }

  /** True if the node was drawn when the builder visited it, and was no control. */
  sawAsPlain(node: Node): boolean {
    const entry = this.entries.get(node);
    return entry !== undefined && !entry.isHidden && !entry.isInvisible && entry.item?.ref !== 'control';
  }

  /** True if the builder found that the node, or the given parent of a removed one, was not drawn. */
  sawAsUndrawn(node: Node, parent?: Node): boolean {
    const known = [node, ...selfAndAncestors(parent ?? node)].find((each) => this.entries.has(each));
    const entry = known && this.entries.get(known);
    return entry === HIDDEN || entry?.isInvisible === true;
  }

  /** The elements that both builders saw drawn, and for which a style is now on or off that was not before. */
  *restyledSince(before: TreeBuilder, style: 'isTransparent' | 'isStruckOut'): Generator<[Element, boolean]> {
    for (const [node, entry] of this.entries) {
      const [was, is] = [before.entries.get(node)?.[style], entry[style]];
      if (was !== undefined && is !== undefined && was !== is && !entry.isInvisible) yield [node as Element, is];
    }
  }

  /** True if the builder visited the node, or found it inside something hidden. */
  covers(node: Node): boolean {
    if (this.entries.has(node) || this.texts.has(node)) return true;
    const nearest = selfAndAncestors(node).find((element) => this.entries.has(element));
    const entry = nearest && this.entries.get(nearest);
    if (!entry) return false;
    const isUnlistedText = isText(node) && (entry.isTextInName || entry.isInvisible);
    return Boolean(entry.isHidden || entry.item?.isLeaf || isUnlistedText || nearest.matches('details:not([open])'));
  }

  /** The chosen part as a tree, in the page's order. With folds, the rest is counted where it would stand. */
  items(withFolds: boolean): Item[] {
    const lines = new ItemList();
    this.emit(this.root, lines, withFolds);
    return withFolds && this.foldsShapes ? foldShapes(lines.finish()) : lines.finish();
  }

  /** The runs of chosen children, each with the node that ends it, found without going through a long list. */
  private chosenChildren(parent: Element): Node[] {
    const isChosen = (node: Node | null): boolean => node !== null && (this.entries.has(node) || this.texts.has(node));
    const isSpace = (node: Node | null): node is Text => node !== null && isText(node) && !isChosen(node);
    const follows = ({ previousSibling: before }: Node): boolean =>
      isChosen(isSpace(before) ? before.previousSibling : before);
    const starts = [...this.entries.keys(), ...this.texts.keys()]
      .filter((node) => node.parentNode === parent && !follows(node))
      .sort((a, b) => (a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1));
    return starts.flatMap((start) => {
      const run = [start];
      for (let next = start.nextSibling; next; next = next.nextSibling) {
        run.push(next);
        if (!isChosen(next) && !(isSpace(next) && isChosen(next.nextSibling))) break;
      }
      return run;
    });
  }

  private emit(element: Element, lines: ItemList, withFolds: boolean): void {
    const entry = this.entries.get(element);
    if (!entry || entry.isHidden) return;
    const { item } = entry;
    if (item?.isLeaf) {
      lines.push({ ...item });
      return;
    }
    const inner = item ? new ItemList() : lines;
    if (entry.isBlock) lines.breakText();
    const isLong = element.childElementCount >= LONG_LIST;
    const isSparse = isLong && !withFolds && !element.matches('details,slot') && !shadowOf(element);
    for (const child of isSparse ? this.chosenChildren(element) : renderedChildren(element)) {
      if (this.entries.has(child)) this.emit(child as Element, inner, withFolds);
      else if (this.texts.has(child)) inner.addText(child, this.texts.get(child) ?? '');
      else if (isLong && !withFolds) inner.addSpace();
      else if (isText(child) && !/\S/.test(child.data)) inner.addSpace();
      else if (withFolds && !entry.isTextInName && hasContent(child, entry, isLong)) inner.fold(child);
    }
    if (entry.isBlock) lines.breakText();
    if (item) lines.push({ ...item, children: inner.finish() });
  }
}

function hasContent(node: Node, around: Entry, isLong: boolean): boolean {
  if (!isElement(node)) return isText(node) && !around.isInvisible;
  if (NON_RENDERED_TAGS.has(node.localName)) return false;
  if (isLong) return true;
  const isEmpty = !node.firstChild && !shadowOf(node) && !node.matches('input,textarea,button,iframe,img[alt],slot');
  if (isEmpty || node.getAttribute('aria-hidden') === 'true') return false;
  return getComputedStyle(node).display !== 'none';
}
