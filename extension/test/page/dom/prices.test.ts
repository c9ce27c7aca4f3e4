import { expect, test } from 'vitest';
import vectors from '../../../../protocol/testdata/prices.json';
import { priceIn } from '../../../src/page/dom/text/prices';

function allPrices(text) {
  const price = priceIn(text);
  return price ? [price, ...allPrices(text.slice(text.indexOf(price) + price.length))] : [];
}

test.each(vectors)('finds the prices in $text as the daemon does', ({ text, prices }) => {
  expect(allPrices(text)).toEqual(prices);
});
