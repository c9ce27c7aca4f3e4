// Writes the flat tree as HTML, so that the daemon reads what is drawn and not what was sent.
import { catchersIn, editableCode, hasLinesOutOfView, surfaceOf } from '../dom/drawn-editors';
import { childrenOf, isElement, isFrame, isText } from '../dom/flat-tree';
import { holdsToken } from '../dom/masking/masked';
import { mask, sensitivityOf, shownValueOf } from '../dom/masking/secrets';
import { mapOf, setOf } from '../dom/text/words';
import { containerRef } from '../targets/refs';
import { type Attributes, attributesOf, escaped, startTag } from './attributes';
import { iconLabelOf, redrawsFormula, texOf } from './symbols';

const MAX_CHARACTERS = 6_000_000;
const DEEPEST = 800;

const SKIPPED = setOf(
  'style noscript template desc defs datalist annotation annotation-xml rp source track audio video',
);
const EMPTY = setOf('br hr img link meta');
const KEPT = setOf(
  'a address article aside b blockquote body br button caption cite code dd del details dialog dl dt em fieldset figcaption ' +
    'figure footer form h1 h2 h3 h4 h5 h6 head header hr html i img ins kbd label legend li link main meta nav ol p pre s ' +
    'section small strong sub summary sup table tbody td tfoot th thead time title tr ul',
);
const BY_ROLE = mapOf(`table grid=table treegrid=table row=tr cell=td gridcell=td rowheader=th columnheader=th list=ul
  listitem=li button`);
const PRODUCT_FIELD = /sku|asin|(product|item|article)s?.?(id|code|number|no)|^product$|price/i;

/** What an element passes down to its children. */
interface Context {
  depth: number;
  hidden?: boolean;
  /** The element is drawn but its own text is not. */
  blank?: boolean;
  /** Children stand side by side. */
  row?: boolean;
  keepsLines?: boolean;
  inPre?: boolean;
}

export class MarkupWriter {
  cut = false;
  private readonly parts: string[] = [];
  private size = 0;
  /** The catcher of each editor that draws its own text, by where it draws. */
  private readonly editors = new Map<Element | undefined, Element>();
  /** Some sites hide the whole page until their scripts have run. Visibility is then ignored. */
  private readonly isPageHidden = document.body !== null && getComputedStyle(document.body).visibility !== 'visible';

  /** With forData, hidden elements are written and marked; without, they are left out. */
  constructor(private readonly forData: boolean) {}

  write(root: Element): string {
    this.parts.length = 0;
    for (const catcher of [root, ...catchersIn(root)].filter(surfaceOf))
      this.editors.set(catcher === root ? root : surfaceOf(catcher), catcher);
    this.element(root, { depth: 0 });
    return this.parts.join('').toWellFormed();
  }

  private add(markup: string): void {
    this.parts.push(markup);
    this.size += markup.length;
  }

  private text(text: string, context: Context): void {
    const room = Math.max(MAX_CHARACTERS - this.size, 0);
    const shown = mask(context.keepsLines || context.inPre ? text : text.replace(/\s+/g, ' '));
    this.cut ||= shown.length > room;
    const markup = escaped(shown.slice(0, room));
    this.add(context.keepsLines && !context.inPre ? markup.replaceAll('\n', '<br>') : markup);
  }

  private wrap(tag: string, attributes: Attributes, inside: () => void): void {
    this.add(startTag(tag, attributes));
    inside();
    this.add(`</${tag}>`);
  }

  private element(element: Element, outer: Context): void {
    if (this.size > MAX_CHARACTERS || outer.depth > DEEPEST) {
      this.cut = true;
      return;
    }
    const name = element instanceof HTMLFormElement ? 'form' : element.localName;
    if (SKIPPED.has(name) || (name === 'title' && element instanceof SVGElement)) return;
    if (name === 'script') {
      if (this.forData && /ld\+json/i.test(element.getAttribute('type') ?? '')) {
        this.wrap('script', {}, () => this.text(element.textContent, { depth: 0, inPre: true }));
      }
      return;
    }
    const style = outer.hidden ? undefined : getComputedStyle(element);
    const hidden = !style || (/^(none|)$/.test(style.display) && name !== 'html' && name !== 'body');
    if ((hidden && !this.forData) || holdsToken(element) || redrawsFormula(element)) return;
    const attributes = attributesOf(element, this.forData);
    if (hidden && !outer.hidden) attributes.hidden = '';
    const isBlank = !hidden && !this.isPageHidden && style.visibility !== 'visible';
    if (this.leaf(element, attributes, hidden, isBlank)) return;

    const display = hidden ? '' : style.display;
    const isBlock = !outer.row && /^(block|flex|grid|flow-root|list-item|table|table-row|-webkit-box)$/.test(display);
    const tag = tagOf(element, name, isBlock || (name === 'div' && (hidden || Boolean(outer.row))));
    const inner = hidden ? { depth: outer.depth + 1, hidden } : contextOf(style, outer, tag, isBlank);
    if (this.forData && name.includes('-')) attributes.class = `${attributes.class ?? ''} ${name}`;
    if (this.forData && !hidden && isShortNumber(element))
      attributes['data-px'] = `${Number.parseInt(style.fontSize, 10)}`;
    const gap = /^(inline|contents|)$/.test(display) || tag === 'div' || inner.inPre ? '' : ' ';
    const children = (): void => this.children(element, inner);
    const isStruck = !hidden && !/^(s|del)$/.test(tag) && style.textDecorationLine.includes('line-through');
    this.add(gap);
    this.wrap(tag, attributes, isStruck ? () => this.wrap('s', {}, children) : children);
    this.add(gap);
  }

