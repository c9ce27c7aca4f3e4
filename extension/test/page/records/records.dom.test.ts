import { afterEach, describe, expect, test } from 'vitest';
import { readList } from '../../../src/page/collect/list';
import { queryInTitle, queryOfPage } from '../../../src/page/records/query';
import { render } from '../render';

const HITS = ['Plum jam', 'Spiced plum tart', 'Dried plum bars'];
const each = (names, row) => names.map(row).join('');
const times = (count, row) => each([...Array(count).keys()], row);
const BOX = '<form><input name=q value=plum></form>';
const TEXT = 'Made in the autumn, when the fruit is at its cheapest.';
const hit = (name, n) => `<div class=result><h3><a href="/${n}">${name}</a></h3><p>${TEXT}</p></div>`;

function records(html) {
  render(html);
  return readList({ max: 200 }).rows.map(({ record }) => record);
}
const titles = (html) => records(html).map(({ title }) => title);

afterEach(() => {
  document.title = '';
});

describe('the list is chosen', () => {
  const links = (count, text) => times(count, (n) => `<li><a href="/other/${n}">${text} ${n}</a>`);
  test.each([
    [
      'a sidebar',
      `<div id=sidebar><div><ul>${links(20, 'Why does my bicycle squeak on hill number')}</ul></div></div>`,
    ],
    ['a menu that no style sheet hides', `<div><ul>${links(150, 'Department')}</ul></div>`],
    [
      'a menu of columns',
      times(
        8,
        (n) => `<div class=col><h4><a href="/c${n}">Aisle ${n}</a></h4><ul>${links(6, `Shelf ${n}`)}</ul></div>`,
      ),
    ],
    [
      'a toolbar',
      `<div role=toolbar>${times(9, (n) => `<div class=item><a href="/t/${n}">Sort plum by ${n}</a></div>`)}</div>`,
    ],
    [
      'other searches',
      `<ul>${each(['plum cake', 'plum wine', 'plum tree', 'red plum', 'plum sauce'], (name) => `<li><a href="/s?q=${name}">${name}</a>`)}</ul>`,
    ],
    [
      'a carousel',
      `<div class=carousel>${times(12, (n) => `<div class=card><h3><a href="/k/${n}">Copper kettle ${n}</a></h3>$${n}9.00</div>`)}</div>`,
    ],
    ['placeholders', times(10, (n) => `<div class="result skeleton"><a href="/x${n}">Lorem ipsum dolor</a></div>`)],
    [
      'links to other chapters',
      `<div>${each(['Earlier', 'Later'], (way) => `<a class=turn href="/${way}"><div>${way} chapter</div><div>Plum trees</div></a>`)}</div>`,
    ],
    ['a hidden notice', '<p>No results found</p>'],
  ])('over %s', (_, rival) => {
    expect(titles(`${BOX}${rival}<div>${each(HITS, hit)}</div>`)).toEqual(HITS);
  });

  test('with no query, by its substance', () => {
    expect(titles(`<ul>${links(40, 'Department')}</ul><div>${each(HITS, hit)}</div>`)).toEqual(HITS);
  });

  test('by the query, between two that are built alike', () => {
    const other = times(
      6,
      (n) => `<div class=tile><h3><a href="/o/${n}">Copper kettle ${n}</a></h3><p>${TEXT}</p></div>`,
    );
    expect(titles(`${BOX}<div>${other}</div><div>${each(HITS, hit).replaceAll('result', 'dish')}</div>`)).toEqual(HITS);
  });

  test('though its cards are nested and named differently', () => {
    const wrap = (name, n) =>
      `${'<div>'.repeat(n + 1)}<div class=k${'abc'[n]}><div><a href="/${n}"><h3>${name}</h3><cite>https://cook.example › ${n}</cite></a></div><div>${TEXT}</div>${'</div>'.repeat(n + 2)}`;
    expect(records(BOX + each(HITS, wrap)).map(({ title, snippet }) => [title, snippet.endsWith(TEXT)])).toEqual(
      HITS.map((name) => [name, true]),
    );
  });

  test('with hits of another kind, and without the panels between them', () => {
    const row = (name, n, kind = 'web') => `<li class=${kind}><h2><a href="/${n}">${name}</a></h2><p>${TEXT}</p>`;
    const panel = `<li class=panel><h2>Videos of plum</h2><a href="/v1">One</a> <a href="/v2">Two</a>`;
    expect(
      titles(
        `${BOX}<ol>${row(HITS[0], 0)}${panel}${row('Damson cheese', 9, 'news')}${row(HITS[1], 1)}${row(HITS[2], 2)}</ol>`,
      ),
    ).toEqual([HITS[0], 'Damson cheese', HITS[1], HITS[2]]);
  });

  test('inside a header that was never closed', () => {
    expect(titles(`<header>${times(6, (n) => hit(`Recipe number ${n}`, n))}`)).toHaveLength(6);
  });

  test('but not under "nothing found"', () => {
    expect(titles(`${BOX}<p>No results for plum</p>${times(4, (n) => hit(`Copper kettle ${n}`, n))}`)).toEqual([]);
  });

  test.each([
    ['机器学习', ['机器学习入门', '什么是机器的深度学习', '机器学习实战'], '新闻'],
    ['김치찌개', ['김치찌개를 끓이는 법', '돼지고기 김치 찌개', '참치 김치찌개'], '뉴스'],
  ])('for the query %s', (query, hits, word) => {
    const menu = times(25, (n) => `<li><a href="/m/${n}">${word}${word}${word} ${n}</a>`);
    expect(
      titles(
        `<input name=wd value=${query}><ul>${menu}</ul><ul>${each(hits, (name, n) => `<li><a href="/${n}">${name}</a>`)}</ul>`,
      ),
    ).toEqual(hits);
  });
});

