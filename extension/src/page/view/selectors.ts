// The DOM's own selector methods, except that a comparison sees an attribute's masked value.
import { parseCss } from '../../shared/locators/parse-css';
import { isElement } from '../dom/flat-tree';
import { CssMatcher } from '../locators/by-css';
import { Texts } from '../locators/text';

const NO_SHADOWS = (): null => null;

type Root = Document | DocumentFragment | Element;

/** A form's fields can shadow its methods. */
function methodsOf<Target extends object>(target: Target): Target {
  return Object.getPrototypeOf(target);
}

/** One selector, for the length of one request. */
export class Selector {
  /** Without an equals sign nothing is compared, and the browser can be asked as it is. */
  private readonly list;

  constructor(private readonly source: string) {
    // This throws the browser's own SyntaxError, also for Playwright's pseudo-classes.
    document.createDocumentFragment().querySelector(source);
    this.list = source.includes('=') ? parseCss(source) : undefined;
  }

  first(root: Root): Element | null {
    if (!this.list) return methodsOf(root).querySelector.call(root, this.source);
    return this.candidates(root).find(this.test(root)) ?? null;
  }

  all(root: Root): Element[] {
    if (!this.list) return [...methodsOf(root).querySelectorAll.call(root, this.source)];
    return this.candidates(root).filter(this.test(root));
  }

  matches(element: Element): boolean {
    return this.list ? this.test(element)(element) : Element.prototype.matches.call(element, this.source);
  }

  closest(element: Element): Element | null {
    if (!this.list) return Element.prototype.closest.call(element, this.source);
    const test = this.test(element);
    let at: Element | null = element;
    while (at && !test(at)) at = at.parentElement;
    return at;
  }

  private candidates(root: Root): Element[] {
    const last = (this.list ?? []).map((selector) => selector.at(-1)?.native);
    return [...methodsOf(root).querySelectorAll.call(root, last.join())];
  }

  private test(root: Root): (element: Element) => boolean {
    const { list = [] } = this;
    // A matcher keeps a selector inside its scope, while the DOM lets it match the scope's ancestors too.
    const hasScope = (tests: { kind: string }[]): boolean => tests.some((test) => test.kind === 'scope');
    const matchers = list.map((selector) => {
      const scope = isElement(root) && selector.some(({ tests }) => hasScope(tests)) ? root : document;
      return [new CssMatcher(scope, NO_SHADOWS, new Texts(NO_SHADOWS)), selector] as const;
    });
    return (element) => matchers.some(([matcher, selector]) => matcher.matches(element, selector));
  }
}
