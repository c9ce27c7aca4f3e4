// Editors that draw their own text. Keys go to a tiny text area, or to an element with an EditContext. That "catcher"
// holds little or none of the text, which the editor draws near it, as lines of elements or on a canvas.
import { editContextOf, focusedElement, isField, renderedText, selfAndAncestors, textNodesIn } from './flat-tree';
import { hasOpacity, isReadable, isRendered } from './visibility';

const WIDGETS = `button,input,select,textarea,[contenteditable],[role=button],[role=listbox],[role=menu],[role=dialog],
  [role=tooltip],[role=toolbar],[role=alert],[role=status],style,script`;
export const CATCHERS = 'textarea,[role=textbox]';
const MONOSPACE = /mono|courier|consol|menlo|monaco/i;
/** A gutter of line numbers is narrower than this share of its editor, and the text is wider. */
const MIN_TEXT_WIDTH = 0.4;

const surfaces = new WeakMap<Element, Element>();
/** What a canvas last gave up of its text, by catcher. */
export const canvasText = new WeakMap<Element, string>();

export function hasCodeFont(element: Element): boolean {
  return MONOSPACE.test(getComputedStyle(element).fontFamily);
}

function looksLikeCode(element: Element): boolean {
  return hasCodeFont(element) || getComputedStyle(element).getPropertyValue('white-space-collapse') === 'preserve';
}

function hasRoomForText(element: Element): boolean {
  const { width, height } = element.getBoundingClientRect();
  return width >= 40 && height >= 10;
}

/** True for a field that is taken out of the layout and kept from sight. */
export function isTuckedAway(field: Element): boolean {
  const [own, around] = [field, field.parentElement ?? field].map((each) => getComputedStyle(each));
  if (!own || !around || !/absolute|fixed/.test(own.position + around.position)) return false;
  const isClipped = around.overflowY === 'hidden' && !hasRoomForText(field.parentElement ?? field);
  return Number(own.opacity) < 0.1 || Number(own.zIndex) < 0 || isClipped || !hasRoomForText(field);
}

function hasCanvas(surface: Element): boolean {
  const isLarge = (canvas: Element): boolean => canvas.clientWidth > surface.clientWidth / 2 && hasOpacity(canvas);
  return surface.localName === 'canvas' || [...surface.querySelectorAll('canvas')].some(isLarge);
}

function findSurface(catcher: Element): Element | undefined {
  if (!isRendered(catcher) || catcher.getAttribute('aria-hidden') === 'true') return undefined;
  if (!isTuckedAway(catcher)) return editContextOf(catcher) && catcher;
  const surface = selfAndAncestors(catcher)
    .drop(1)
    .take(4)
    .find((around) => around.childElementCount > 1 && hasRoomForText(around));
  // A trap for robots in a form, or the value behind a rich editor, is tucked away too.
  if (!surface || surface.matches('body,form,main') || surface.querySelector('[contenteditable=true]'))
    return editContextOf(catcher) && catcher;
  const drawsCode = (inner: Element): boolean =>
    !inner.matches(WIDGETS) && !inner.contains(catcher) && looksLikeCode(inner);
  return hasCanvas(surface) || Iterator.from(surface.querySelectorAll('*')).take(60).some(drawsCode)
    ? surface
    : editContextOf(catcher) && catcher;
}

/** Where an editor draws the text that this element catches the keys for. Undefined for any other element. */
export function surfaceOf(element: Element): Element | undefined {
  if (element.localName !== 'textarea' && !editContextOf(element)) return undefined;
  const known = surfaces.get(element);
  if (known && known !== element && known.contains(element)) return known;
  const surface = findSurface(element);
  if (surface) surfaces.set(element, surface);
  return surface;
}

/** A plain text area does not count, since many sites show a comment's Markdown in a code font. */
export function isCodeEditor(element: Element): boolean {
  return surfaceOf(element) !== undefined || (element.matches('[contenteditable=true]') && hasCodeFont(element));
}

/** The catchers in a document, a shadow root or an element. */
export function catchersIn(root: ParentNode): Element[] {
  return [...root.querySelectorAll(CATCHERS)].filter(surfaceOf);
}

/** The catcher of the editor that draws this element. */
export function catcherAround(element: Element): Element | undefined {
  const catchers = catchersIn(element.getRootNode() as ParentNode);
  return catchers.find((catcher) => surfaceOf(catcher)?.contains(element));
}

/** A terminal's text is its screen, and Control+a there is a command to the program, not "select all". */
export function isTerminal(catcher: Element): boolean {
  const surface = surfaceOf(catcher);
  const words = [catcher, surface, surface?.parentElement].map((each) => `${each?.ariaLabel} ${each?.className}`);
  return surface !== undefined && /terminal/i.test(words.join(' '));
}

