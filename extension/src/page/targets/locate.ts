// Turns a target into exactly one element.
import { isLocator, parseLocator } from '../../shared/locators/parse-locator';
import { parseSelector } from '../../shared/locators/parse-selector';
import { type Step, splitAtFrames } from '../../shared/locators/steps';
import type { Point } from '../../shared/protocol';
import { isRefusal, messageOf, Refusal } from '../../shared/refusal';
import { bestFit, Fit } from '../../shared/text-fit';
import { isClickable, isDraggable } from '../dom/clickable';
import {
  CONTROLS,
  closest,
  collapseSpace,
  elementAt,
  isElement,
  pageRoot,
  parentOf,
  queryAll,
  selfAndAncestors,
} from '../dom/flat-tree';
import { nameOf } from '../dom/names';
import { roleOf, WIDGET_ROLES } from '../dom/roles';
import { isVisible } from '../dom/visibility';
import { nodesByXPath } from '../locators/by-xpath';
import { evaluate, learnSecrets } from '../locators/evaluate';
import { ALL_SHADOWS } from '../locators/tree';
import { describeElement, displayName, elementOf, isRef, liveElementOf } from './refs';
import { rowOf, rowText } from './rows';
import { patternFor, textMatches } from './text-index';

/** Finds the candidates for the text after a prefix. */
type Strategy = (query: string) => Element[];

const MAX_LISTED = 5;

