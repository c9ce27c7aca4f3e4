import { expect, test } from 'vitest';
import { hitTest } from '../../../src/page/targets/hit-test';
import { locate } from '../../../src/page/targets/locate';
import { refOf } from '../../../src/page/targets/refs';
import { render } from '../render';

const PAGE = '<button hidden>Save</button><button id=it><b>Sa</b>ve</button><button>Save as</button>';

test.each(['#it', 'text:save', 'role:button[name="Save"]', '//button[2]'])('%s finds the one element', (target) => {
  const element = render(PAGE);
  expect(locate(target)).toBe(element);
});

test.each([
  ['button', /matches 2 elements/],
  ['text:Load', /No element matches/],
  ['<<', /not a ref or a valid CSS selector/],
  ['point:1', /Write a point as/],
  ['e999999', /not on this page/],
])('%s is refused', (target, message) => {
  render(PAGE);
  expect(() => locate(target)).toThrow(message);
});

test('a ref outlives a new price in its row, but not another record', () => {
  const button = render('<ul><li><a>Cable 6 Ft</a> <a id=price>$5.00</a> <button id=it>Delete</button></ul>');
  const ref = refOf(button);
  document.getElementById('price').textContent = '$6.50';
  expect(locate(ref)).toBe(button);
  document.querySelector('a').textContent = 'Cable 10 Ft';
  expect(() => locate(ref)).toThrow(/now stands for something else/);
  button.remove();
  expect(() => locate(ref)).toThrow(/gone from the page/);
});

test('a covered element has no point, and its cover is named', () => {
  const button = render('<button id=it>Buy</button><div style="position:fixed;inset:0"></div>');
  const cover = button.nextElementSibling;
  expect(hitTest(button)).toEqual({ hit: cover });
  cover.remove();
  expect(hitTest(button).point).toBeDefined();
});

test.each([
  '<svg><g id=it style="cursor:move"><rect width=90 height=30 /><g style="pointer-events:none"><text y=20>Start</text></g></g></svg>',
  '<div id=it style="cursor:pointer"><span style="pointer-events:none">Start</span></div>',
  '<div style="cursor:pointer">Backup <span id=it style="pointer-events:none">Start</span></div>',
  '<div><span id=it style="pointer-events:none">Start</span></div>',
])('a caption that lets the pointer through stands only for what it names, in %s', (html) => {
  const element = render(html);
  expect(locate('text:Start')).toBe(element);
});

test('an item that has the text as its label and shows it too is one match', () => {
  const item = render(
    '<div role=tree><div id=it role=treeitem aria-label=notes.txt><span>notes.txt</span></div></div>',
  );
  expect(locate('text:notes.txt')).toBe(item);
});
