// The tree that locators search: the DOM with its shadow roots, where slotted elements stay under their own parents.
import { isElement, shadowOf } from '../dom/flat-tree';

export type Scope = Document | Element;

/** Gives an element's shadow root, if the search may enter it. */
export type ShadowAccess = (element: Element) => ShadowRoot | null;

export const OPEN_SHADOWS: ShadowAccess = (element) => element.shadowRoot;
export const ALL_SHADOWS: ShadowAccess = shadowOf;

export function parentOrHost(element: Element): Element | null {
  return element.parentElement ?? (element.parentNode as ShadowRoot | null)?.host ?? null;
}

export function isInside(element: Element, scope: Scope): boolean {
  if (!isElement(scope)) return true;
  for (let at = parentOrHost(element); at; at = parentOrHost(at)) if (at === scope) return true;
  return false;
}

/** The shadow roots under a scope, each followed by those inside it. */
export function* shadowRootsUnder(scope: Scope | ShadowRoot, shadow: ShadowAccess): Generator<ShadowRoot> {
  const walker = document.createTreeWalker(scope, NodeFilter.SHOW_ELEMENT);
  for (let node = isElement(scope) ? scope : walker.nextNode(); node; node = walker.nextNode()) {
    const root = shadow(node as Element);
    if (!root) continue;
    yield root;
    yield* shadowRootsUnder(root, shadow);
  }
}

/** The scope's own matches come first, so a caller that needs only those never pays for the walk to the shadow roots. */
export function* descendants(scope: Scope, selector: string, shadow: ShadowAccess): Generator<Element> {
  yield* scope.querySelectorAll(selector);
  for (const root of shadowRootsUnder(scope, shadow)) yield* root.querySelectorAll(selector);
}

export function inDocumentOrder(elements: Set<Element>, scope: Scope, shadow: ShadowAccess): Element[] {
  if (elements.size < 2) return [...elements];
  const ordered: Element[] = [];
  const visit = (node: Scope | ShadowRoot): void => {
    if (isElement(node) && elements.has(node)) ordered.push(node);
    for (let child = node.firstElementChild; child; child = child.nextElementSibling) visit(child);
    const root = isElement(node) && shadow(node);
    if (root) visit(root);
  };
  visit(scope);
  // Some lie outside the scope, as its siblings do.
  return ordered.length < elements.size && scope !== document ? inDocumentOrder(elements, document, shadow) : ordered;
}
