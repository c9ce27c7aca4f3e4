// The flat tree: the DOM as it is drawn, through open and closed shadow roots and their slots.
import { setOf } from './text/words';

const SHADOW_HOSTS = setOf('article aside blockquote body div footer h1 h2 h3 h4 h5 h6 header main nav p section span');

/** Elements whose content is never drawn as text. */
export const NON_RENDERED_TAGS = setOf('script style noscript template head meta link title desc defs datalist');

export const CONTROLS =
  'a[href],area[href],button,input:not([type=hidden]),select,textarea,summary,[contenteditable]:not([contenteditable=false]),' +
  '[role=button],[role=link],[role=checkbox],[role=radio],[role=switch],[role=tab],[role^=menuitem],[role=option]';

export const BUTTONS = 'button,input:is([type=submit],[type=button],[type=image]),[role=button]';

export const GRAPHICS = 'img,svg,canvas,video,object,embed';

export const MAIN = 'main,[role=main]';

export const PAGE_CHROME = 'header,nav,footer,[role=banner],[role=navigation],[role=contentinfo]';

export const DIALOGS = 'dialog,[role=dialog],[role=alertdialog],[aria-modal=true]';

export function isElement(node: Node | null | undefined): node is Element {
  return node?.nodeType === Node.ELEMENT_NODE;
}

export function isText(node: Node): node is Text {
  return node.nodeType === Node.TEXT_NODE;
}

export function isFrame(element: Element): element is HTMLIFrameElement {
  return element.localName === 'iframe' || element.localName === 'frame';
}

export function pageRoot(): Element {
  return document.body ?? document.documentElement;
}

export function isPdf(): boolean {
  return document.contentType === 'application/pdf';
}

/** The extension's call for closed roots is slow. Its answers hold until the page's own scripts can run again. */
const closedRoots = new Map<Element, ShadowRoot | null>();

function closedRootOf(element: HTMLElement): ShadowRoot | null {
  let root = closedRoots.get(element);
  if (root !== undefined) return root;
  if (closedRoots.size === 0) queueMicrotask(() => closedRoots.clear());
  root = globalThis.chrome?.dom?.openOrClosedShadowRoot(element) ?? null;
  closedRoots.set(element, root);
  return root;
}

export function shadowOf(element: Element): ShadowRoot | null {
  const tag = element.localName;
  if (!SHADOW_HOSTS.has(tag) && !tag.includes?.('-')) return null;
  return element.shadowRoot ?? (element instanceof HTMLElement ? closedRootOf(element) : null);
}

