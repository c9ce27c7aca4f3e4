// Parses Playwright's selector strings, such as `tr:has-text("Fig") >> role=button >> nth=0`.
import { parseCss } from './parse-css';
import { roleStep } from './role-options';
import { Scanner } from './scanner';
import type { Step, TextMatch } from './steps';

const ENGINES = 'css, text, xpath, role, id, data-testid, nth, visible or aria-ref';

export function parseSelector(source: string): Step[] {
  const scanner = new Scanner(source, 'selector');
  const steps: Step[] = [];
  do steps.push(stepOf(nextPart(scanner), scanner));
  while (scanner.take('>>'));
  return steps;
}

/** Reads up to the next ">>" that is outside quotes. */
function nextPart(scanner: Scanner): string {
  const start = scanner.at;
  // In unquoted text, an apostrophe is only an apostrophe.
  const hasQuotes = !scanner.match(/\s*text\s*=\s*(?=[^\s"'`])/y);
  while ((hasQuotes && scanner.quoted() !== undefined) || scanner.match(/\\.|(?!>>)./sy));
  return scanner.source.slice(start, scanner.at).trim();
}

function stepOf(part: string, scanner: Scanner): Step {
  if (/^e\d+$/.test(part)) return { kind: 'ref', ref: part };
  if (/^(\(*\/\/|\.\.)/.test(part)) return { kind: 'xpath', path: part };
  if (/^(["']).*\1$/s.test(part)) return textStep(part, scanner);
  if (!part) scanner.fail('a part of it is empty');
  const [prefix, engine] = /^([\w:*-]+)\s*=\s*/.exec(part) ?? ['', 'css'];
  const body = part.slice(prefix.length);
  switch (engine) {
    case 'css':
      return { kind: 'css', list: parseCss(body) };
    case 'xpath':
      return { kind: 'xpath', path: body };
    case 'text':
      return textStep(body, scanner);
    case 'role':
      return roleSelector(new Scanner(body, 'selector'));
    case 'id':
    case 'data-testid':
    case 'data-test-id':
    case 'data-test':
      return { kind: 'attribute', name: engine, match: { text: body, exact: true } };
    case 'nth':
      return /^-?\d+$/.test(body) ? { kind: 'nth', index: Number(body) } : scanner.fail('nth= takes a whole number');
    case 'visible':
      if (!/^(true|false)$/.test(body)) scanner.fail('visible= takes true or false');
      return { kind: 'visible', visible: body === 'true' };
    case 'aria-ref':
    case 'ref':
      return /^e\d+$/.test(body) ? { kind: 'ref', ref: body } : scanner.fail(`${engine}= takes a ref such as e12`);
    default:
      return scanner.fail(`there is no ${engine?.slice(0, 40)}=. Use ${ENGINES}`);
  }
}

const unescaped = (text: string): string => text.replace(/\\(.)/gs, '$1');

function textStep(body: string, scanner: Scanner): Step {
  const [, pattern, flags = ''] = /^\/(.+)\/([a-z]*)$/s.exec(body) ?? [];
  if (pattern) return { kind: 'text', match: scanner.regex(pattern, flags), extent: 'smallest' };
  const quoted = /^(["'])(.*)\1$/s.exec(body)?.[2];
  if (quoted !== undefined) return { kind: 'text', match: { text: unescaped(quoted), exact: true }, extent: 'own' };
  return { kind: 'text', match: { text: body, exact: false }, extent: 'smallest' };
}

/** Reads `button[name="Save"][pressed]`. */
function roleSelector(scanner: Scanner): Step {
  const role = scanner.match(/[\w-]+/y)?.[0] ?? scanner.expected('a role');
  const options = new Map<string, unknown>();
  while (scanner.take('[')) {
    const key = scanner.match(/\s*([\w-]+)\s*/y)?.[1] ?? scanner.expected('a name such as name or checked');
    const operator = scanner.match(/([*^$]?=)\s*/y)?.[1];
    const value = !operator || (key === 'name' ? nameMatch(scanner, operator) : stateValue(scanner));
    options.set(key === 'include-hidden' ? 'includeHidden' : key, value);
    scanner.require(']');
  }
  scanner.requireEnd();
  return roleStep(role, options, scanner);
}

function stateValue(scanner: Scanner): unknown {
  const word = scanner.quoted() ?? scanner.match(/\w+/y)?.[0] ?? scanner.expected('a value');
  if (word === 'true' || word === 'false') return word === 'true';
  return /^\d+$/.test(word) ? Number(word) : word;
}

/** Unlike getByRole's, this name is compared whole and in its own letter case, unless an operator or "i" says otherwise. */
function nameMatch(scanner: Scanner, operator: string): TextMatch {
  const regex = scanner.regexLiteral();
  if (regex) return regex;
  const written = scanner.quoted() ?? scanner.match(/[^\s\]]+/y)?.[0] ?? scanner.expected('a name');
  const flags = scanner.match(/\s*([is])/iy)?.[1]?.toLowerCase() === 'i' ? 'i' : '';
  const literal = unescaped(written)
    .trim()
    .replace(/\s+/g, ' ')
    .replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return scanner.regex(`${/^\^?=/.test(operator) ? '^' : ''}${literal}${/^\$?=/.test(operator) ? '$' : ''}`, flags);
}