  private children(element: Element, context: Context): void {
    for (const child of context.hidden ? childrenOf(element) : inDrawnOrder(childrenOf(element))) {
      if (isElement(child)) this.element(child, context);
      else if (isText(child) && !(context.blank && child.data.trim())) this.text(child.data, context);
    }
  }

  /** Writes an element whose content is not its children, and reports whether it was one. */
  private leaf(element: Element, attributes: Attributes, hidden: boolean, isBlank: boolean): boolean {
    const catcher = hidden ? undefined : editableCode(element) ? element : this.editors.get(element);
    if (catcher) {
      this.wrap('pre', {}, () => this.text(shownValueOf(catcher), { depth: 0, inPre: true }));
      if (hasLinesOutOfView(catcher)) this.add('<p>(This editor has more lines. Scroll it to see them.)</p>');
    } else if (isFrame(element)) {
      const isShown = !hidden && !isBlank && element.clientWidth > 1 && element.clientHeight > 1;
      if (isShown) this.add(`${startTag('div', { 'data-frame': containerRef(element) })}</div>`);
    } else if (EMPTY.has(element.localName)) {
      if (!isBlank) this.add(startTag(element.localName, attributes));
    } else if (texOf(element)) {
      if (!isBlank) this.wrap('code', attributes, () => this.text(`$${texOf(element)}$`, { depth: 0 }));
    } else if (iconLabelOf(element)) {
      if (!isBlank) this.add(startTag('img', { ...attributes, alt: mask(iconLabelOf(element)) }));
    } else if (element instanceof HTMLInputElement || element instanceof HTMLSelectElement) {
      if (!isBlank) this.field(element, attributes);
    } else if (element instanceof HTMLTextAreaElement || sensitivityOf(element)) {
      if (!isBlank)
        this.wrap('div', attributes, () => this.text(shownValueOf(element), { depth: 0, keepsLines: true }));
    } else {
      return false;
    }
    return true;
  }

  private field(field: HTMLInputElement | HTMLSelectElement, attributes: Attributes): void {
    if (/^(submit|button|reset|image)$/.test(field.type)) {
      this.wrap('button', attributes, () => this.text(`${field.value || (attributes.alt ?? '')} `, { depth: 0 }));
    } else if (/^(checkbox|radio)$/.test(field.type)) {
      this.add(startTag('input', { ...attributes, value: (field as HTMLInputElement).checked ? 'x' : ' ' }));
    } else if (field.type !== 'hidden' || PRODUCT_FIELD.test(field.name || field.id)) {
      const value = shownValueOf(field);
      this.add(startTag('input', { ...attributes, value: value.length > 2000 ? `${value.slice(0, 2000)}…` : value }));
    }
  }
}

/** Editors and long lists recycle their rows and place each by hand, so the document's order may be any. */
function inDrawnOrder(children: Node[]): Node[] {
  const isPlaced = (node: Node): boolean =>
    isElement(node) ? getComputedStyle(node).position === 'absolute' : !isText(node) || !node.data.trim();
  if (children.length < 2 || !children.every(isPlaced)) return children;
  const boxes = children.filter(isElement).map((row) => ({ row, box: row.getBoundingClientRect() }));
  return boxes.sort((a, b) => a.box.top - b.box.top || a.box.left - b.box.left).map(({ row }) => row);
}

/** The tag that says what the element is: its own, its role's, or else one for how it is laid out. */
function tagOf(element: Element, name: string, isBlock: boolean): string {
  if (name === 'strike') return 's';
  if (KEPT.has(name)) return name;
  const role = element.getAttribute('role') ?? '';
  if (role === 'heading') return `h${/^[1-6]$/.exec(element.ariaLevel ?? '')?.[0] ?? 2}`;
  return BY_ROLE.get(role) ?? (isBlock ? 'div' : 'span');
}

function contextOf(style: CSSStyleDeclaration, outer: Context, tag: string, isBlank: boolean): Context {
  const { display } = style;
  return {
    depth: outer.depth + 1,
    blank: isBlank || style.fontSize === '0px',
    row: display === 'contents' ? outer.row : display.endsWith('flex') && style.flexDirection.startsWith('row'),
    keepsLines: style.getPropertyValue('white-space-collapse') !== 'collapse',
    inPre: outer.inPre || tag === 'pre',
  };
}

/** True for a short text with a digit, whose size may tell a product's price from the others. */
function isShortNumber(element: Element): boolean {
  const first = element.firstChild;
  return first !== null && isText(first) && first.length < 200 && /\d/.test(first.data);
}