test.each([
  ['a badge', (name) => `<h3><a href="/${name}"><span class=badge>Vegan</span> ${name}</a></h3>`],
  [
    'a word for news',
    (name) => `<a href="/${name}"><div role=heading><span class=HIGHLIGHT>New listing</span>${name}</div></a>`,
  ],
  ['what every row repeats', (name) => `<a href="/${name}">${name} <span>Opens in a new tab</span></a>`],
  ['signs', (name) => `<h3><a href="/${name}"><span>#</span> ${name} ›</a></h3>`],
  ['a kind in brackets', (name) => `<h3><span>[PDF]</span> <a href="/${name}">${name}</a></h3>`],
  [
    'row actions',
    (name) =>
      `<div class=title><b><a href="/${name}">${name}</a></b><div><a href="/e/${name}">Change this recipe now</a> · <a href="/d/${name}">Discard</a></div></div>`,
  ],
  ['a maker above it', (name, n) => `<h2>Farm ${'ABC'[n]}</h2><a href="/${name}"><h2>${name}</h2></a>`],
  [
    'an author before it',
    (name, n) => `<a class=author href="/u/${n}">Ines Montgomery the ${n}th</a> <a href="/${name}">${name}</a>`,
  ],
  [
    'the rest of a card that is one link',
    (name, n) =>
      `<a href="/${name}"><span class=price>$${n}.50</span><span class=product-name>${name}</span><span>${n} reviews</span></a>`,
  ],
  [
    'a longer summary that is a link too',
    (name, n) =>
      `<div><a href="/${name}">${name}</a></div><div><a class=desc href="/${name}">${TEXT} Plum ${n}</a></div>`,
  ],
])('a title is read without %s', (_, card) => {
  expect(titles(`${BOX}<ul>${each(HITS, (name, n) => `<li>${card(name, n)}`)}</ul>`)).toEqual(HITS);
});

test('a highlighted word stays in its title, though every row has it', () => {
  expect(titles(`<ul>${times(4, (n) => `<li><a href="/${n}"><em>Plum</em> recipe number ${n}</a>`)}</ul>`)[2]).toBe(
    'Plum recipe number 2',
  );
});

test('sponsored rows are marked', () => {
  const labels = ['<span>Sponsored</span>', '', '<i>广告</i>', '<p>A sponsored walk</p>'];
  const found = records(
    `<ul>${each(labels, (label, n) => `<li><h3><a href="/${n}">Plum recipe ${n}</a></h3>${label}`)}</ul>`,
  );
  expect(found.map(({ sponsored }) => sponsored)).toEqual([true, undefined, true, undefined]);
});

test('fields hold a table’s cells by heading, and a card’s labelled values', () => {
  const pairs = ({ fields }) => fields.map(({ name, value }) => `${name}=${value}`);
  const table = `<table><tr><td><th>Dish ▲<th>Cook</tr>${each(HITS, (name, n) => `<tr><td><a href="/e/${n}">Edit</a><td><a href="/${n}">${name}</a><td>Ines`)}</table>`;
  expect(records(table).map(pairs)[0]).toEqual(['Dish=Plum jam', 'Cook=Ines']);
  const card = (name, n) =>
    `<li><h3><a href="/${n}">${name}</a></h3><dl><dt>Jars<dd>${n}</dl><p><b>Cook:</b> Ines · Ready at 10:30</p><p>产地：云南</p>`;
  expect(records(`<ul>${each(HITS, card)}</ul>`).map(pairs)[1]).toEqual(['Jars=1', 'Cook=Ines', '产地=云南']);
});

test.each([
  ['Search results for “plum jam” | Cookbook', 'plum jam'],
  ['plum jam - Cookbook Search', 'plum jam'],
  ['李子_菜谱搜索', '李子'],
  ['자두 : 요리 검색', '자두'],
  ['Plum jam - Cookbook', undefined],
])('the title %s names the query %s', (title, query) => {
  expect(queryInTitle(title)).toBe(query);
});

test('a prompt in the box is no query', () => {
  render('<input name=q value="Search here">');
  expect(queryOfPage()).toBe('');
});