const unquote = (text: string): string =>
  /^(["'])(.*)\1$/s.exec(text.trim())?.[2]?.replace(/\\(.)/g, '$1') ?? text.trim();

/** Narrows a list by each test in turn, skipping a test that nothing passes. */
function prefer(elements: Element[], ...tests: ((element: Element) => boolean)[]): Element[] {
  return tests.reduce((left, test) => {
    const passed = left.length > 1 ? left.filter(test) : left;
    return passed.length > 0 ? passed : left;
  }, elements);
}

function isCalled(wanted: string): (element: Element) => boolean {
  const lower = collapseSpace(wanted).toLowerCase();
  return (element) => (displayName(element) || collapseSpace(element.textContent)).toLowerCase() === lower;
}

/** Part of a word is no match, since "Follow" must not press "Unfollow" or "Following". The refusal names such elements. */
function wholeWordsOnly(text: string, matches: { element: Element; fit: Fit }[]): Element[] {
  const whole = matches.filter(({ fit }) => fit === Fit.whole).map(({ element }) => element);
  const near = new Set(whole.some(isVisible) ? [] : matches.map(({ element }) => element).filter(isVisible));
  if (near.size === 0) return [...new Set(whole)];
  const listed = [...near].slice(0, MAX_LISTED).map((element) => `\n- ${describeElement(element)}`);
  throw new Refusal(
    'not_found',
    `No element shows ${JSON.stringify(text)} as whole words, so nothing was done. These have it as part of a word:${listed.join('')}`,
  );
}

/** A caption that lets the pointer through, as on a diagram's box, stands for the thing that it names. */
function captionOwner(caption: Element): Element | undefined {
  if (getComputedStyle(caption).pointerEvents !== 'none') return undefined;
  const text = collapseSpace(caption.textContent);
  return selfAndAncestors(caption)
    .take(5)
    .find((around) => {
      const style = getComputedStyle(around);
      const responds = style.pointerEvents !== 'none' && (isClickable(around, style) || isDraggable(around, style));
      return responds && collapseSpace(around.textContent) === text;
    });
}

function byText(query: string): Element[] {
  const text = unquote(query);
  const controlOf = (element: Element): Element => {
    const control = closest(element, `${CONTROLS},label`) ?? captionOwner(element) ?? element;
    return control instanceof HTMLLabelElement && control.control && isVisible(control.control)
      ? control.control
      : control;
  };
  const matches = textMatches(patternFor(text), pageRoot()).map(({ element, fit }) => ({
    element: controlOf(element),
    fit,
  }));
  const found = prefer(wholeWordsOnly(text, matches), isVisible, isCalled(text), (element) =>
    element.matches(CONTROLS),
  );
  // A tree's item may have the text as its label and also show it. That is one thing, not two.
  const widgets = new Set(found.filter((element) => WIDGET_ROLES.has(roleOf(element))));
  return found.filter(
    (element) => widgets.has(element) || !selfAndAncestors(element).some((around) => widgets.has(around)),
  );
}

function byRole(query: string): Element[] {
  const parsed = /^([\w-]+)\s*(?:\[\s*name\s*=(.+?)(?:\s+[is])?\]|[:\s](.+))?$/s.exec(query.trim());
  if (!parsed)
    throw new Refusal(
      'bad_argument',
      `Write a role target as role:button or role:button[name="Save"], not role:${query}.`,
    );
  const role = parsed[1]?.toLowerCase();
  const name = collapseSpace(unquote(parsed[2] ?? parsed[3] ?? ''));
  const all = queryAll('*').filter((element) => roleOf(element) === role);
  if (!name) return all;
  const pattern = patternFor(name);
  const matches = all.map((element) => ({ element, fit: bestFit(nameOf(element), pattern) }));
  const found = wholeWordsOnly(
    name,
    matches.filter(({ fit }) => fit !== Fit.none),
  );
  return prefer(found, isVisible, isCalled(name));
}

function byXPath(query: string): Element[] {
  learnSecrets();
  const nodes = nodesByXPath(query, document);
  return [...new Set(nodes.flatMap((node) => (isElement(node) ? node : (parentOf(node) ?? []))))];
}

export function parsePoint(text: string): Point {
  const [x = Number.NaN, y = Number.NaN, ...rest] = text
    .split(',')
    .map((part) => (part.trim() ? Number(part) : Number.NaN));
  if (rest.length > 0 || !Number.isFinite(x + y)) {
    throw new Refusal('bad_argument', `Write a point as point:X,Y in CSS pixels, not point:${text}.`);
  }
  return { x, y };
}

function byPoint(query: string): Element[] {
  const { x, y } = parsePoint(query);
  const hit = elementAt(x, y);
  if (!hit)
    throw new Refusal(
      'bad_argument',
      `point:${x},${y} is outside the ${innerWidth}×${innerHeight} viewport. Scroll first, or use a ref.`,
    );
  return [closest(hit, CONTROLS) ?? hit];
}

/** A selector string as a target. Unlike a script's locator, it looks into closed shadow roots too. */
function bySelector(steps: Step[]): Element[] {
  return evaluate(steps, { elementOfRef: elementOf, shadow: ALL_SHADOWS });
}

/** True for CSS that the browser can match by itself: it is valid, and compares no attribute, which might hold a secret. */
function isPlainCss(selector: string): boolean {
  return !selector.includes('=') && !isRef(selector) && CSS.supports(`selector(:not(${selector}))`);
}

/** Every match of a selector string or a written-out locator in this document. */
export function selectAll(selector: string): Element[] {
  if (isLocator(selector)) {
    const steps = parseLocator(selector);
    if (splitAtFrames(steps).length > 1) throw new Refusal('bad_argument', 'This selector cannot enter a frame.');
    return matchSteps(steps);
  }
  const plain = isPlainCss(selector) ? queryAll(selector) : [];
  return plain.length > 0 ? plain : bySelector(parseSelector(selector));
}

function byCss(query: string): Element[] {
  const light = isPlainCss(query) ? [...document.querySelectorAll(query)] : [];
  // Looking into every shadow root costs a walk of the page.
  if (light.some(isVisible)) return light;
  const all = selectAll(query);
  return query.includes('>>')
    ? all
    : prefer(all, (element) => element.getRootNode() === document && isVisible(element));
}

const STRATEGIES = new Map<string, Strategy>([
  ['text', byText],
  ['role', byRole],
  ['xpath', byXPath],
  ['point', byPoint],
  ['css', byCss],
]);

function invalidTarget(target: string, cause: string): Refusal {
  return new Refusal(
    'bad_argument',
    `The target ${JSON.stringify(target.slice(0, 200))} is not ${cause}. Use a ref such as e12, CSS, text:, role:, xpath: or point:X,Y.`,
  );
}

function byStrategy(target: string): Element[] {
  const [, prefix = '', query = ''] = /^(\w+)[:=](.+)$/s.exec(target) ?? [];
  const strategy = STRATEGIES.get(prefix) ?? (/^\(*\/\//.test(target) ? byXPath : byCss);
  try {
    return strategy(STRATEGIES.has(prefix) ? query : target);
  } catch (error) {
    if (strategy === byCss && isRefusal(error, 'bad_argument'))
      throw invalidTarget(
        target,
        `a ref or a valid CSS selector (${error.message.replace(/^.*? is not valid: |\.$/gs, '')})`,
      );
    if (!(error instanceof DOMException || error instanceof TypeError)) throw error;
    throw invalidTarget(
      target,
      `${strategy === byCss ? 'a valid CSS selector' : 'a valid XPath to elements'} (${messageOf(error)})`,
    );
  }
}

/** Text that starts like one of Pillion's own forms, but may be one of Playwright's: a chain, a pattern or a role's state. */
const MAYBE_PLAYWRIGHT = /^((text|role|xpath)=|\(*\/\/).*>>|^text=\/.+\/[a-z]*$|^role=.*\[/s;

/** Pillion's own reading of a target comes first, so `text=Next >>` still finds that text. */
function candidates(target: string): Element[] {
  if (!MAYBE_PLAYWRIGHT.test(target)) return byStrategy(target);
  const attempt = (find: () => Element[]): Element[] | Refusal => {
    try {
      return find();
    } catch (error) {
      if (isRefusal(error, 'bad_argument', 'not_found')) return error;
      throw error;
    }
  };
  const own = attempt(() => byStrategy(target));
  if (Array.isArray(own) && own.length > 0) return own;
  const chained = attempt(() => bySelector(parseSelector(target)));
  if (Array.isArray(chained)) return chained;
  if (Array.isArray(own)) return own;
  throw chained;
}

/** The steps after the last one that enters a frame. The worker has sent the locator to that frame. */
export function lastSegment(locator: string): Step[] {
  return splitAtFrames(parseLocator(locator)).at(-1) ?? [];
}

/** For reading: a ref stands for its element whatever that shows now, and one that is gone matches nothing. */
export function matchSteps(steps: Step[]): Element[] {
  return evaluate(steps, { elementOfRef: liveElementOf });
}

/** Every element that a written-out locator matches in this document. */
export function locateAll(locator: string): Element[] {
  return matchSteps(lastSegment(locator));
}

/** A locator is full of quotes already. */
const quoted = (target: string): string => (isLocator(target) ? target : JSON.stringify(target));

export function ambiguous(target: string, found: Element[]): Refusal {
  const listed = found.slice(0, MAX_LISTED).map((element) => {
    const row = rowOf(element);
    const context = row && rowText(row);
    return `\n- ${describeElement(element)}${context ? ` in ${JSON.stringify(context)}` : ''}`;
  });
  const rest = found.length > MAX_LISTED ? `\n- … ${found.length - MAX_LISTED} more` : '';
  const message = `The target ${quoted(target)} is ambiguous: it matches ${found.length} elements, so nothing was done. Use one's ref:`;
  return new Refusal('ambiguous', message + listed.join('') + rest);
}

export function locate(target: string): Element {
  const ref = /^\[?(?:aria-)?ref=(e\d+)\]?$/.exec(target)?.[1] ?? target;
  if (isRef(ref)) return elementOf(ref);
  const found = isLocator(target)
    ? evaluate(lastSegment(target), { elementOfRef: elementOf })
    : prefer(candidates(target), isVisible);
  if (found.length > 1) throw ambiguous(target, found);
  if (found[0]) return found[0];
  throw new Refusal('not_found', `No element matches ${quoted(target)}. Use browser_find or a snapshot to get a ref.`);
}
