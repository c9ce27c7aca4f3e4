// What was typed into a sensitive field stays masked on later pages, in addresses, and in the logs.

import { masksIn } from '../shared/obscured';
import { type Facts, Mask } from '../shared/protocol';

const SHORTEST = 6;
const MAX_REMEMBERED = 32;
/** These hold no page text, and masking would break them. */
const OPAQUE = /^(bytes|printed|ref|host|role|code|digest|document|state|type|tag|sensitive)$/;
const ADDRESSES = /^(url|href|action)$/;

const typed = new Set<string>();

export function rememberTyped(text: string): void {
  if (text.length < SHORTEST) return;
  typed.add(text);
  if (typed.size > MAX_REMEMBERED) typed.delete(typed.values().next().value ?? '');
}

export function typedSecrets(): string[] {
  return [...typed];
}

function spellings(secret: string): string[] {
  return [
    secret,
    encodeURIComponent(secret.toWellFormed()),
    new URLSearchParams({ s: secret }).toString().slice(2),
    JSON.stringify(secret).slice(1, -1),
  ];
}

export function maskSecrets(answer: unknown): unknown {
  if (typed.size === 0) return answer;
  const forms = [...new Set([...typed].flatMap(spellings))].sort((a, b) => b.length - a.length);
  const maskText = (text: string): string => forms.reduce((masked, form) => masked.replaceAll(form, Mask), text);
  const walk = (value: unknown, key: string): unknown => {
    if (typeof value === 'string') {
      // The gate needs the real site, even if somebody's password is a part of its name.
      if (ADDRESSES.test(key)) return value.replace(/(?<=^[a-z]+:\/\/[^/?#]*)[/?#].*/s, maskText);
      return OPAQUE.test(key) ? value : maskText(value);
    }
    if (Array.isArray(value)) return value.map((item) => walk(item, key));
    if (!value || typeof value !== 'object') return value;
    return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, walk(item, name)]));
  };
  return walk(answer, '');
}

export function maskFacts(facts: Facts): Facts {
  const masked = maskSecrets(facts) as Facts;
  return { ...masked, obscured: facts.obscured || masksIn(masked) > masksIn(facts) };
}
