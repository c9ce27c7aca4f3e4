import { expect, test } from 'vitest';
import { nameOf } from '../../../src/page/dom/names';
import { roleOf } from '../../../src/page/dom/roles';
import { render } from '../render';

test.each([
  ['<button id=it>Save <span hidden>draft</span></button>', 'button', 'Save'],
  ['<a id=it href=/><img alt=Home></a>', 'link', 'Home'],
  ['<a id=it>No address</a>', 'generic', ''],
  ['<label for=it>E-mail</label><input id=it placeholder=you>', 'textbox', 'E-mail'],
  ['<input id=it type=search placeholder=Find>', 'searchbox', 'Find'],
  ['<input id=it type=submit>', 'button', 'Submit'],
  ['<p id=l hidden>Close</p><button id=it aria-labelledby=l aria-label=No>×</button>', 'button', 'Close'],
  ['<label><input id=it type=checkbox> Keep <input value=3> days</label>', 'checkbox', 'Keep 3 days'],
  ['<button id=it role=presentation>Go</button>', 'button', 'Go'],
  ['<section id=it aria-label=News></section>', 'region', 'News'],
  ['<article><header id=it></header></article>', 'sectionheader', ''],
  ['<table><tr><th id=it>Tea<td>2</table>', 'rowheader', 'Tea'],
  ['<div id=it role=tab><template shadowrootmode=open>Tab <slot></slot></template>one</div>', 'tab', 'Tab one'],
])('%s is a %s named %j', (html, role, name) => {
  const element = render(html);
  expect([roleOf(element), nameOf(element)]).toEqual([role, name]);
});
