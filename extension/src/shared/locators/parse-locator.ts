// Parses a locator that is written out as in a script, such as getByRole("row", {name: /fig/i}).nth(2).
import { parseSelector } from './parse-selector';
import { roleStep } from './role-options';
import { Scanner } from './scanner';
import type { Step, TextMatch } from './steps';

type Options = Map<string, Value>;
type Value = string | number | boolean | undefined | RegExp | Options | Step[];

const ATTRIBUTES: Record<string, string> = {
  getByPlaceholder: 'placeholder',
  getByAltText: 'alt',
  getByTitle: 'title',
};
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t', b: '\b', f: '\f', v: '\v', 0: '\0', '\n': '' };
const KEYWORDS: Record<string, Value> = { true: true, false: false };
const METHODS = 'locator, getBy…, filter, and, or, nth, first, last, frameLocator or contentFrame';

/** True for text that starts like a written-out locator. No CSS selector does. */
export function isLocator(text: string): boolean {
  return /^\s*(page\s*\.\s*)?(locator|frameLocator|getBy\w+)\s*\(/.test(text);
}

export function parseLocator(source: string): Step[] {
  const scanner = new Scanner(source, 'locator');
  const steps = chain(scanner);
  scanner.requireEnd();
  return steps;
}

function chain(scanner: Scanner): Step[] {
  const steps: Step[] = [];
  scanner.match(/\s*page\s*\./y);
  do {
    const method = scanner.match(/\s*(\w+)\s*\(/y)?.[1] ?? scanner.expected('a call such as getByRole("button")');
    new Call(scanner, method, steps).apply(listUntil(scanner, ')', () => value(scanner)));
  } while (scanner.take('.'));
  return steps;
}

function listUntil<Item>(scanner: Scanner, closer: string, item: () => Item): Item[] {
  const items: Item[] = [];
  while (!scanner.take(closer)) {
    items.push(scanner.nested(item));
    if (scanner.take(',')) continue;
    scanner.require(closer);
    break;
  }
  return items;
}

function stringLiteral(scanner: Scanner): string | undefined {
  const escapes = /\\(?:u\{(10[\da-fA-F]{4}|[\da-fA-F]{1,5})\}|u([\da-fA-F]{4})|x([\da-fA-F]{2})|(.))/gs;
  return scanner.quoted()?.replace(escapes, (_, point?: string, unit?: string, byte?: string, character = '') => {
    const hex = point ?? unit ?? byte;
    return hex ? String.fromCodePoint(Number.parseInt(hex, 16)) : (ESCAPES[character] ?? character);
  });
}

function value(scanner: Scanner): Value {
  if (scanner.take('{')) {
    const entries = listUntil(scanner, '}', (): [string, Value] => {
      const key = stringLiteral(scanner) ?? scanner.match(/\w+/y)?.[0] ?? scanner.expected("an option's name");
      scanner.require(':');
      return [key, value(scanner)];
    });
    return new Map(entries.filter(([, given]) => given !== undefined));
  }
  const keyword = scanner.match(/(true|false|undefined|null)\b/y)?.[0];
  if (keyword) return KEYWORDS[keyword];
  const number = scanner.match(/-?\d+(\.\d+)?/y)?.[0];
  if (number) return Number(number);
  const literal = stringLiteral(scanner) ?? scanner.regexLiteral();
  if (literal !== undefined) return literal;
  return isLocator(scanner.source.slice(scanner.at)) ? chain(scanner) : scanner.expected('a value');
}

/** The steps up to and including the last one that enters a frame. */
function framePrefix(steps: Step[]): Step[] {
  return steps.slice(0, steps.findLastIndex((step) => step.kind === 'frame') + 1);
}

function fingerprint(steps: Step[]): string {
  return JSON.stringify(steps, (_, part) => (part instanceof RegExp ? String(part) : part));
}

/** Adds the steps of one method call to its chain. */
class Call {
  constructor(
    private readonly scanner: Scanner,
    private readonly method: string,
    private readonly steps: Step[],
  ) {}

  apply([first, second, ...extra]: Value[]): void {
    const { method, steps } = this;
    if (extra.length > 0) this.fail('has too many arguments');
    if (steps.length === 0 && !isLocator(`${method}(`)) this.fail('cannot come first. Start with locator or getBy…');
    if (method === 'locator') {
      if (Array.isArray(first)) steps.push({ kind: 'within', inner: this.inner(first) });
      else steps.push(...parseSelector(this.string(first)));
      this.filter(second);
    } else if (method === 'filter') this.filter(first);
    else if (method === 'and' || method === 'or') steps.push({ kind: method, inner: this.inner(first) });
    else if (method === 'nth') this.nth(first);
    else if (method === 'first' || method === 'last') this.nth(method === 'first' ? 0 : -1);
    else if (method === 'frameLocator') steps.push(...parseSelector(this.string(first)), { kind: 'frame' });
    else if (method === 'contentFrame') steps.push({ kind: 'frame' });
    else if (method === 'owner' && steps.at(-1)?.kind === 'frame') steps.pop();
    else steps.push(this.getBy(first, this.options(second)));
  }

  private fail(problem: string): never {
    return this.scanner.fail(`${this.method.slice(0, 40)}() ${problem}`);
  }

  private getBy(first: Value, options: Options): Step {
    const { method } = this;
    const exact = this.boolean(options.get('exact') ?? false, 'exact');
    options.delete('exact');
    if (method === 'getByRole') {
      const checked = new Map<string, unknown>(options);
      if (options.has('name')) checked.set('name', this.text(options.get('name'), exact));
      return roleStep(this.string(first), checked, this.scanner);
    }
    const attribute = Object.hasOwn(ATTRIBUTES, method) ? ATTRIBUTES[method] : undefined;
    if (!attribute && !/^getBy(Text|Label|TestId)$/.test(method))
      this.fail(`is not a locator's method. Use ${METHODS}`);
    for (const key of options.keys()) this.fail(`has no option ${key.slice(0, 40)}`);
    const match = this.text(first, exact || method === 'getByTestId');
    if (method === 'getByText') return { kind: 'text', match, extent: 'smallest' };
    if (method === 'getByLabel') return { kind: 'label', match };
    return { kind: 'attribute', name: attribute ?? 'data-testid', match };
  }

  private filter(given: Value): void {
    for (const [kind, option] of this.options(given)) {
      if (kind === 'has' || kind === 'hasNot') this.steps.push({ kind, inner: this.inner(option) });
      else if (kind === 'visible') this.steps.push({ kind, visible: this.boolean(option, kind) });
      else if (kind !== 'hasText' && kind !== 'hasNotText')
        this.fail(`has no option ${kind.slice(0, 40)}. It has hasText, hasNotText, has, hasNot and visible`);
      else if (option !== '') this.steps.push({ kind, match: this.text(option, false) });
    }
  }

  private nth(index: Value): void {
    if (typeof index !== 'number' || !Number.isInteger(index)) this.fail('takes a whole number');
    // On a frame locator, it chooses among the frames.
    const place = this.steps.length - (this.steps.at(-1)?.kind === 'frame' ? 1 : 0);
    this.steps.splice(place, 0, { kind: 'nth', index });
  }

  /** An inner locator is evaluated in the outer one's frame, so it may repeat the way there but take no other. */
  private inner(given: Value): Step[] {
    if (!Array.isArray(given)) this.fail('needs a locator');
    const prefix = framePrefix(given);
    if (prefix.length > 0 && fingerprint(prefix) !== fingerprint(framePrefix(this.steps)))
      this.fail('needs a locator in the same frame');
    return given.slice(prefix.length);
  }

  private options(given: Value): Options {
    if (given === undefined) return new Map();
    return given instanceof Map ? given : this.fail('takes its options as an object');
  }

  private string(given: Value): string {
    return typeof given === 'string' ? given : this.fail('takes a string');
  }

  private boolean(given: Value, key: string): boolean {
    return typeof given === 'boolean' ? given : this.fail(`takes true or false for ${key}`);
  }

  private text(given: Value, exact: boolean): TextMatch {
    if (given instanceof RegExp) return given;
    return typeof given === 'string' ? { text: given, exact } : this.fail('takes a string or a regular expression');
  }
}
