// One walk over the drawn page, giving its text in order and the elements around each piece of it.
import {
  childrenOf,
  collapseSpace,
  DIALOGS,
  isElement,
  isText,
  NON_RENDERED_TAGS,
  PAGE_CHROME,
} from '../dom/flat-tree';
import { hash, hintsOf } from '../dom/text/words';
import { isRendered } from '../dom/visibility';

/** Bounds the walk on endless pages. */
const MAX_RUNS = 12_000;

/** Typed text, options and graphics are not counted as the page's text. */
const NOT_PAGE_TEXT = 'select,textarea,svg,iframe,[contenteditable]:not([contenteditable=false])';

/** A baseline holds this if it was taken in this very document. */
export const DOCUMENT_HASH = hash(`document ${performance.timeOrigin}`);

export type Zone = 'content' | 'chrome' | 'dialog' | 'suggestions';

/** A text node. Runs with one line number are drawn as one line or paragraph. */
export interface Run {
  text: string;
  hash: number;
  /** The hash of the text together with the tags around it, which tells a hit from the menu entry of the same name. */
  placedHash: number;
  line: number;
  part: Part;
  /** True unless the baseline had the same text in the same role. */
  fresh: boolean;
}

/** A range of runs. */
export interface Span {
  start: number;
  end: number;
}

/** An element, with the range of runs inside it. */
export interface Part extends Span {
  element: Element;
  parent?: Part;
  children: Part[];
  zone: Zone;
  isBlock: boolean;
  /** A hash of the tags from the root down to the element. */
  path: number;
}

export interface Line extends Span {
  text: string;
  part: Part;
  fresh: boolean;
}

export interface PageTextOptions {
  root?: Element;
  /** Elements to leave out, with all that is in them. */
  skips?: (element: Element) => boolean;
  seen?: ReadonlySet<number>;
  isSuggestions?: (element: Element, style: CSSStyleDeclaration) => boolean;
}

/** True where only a margin separates two labels, as in <span>Town Hall</span><span>Oslo</span>. */
function standsApart(previous: Run | undefined, text: string, part: Part): boolean {
  if (!previous || previous.part === part || !/[\p{Ll}\d]$/u.test(previous.text) || !/^[\p{Lu}$£]/u.test(text))
    return false;
  return ![previous.part, part].some(({ element }) => element.matches('mark,b,em,[class*=highlight]'));
}

export class PageText {
  readonly runs: Run[] = [];
  /** In document order, the root first. */
  readonly parts: Part[] = [];
  /** sizes[n] is the number of characters before run n. */
  private readonly sizes = [0];
  private line = 0;
  private space = '';

  constructor(private readonly options: PageTextOptions = {}) {
    const root = options.root ?? document.body;
    if (root) this.walk(root);
    if (options.seen?.size) this.markCopies(options.seen);
  }

  /**
   * Known text in a new place is fresh too, as a hit is that the side menu also names. Another document may lay
   * the same text out differently, so there the text must also still stand in its old place.
   */
  private markCopies(seen: ReadonlySet<number>): void {
    const stayed = new Set(this.runs.flatMap((run) => (seen.has(run.placedHash) ? run.hash : [])));
    for (const run of this.runs) {
      if (run.fresh || seen.has(run.placedHash) || run.part.zone === 'chrome') continue;
      run.fresh = seen.has(DOCUMENT_HASH) || stayed.has(run.hash);
    }
  }

  private walk(element: Element, parent?: Part): void {
    const style = getComputedStyle(element);
    const isBlock = !/^(inline|contents|ruby)/.test(style.display) || element.localName === 'br';
    const start = this.runs.length;
    const zone = this.zoneOf(element, style, parent);
    const path = (Math.imul(parent?.path ?? 0, 31) + hash(element.localName)) >>> 1;
    const part: Part = { element, parent, children: [], zone, isBlock, path, start, end: start };
    this.parts.push(part);
    parent?.children.push(part);
    if (isBlock) this.line++;
    for (const child of childrenOf(element)) {
      if (this.runs.length >= MAX_RUNS) break;
      if (isText(child)) this.read(child.data, part);
      else if (
        isElement(child) &&
        !NON_RENDERED_TAGS.has(child.localName) &&
        !child.matches(NOT_PAGE_TEXT) &&
        !this.options.skips?.(child) &&
        isRendered(child)
      )
        this.walk(child, part);
    }
    if (isBlock) this.line++;
    part.end = this.runs.length;
  }

  private read(data: string, part: Part): void {
    const text = collapseSpace(data);
    if (text) {
      const sum = hash(text);
      const before = /^\s/.test(data) || standsApart(this.runs.at(-1), text, part) ? ' ' : this.space;
      const fresh = !this.options.seen?.has(sum);
      this.runs.push({ text: before + text, hash: sum, placedHash: sum ^ part.path, line: this.line, part, fresh });
      this.sizes.push((this.sizes.at(-1) ?? 0) + text.length);
    }
    if (data) this.space = /\s$/.test(data) ? ' ' : '';
  }

  private zoneOf(element: Element, style: CSSStyleDeclaration, parent?: Part): Zone {
    if (!parent) return 'content';
    if (parent.zone === 'suggestions' || this.options.isSuggestions?.(element, style)) return 'suggestions';
    if (parent.zone === 'dialog' || element.matches(DIALOGS)) return 'dialog';
    const isChrome = element.matches(`${PAGE_CHROME},aside`) && !element.parentElement?.closest('article,li');
    return isChrome ? 'chrome' : parent.zone;
  }

  /** True when the page has more text than was read. */
  get isCut(): boolean {
    return this.runs.length >= MAX_RUNS;
  }

  sizeOf({ start, end }: Span): number {
    return (this.sizes[end] ?? 0) - (this.sizes[start] ?? 0);
  }

  isFresh({ start, end }: Span): boolean {
    return this.runs.slice(start, end).some((run) => run.fresh);
  }

  /** The lines of a span, without the runs for which omit is true. */
  linesOf({ start, end }: Span = { start: 0, end: this.runs.length }, omit?: (index: number) => boolean): Line[] {
    const lines: Line[] = [];
    let open: Line | undefined;
    for (let index = start; index < end; index++) {
      const run = this.runs[index] as Run;
      if (omit?.(index)) continue;
      if (open && this.runs[open.start]?.line === run.line) {
        open.text += run.text;
        open.end = index + 1;
        open.fresh ||= run.fresh;
      } else {
        open = { text: run.text.trimStart(), start: index, end: index + 1, part: run.part, fresh: run.fresh };
        lines.push(open);
      }
    }
    return lines;
  }

  /** The text of a span's first runs. */
  textOf({ start, end }: Span): string {
    const lines = this.linesOf({ start, end: Math.min(end, start + 80) });
    return lines.map((line) => line.text).join(' ');
  }
}

/** A part and those inside it, in document order. */
export function* partsUnder(part: Part): Generator<Part> {
  yield part;
  for (const child of part.children) yield* partsUnder(child);
}

const knownHints = new WeakMap<Part, string>();

/** The words in a part's identifiers. Many judgements ask for them, so they are kept. */
export function hintsIn(part: Part): string {
  const hints = knownHints.get(part) ?? hintsOf(part.element);
  knownHints.set(part, hints);
  return hints;
}

export function overlaps(a: Span, b: Span): boolean {
  return a.start < b.end && b.start < a.end;
}

export function encloses(outer: Span, inner: Span): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}

export function lengthOf(lines: Line[]): number {
  return lines.reduce((sum, line) => sum + line.text.length, 0);
}
