// For a locator that matches nothing: the visible elements that come closest to what it asks for.
import type { CssSelector, Step, TextMatch } from '../../shared/locators/steps';
import type { Element as ElementIdentity } from '../../shared/protocol';
import { CONTROLS, isSmall, queryAll } from '../dom/flat-tree';
import { maskedAttribute } from '../dom/masking/masked';
import { contentOf } from '../dom/names';
import { roleOf, tagsWithRole } from '../dom/roles';
import { identifierWords } from '../dom/text/words';
import { isVisible } from '../dom/visibility';
import { lastSegment, matchSteps } from './locate';
import { displayName, identify } from './refs';
import { rowOf, rowText } from './rows';

const MAX_NEAREST = 5;
const MAX_COMPARED = 1500;
const SAME_KIND = 0.3;
/** An element is listed if it is of the right kind, or if its words are at least this similar. */
const THRESHOLD = 0.3;
const FIELDS = 'input:not([type=hidden]),select,textarea,[contenteditable]';

interface Wanted {
  words: string[];
  role?: string;
  /** A selector for elements of the right kind. */
  kind?: string;
}

function wordsOf(match: TextMatch | undefined): string[] {
  if (!match) return [];
  return [match instanceof RegExp ? match.source.replace(/\\[a-z]/gi, ' ') : match.text];
}

function cssWords(list: CssSelector[]): string[] {
  return list.flatMap((selector) => {
    const { native = '', tests = [] } = selector.at(-1) ?? {};
    const tested = tests.flatMap((test) => {
      if (test.kind === 'comparison') return test.source.slice(test.source.indexOf('='));
      return test.kind === 'text' ? wordsOf(test.match) : [];
    });
    return tested.length > 0 ? tested : (native.match(/[#.][\w-]+/g) ?? []);
  });
}

function wantedBy(step: Step): Wanted {
  switch (step.kind) {
    case 'role':
      return { words: wordsOf(step.name), role: step.role };
    case 'css':
      return { words: cssWords(step.list), kind: /^[a-z][\w-]*/i.exec(step.list[0]?.at(-1)?.native ?? '')?.[0] };
    case 'label':
      return { words: wordsOf(step.match), kind: FIELDS };
    case 'attribute':
      return { words: wordsOf(step.match), kind: `[${step.name}]` };
    case 'xpath':
      return { words: step.path.match(/"[^"]*"|'[^']*'/g) ?? [] };
    default:
      return {
        words:
          'inner' in step
            ? step.inner.flatMap((each) => wantedBy(each).words)
            : 'match' in step
              ? wordsOf(step.match)
              : [],
      };
  }
}

function trigrams(text: string): Set<string> {
  const plain = identifierWords(text);
  return new Set(Array.from({ length: plain.length - 2 }, (_, index) => plain.slice(index, index + 3)));
}

/** From 0 to 1. It counts most that the wanted words are there, and a little that no others are. */
function similarity(wanted: Set<string>, text: string): number {
  const own = trigrams(text);
  const shared = wanted.intersection(own).size;
  return shared && (0.7 * shared) / wanted.size + (0.3 * shared) / own.size;
}

/** The first of the elements that are visible, best first. */
function rank(elements: Element[], { words, role, kind }: Wanted, threshold: number): Element[] {
  const wanted = trigrams(words.join(' '));
  const scoreOf = (element: Element): number => {
    const attributes = ['id', 'name', 'class', 'placeholder', 'data-testid'].map((name) =>
      maskedAttribute(element, name),
    );
    const texts = [displayName(element) || (isSmall(element) ? contentOf(element) : ''), ...attributes];
    const isSameKind = roleOf(element) === role || (kind !== undefined && element.matches(kind));
    return Math.max(...texts.map((text) => (text ? similarity(wanted, text) : 0))) + (isSameKind ? SAME_KIND : 0);
  };
  const scored = [...new Set(elements).values().filter(isVisible).take(MAX_COMPARED)].map((element) => ({
    element,
    score: scoreOf(element),
  }));
  return scored
    .filter(({ score }) => score >= threshold)
    .sort((a, b) => b.score - a.score)
    .map(({ element }) => element);
}

function closestTo(step: Step, before: Element[]): Element[] {
  const wanted = wantedBy(step);
  // A filter could only have meant one of the elements that it was given.
  if (/^(has|nth|visible|and)/.test(step.kind)) return rank(before, wanted, 0);
  const under = (selector: string): Element[] => before.slice(0, 200).flatMap((scope) => queryAll(selector, scope));
  const kind = wanted.role ? ['[role]', ...tagsWithRole(wanted.role)].join() : wanted.kind;
  const controls = under(CONTROLS);
  const texts = step.kind === 'text' ? under('*').filter((element) => !element.firstElementChild) : [];
  const close = rank([...(kind ? under(kind) : []), ...controls, ...texts], wanted, THRESHOLD);
  return close.length > 0 ? close : rank(controls, wanted, 0);
}

export function nearestTo(locator: string): ElementIdentity[] {
  const steps = lastSegment(locator);
  let before = matchSteps([]);
  for (const [index, step] of steps.entries()) {
    const found = matchSteps(steps.slice(0, index + 1));
    if (found.length === 0) {
      before = closestTo(step, before);
      break;
    }
    before = found;
  }
  return [...before.values().filter(isVisible).take(MAX_NEAREST)].map((element) => {
    const row = rowOf(element);
    return { ...identify(element), context: row && row !== element ? rowText(row) : undefined };
  });
}
