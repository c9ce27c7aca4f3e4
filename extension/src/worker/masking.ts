// Masks what sensitive fields have held in every answer to the daemon: on later pages, in URLs and in the logs.

import type { Facts } from '../shared/protocol';
import { Mask } from '../shared/protocol';
import { isPlainWord, isShortNumber, type MaskingNotice, SecretStore } from '../shared/secrets';

/** These keys hold no page text, and masking would break their values. */
const OPAQUE = /^(bytes|rawUrl|lost|printed|ref|host|role|code|digest|document|state|type|tag|sensitive)$/;
const ADDRESSES = /^(url|href|action)$/;

export const typedSecrets = new SecretStore(32);

/** Passwords that the user, the browser or a page filled in. They are kept apart, so that a page cannot crowd out the typed ones. */
const filledPasswords = new SecretStore(32);
const MAX_SITES = 32;
const MAX_WORDS = 16;
/** Values that are secret only on their own site. Plain words are masked only as a request's whole field. */
const bySite = new Map<string, { secrets: SecretStore; words: string[] }>();

/** Errs towards taking two hosts for one site, which masks more. */
function siteOf(address: string): string {
  return (URL.parse(address)?.hostname ?? '').split('.').slice(-2).join('.');
}

export function rememberSecret({ value, address, isPassword }: NonNullable<MaskingNotice['secret']>): void {
  if (isPassword && !isPlainWord(value) && !isShortNumber(value)) {
    filledPasswords.add(value);
    return;
  }
  const site = siteOf(address);
  const own = bySite.get(site) ?? { secrets: new SecretStore(32), words: [] };
  if (!isPlainWord(value)) own.secrets.add(value);
  if (isPassword && /^[\p{L}\d]+$/u.test(value)) own.words = [...own.words, value].slice(-MAX_WORDS);
  bySite.delete(site);
  bySite.set(site, own);
  if (bySite.size > MAX_SITES) bySite.delete(bySite.keys().next().value ?? '');
}

function storesFor(...addresses: string[]): SecretStore[] {
  const own = bySite.size > 0 ? addresses.flatMap((address) => bySite.get(siteOf(address))?.secrets ?? []) : [];
  return [typedSecrets, filledPasswords, ...own];
}

/** The values to mask on the page at this address. */
export function secretsFor(address: string): string[] {
  return storesFor(address).flatMap((store) => store.values);
}

/** Masks the passwords that are too plain to mask elsewhere, where one is a whole value in a form's or a JSON body. */
export function maskPlainPasswords(body: string, from: string): string {
  return (bySite.get(siteOf(from))?.words ?? []).reduce((rest, word) => {
    const value = `(?:${word}|${encodeURIComponent(word)})`;
    return rest.replace(new RegExp(`(?<=[=\\n]|[:,[]\\s?")${value}(?=["&\\r]|$)`, 'g'), Mask);
  }, body);
}

/** `address` is the page that the answer is about. A part of it with a URL of its own is about that site too. */
export function maskSecrets(answer: unknown, address = ''): unknown {
  if (typedSecrets.values.length + filledPasswords.values.length + bySite.size === 0) return answer;
  const walk = (value: unknown, key: string, stores: SecretStore[]): unknown => {
    if (typeof value === 'string') {
      const maskText = (text: string): string => stores.reduce((rest, store) => store.mask(rest), text);
      // The gate needs the real site, even if somebody's password is a part of its name.
      if (ADDRESSES.test(key)) return value.replace(/(?<=^[a-z]+:\/\/[^/?#]*)[/?#].*/s, maskText);
      return OPAQUE.test(key) ? value : maskText(value);
    }
    if (Array.isArray(value)) return value.map((item) => walk(item, key, stores));
    if (!value || typeof value !== 'object') return value;
    const inner = 'url' in value && typeof value.url === 'string' ? storesFor(address, value.url) : stores;
    return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, walk(item, name, inner)]));
  };
  return walk(answer, '', storesFor(address));
}

/** With forGate, facts that masking changes keep their earlier form in unmasked. */
export function maskFacts({ unmasked, setsOff, ...facts }: Facts, forGate = false): Facts {
  const masked = maskSecrets(facts) as Facts;
  const isChanged = masked !== facts && JSON.stringify(masked) !== JSON.stringify(facts);
  return {
    ...masked,
    unmasked: forGate ? (unmasked ?? (isChanged ? facts : undefined)) : undefined,
    setsOff: setsOff?.map((other) => maskFacts(other, forGate)),
  };
}
