// Masks what was typed into sensitive fields in every answer to the daemon: on later pages, in URLs and in the logs.
import type { Facts } from '../shared/protocol';
import { SecretStore } from '../shared/secrets';

/** These keys hold no page text, and masking would break their values. */
const OPAQUE = /^(bytes|printed|ref|host|role|code|digest|document|state|type|tag|sensitive)$/;
const ADDRESSES = /^(url|href|action)$/;

export const typedSecrets = new SecretStore(32);

export function maskSecrets(answer: unknown): unknown {
  if (typedSecrets.values.length === 0) return answer;
  const maskText = (text: string): string => typedSecrets.mask(text);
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
