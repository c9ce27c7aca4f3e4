import { expect, test } from 'vitest';
import vectors from '../../../../protocol/testdata/words.json';
import { identifierWords, plainWords, queryMatcher, wordList, wordsIn } from '../../../src/page/dom/text/words';

test.each(vectors)('splits $text as the daemon does', ({ text, words }) => {
  expect(wordsIn(plainWords(text))).toEqual(words);
});

test('an identifier is split at capitals and digits', () => {
  expect(wordsIn(identifierWords('txtHTMLSearch2_box'))).toEqual(['txt', 'html', 'search', '2', 'box']);
});

test.each([
  ['log in', 'Please LOG-IN', true],
  ['log in', 'catalog index', false],
  ['ship*', 'Shipping', true],
  ['ship*', 'membership', false],
  ['*price*', 'ourprices', true],
  ['one,\n  café', 'CAFE', true],
  ['検索', 'サイト内検索する', true],
])('the list %j on %j is %s', (entries, text, matches) => {
  expect(wordList(entries).test(plainWords(text))).toBe(matches);
});

test.each([
  ['running shoes', 'A guide to runners', true],
  ['red wool winter hat', 'Red paint', false],
  ['go', 'Google', false],
  ['++', 'C++', true],
  ['', 'anything', false],
])('the query %j in %j is %s', (query, text, matches) => {
  expect(queryMatcher(query)(text)).toBe(matches);
});
