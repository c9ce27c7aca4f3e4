// Turns a target into exactly one element.
import type { Point } from '../../shared/protocol';
import { messageOf, Refusal } from '../../shared/refusal';
import { CONTROLS, closest, collapseSpace, elementAt, isElement, pageRoot, parentOf, queryAll } from '../dom/flat-tree';
import { nameOf } from '../dom/names';
import { roleOf } from '../dom/roles';
import { isVisible } from '../dom/visibility';
import { describeElement, displayName, elementOf, isRef } from './refs';
import { rowOf, rowText } from './rows';
import { elementsMatching, patternFor } from './text-index';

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

function byText(query: string): Element[] {
  const text = unquote(query);
  const controlOf = (element: Element): Element => {
    const control = closest(element, `${CONTROLS},label`) ?? element;
    return control instanceof HTMLLabelElement && control.control && isVisible(control.control)
      ? control.control
      : control;
  };
  const found = new Set(elementsMatching(patternFor(text), pageRoot()).map(controlOf));
  return prefer([...found], isVisible, isCalled(text), (element) => element.matches(CONTROLS));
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
  const found = all.filter((element) => nameOf(element).toLowerCase().includes(name.toLowerCase()));
  return prefer(found, isVisible, isCalled(name));
}

function byXPath(query: string): Element[] {
  const result = document.evaluate(query, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
  const nodes = Array.from({ length: result.snapshotLength }, (_, index) => result.snapshotItem(index) as Node);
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

function byCss(query: string): Element[] {
  const light = [...document.querySelectorAll(query)];
  // Looking into every shadow root costs a walk of the page.
  return light.some(isVisible) ? light : queryAll(query);
}

const STRATEGIES = new Map<string, Strategy>([
  ['text', byText],
  ['role', byRole],
  ['xpath', byXPath],
  ['point', byPoint],
  ['css', byCss],
]);

function candidates(target: string): Element[] {
  const [, prefix = '', query = ''] = /^(\w+)[:=](.+)$/s.exec(target) ?? [];
  const strategy = STRATEGIES.get(prefix);
  try {
    if (strategy) return strategy(query);
    return /^\(*\/\//.test(target) ? byXPath(target) : byCss(target);
  } catch (error) {
    if (!(error instanceof DOMException || error instanceof TypeError)) throw error;
    const cause =
      prefix === 'xpath' ? `a valid XPath to elements (${messageOf(error)})` : 'a ref or a valid CSS selector';
    throw new Refusal(
      'bad_argument',
      `The target ${JSON.stringify(target)} is not ${cause}. Use a ref such as e12, CSS, text:, role:, xpath: or point:X,Y.`,
    );
  }
}

function ambiguous(target: string, found: Element[]): Refusal {
  const listed = found.slice(0, MAX_LISTED).map((element) => {
    const row = rowOf(element);
    return `\n- ${describeElement(element)}${row ? ` in ${JSON.stringify(rowText(row))}` : ''}`;
  });
  const rest = found.length > MAX_LISTED ? `\n- … ${found.length - MAX_LISTED} more` : '';
  const message = `The target ${JSON.stringify(target)} is ambiguous: it matches ${found.length} elements, so nothing was done. Use one's ref:`;
  return new Refusal('ambiguous', message + listed.join('') + rest);
}

export function locate(target: string): Element {
  const ref = /^\[?(?:aria-)?ref=(e\d+)\]?$/.exec(target)?.[1] ?? target;
  if (isRef(ref)) return elementOf(ref);
  const found = prefer(candidates(target), isVisible);
  if (found.length > 1) throw ambiguous(target, found);
  if (found[0]) return found[0];
  throw new Refusal(
    'not_found',
    `No element matches ${JSON.stringify(target)}. Use browser_find or a snapshot to get a ref.`,
  );
}
