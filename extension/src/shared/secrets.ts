// Masks secrets in text. The page script and the worker each keep a store. The daemon follows the same rules,
// which protocol/testdata/masking.json pins down.
import { type Facts, Mask } from './protocol';

/** Masking a shorter value would hide ordinary words and numbers all over the page. */
const MIN_LENGTH = 6;

/** A secret as it appears in plain text, in a URL, in a form's body and in JSON. */
function encodings(secret: string): string[] {
  return [
    secret,
    encodeURIComponent(secret.toWellFormed()),
    new URLSearchParams({ s: secret }).toString().slice(2),
    JSON.stringify(secret).slice(1, -1),
  ];
}

export class SecretStore {
  /** Oldest first. */
  values: string[] = [];
  /** Grows whenever something is masked, which tells our masks from a page's own dots. */
  maskCount = 0;
  /** Longest first, so that a secret which contains another is masked whole. */
  private encoded: string[] = [];

  /** Past its capacity, the store forgets the oldest secret. */
  constructor(private readonly capacity: number) {}

  add(secret: string): void {
    if (secret.length < MIN_LENGTH || this.values.includes(secret)) return;
    this.values = [...this.values, secret].slice(-this.capacity);
    this.encoded = [...new Set(this.values.flatMap(encodings))].sort((a, b) => b.length - a.length);
  }

  mask(text: string): string {
    const present = this.encoded.filter((secret) => text.includes(secret));
    this.maskCount += present.length;
    return present.reduce((masked, secret) => masked.replaceAll(secret, Mask), text);
  }
}

/**
 * Counts the masks in the words that the gate judges. The gate must know of them, or a model could
 * hide "Pay now" from it by typing those words into a password field.
 */
export function masksIn({ name, labels, hints, href, dialog, heading, notice, group, chosen, form }: Facts): number {
  const judged = [name, labels, hints, href, dialog, heading, notice, group, chosen, form?.buttons];
  return JSON.stringify(judged).split(Mask).length - 1;
}
