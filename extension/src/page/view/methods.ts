// The reads that take arguments. Each is prepared once for a request, and then made on many objects.
import { Mask } from '../../shared/protocol';
import { focusedElement } from '../dom/flat-tree';
import { maskedAttribute } from '../dom/masking/masked';
import { mask, sensitivityOf } from '../dom/masking/secrets';
import { mayBePagesOwn, REFUSED, readProperty } from './properties';
import { Selector } from './selectors';

export type Read = (target: object) => unknown;
type Prepare = (...args: unknown[]) => Read;

/** A method that tells no text, so that it can be called as it is. A form's fields can shadow its methods. */
function native(name: string): Prepare {
  return (...args) =>
    (target) => {
      const method = Reflect.get(target === window ? window : Object.getPrototypeOf(target), name);
      return method?.apply(target, args);
    };
}

function onElements(read: (element: Element) => unknown): Read {
  return (target) => (target instanceof Element ? read(target) : undefined);
}

function onParents(read: (root: Element | Document | DocumentFragment) => unknown): Read {
  return (target) =>
    target instanceof Element || target instanceof Document || target instanceof DocumentFragment
      ? read(target)
      : undefined;
}

const boxOf = ({ x, y, width, height }: DOMRect): number[] => [x, y, width, height];

/** The inline style if `pseudo` is null, and otherwise the computed one. */
function styleOf(element: Element, pseudo: unknown): CSSStyleDeclaration {
  return pseudo === null ? (element as HTMLElement).style : getComputedStyle(element, String(pseudo));
}

function styleValue(style: CSSStyleDeclaration, name: string): unknown {
  const value: unknown = name.startsWith('--') ? style.getPropertyValue(name) : Reflect.get(style, name);
  if (typeof value === 'string') return mask(value);
  return typeof value === 'number' || value === undefined ? value : REFUSED;
}

function interfacesOf(target: object): string {
  const names = [];
  for (let at = Object.getPrototypeOf(target); at; at = Object.getPrototypeOf(at)) names.push(at.constructor.name);
  return names.join(' ');
}

function descendants(root: Node, whatToShow: number): Node[] {
  const walker = document.createTreeWalker(root, whatToShow);
  const nodes = [];
  for (let node = walker.nextNode(); node; node = walker.nextNode()) nodes.push(node);
  return nodes;
}

function stringOf(target: object): unknown {
  if (target instanceof Selection) {
    const [text, focused] = [target.toString(), focusedElement()];
    return text && focused && sensitivityOf(focused) ? Mask : mask(text);
  }
  const isAddress = [Location, HTMLAnchorElement, HTMLAreaElement].some((kind) => target instanceof kind);
  return isAddress ? readProperty(target, 'href') : Object.prototype.toString.call(target);
}

const NATIVE = `getElementById getElementsByTagName getElementsByClassName getElementsByName hasAttribute hasAttributes
  hasChildNodes getRootNode checkVisibility elementFromPoint elementsFromPoint assignedNodes assignedElements hasFocus
  getSelection`.split(/\s+/);

function withSelector(read: (selector: Selector) => Read): Prepare {
  return (source) => read(new Selector(String(source)));
}

export const METHODS = new Map<string, Prepare>([
  ...NATIVE.map((name): [string, Prepare] => [name, native(name)]),
  ['querySelector', withSelector((selector) => onParents((root) => selector.first(root)))],
  ['querySelectorAll', withSelector((selector) => onParents((root) => selector.all(root)))],
  ['matches', withSelector((selector) => onElements((element) => selector.matches(element)))],
  ['closest', withSelector((selector) => onElements((element) => selector.closest(element)))],
  ['getAttribute', (name) => onElements((element) => maskedAttribute(element, String(name)))],
  ['getAttributeNames', () => onElements((element) => Element.prototype.getAttributeNames.call(element).map(mask))],
  ['getBoundingClientRect', () => onElements((element) => boxOf(element.getBoundingClientRect()))],
  ['getClientRects', () => onElements((element) => [...element.getClientRects()].map(boxOf))],
  ['toString', () => stringOf],

  // These are not the DOM's. The sandbox builds styles, instanceof, `in` and tree walkers from them.
  ['view.style', (name, pseudo) => onElements((element) => styleValue(styleOf(element, pseudo), String(name)))],
  [
    'view.styleEntries',
    (pseudo) =>
      onElements((element) => {
        const style = styleOf(element, pseudo);
        return Object.keys(style).map((name) => [name, styleValue(style, name)]);
      }),
  ],
  ['view.matchesMedia', (media) => () => matchMedia(String(media)).matches],
  ['view.interfaces', () => interfacesOf],
  ['view.has', (name) => (target) => (mayBePagesOwn(target, String(name)) ? REFUSED : String(name) in target)],
  [
    'view.descendants',
    (shown) => (target) => (target instanceof Node ? descendants(target, Number(shown)) : undefined),
  ],
]);
