import { expect, test } from 'vitest';
import { hintFor } from '../../../src/page/snapshot/hints';
import { render } from '../render';

test.each([
  ['<button id="it"><i class="fa fa-solid fa-trash-can"></i></button>', 'icon=trash-can'],
  ['<button id="it"><svg><use href="#icon-chevron-left"/></svg></button>', 'icon=chevron-left'],
  ['<button id="it"><svg class="svg octicon-x"></svg></button>', 'icon=x'],
  ['<a id="it" href="#"><img src="/img/print.png?v=3" alt=""></a>', 'icon=print'],
  ['<button id="it" class="btn w-4 hover:underline closeButton"></button>', 'class=close'],
  ['<div id="it" class="swatch" style="background:#d93025"></div>', 'class=swatch color=#d93025'],
  ['<button id="it" class="btn css-1x9k2f"></button>', ''],
  ['<button id="it" class="fa-trash">Remove</button>', ''],
])('%s has the hint %j', (html, hint) => {
  const control = render(html);
  expect(hintFor(control, getComputedStyle(control))).toBe(hint);
});