export function childrenOf(node: Node): Node[] {
  let parent = node;
  if (node instanceof HTMLSlotElement) {
    const assigned = node.assignedNodes();
    if (assigned.length > 0) return assigned;
  } else if (isElement(node)) {
    parent = shadowOf(node) ?? node;
  }
  const children: Node[] = [];
  for (let child = parent.firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

export function parentOf(node: Node): Element | null {
  const parent = node.parentNode;
  if (!isElement(parent)) return parent instanceof ShadowRoot ? parent.host : null;
  const shadow = shadowOf(parent);
  if (!shadow) return parent;
  // assignedSlot is null under a closed root.
  return [...shadow.querySelectorAll('slot')].find((slot) => slot.assignedNodes().includes(node)) ?? parent;
}

/** The node, if it is an element, and the elements around it, nearest first. */
export function* selfAndAncestors(node: Node): Generator<Element> {
  for (let at = isElement(node) ? node : parentOf(node); at; at = parentOf(at)) yield at;
}

export function closest(node: Node, selector: string): Element | undefined {
  return selfAndAncestors(node).find((element) => element.matches(selector));
}

export function contains(outer: Node, inner: Node): boolean {
  return outer.contains(inner) || selfAndAncestors(inner).some((element) => element === outer);
}

/** The root and every shadow root under it. */
export function rootsUnder(root: Document | Element | ShadowRoot = document): ParentNode[] {
  const roots: ParentNode[] = [root];
  const own = isElement(root) && shadowOf(root);
  if (own) roots.push(own);
  for (const each of roots) {
    const walker = document.createTreeWalker(each, NodeFilter.SHOW_ELEMENT);
    for (let node = walker.nextNode(); node; node = walker.nextNode()) {
      const shadow = shadowOf(node as Element);
      if (shadow) roots.push(shadow);
    }
  }
  return roots;
}

export function* textNodesIn(root: Node): Generator<Text> {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) yield walker.currentNode as Text;
}

/** querySelectorAll, in shadow roots too. */
export function queryAll<Found extends Element = Element>(
  selector: string,
  root: Document | Element | ShadowRoot = document,
): Found[] {
  return rootsUnder(root).flatMap((each) => [...each.querySelectorAll<Found>(selector)]);
}

export function elementAt(x: number, y: number): Element | null {
  let found = document.elementFromPoint(x, y);
  for (;;) {
    const inner: Element | null | undefined = found && shadowOf(found)?.elementFromPoint(x, y);
    if (!inner || inner === found) return (found && slotAt(found, x, y)) ?? found;
    found = inner;
  }
}

export function containsPoint(boxes: DOMRect[], x: number, y: number): boolean {
  return boxes.some((box) => x >= box.left && x <= box.right && y >= box.top && y <= box.bottom);
}

/** A point on slotted text reports the host, though its events go through the slot. */
function slotAt(host: Element, x: number, y: number): Element | undefined {
  const range = document.createRange();
  const isUnderPoint = (node: Node): boolean => {
    range.selectNodeContents(node);
    return containsPoint([...range.getClientRects()], x, y);
  };
  const text = shadowOf(host) && [...host.childNodes].filter(isText).find(isUnderPoint);
  return (text && parentOf(text)) ?? undefined;
}

export function focusedElement(): Element | null {
  let focused = document.activeElement;
  for (;;) {
    const inner: Element | null | undefined = focused && shadowOf(focused)?.activeElement;
    if (!inner) return focused;
    focused = inner;
  }
}

/** The elements that an attribute such as aria-labelledby names. */
export function referenced(element: Element, attribute: string): Element[] {
  const ids = element.getAttribute(attribute)?.split(/\s+/);
  if (!ids) return [];
  const root = element.getRootNode() as Document | ShadowRoot;
  return ids.flatMap((id) => (id && root.getElementById?.(id)) || []);
}

/** True when more than this many elements are under the root. It stops counting there, so a huge page costs little. */
export function isLargerThan(root: Element | Document, count: number): boolean {
  return root.getElementsByTagName('*').item(count) !== null;
}

export function isSmall(element: Element): boolean {
  return !isLargerThan(element, 40);
}

export function isDisabled(element: Element): boolean {
  return element.matches(':disabled') || element.closest('[aria-disabled=true]') !== null;
}

const UNTYPED_INPUTS = setOf('button checkbox file hidden image radio reset submit');

interface EditContext {
  text: string;
  selectionStart: number;
  selectionEnd: number;
}

/** The object through which an element takes text that it draws itself. */
export function editContextOf(element: Element): EditContext | undefined {
  const context = (element as { editContext?: EditContext | null }).editContext;
  // A form's field of that name would shadow the property.
  return typeof context?.text === 'string' ? context : undefined;
}

export function isEditable(element: Element): element is HTMLElement {
  if (editContextOf(element)) return true;
  if (element instanceof HTMLInputElement) return !UNTYPED_INPUTS.has(element.type);
  return element instanceof HTMLTextAreaElement || (element instanceof HTMLElement && element.isContentEditable);
}

/** An input or a text area, whose text is its value. */
export function isField(element: Element): element is HTMLInputElement | HTMLTextAreaElement {
  return element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
}

export function labelsOf(element: Element): HTMLLabelElement[] {
  // The browser searches the whole page for each control's labels, so it is asked only if there can be any.
  const isInPlainPage = element.getRootNode() === document && !document.getElementsByTagName('label')[0];
  if (isInPlainPage || (!element.id && !element.closest('label'))) return [];
  const labels = (element as HTMLInputElement).labels;
  return labels instanceof NodeList ? [...labels] : [];
}

/** The text as it is drawn: with its line breaks, and without what is hidden. */
export function renderedText(element: Element): string {
  // biome-ignore lint/performance/useDomNodeTextContent: textContent has hidden text and no line breaks.
  return element instanceof HTMLElement ? element.innerText : element.textContent;
}

export function collapseSpace(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

/** The text that leads up to a node, back to the previous field. Each text node's words are on a line of their own. */
export function textBefore(node: Node): string {
  const [maxChars, maxNodes] = [160, 60];
  const walker = document.createTreeWalker(node.getRootNode(), NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
  walker.currentNode = node;
  let text = '';
  for (let seen = 0; seen < maxNodes && text.length < maxChars && walker.previousNode(); seen++) {
    const before = walker.currentNode;
    if (isElement(before) && before.matches('input:not([type=hidden]),select,textarea,head')) break;
    if (isText(before) && before.data.trim() && !NON_RENDERED_TAGS.has(before.parentElement?.localName ?? ''))
      text = `${collapseSpace(before.data)}\n${text}`;
  }
  return text.slice(-maxChars).trim();
}
