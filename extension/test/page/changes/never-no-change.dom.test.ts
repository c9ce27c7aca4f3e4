// A property: whatever a click visibly changes, on whatever page, the report is not empty.
import { expect, test } from 'vitest';
import { actionApi } from '../../../src/page/actions/current-action';
import { dropBaseline } from '../../../src/page/changes/changes';
import { nextFrame } from '../../../src/page/dom/animation';
import { refOf } from '../../../src/page/targets/refs';
import { render } from '../render';

const WORDS = 'fig plum pear lime kiwi date apple mango melon grape'.split(' ');
const STYLE = `<style>.done { text-decoration: line-through } .warn { color: red } .starred::before { content: '*' }
  [data-state=on] { background: gold } :checked + b { color: green }</style>`;

function randomness(seed) {
  let state = Math.imul(seed, 0x9e3779b1);
  const below = (count) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * count);
  };
  const pick = (items) => items[below(items.length)];
  const words = (count) => `${Array.from({ length: count }, () => pick(WORDS)).join(' ')} ${below(1e6)}`;
  return { below, pick, words };
}

/** Each part of a page. The class "t" marks an element that shows text of its own. */
const PARTS = [
  ({ words }) => `<p class=t>${words(5)}</p>`,
  ({ words }) => `<p class=t>${words(300)}</p>`,
  ({ words }) => `<h2 class=t>${words(2)}</h2>`,
  ({ words }) => `<a href=#x class=t>${words(60)}</a>`,
  ({ words }) => `<button aria-label=Act><span class=t aria-hidden=true>${words(1)}</span></button>`,
  ({ words }) => `<ul><li class=t>${words(2)}<li class=t>${words(2)}</ul><ul><li class=t>${words(2)}</ul>`,
  ({ words }) => `<table><tr><td class=t>${words(1)}<td><b class=t>${words(1)}</b></table>`,
  ({ words }) => `<p class=faded style="opacity: 0">${words(3)}</p><p class=closed hidden>${words(3)}</p>`,
  ({ words }) => `<details><summary>${words(1)}</summary>${words(3)}</details>`,
  ({ words }) => `<input value="${words(1)}"><textarea>${words(200)}</textarea><input type=password value=hunter2>`,
  () => '<input type=checkbox><input type=checkbox hidden><b>styled</b><select><option>One<option>Two</select>',
  () => '<div class=box style="width: 30px; height: 30px; background: blue"></div>',
  () => '<svg width=40 height=40><circle cx=20 cy=20 r=9 /></svg>',
  ({ words }) => `<div class=pane style="height: 30px; width: 90px; overflow: auto">${words(40)}</div>`,
];

const restyle = (name, value) => (element) => element.style.setProperty(name, value);

/** What to change, and how. */
const CHANGES = {
  'text replaced': ['.t', (element, { words }) => element.replaceChildren(words(3))],
  'text extended': ['.t', (element) => element.firstChild.appendData('!')],
  'text removed': ['.t', (element) => element.remove()],
  'text hidden': ['.t', restyle('display', 'none')],
  'text invisible': ['.t', restyle('visibility', 'hidden')],
  'text faded out': ['.t', restyle('opacity', '0')],
  'text dimmed': ['.t', restyle('opacity', '0.4')],
  'text in bold': ['.t', restyle('font-weight', '900')],
  'text struck out': ['.t', (element) => element.classList.add('done')],
  'text recoloured': ['.t', (element) => element.classList.add('warn')],
  'text starred': ['.t', (element) => element.classList.add('starred')],
  'text switched on': ['.t', (element) => element.setAttribute('data-state', 'on')],
  'text animated': ['.t', (element) => element.animate({ translate: '50px' }, { fill: 'forwards' })],
  'text faded in': ['.faded', restyle('opacity', '1')],
  'text shown': ['.closed', (element) => element.removeAttribute('hidden')],
  'card moved': ['ul:has(+ ul)', (list) => list.nextElementSibling.prepend(list.lastElementChild)],
  'card redrawn elsewhere': [
    'ul:has(+ ul)',
    (list) => list.nextElementSibling.prepend(list.removeChild(list.lastElementChild).cloneNode(true)),
  ],
  'cards swapped': ['ul:has(+ ul)', (list) => list.append(list.firstElementChild)],
  'details opened': ['details', (element) => element.toggleAttribute('open')],
  'value extended': ['textarea,input[value]', (field) => Object.assign(field, { value: `${field.value}9` })],
  'box ticked': ['[type=checkbox]', (box) => Object.assign(box, { checked: true })],
  'option chosen': ['select', (select) => Object.assign(select, { selectedIndex: 1 })],
  'box resized': ['.box', restyle('width', '90px')],
  'box hidden': ['.box', restyle('display', 'none')],
  'box removed': ['.box', (box) => box.remove()],
  'box added': ['.box', (box) => box.after(box.cloneNode())],
  'shape grown': ['circle', (circle) => circle.setAttribute('r', '18')],
  'canvas drawn on': ['canvas', (canvas, { below }) => canvas.getContext('2d').fillRect(below(500), below(300), 2, 2)],
  'pane scrolled': ['.pane', (pane) => pane.scrollBy(0, 20)],
  'rule added': ['style', ({ sheet }) => sheet.insertRule('body { color: purple }')],
};

function randomPage(random, isLarge) {
  const parts = [...PARTS, ...Array.from({ length: random.below(10) }, () => random.pick(PARTS))].map((part) =>
    part(random),
  );
  parts.push('<canvas width=600 height=400></canvas>', isLarge ? '<p><b>a</b><i>b</i></p>'.repeat(900) : '');
  const shuffled = parts.map((html) => [random.below(1000), html]).sort(([a], [b]) => a - b);
  const button = render(
    `${STYLE}<button id=it>Go</button>${shuffled.map(([, html]) => `<div>${html}</div>`).join('')}`,
  );
  document.querySelector('canvas').getContext('2d').strokeRect(0, 0, 600, 400);
  dropBaseline();
  return button;
}

async function reportOf(button, change) {
  await actionApi.begin({ kind: 'click', target: refOf(button) });
  change();
  // A scroll's event comes with the next frame.
  await nextFrame();
  return actionApi.end(false);
}

test.each(Object.keys(CHANGES).map((name, index) => [name, index]))('%s is reported', async (name, index) => {
  const [selector, change] = CHANGES[name];
  for (let round = 0; round < 5; round++) {
    const seed = index * 100 + round;
    const random = randomness(seed);
    const button = randomPage(random, round === 0);
    const element = random.pick([...document.body.querySelectorAll(selector)]);
    const { changes, isLarge } = await reportOf(button, () => change(element, random));
    expect(changes.length > 0 || isLarge, `seed ${seed}: ${element.outerHTML.slice(0, 80)}`).toBe(true);
  }
});

test('what nobody can see is no change, and only a large page is compared in part', async () => {
  for (let seed = 0; seed < 8; seed++) {
    const random = randomness(seed);
    const button = randomPage(random, seed < 2);
    const { changes, uncompared } = await reportOf(button, () => {
      button.classList.add('has-focus');
      document.querySelector('.closed').className = 'closed warn';
      document.body.append(document.createElement('script'), document.createElement('div'));
      const box = document.querySelector('.box');
      box.replaceWith(box.cloneNode());
    });
    expect(changes, `seed ${seed}`).toEqual([]);
    expect(uncompared).toEqual(seed < 2 ? ['out_of_view'] : []);
  }
});
