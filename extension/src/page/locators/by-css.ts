// Matches CSS through shadow roots, with Playwright's pseudo-classes. Attribute values are compared as they are masked.
import type { Compound, CssSelector, CssTest } from '../../shared/locators/steps';
import { Refusal } from '../../shared/refusal';
import { isElement, queryAll } from '../dom/flat-tree';
import { inertDocument, maskAttribute } from '../dom/masking/masked';
import { hasVisibleBox } from './states';
import { type Texts, textTest } from './text';
import { descendants, inDocumentOrder, parentOrHost, type Scope, type ShadowAccess, shadowRootsUnder } from './tree';

const isScope = ({ tests }: Compound): boolean => tests.some((test) => test.kind === 'scope');
const isSideways = (compound?: Compound): boolean => compound?.combinator === '+' || compound?.combinator === '~';

/** The element's attributes of this name, in any namespace, whose values are masked. Each has its masked value. */
function maskedAttributes(element: Element, name: string): [name: string, value: string][] {
  const lower = name.toLowerCase();
  return element.getAttributeNames().flatMap((full): [string, string][] => {
    if (full.slice(full.indexOf(':') + 1).toLowerCase() !== lower && full.toLowerCase() !== lower) return [];
    const value = element.getAttribute(full) ?? '';
    const masked = maskAttribute(element, full, value);
    return masked === value ? [] : [[full, masked]];
  });
}

function compares(element: Element, name: string, source: string): boolean {
  const masked = maskedAttributes(element, name);
  if (masked.length === 0) return element.matches(source);
  const standIn = inertDocument().importNode(element, false);
  for (const [full, value] of masked) standIn.setAttribute(full, value);
  return standIn.matches(source);
}

/** The browser would compare the real values here, so it is asked only if none of them is a secret. */
function requireNoSecrets(names: string[], source: string): void {
  if (!queryAll('*').some((element) => names.some((name) => maskedAttributes(element, name).length > 0))) return;
  throw new Refusal(
    'bad_argument',
    `${source} compares an attribute that holds a secret on this page. Use nth= instead.`,
  );
}

/** Matches selectors within one scope. Only :scope lets a selector mention the scope, or anything outside it. */
export class CssMatcher {
  /** Without this, a selector with many combinators would try the same ancestors over and over. */
  private readonly tried = new Map<Compound, Map<Element, boolean>>();
  private readonly prepared = new Map<CssTest, (element: Element) => boolean>();

  constructor(
    private readonly scope: Scope,
    private readonly shadow: ShadowAccess,
    private readonly texts: Texts,
  ) {}

  select(list: CssSelector[]): IteratorObject<Element> {
    if (list.length === 1) return this.selectOne(list[0] as CssSelector);
    const found = new Set(list.flatMap((selector) => [...this.selectOne(selector)]));
    return inDocumentOrder(found, this.scope, this.shadow).values();
  }

  private get scopeElement(): Element {
    return isElement(this.scope) ? this.scope : this.scope.documentElement;
  }

  private *selectOne(selector: CssSelector): Generator<Element> {
    const isMatch = (element: Element): boolean => this.matches(element, selector);
    if (selector.some(isScope)) return yield* this.aroundScope(selector).filter(isMatch);
    const skeleton = selector.map(({ combinator, native }) => `${combinator} ${native}`).join(' ');
    const light = this.scope.querySelectorAll(isElement(this.scope) ? `:scope${skeleton}` : skeleton);
    yield* selector.some(({ tests }) => tests.length > 0) ? Iterator.from(light).filter(isMatch) : light;
    const { native } = selector.at(-1) as Compound;
    for (const root of shadowRootsUnder(this.scope, this.shadow))
      yield* Iterator.from(root.querySelectorAll(native)).filter(isMatch);
  }

  /** The candidates for a selector with :scope in it: the scope, what is inside it, or what follows it. */
  private *aroundScope(selector: CssSelector): Generator<Element> {
    const [next, afterNext] = selector.slice(selector.findLastIndex(isScope) + 1);
    const { native } = selector.at(-1) as Compound;
    if (!next) return yield this.scopeElement;
    if (!isSideways(next)) return yield* descendants(this.scopeElement, native, this.shadow);
    for (let sibling = this.scopeElement.nextElementSibling; sibling; sibling = sibling.nextElementSibling) {
      yield sibling;
      if (afterNext) yield* descendants(sibling, native, this.shadow);
      if (next.combinator === '+' && !isSideways(afterNext)) return;
    }
  }

  /** Whether the element matches the selector's compounds up to this index. */
  matches(element: Element, selector: CssSelector, index = selector.length - 1): boolean {
    const compound = selector[index] as Compound;
    if (!element.matches(compound.native) || !compound.tests.every((test) => this.passes(element, test))) return false;
    if (index === 0) return true;
    const before = selector[index - 1] as Compound;
    const tried = this.tried.get(before) ?? new Map<Element, boolean>();
    this.tried.set(before, tried);
    const move = (from: Element): Element | null =>
      isSideways(compound) ? from.previousElementSibling : parentOrHost(from);
    for (let other = move(element); other; other = move(other)) {
      if (other === this.scope && !selector.some(isScope)) return false;
      const isMatch = tried.get(other) ?? this.matches(other, selector, index - 1);
      tried.set(other, isMatch);
      if (isMatch || compound.combinator === '>' || compound.combinator === '+') return isMatch;
    }
    return false;
  }

  private passes(element: Element, test: CssTest): boolean {
    const check = this.prepared.get(test) ?? this.prepare(test);
    this.prepared.set(test, check);
    return check(element);
  }

  private prepare(test: CssTest): (element: Element) => boolean {
    switch (test.kind) {
      case 'scope':
        return (element) => element === this.scopeElement;
      case 'visible':
        return hasVisibleBox;
      case 'is':
      case 'not':
        return (element) => test.list.some((selector) => this.matches(element, selector)) === (test.kind === 'is');
      case 'has':
        return (element) => {
          const inner = new CssMatcher(element, this.shadow, this.texts);
          return test.list.some((selector) => !inner.selectOne(selector).next().done);
        };
      case 'nthMatch': {
        const [chosen] = this.select(test.list).drop(test.position - 1);
        return (element) => element === chosen;
      }
      case 'text': {
        const isMatch = textTest(test.match);
        return (element) => this.texts.matches(element, isMatch, test.extent);
      }
      case 'comparison':
        return (element) => compares(element, test.name, test.source);
      case 'nativeComparison':
        requireNoSecrets(test.names, test.source);
        return (element) => element.matches(test.source);
    }
  }
}
