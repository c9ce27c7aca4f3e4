import { expect, test } from 'vitest';
import { actionApi, lateChanges } from '../../../src/page/actions/current-action';
import { refOf } from '../../../src/page/targets/refs';
import { render } from '../render';

const texts = (changes) => changes.map(({ added, node }) => (added ? '+' : '-') + node.text);

async function click(button, quiet) {
  await actionApi.begin({ kind: 'click', target: refOf(button) });
  actionApi.syntheticPointer({ types: ['click'], button: 0, modifiers: 0 });
  return actionApi.end(quiet);
}

function renderCounter() {
  const button = render('<button id=it>Add</button><p>0</p>');
  button.onclick = () => button.nextElementSibling.textContent++;
  return button;
}

test('an action reports its changes, and later ones are late', async () => {
  const button = renderCounter();
  expect(texts((await click(button, false)).changes)).toEqual(['-0', '+1']);
  button.click();
  expect(texts(lateChanges())).toEqual(['-1', '+2']);
});

test('a quiet action defers its diff to the next report', async () => {
  const button = renderCounter();
  expect((await click(button, true)).changes).toBeUndefined();
  expect(lateChanges()).toEqual([]);
  expect(texts((await click(button, false)).changes)).toEqual(['-0', '+2']);
});

test('a disabled button is refused, and no input can follow', async () => {
  await expect(click(render('<button id=it disabled>Add</button>'), false)).rejects.toThrow(/is disabled/);
  expect(actionApi.perform).toThrow(/nothing was done/);
});
