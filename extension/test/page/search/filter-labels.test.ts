import { expect, test } from 'vitest';
import { choose, endsOf, inHintedFormat, labelFit } from '../../../src/page/search/filters/labels';

test('the same word fits better than a synonym, and a missing word not at all', () => {
  expect(labelFit('price', 'Prices')).toBeGreaterThan(labelFit('price', 'Budget'));
  expect(labelFit('price', 'Budget')).toBeGreaterThan(0);
  expect(labelFit('max price', 'Price')).toBe(0);
});

test.each([
  ['jazz', 'Jazz (12)'],
  ['funk', 'Jazz funk'],
  ['rock', undefined],
])('the value %j chooses %j', (value, choice) => {
  expect(choose(value, ['Jazz funk', 'Jazz (12)', 'Hard rock', 'Soft rock'], (each) => [each])).toBe(choice);
});

test.each([
  ['10-50', ['10', '50']],
  ['2027-01-01..2027-01-31', ['2027-01-01', '2027-01-31']],
  ['2027-01-01', undefined],
])('the ends of %j are %j', (value, ends) => {
  expect(endsOf(value)).toEqual(ends);
});

test.each([
  ['TT.MM.JJJJ', '09.03.2027'],
  ['mm/dd/yy', '03/09/27'],
  ['Pick a day', '2027-03-09'],
])('a date under the hint %j is %j', (hint, date) => {
  expect(inHintedFormat('2027-03-09', hint)).toBe(date);
});
