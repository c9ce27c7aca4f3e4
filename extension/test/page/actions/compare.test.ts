import { expect, test } from 'vitest';
import { compareField, compareProse } from '../../../src/page/actions/editing/compare';

test.each([
  ['12.50', '1250', 'other'],
  ['1250', '12.50', 'other'],
  ['12,5', '125', 'other'],
  ['-5', '5', 'other'],
  ['12', '120', 'other'],
  ['$12.50', '1250', 'other'],
  ['12.50', '$1,250.00', 'other'],
  ['01234', '1234', 'other'],
  ['a.b@example.test', 'ab@exampletest', 'other'],
  ['C++', 'C', 'other'],
  ['12.50', '12.5', 'reshaped'],
  ['12.5', '12,50 €', 'reshaped'],
  ['1250', '1,250.00', 'reshaped'],
  ['1234567', '12,34,567', 'reshaped'],
  ['5551234567', '(555) 123-4567', 'reshaped'],
  ['5551234567', '+15551234567', 'reshaped'],
  ['555-123-4567', '5551234567', 'reshaped'],
  ['09032027', '09.03.2027', 'reshaped'],
  ['19032027', '19.03.2027', 'reshaped'],
  ['1227', '12/27', 'reshaped'],
  ['4000056655665556', '4000 0566 5566 5556', 'reshaped'],
  ['ab1 2cd', 'AB1 2CD', 'reshaped'],
])('%s that became %s is %s', (typed, held, fit) => {
  expect(compareField(typed, held)).toBe(fit);
});

test('new text in front of the old is not what was typed', () => {
  expect(compareField('select 2', 'select 2select 1', 'select 1')).toBe('other');
  expect(compareProse('select 2', 'select 2select 1')).toBe('other');
});

test('a rich editor may change the marks, and not the numbers', () => {
  expect(compareProse('a\nb c', 'a\n\nb\u00a0c')).toBe('same');
  expect(compareProse('say "hi"', 'say “hi”')).toBe('reshaped');
  expect(compareProse('pay 12.50', 'pay 1250')).toBe('other');
});

test('an amount keeps its meaning in every locale, and loses it with its point', () => {
  let seed = 7;
  for (let round = 0; round < 500; round++) {
    seed = (seed * 48271) % 2147483647;
    const cents = (seed % 10 ** (3 + (round % 6))) + 101;
    const typed = (cents / 100).toFixed(2);
    for (const locale of ['en-US', 'de-DE', 'fr-FR', 'de-CH', 'en-IN']) {
      const shown = (cents / 100).toLocaleString(locale, { minimumFractionDigits: 2 });
      expect(compareField(typed, shown), `${typed} as ${shown}`).not.toBe('other');
    }
    expect(compareField(typed, String(cents))).toBe('other');
  }
});
