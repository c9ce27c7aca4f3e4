// Text reduced to plain words, so that word lists match whatever the case, accents and punctuation.
import { UNSPACED } from '../../../shared/text-fit';

/** Lower-case words without accents, with a space around each. The daemon shares protocol/testdata/words.json. */
export function plainWords(text: string): string {
  const bare = text.normalize('NFKD').replace(/[\u0300-\u036f]/g, '');
  const words = bare
    .normalize('NFC')
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, ' ');
  return ` ${words.trim()} `;
}

/** Like plainWords, for identifiers: "txtSearch2" has the words txt, search and 2. */
export function identifierWords(text: string): string {
  return plainWords(text.replace(/(?<=[a-z])(?=[A-Z\d])|(?<=[A-Z])(?=[A-Z][a-z]|\d)/g, ' '));
}

export function wordsIn(plainText: string): string[] {
  return plainText.split(' ').filter(Boolean);
}

/** A set of tags, roles or other names, which white space separates. */
export function setOf(names: string): Set<string> {
  return new Set(names.split(/\s+/));
}

/** A map from names written as "key=value". A name alone maps to itself. */
export function mapOf(list: string): Map<string, string> {
  return new Map(list.split(/\s+/).map((pair) => [pair.split('=')[0] ?? '', pair.split('=').at(-1) ?? '']));
}

export interface WordList {
  /** Takes the output of plainWords or identifierWords. */
  test(plainText: string): boolean;
}

/** Entries are whole words or phrases, separated by commas. A star leaves that end of the entry open. */
export function wordList(entries: string): WordList {
  let needles: string[] | undefined;
  const needle = (entry: string): string => {
    const isOpen = UNSPACED.test(entry);
    return plainWords(entry).slice(
      isOpen || entry.startsWith('*') ? 1 : 0,
      isOpen || entry.endsWith('*') ? -1 : undefined,
    );
  };
  return {
    test(plainText) {
      if (plainText.length < 3) return false;
      needles ??= entries.split(',').map((entry) => needle(entry.trim()));
      return needles.some((each) => plainText.includes(each));
    },
  };
}

/** A test for text that names the query: half of its longer words, each perhaps with another ending. */
export function queryMatcher(query: string): (text: string) => boolean {
  const all = wordsIn(plainWords(query));
  const longer = all.filter((word) => word.length > 2 || UNSPACED.test(word));
  const terms = (longer.length > 0 ? longer : all).flatMap((word) => {
    // Several words may be written as one, and a hit may have them apart. Most have two characters.
    if (/^[\u3400-\u9fff\uac00-\ud7af]{4,}$/.test(word)) return [word, ...(word.match(/../g) ?? [])];
    if (word.length <= 2 && !UNSPACED.test(word)) return ` ${word} `;
    return word.length > 5 ? word.replace(/(ing|es|s)$/, '') : word;
  });
  if (terms.length === 0) return (text) => query !== '' && text.includes(query);
  return (text) => {
    const words = plainWords(text);
    return terms.filter((term) => words.includes(term)).length * 2 >= terms.length;
  };
}

/** FNV-1a, kept positive and under 2^31. */
export function hash(text: string): number {
  let sum = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) sum = Math.imul(sum ^ text.charCodeAt(index), 0x01000193);
  return sum >>> 1;
}

export function attribute(element: Element | null | undefined, name: string): string {
  // A form's fields shadow its properties and methods, so nothing is read from the element itself.
  return element ? (Element.prototype.getAttribute.call(element, name) ?? '') : '';
}

export function attributes(element: Element | null | undefined, ...names: string[]): string {
  return names.map((name) => attribute(element, name)).join(' ');
}

/** The words in an element's identifiers. */
export function hintsOf(element: Element | null | undefined): string {
  return identifierWords(attributes(element, 'id', 'name', 'class', 'data-testid', 'data-test'));
}

/** An absolute web address, or undefined for anything else. */
export function webAddress(written: string, base = document.baseURI): URL | undefined {
  const url = URL.parse(written, base);
  return url && /^https?:$/.test(url.protocol) ? url : undefined;
}

/** Text as the source of a regular expression that matches it. */
export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
}
