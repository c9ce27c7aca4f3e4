// How a match sits among the words around it, so that "Follow" is not taken for "Unfollow".

/** From the worst to the best. "start" is the start of a longer word, and "inside" any other part of a word or number. */
export const Fit = { none: 0, inside: 1, start: 2, whole: 3 } as const;
export type Fit = (typeof Fit)[keyof typeof Fit];

export interface TextWait {
  text: string;
  gone: boolean;
  /** The worst fit at which the text counts as present. */
  least: Fit;
  ms: number;
}

/** Scripts that put no spaces between words, or attach particles to them. */
export const UNSPACED = /[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]/;

/** A capital after a small letter, or a digit beside a letter, is usually where two labels meet. */
function isInsideWord(text: string, at: number): boolean {
  const pair = text.slice(Math.max(0, at - 1), at + 1);
  return /^(\p{N}{2}|[\p{L}\p{M}]{2})$/u.test(pair) && !/^\p{Ll}\p{Lu}$/u.test(pair) && !UNSPACED.test(pair);
}

/** isSeam tells where two elements' texts meet, which also ends a word. */
export function fitAt(text: string, start: number, end: number, isSeam = (_at: number): boolean => false): Fit {
  const cutsWord = (at: number): boolean => isInsideWord(text, at) && !isSeam(at);
  if (cutsWord(start)) return Fit.inside;
  if (!cutsWord(end)) return Fit.whole;
  return /\p{N}/u.test(text.charAt(end)) ? Fit.inside : Fit.start;
}

/** The best fit among a global pattern's matches. */
export function bestFit(text: string, pattern: RegExp): Fit {
  const fits = [...text.matchAll(pattern)].map(({ index, 0: found }) => fitAt(text, index, index + found.length));
  return fits.reduce<Fit>((best, fit) => Math.max(best, fit) as Fit, Fit.none);
}
