// The commonly used parts of URL and URLSearchParams.
import type { Native } from './host';

declare const native: Native;

function decode(text: string): string {
  const spaced = text.replace(/\+/g, ' ');
  try {
    return decodeURIComponent(spaced);
  } catch {
    return spaced;
  }
}

const encode = (text: string) => encodeURIComponent(text).replace(/%20/g, '+');

export class SimpleSearchParams {
  #pairs: [string, string][] = [];
  /** The text as it was given, which stands until something is changed. */
  #text: string | undefined;

  constructor(init: string | Record<string, string> = '') {
    if (typeof init !== 'string') {
      for (const [name, value] of Object.entries(init)) this.append(name, value);
      return;
    }
    const text = init.replace(/^\?/, '');
    for (const pair of text.split('&').filter(Boolean)) {
      const [name = '', ...value] = pair.split('=');
      this.append(decode(name), decode(value.join('=')));
    }
    this.#text = text;
  }

  get(name: string) {
    return this.getAll(name)[0] ?? null;
  }
  getAll(name: string) {
    return this.#pairs.filter(([key]) => key === name).map(([, value]) => value);
  }
  has(name: string) {
    return this.get(name) !== null;
  }
  append(name: string, value: string) {
    this.#pairs.push([name, String(value)]);
    this.#text = undefined;
  }
  set(name: string, value: string) {
    const first = this.#pairs.findIndex(([key]) => key === name);
    this.delete(name);
    this.#pairs.splice(first < 0 ? this.#pairs.length : first, 0, [name, String(value)]);
  }
  delete(name: string) {
    this.#pairs = this.#pairs.filter(([key]) => key !== name);
    this.#text = undefined;
  }
  [Symbol.iterator]() {
    return this.#pairs[Symbol.iterator]();
  }
  toString() {
    return this.#text ?? this.#pairs.map((pair) => pair.map(encode).join('=')).join('&');
  }
}

export class SimpleURL {
  readonly protocol: string;
  readonly host: string;
  readonly port: string;
  readonly searchParams: SimpleSearchParams;
  pathname: string;
  hash: string;

  constructor(address: unknown, base: unknown = '') {
    const parts = native.parseURL(String(address), String(base));
    this.protocol = `${parts.scheme}:`;
    this.host = parts.host;
    this.port = parts.port;
    this.pathname = parts.pathname;
    this.searchParams = new SimpleSearchParams(parts.query);
    this.hash = parts.fragment && `#${parts.fragment}`;
  }

  get hostname() {
    return this.host.replace(/:\d*$/, '');
  }
  get origin() {
    return this.host ? `${this.protocol}//${this.host}` : 'null';
  }
  get search() {
    const query = this.searchParams.toString();
    return query && `?${query}`;
  }
  get href() {
    return `${this.host ? this.origin : this.protocol}${this.pathname}${this.search}${this.hash.replace(/^(?=[^#])/, '#')}`;
  }
  toString() {
    return this.href;
  }
  toJSON() {
    return this.href;
  }
}
