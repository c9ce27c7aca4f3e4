import { expect, test } from 'vitest';
import { difference } from '../../../src/page/changes/diff';

const linesOf = (keys, isBoundToSource = false) => [...keys].map((key) => ({ key, source: {}, isBoundToSource }));
const written = (changes) => changes.map(({ line, added }) => (added ? '+' : '-') + line.key).join(' ');

test.each([
  ['abc', 'abc', ''],
  ['abc', 'axc', '-b +x'],
  ['', 'ab', '+a +b'],
  ['abcd', 'bcda', '-a +a'],
])('from %j to %j is %j', (before, after, changes) => {
  expect(written(difference(linesOf(before), linesOf(after)))).toBe(changes);
});

test('a line that is bound to its node differs from the same text on a new node', () => {
  const before = linesOf('a', true);
  expect(written(difference(before, linesOf('a')))).toBe('-a +a');
  expect(difference(before, before)).toEqual([]);
});

test('the lines that are neither removed nor added are the same on both sides', () => {
  let seed = 1;
  const random = (below) => {
    seed = (seed * 48271) % 2147483647;
    return seed % below;
  };
  const randomLines = () => linesOf(Array.from({ length: random(12) }, () => 'abcde'[random(5)]));
  for (let round = 0; round < 300; round++) {
    const [before, after] = [randomLines(), randomLines()];
    const changed = new Set(difference(before, after).map(({ line }) => line));
    const kept = (lines) => lines.filter((line) => !changed.has(line)).map(({ key }) => key);
    expect(kept(after)).toEqual(kept(before));
  }
});