/** What an editor's lines have in common, and its gutter and widgets do not. */
function kindOf(element: Element): string {
  const [name] = element.classList;
  const parent = element.parentElement;
  return name || !parent ? `${element.localName}.${name}` : `${element.localName}<${kindOf(parent)}`;
}

interface Layout {
  /** From top to bottom. Editors recycle these elements, so the document's order may be any. */
  lines: Element[];
  gutter: Element[];
}

export function layoutOf(catcher: Element): Layout {
  const surface = surfaceOf(catcher) ?? catcher;
  const sizes = new Map<Element, number>();
  for (const text of textNodesIn(surface)) {
    let block = text.parentElement as Element;
    if (surface !== catcher && catcher.contains(block)) continue;
    while (block !== surface && /^(inline|contents)/.test(getComputedStyle(block).display))
      block = block.parentElement as Element;
    sizes.set(block, (sizes.get(block) ?? 0) + text.data.trim().length);
  }
  const gutter: Element[] = [];
  const kinds = new Map<string, number>();
  for (const [block, size] of sizes) {
    const widget = block.closest(WIDGETS);
    if (size === 0 || !isReadable(block) || (widget && widget !== surface && surface.contains(widget))) continue;
    const isWide = (block.parentElement?.clientWidth ?? 0) >= surface.clientWidth * MIN_TEXT_WIDTH;
    if (isWide) kinds.set(kindOf(block), (kinds.get(kindOf(block)) ?? 0) + size);
    else if (/^\d+$/.test(block.textContent.trim())) gutter.push(block);
  }
  const [kind] = [...kinds].sort(([, a], [, b]) => b - a)[0] ?? [];
  const tops = new Map<Element, number>();
  for (const each of kind ? [surface, ...surface.querySelectorAll(CSS.escape(kind.split(/[.<]/)[0] ?? ''))] : []) {
    if (kindOf(each) === kind && isReadable(each)) tops.set(each, each.getBoundingClientRect().top);
  }
  const innermost = [...tops].filter(([line]) => line !== surface || tops.size === 1);
  return { lines: innermost.sort(([, a], [, b]) => a - b).map(([line]) => line), gutter };
}

/** True when the text is only pixels. */
export function isOnCanvas(catcher: Element): boolean {
  const surface = surfaceOf(catcher);
  return surface !== undefined && hasCanvas(surface) && layoutOf(catcher).lines.length === 0;
}

/** The text that the editor shows, unmasked. A long document has only the lines in view. */
export function drawnText(catcher: Element): string {
  const { lines } = layoutOf(catcher);
  if (lines.length === 0) return canvasText.get(catcher) ?? editContextOf(catcher)?.text ?? '';
  const textOf = (line: Element): string =>
    line.textContent.replaceAll('\u00a0', ' ').replace(/^\u200b$|\u200c(?= |$)/g, '');
  const text = lines.map(textOf).join('\n');
  return isTerminal(catcher) ? text.replace(/ +$/gm, '').trimEnd() : text;
}

/** The lines of an editable element that holds code, one block each. Undefined for anything else. */
export function editableCode(editor: Element): string | undefined {
  if (!editor.hasAttribute('contenteditable') || !editor.firstChild || !hasCodeFont(editor)) return undefined;
  const lines = [...editor.childNodes].filter((line) => line.nodeName === 'DIV') as Element[];
  if (lines.length < editor.childNodes.length) return undefined;
  // innerText would count an empty line twice.
  return lines
    .filter((line) => !isGap(line))
    .map((line) => renderedText(line).replace(/\n$/, ''))
    .join('\n');
}

const isGap = (block: Element): boolean => block.textContent === '' && block.clientHeight > 60;

/** True for code in an editable element that stands in for its lines out of view with a tall, empty block. */
export function hasGap(editor: Element): boolean {
  return editableCode(editor) !== undefined && [...editor.children].some(isGap);
}

/** True when the editor has, or may have, lines that it does not draw. */
export function hasLinesOutOfView(catcher: Element): boolean {
  if (!surfaceOf(catcher)) return hasGap(catcher);
  const { lines, gutter } = layoutOf(catcher);
  const box = (surfaceOf(catcher) ?? catcher).getBoundingClientRect();
  const [first, last] = [lines[0]?.getBoundingClientRect(), lines.at(-1)?.getBoundingClientRect()];
  if (!first || !last || isTerminal(catcher)) return false;
  const startsLater = gutter.length > 0 && !gutter.some((number) => Number(number.textContent) <= 1);
  return startsLater || first.top < box.top - 2 || last.bottom > box.bottom + 2;
}

/** The terminal that has the focus, if its screen is a canvas. */
export function focusedCanvasTerminal(): Element | undefined {
  const focused = focusedElement();
  return focused && isField(focused) && isTerminal(focused) && isOnCanvas(focused) ? focused : undefined;
}
