import { expect, test } from 'vitest';
import { dateIn, isPlace } from '../../../src/page/records/dates-and-places';

test.each([
  ['Posted 2027-03-09 by Ann', '2027-03-09'],
  ['am 9. März 2027', '9. März 2027'],
  ['Sat, Jan 5 at 8pm', 'Sat, Jan 5'],
  ['Free delivery Mon, Jan 5', undefined],
])('the date in %j is %j', (text, date) => {
  expect(dateIn(text)).toBe(date);
});

test('a town with its state and a venue are places', () => {
  expect(['Austin, TX', 'Royal Albert Hall', 'Buy tickets'].map(isPlace)).toEqual([true, true, false]);
});
