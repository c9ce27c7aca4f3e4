import { expect, test } from 'vitest';
import { findBoxes } from '../../../src/page/search/controls/boxes';
import { observeSearch } from '../../../src/page/search/observe';
import { render } from '../render';

const card = (name, price) =>
  `<li><h3><a href="https://shop.example/${name}">${name} kettle</a></h3><p><s>$99.00</s> <b>${price}</b></p></li>`;

test('the search box is found, and a newsletter field is not', () => {
  const box = render(`<form><input placeholder="Your e-mail"><button>Subscribe</button></form>
    <form><input id=it name=q><button>Suchen</button></form>`);
  expect(findBoxes().map(({ field }) => field)).toEqual([box]);
});

test('results are read as records, with the current price and what the JSON-LD adds', () => {
  const described = { '@type': 'Product', url: 'https://shop.example/Red', name: 'Red kettle', description: 'Boils' };
  render(`<ul>${card('Red', '$29.00')}${card('Blue', '12,99 €')}</ul>
    <script type="application/ld+json">${JSON.stringify(described)}</script>`);
  expect(observeSearch({ query: 'kettle' }).results.records).toEqual([
    { title: 'Red kettle', url: 'https://shop.example/Red', price: '$29.00', snippet: 'Boils' },
    { title: 'Blue kettle', url: 'https://shop.example/Blue', price: '12,99 €' },
  ]);
});

test('suggestions under "no results" are not results', () => {
  render(`<p>No results for cello</p><ul>${card('Red', '$1')}${card('Blue', '$2')}</ul>`);
  expect(observeSearch({ query: 'cello' })).toMatchObject({ empty: true, results: { count: 0 } });
});

test.each([
  ['<h1>Sign in</h1><input><input type=password>', 'login'],
  ['<p>Prove that you are human</p>', 'bot'],
  ['<h1>We use cookies</h1><button>Accept</button>', 'consent'],
])('%s is a %s wall', (html, kind) => {
  render(html);
  expect(observeSearch({ query: 'cello' }).wall.kind).toBe(kind);
});
