import { expect, test } from 'vitest';
import {
  isCollapsed,
  isControlVisible,
  isExposed,
  isLaidOut,
  isReadable,
  isRendered,
  isVisible,
} from '../../../src/page/dom/visibility';
import { render } from '../render';

const TESTS = { isLaidOut, isRendered, isVisible, isReadable, isExposed };

test.each([
  ['<p id=it>Text</p>', 'isLaidOut isRendered isVisible isReadable isExposed'],
  ['<div hidden><p id=it>Text</p></div>', ''],
  ['<p id=it style="visibility:hidden">Text</p>', 'isLaidOut'],
  ['<p id=it style="opacity:0">Text</p>', 'isLaidOut isRendered isVisible isExposed'],
  ['<p id=it></p>', 'isLaidOut isRendered isReadable isExposed'],
  ['<p id=it style="display:contents">Text</p>', 'isRendered isVisible'],
  ['<div aria-hidden=true><p id=it>Text</p></div>', 'isLaidOut isRendered isVisible isReadable'],
])('%s passes %j', (html, passed) => {
  const element = render(html);
  expect(
    Object.keys(TESTS)
      .filter((name) => TESTS[name](element))
      .join(' '),
  ).toBe(passed);
});

test('a hidden checkbox is visible through its label', () => {
  expect(isControlVisible(render('<label><input id=it type=checkbox hidden> Agree</label>'))).toBe(true);
  expect(isControlVisible(render('<input id=it type=checkbox hidden>'))).toBe(false);
});

test.each([
  ['height:0;overflow:hidden', true],
  ['height:0', false],
  ['position:fixed;left:-300px;width:200px', true],
  ['position:fixed;opacity:0;pointer-events:none', true],
])('a container with %s is collapsed: %s', (style, collapsed) => {
  const element = render(`<div id=it style="${style}"><p>Menu</p></div>`);
  expect(isCollapsed(element, getComputedStyle(element))).toBe(collapsed);
});
