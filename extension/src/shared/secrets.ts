// Masks secrets in text. The page script and the worker each keep a store. The daemon follows the same rules,
// which protocol/testdata/masking.json pins down.
import { Mask } from './protocol';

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
  private isSuspended = false;

  /** Past its capacity, the store forgets the oldest secret. */
  constructor(private readonly capacity: number) {}

  add(secret: string): void {
    if (secret.length < MIN_LENGTH || this.values.includes(secret)) return;
    this.values = [...this.values, secret].slice(-this.capacity);
    this.encoded = [...new Set(this.values.flatMap(encodings))].sort((a, b) => b.length - a.length);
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
    if (this.isSuspended) return text;
    const present = this.encoded.filter((secret) => text.includes(secret));
    this.maskCount += present.length;
    return present.reduce((masked, secret) => masked.replaceAll(secret, Mask), text);
  }
}
