import { expect, test } from 'vitest';
import { otherNumbersIn } from '../../../src/page/dom/masking/card-numbers';
import { mask, sensitivityOf } from '../../../src/page/dom/masking/secrets';
import { render } from '../render';

const boxes = (parts, attributes = '') =>
  [...parts].map((part) => `<span><input maxlength=${part.length} value=${part} ${attributes}></span>`).join(' ');
const kinds = () => [...document.querySelectorAll('input')].map((field) => sensitivityOf(field)?.[1] ?? '-').join('');

// Each kind is written as its second letter: cOde, cArd.
test.each([
  [`<fieldset><legend>Verification code</legend>${boxes('482913')}</fieldset>`, 'oooooo'],
  [`<p>Enter the code that we sent to <b>Ann</b></p><div>${boxes('4829')}</div>`, 'oooo'],
  [`<div>${boxes('1', 'autocomplete=one-time-code')}${boxes('234')}</div>`, 'oooo'],
  [`<div>${boxes('771204', 'inputmode=numeric')}</div>`, 'oooooo'],
  [`<p>SMS code</p><div>${boxes(['482', '914'])}</div>`, 'oo'],
  [`<div>${boxes(['4000', '0566', '5566', '5556'])} Until ${boxes(['12', '29'])}</div>`, 'aaaa--'],
  [`<p>Postal code</p><div>${boxes('560001', 'inputmode=numeric')}</div>`, '------'],
  [`<p>Reset your password. Born on</p><div>${boxes(['01', '02', '1990'])}</div>`, '---'],
  [`<p>Phone</p><div>${boxes(['555', '010', '0199'])}</div>`, '---'],
  [`<p>Order number</p><div>${boxes(['4532', '0151', '1283', '0366'])}</div>`, '----'],
])('the boxes in %s are %s', (html, expected) => {
  render(html);
  expect(kinds()).toBe(expected);
});

test('a code in boxes is masked where the page repeats it, and a plain word is not', () => {
  render(`<p>One-time code</p><div>${boxes('650127')}</div><input type=password value=summer>`);
  kinds();
  expect(mask('650 127, order 96501271, summer')).toBe('••••, order 96501271, summer');
});

test.each([
  ['<table><tr><th>Item<th>Order no.<tr><td>Lamp<td>N</table>', true],
  ['<table><tr><th>Order<th>Paid with<tr><td>Order<td>N</table>', false],
  ['<table><tr><th>Sendungsnummer<td><b>N</b></table>', true],
  ['<dl><dt>Numéro de commande<dd>N</dl>', true],
  ['<label>Reference <input value=N></label>', true],
  ['<dl><dt>Card ID<dd>N</dl>', false],
  ['<h2>Order</h2><p>Charged to N</p>', false],
])('the number in %s is no card: %s', (html, isOther) => {
  const number = '4532015112830366';
  render(html.replace(/\bN\b(?!u)/, number));
  expect(otherNumbersIn(number)).toEqual(isOther ? [number] : []);
});
