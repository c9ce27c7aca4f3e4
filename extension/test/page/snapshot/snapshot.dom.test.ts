import { expect, test } from 'vitest';
import { snapshot } from '../../../src/page/snapshot/snapshot';
import { render } from '../render';

const ref = expect.stringMatching(/^e\d+$/);

test('the tree has what is shown, without wrappers or repeated labels', () => {
  render(
    '<h1>Shop</h1><div><label>Gift <input type=checkbox checked></label></div><p hidden>No</p><p>Free <b>post</b>',
  );
  expect(snapshot({}).tree).toEqual([
    { role: 'heading', name: 'Shop', states: ['level=1'] },
    { role: 'checkbox', name: 'Gift', states: ['checked'], ref },
    { role: 'text', text: 'Free post' },
  ]);
});

test('a password is masked in its field and where the page repeats it', () => {
  render('<input type=password value=hunter2!><p>You typed hunter2!</p>');
  expect(snapshot({}).tree.map(({ text }) => text)).toEqual(['••••', 'You typed ••••']);
});

test('what does not fit is counted, and a cursor goes on from there', () => {
  render(Array.from({ length: 200 }, (_, index) => `<p><button>Item ${index}</button></p>`).join(''));
  const { tree } = snapshot({ maxChars: 1000 });
  const foldAt = tree.findIndex(({ more }) => more);
  expect(tree.reduce((sum, { more = 1 }) => sum + more, 0)).toBe(200);
  expect(snapshot({ cursor: tree[foldAt].ref }).tree[0].name).toBe(`Item ${foldAt}`);
});

test('a clickable wrapper with no role adds no line to its one button', () => {
  render('<ul role=toolbar><li role=presentation onclick=""><a role=button>Save</a></ul>');
  expect(snapshot({}).tree[0].children).toEqual([{ role: 'button', name: 'Save', ref }]);
});
