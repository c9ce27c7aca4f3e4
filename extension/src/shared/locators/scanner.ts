// The reading position that the locator, selector and CSS parsers share.
import { Refusal } from '../refusal';

const MAX_LENGTH = 10_000;
const MAX_DEPTH = 32;

const QUOTED = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`(?:[^`\\]|\\.)*`/sy;
const REGEX = /\/((?:[^/\\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*\])+)\/([a-z]*)/y;

export class Scanner {
  at = 0;
  private depth = 0;

  constructor(
    readonly source: string,
    private readonly noun: 'locator' | 'selector',
  ) {
    if (source.length > MAX_LENGTH)
      throw new Refusal('bad_argument', `The ${noun} is longer than ${MAX_LENGTH} characters. Use a shorter one.`);
  }

  fail(problem: string): never {
    const shown = this.source.length > 200 ? `${this.source.slice(0, 200)}…` : this.source;
    throw new Refusal(
      'bad_argument',
      `The ${this.noun} ${JSON.stringify(shown)} is not valid: ${problem}.`.toWellFormed(),
    );
  }

  expected(what: string): never {
    const rest = this.source.slice(this.at, this.at + 20);
    return this.fail(`expected ${what} ${rest ? `at ${JSON.stringify(rest)}` : 'at its end'}`);
  }

  /** Consumes a match of a sticky pattern, if one starts here. */
  match(pattern: RegExp): RegExpExecArray | undefined {
    pattern.lastIndex = this.at;
    const found = pattern.exec(this.source) ?? undefined;
    if (found) this.at = pattern.lastIndex;
    return found;
  }

  /** Skips white space, and reports whether there was any. */
  skipSpace(): boolean {
    return this.match(/\s+/y) !== undefined;
  }

  /** Consumes the token if it comes next, after any white space. */
  take(token: string): boolean {
    this.skipSpace();
    const isNext = this.source.startsWith(token, this.at);
    if (isNext) this.at += token.length;
    return isNext;
  }

  require(token: string): void {
    if (!this.take(token)) this.expected(JSON.stringify(token));
  }

  requireEnd(): void {
    this.skipSpace();
    if (this.at < this.source.length) this.expected('nothing more');
  }

  /** The text between quotes, with its escapes still in it. */
  quoted(): string | undefined {
    return this.match(QUOTED)?.[0].slice(1, -1);
  }

  regexLiteral(): RegExp | undefined {
    const found = this.match(REGEX);
    return found && this.regex(found[1] ?? '', found[2] ?? '');
  }

  regex(source: string, flags: string): RegExp {
    try {
      // With g or y, each test would start where the last one ended.
      return new RegExp(source, flags.replace(/[gy]/g, ''));
    } catch {
      return this.fail(`/${source.slice(0, 80)}/${flags.slice(0, 10)} is not a regular expression`);
    }
  }

  nested<Value>(parse: () => Value): Value {
    if (++this.depth > MAX_DEPTH) this.fail(`it is nested more than ${MAX_DEPTH} deep`);
    const value = parse();
    this.depth--;
    return value;
  }
}
