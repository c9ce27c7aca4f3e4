// Masks secrets in text. The page script and the worker each keep a store. The daemon follows the same rules,
// which protocol/testdata/masking.json pins down.
import { Mask } from './protocol';

/** Masking a shorter value would hide ordinary words and numbers all over the page. */
const MIN_LENGTH = 6;

/** A longer secret is looked for in fixed encodings, because a pattern for it would be slow to compile. */
const MAX_PATTERN_LENGTH = 256;

/** True for a value that ordinary text may contain by chance, such as "summer", or a form's stand-in for a saved password. */
export function isPlainWord(value: string): boolean {
  return /^(?=.{1,11}$)\p{Lu}?[\p{Ll}\p{Lo}]*$|^(\D)\1*$/u.test(value);
}

/** True for a PIN or a one-time code, which on another site is just a number. */
export function isShortNumber(value: string): boolean {
  return /^(\d[ -]?){1,11}$/.test(value);
}

const literal = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
const percentEncoded = (bytes: Iterable<number>): string =>
  [...bytes]
    .map((byte) => `%${byte.toString(16).padStart(2, '0')}`)
    .join('')
    .replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);

/** Addresses, forms and the titles that a browser makes from addresses each encode different characters. */
function inAnyAddress(character: string): string {
  const forms = [percentEncoded(new TextEncoder().encode(character)), literal(character)];
  if (character === ' ') forms.push('\\+');
  if (/[\xa0-\xff]/.test(character)) forms.push(percentEncoded([character.charCodeAt(0)]));
  return `(?:${forms.join('|')})`;
}

/** The ways in which text, addresses, JSON, HTML and base64 write a secret. */
function patternsOf(secret: string): (string | RegExp)[] {
  if (isShortNumber(secret)) {
    // It may be spaced out, and is no secret as a part of a longer number.
    const digits = [...secret.replace(/\D/g, '')].join('[ +-]?');
    return [new RegExp(`(?:(?<!\\d)|(?<=%[\\dA-F]{2}))${digits}(?!\\d)`, 'g')];
  }
  const json = JSON.stringify(secret).slice(1, -1);
  const html = secret.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  const fixed = [json, html.replaceAll('"', '&quot;'), html];
  if (secret.length > MAX_PATTERN_LENGTH) {
    const form = new URLSearchParams({ s: secret }).toString().slice(2);
    return [...new Set([...fixed, form, encodeURIComponent(secret.toWellFormed()), secret])];
  }
  fixed.push(btoa(String.fromCharCode(...new TextEncoder().encode(secret))));
  const others = [...new Set(fixed)].filter((form) => form !== secret).map(literal);
  return [new RegExp([...others, [...secret].map(inAnyAddress).join('')].join('|'), 'g')];
}

export class SecretStore {
  /** Oldest first. */
  values: string[] = [];
  /** Grows whenever something is masked, which tells our masks from a page's own dots. */
  maskCount = 0;
  /** Longest first, so that a secret which contains another is masked whole. */
  private patterns?: (string | RegExp)[];
  private isSuspended = false;

  /** Past its capacity, the store forgets the oldest secret. */
  constructor(private readonly capacity: number) {}

  add(secret: string): void {
    if (secret.length < MIN_LENGTH || this.values.includes(secret)) return;
    this.values = [...this.values, secret].slice(-this.capacity);
    this.patterns = undefined;
  }

  /** Runs work with nothing masked. Its result may go only to the gate. */
  suspended<Result>(work: () => Result): Result {
    this.isSuspended = true;
    try {
      return work();
    } finally {
      this.isSuspended = false;
    }
  }

  mask(text: string): string {
    if (this.isSuspended || text.length < MIN_LENGTH) return text;
    this.patterns ??= this.values.toSorted((a, b) => b.length - a.length).flatMap(patternsOf);
    const masked = this.patterns.reduce<string>((rest, pattern) => rest.replaceAll(pattern, Mask), text);
    if (masked !== text) this.maskCount++;
    return masked;
  }
}

/** What a page script tells the worker unasked, ahead of any answer that depends on it. */
export interface MaskingNotice {
  /** What a sensitive field holds, whoever filled it in. `address` is the top page's origin. */
  secret?: { value: string; address: string; isPassword: boolean };
  /** Numbers that look like cards, but that the page labels as something else. */
  otherNumbers?: string[];
}
