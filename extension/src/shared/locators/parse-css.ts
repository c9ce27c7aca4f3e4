// Parses CSS with Playwright's pseudo-classes. What the browser can safely match by itself is kept as text.
import { Scanner } from './scanner';
import type { Compound, CssSelector, CssTest } from './steps';

const NAME = String.raw`(?:[\w\u0080-\uffff-]|\\[\da-fA-F]{1,6}\s?|\\[^\da-fA-F])+`;
const SIMPLE = new RegExp(`[.#]?${NAME}|[*|&]`, 'y');
const IDENTIFIER = new RegExp(NAME, 'y');
const LAYOUT = /^(left-of|right-of|above|below|near)$/;

export function parseCss(source: string): CssSelector[] {
  const scanner = new Scanner(source, 'selector');
  const list = selectorList(scanner);
  scanner.requireEnd();
  return list;
}

function unescaped(text: string): string {
  return text.replace(/\\(?:([\da-f]{1,6})\s?|(.))/gis, (_, hex?: string, character?: string) =>
    hex ? String.fromCodePoint(Math.min(Number.parseInt(hex, 16), 0x10ffff)) : (character ?? ''),
  );
}

function skipComments(scanner: Scanner): void {
  scanner.match(/(?:\/\*.*?\*\/)+/sy);
}

/** Skips white space and comments. */
function skipGap(scanner: Scanner): void {
  do skipComments(scanner);
  while (scanner.skipSpace());
}

function selectorList(scanner: Scanner): CssSelector[] {
  const list = [selector(scanner)];
  // In :nth-match(a, 2), the last argument is a number.
  while (scanner.match(/,(?!\s*\d+\s*\))/y)) list.push(selector(scanner));
  return list;
}

function selector(scanner: Scanner): CssSelector {
  const compounds: Compound[] = [];
  skipGap(scanner);
  do {
    const combinator = scanner.match(/[>+~]/y)?.[0] as Compound['combinator'] | undefined;
    if (combinator && compounds.length === 0)
      compounds.push({ combinator: ' ', native: '*', tests: [{ kind: 'scope' }] });
    skipGap(scanner);
    compounds.push(compound(scanner, combinator ?? ' '));
    skipGap(scanner);
  } while (!/^[,)]?$/.test(scanner.source.charAt(scanner.at)));
  return compounds;
}

function compound(scanner: Scanner, combinator: Compound['combinator']): Compound {
  const start = scanner.at;
  const parsed: Compound = { combinator, native: '', tests: [] };
  for (; ; skipComments(scanner)) {
    if (scanner.match(/\[/y)) {
      const { name, source, presence } = attribute(scanner);
      parsed.native += presence;
      if (source !== presence) parsed.tests.push({ kind: 'comparison', name, source });
    } else if (scanner.match(/:/y)) {
      const pseudo = pseudoClass(scanner);
      if (typeof pseudo === 'string') parsed.native += pseudo;
      else parsed.tests.push(pseudo);
    } else {
      const simple = scanner.match(SIMPLE)?.[0];
      if (!simple) break;
      parsed.native += simple;
    }
  }
  if (scanner.at === start) scanner.expected('a CSS selector');
  parsed.native ||= '*';
  return parsed;
}

/** Reads an attribute selector after its "[". Its presence is the same selector without the value. */
function attribute(scanner: Scanner): { name: string; source: string; presence: string } {
  scanner.skipSpace();
  const namespace = scanner.match(/\*?\|/y)?.[0] ?? '';
  const written = scanner.match(IDENTIFIER)?.[0] ?? scanner.expected("an attribute's name");
  scanner.skipSpace();
  const start = scanner.at;
  if (scanner.match(/[~|^$*]?=\s*/y)) {
    if (scanner.quoted() === undefined && !scanner.match(IDENTIFIER)) scanner.expected('a value in quotes');
    scanner.match(/\s*[is]/iy);
  }
  const comparison = scanner.source.slice(start, scanner.at);
  // CSS closes an open bracket at the end of the text.
  if (scanner.at < scanner.source.length) scanner.require(']');
  const name = namespace + written;
  return { name: unescaped(written), source: `[${name}${comparison}]`, presence: `[${name}]` };
}

/** Reads a pseudo-class after its ":", and returns its text if it is the browser's to match. */
function pseudoClass(scanner: Scanner): CssTest | string {
  const start = scanner.at - 1;
  scanner.match(/:/y);
  const name = unescaped(scanner.match(IDENTIFIER)?.[0] ?? scanner.expected('a pseudo-class')).toLowerCase();
  if (!scanner.match(/\(/y))
    return name === 'scope' || name === 'visible' ? { kind: name } : scanner.source.slice(start, scanner.at);
  if (LAYOUT.test(name)) scanner.fail(`:${name}() is not supported. Find the row or group, and look inside it`);
  const test = scanner.nested(() => functionTest(scanner, name));
  const names = test ? [] : skipArguments(scanner);
  scanner.require(')');
  const source = scanner.source.slice(start, scanner.at);
  return test ?? (names.length > 0 ? { kind: 'nativeComparison', names, source } : source);
}

function stringArgument(scanner: Scanner): string {
  scanner.skipSpace();
  return unescaped(scanner.quoted() ?? scanner.expected('text in quotes'));
}

function functionTest(scanner: Scanner, name: string): CssTest | undefined {
  switch (name) {
    case 'is':
    case 'where':
      return { kind: 'is', list: selectorList(scanner) };
    case 'not':
    case 'has':
      return { kind: name, list: selectorList(scanner) };
    case 'nth-match': {
      const list = selectorList(scanner);
      const position = scanner.match(/,\s*([1-9]\d*)/y)?.[1] ?? scanner.expected('a position, counted from 1,');
      return { kind: 'nthMatch', list, position: Number(position) };
    }
    case 'has-text':
      return { kind: 'text', match: { text: stringArgument(scanner), exact: false }, extent: 'inside' };
    case 'text':
      return { kind: 'text', match: { text: stringArgument(scanner), exact: false }, extent: 'smallest' };
    case 'text-is':
      return { kind: 'text', match: { text: stringArgument(scanner), exact: true }, extent: 'own' };
    case 'text-matches': {
      const match = scanner.regex(stringArgument(scanner), scanner.take(',') ? stringArgument(scanner) : '');
      return { kind: 'text', match, extent: 'smallest' };
    }
    case 'contains':
      return scanner.fail(':contains() is not CSS. Use :has-text("…")');
    default:
      return undefined;
  }
}

/** Moves to the ")" of a native pseudo-class, and returns the attributes whose values its argument compares. */
function skipArguments(scanner: Scanner): string[] {
  const names: string[] = [];
  for (;;) {
    if (scanner.match(/\[/y)) {
      const { name, source, presence } = attribute(scanner);
      if (source !== presence) names.push(name);
    } else if (scanner.match(/\(/y)) {
      names.push(...scanner.nested(() => skipArguments(scanner)));
      scanner.require(')');
    } else if (!scanner.match(/[\w\s.#:,>+~*|-]+|\\.|[^\0-\x7f]|"[\w*-]*"|'[\w*-]*'/y)) {
      // Comments and other strings are refused, since the browser might find a comparison where we saw none.
      return names;
    }
  }
}
