import { expect, test } from 'vitest';
import { setBaseline, takeChanges } from '../../../src/page/changes/changes';
import { noteTarget } from '../../../src/page/changes/redrawn';
import { elementOf, refOf } from '../../../src/page/targets/refs';
import { render } from '../render';

const diff = () =>
  takeChanges().changes.map(({ added, node }) =>
    [added ? '+' : '-', node.name, node.states?.join(), node.text].filter(Boolean).join(' '),
  );

function watch(html) {
  const box = render(`<div id=it>${html}</div>`);
  const refs = [...box.querySelectorAll('button,input')].map(refOf);
  setBaseline();
  return { box, refs };
}

test('a redrawn widget shows only what differs, and its refs live on', () => {
  const pager = (page) => `<button>Back</button><p>Page ${page}</p><button>Next</button>`;
  const { box, refs } = watch(pager(1));
  box.innerHTML = pager(2);
  expect(diff()).toEqual(['- Page 1', '+ Page 2']);
  expect(refs.map(elementOf)).toEqual([...box.querySelectorAll('button')]);
});

test('a ref follows its own row, and never passes to another', () => {
  const list = (...names) => `<ul>${names.map((name) => `<li>${name} <button>Delete</button>`).join('')}</ul>`;
  const { box, refs } = watch(list('Fig', 'Plum', 'Pear'));
  box.innerHTML = list('Plum', 'Pear', 'Lime');
  expect(diff()).toEqual(['- Fig', '+ Lime', '+ Delete']);
  expect(() => elementOf(refs[0])).toThrow(/is gone/);
  expect(elementOf(refs[1]).parentElement.textContent).toBe('Plum Delete');
});

test('a control under another heading gets a new ref', () => {
  const { box, refs } = watch('<h2>Fig</h2><button>Delete</button>');
  box.innerHTML = '<h2>Plum</h2><button>Delete</button>';
  expect(diff()).toContain('+ Delete');
  expect(() => elementOf(refs[0])).toThrow(/is gone/);
});

test('a field that is redrawn after it was acted on is listed', () => {
  const { box } = watch('<input aria-label=Note>');
  noteTarget(box.firstElementChild);
  box.innerHTML = '<input aria-label=Note>';
  expect(diff()).toEqual(['+ Note']);
});

test('a select is one line, which counts its options when they change', () => {
  const select = watch('<select aria-label=City><option>Oslo<option>Bergen</select>').box.firstElementChild;
  select.value = 'Bergen';
  expect(diff()).toEqual(['- City Oslo', '+ City Bergen']);
  select.innerHTML = '<option>Rome<option>Milan<option>Turin';
  expect(diff()).toEqual(['- City Bergen', '+ City options=3 Rome']);
});

test('many new lines are a diff on a long page, and call for a snapshot on a short one', () => {
  const lines = (word, count) => Array.from({ length: count }, (_, n) => `<p>${word} ${n}</p>`).join('');
  const addTo = (count) => {
    watch(lines('Old', count)).box.insertAdjacentHTML('beforeend', lines('New', 60));
    return takeChanges();
  };
  expect(addTo(200)).toMatchObject({ isLarge: false, omitted: 0 });
  expect(addTo(10).isLarge).toBe(true);
});

test('a label that an icon or a menu item repeats is given once', () => {
  watch('').box.innerHTML =
    '<li role=menuitem><a href=#><img alt=Edit src="data:,"> Edit</a></li><a href=#>Bora Bora</a>';
  expect(diff()).toEqual(['+ Edit', '+ Bora Bora']);
});

test('rows that only turn out to be clickable are no change', () => {
  const { box } = watch(`<table>${'<tr><td><a href=#>Fig</a>'.repeat(20)}</table>`);
  for (const row of box.querySelectorAll('tr')) row.style.cursor = 'pointer';
  expect(diff()).toEqual([]);
});

test('a card that moves is named, with the heading that it is now under', () => {
  const { box } = watch('<h2>Todo</h2><ul><li>Fig</ul><h2>Done</h2><ul></ul>');
  box.lastElementChild.append(box.querySelector('li'));
  expect(diff()).toEqual(['- Fig', '+ Fig', '+ Done']);
  box.innerHTML = '<h2>Todo</h2><ul><li>Fig</ul><h2>Done</h2><ul></ul>';
  expect(diff()).toEqual(['+ Fig', '+ Todo']);
});

test('an edit deep in a long value is shown where it is', () => {
  const field = watch(`<textarea>${'word '.repeat(900)}total 10</textarea>`).box.firstElementChild;
  field.value = field.value.replace('10', '99');
  expect(diff()).toEqual([
    expect.stringMatching(/^- ….{60,80}total 10$|^- ….{50,60}total 10$/),
    expect.stringMatching(/^\+ ….* total 99$/),
  ]);
});

test('fades and strike-through are reported beside other changes', () => {
  const [error, task, count] = watch('<p style="opacity: 0">Failed</p><p>Milk</p><p>1</p>').box.children;
  error.style.opacity = 1;
  task.style.textDecoration = 'line-through';
  count.textContent = '2';
  expect(diff()).toEqual(['- 1', '+ 2', '+ faded in Failed', '+ struck out Milk']);
});

test('removed lines never take the room of added ones', () => {
  const rows = (word) => Array.from({ length: 36 }, (_, n) => `<p>${word.repeat(25)} ${n}</p>`).join('');
  watch(rows('Old ')).box.innerHTML = rows('New ');
  expect(diff().filter((line) => line.startsWith('+'))).toHaveLength(36);
});
