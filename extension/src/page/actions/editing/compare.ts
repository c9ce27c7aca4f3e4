// Whether a field's value still means what was typed. Pure text, with no DOM.

/** "reshaped" is the same thing in another form, as an input mask leaves it. "other" is something else. */
export type Fit = 'same' | 'reshaped' | 'other';

const letters = (text: string): string => text.replace(/[^\p{L}\p{N}]/gu, '').toLowerCase();

/** A sign, digits with their separators, and a currency or unit on either side. */
const AMOUNT = /^([-−]?)(?:\p{Sc}|[A-Z]{3} )? ?([-−]?)([\d.,][\d.,'’ ]*?) ?(?:\p{Sc}|%|\p{L}{1,3})?$/u;

/** The numbers that an amount can stand for: "1,250" is 1250 or 1.25. None for any other text, such as a postcode. */
function readingsOf(text: string): number[] {
  const [, before, after, digits = ''] = AMOUNT.exec(text.trim().replace(/\s/g, ' ')) ?? [];
  if (/^0\d/.test(digits) || !/\d/.test(digits)) return [];
  return ['.', ','].flatMap((point) => {
    const [whole = '', fraction = '', ...rest] = digits.split(point);
    const isGrouped = /^(\d*|[1-9]\d{0,2}(\D\d{2,3})*\D\d{3})$/.test(whole);
    if (rest.length > 0 || !isGrouped || /\D/.test(fraction) || whole.length > 19) return [];
    return Number(`${before || after ? '-' : ''}0${whole.replace(/\D/g, '')}.${fraction}`);
  });
}

/** True when a mark that belongs to the words is gone, as the point from an address or the pluses from "C++". */
function lostMarks(wanted: string, value: string): boolean {
  const marks = /\p{L}/u.test(wanted) ? (wanted.match(/[^\p{L}\p{N}\s-]/gu) ?? []) : [];
  return marks.some((mark) => value.split(mark).length < wanted.split(mark).length);
}

/** Compares a one-line or plain field's value with what it should be. old is what it held before. */
export function compareField(wanted: string, value: string, old = ''): Fit {
  if (value === wanted) return 'same';
  const [meant, held] = [readingsOf(wanted), readingsOf(value)];
  // Past this size a number is an identifier, and floating point would blur its last digits.
  const areAmounts = meant.length > 0 && held.length > 0 && Math.abs(meant[0] ?? 0) < 1e15;
  if (areAmounts && !/\p{L}/u.test(wanted)) return meant.some((number) => held.includes(number)) ? 'reshaped' : 'other';
  if (letters(wanted) === '' || !letters(value).includes(letters(wanted)) || lostMarks(wanted, value)) return 'other';
  const added = letters(value).replace(letters(wanted), '');
  return letters(old).length > 3 && added.includes(letters(old)) ? 'other' : 'reshaped';
}

/** Rich editors turn a line into a paragraph, and spaces into no-break ones. */
export function asLines(text: string): string {
  const lines = text.replace(/[\u200b\ufeff]/g, '').split('\n');
  return lines
    .map((line) => line.replace(/\s+/g, ' ').trim())
    .filter(Boolean)
    .join('\n');
}

/** Compares a rich editor's text, which may have curly quotes or formatting in place of the marks that were typed. */
export function compareProse(wanted: string, value: string): Fit {
  if (asLines(value) === asLines(wanted)) return 'same';
  const numbers = (text: string): string => String(text.match(/\d+([.,]\d+)*/g));
  const isAlike = letters(wanted) !== '' && letters(value) === letters(wanted) && numbers(value) === numbers(wanted);
  return isAlike ? 'reshaped' : 'other';
}
