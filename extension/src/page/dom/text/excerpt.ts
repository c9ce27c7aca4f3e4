import { safeLine } from '../masking/secrets';

const AROUND = 60;
/** How much further a cut may move to find a gap between words. */
const SLACK = 200;

/** The part of a masked text around a place. It is cut between words and outside numbers, so that secrets stay recognisable. */
export function excerpt(text: string, start: number, end = start): string {
  const isGap = (at: number): boolean =>
    at <= 0 || at >= text.length || (/\s/.test(text.charAt(at)) && !/^\d\s\d/.test(text.slice(at - 1, at + 2)));
  const gapFrom = (first: number, step: number): number => {
    for (let moved = 0; moved < SLACK; moved++) if (isGap(first + moved * step)) return first + moved * step;
    return first;
  };
  const [from, to] = [Math.max(0, gapFrom(start - AROUND, -1)), gapFrom(Math.min(end, start + 200) + AROUND, 1)];
  return `${from > 0 ? '…' : ''}${safeLine(text.slice(from, to), 800)}${to < text.length ? '…' : ''}`;
}
