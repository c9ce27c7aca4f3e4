import { expect, test } from 'vitest';
import { partialTables, statedIn } from '../../../src/page/collect/extent';
import { readList } from '../../../src/page/collect/list';
import { refOf } from '../../../src/page/targets/refs';
import { render } from '../render';

const times = (count, row) => [...Array(count).keys()].map(row).join('');
const post = (n) => `<li><a href="/p/${n}">Post number ${n}</a>`;
const POSTS = `<ul id=it>${times(5, post)}</ul>`;
let collections = 0;

/** Returns a function that reads the page as one collection does. */
function collect(scope) {
  const request = { collection: `c${collections++}`, max: 100, scope };
  return () => {
    const part = readList(request);
    Object.assign(request, { like: part.kind ?? request.like, scope: undefined });
    return part;
  };
}
const cells = ({ rows }) => rows.map((row) => row.cells.map(({ name, value }) => `${name}=${value}`).join());

test.each([
  [
    'spans, groups and a footer',
    `<table><tr><th rowspan=2>Id<th colspan=2>Cost<tr><th>Net<th>Tax<tr><td colspan=3>May<tr><td rowspan=2>1<td>5<td>1<tr><td>6<td>2<tfoot><tr><td>Sum<td>11<td>3</table>`,
    ['Id=1,Cost Net=5,Cost Tax=1', 'Id=1,Cost Net=6,Cost Tax=2'],
  ],
  [
    'boxes and actions',
    `<table><thead><tr><th><input type=checkbox><th><p hidden><input type=checkbox checked>Id</p><th>Id<th>Id<th></thead>${times(2, (n) => `<tr><td><input type=checkbox><td><a href="/e/${n}">Edit</a><p hidden>Sure about ${n}?</p><td>${n}<td><input value=v${n}><td>x${n}`)}</table>`,
    ['Id=0,Id 2=v0,Column 5=x0', 'Id=1,Id 2=v1,Column 5=x1'],
  ],
  [
    'headings in a table of their own',
    `<div><div><table><tr><th>Id<th>Name</table></div><div><table><tr><td>1<td>Ines<tr><td>2<td>Omar</table></div></div>`,
    ['Id=1,Name=Ines', 'Id=2,Name=Omar'],
  ],
  ['one row', '<table><tr><th>Id<th>Name<tr><td>1<td>Ines</table>', ['Id=1,Name=Ines']],
  [
    'a pinned column',
    `<div role=grid><div role=row aria-rowindex=1><b role=columnheader>Id</b><b role=columnheader><input type=checkbox hidden>Name</b></div>
    <div>${times(2, (n) => `<div role=row aria-rowindex=${3 - n}><i role=gridcell aria-colindex=1>${2 - n}</i></div>`)}</div>
    <div>${times(2, (n) => `<div role=row aria-rowindex=${2 + n}><i role=gridcell aria-colindex=2>Cook ${n + 1}</i></div>`)}</div></div>`,
    ['Id=1,Name=Cook 1', 'Id=2,Name=Cook 2'],
  ],
])('a table with %s', (_, html, expected) => {
  render(html);
  expect(cells(collect()())).toEqual(expected);
});

test('rows that are drawn as cards under hidden headings are records', () => {
  const mail = (n) =>
    `<tr><td><td><span>Ines</span> <span class=subject><a href="/m/${n}">Lunch on day ${n}</a></span><td>`;
  render(`<table><thead hidden><tr><th>Thread<th><th>From</thead>${times(3, mail)}</table>`);
  expect(collect()().rows[0].record).toMatchObject({ title: 'Lunch on day 0', snippet: 'Ines' });
});

test('a document gives each row once, and again when its element is filled anew', () => {
  const list = render(POSTS);
  const read = collect();
  const titles = () => read().rows.map(({ record }) => record.title);
  expect(titles()).toHaveLength(5);
  expect(titles()).toEqual([]);
  list.insertAdjacentHTML('beforeend', post(5));
  expect(titles()).toEqual(['Post number 5']);
  list.querySelector('a').textContent = 'Post number 6';
  expect(titles()).toEqual(['Post number 6']);
});

test('a striped list gives a last row of either stripe', () => {
  const row = (n) => `<li class="stripe-${'ab'[n % 2]} post"><a href="/p/${n}">Post number ${n}</a>`;
  const list = render(`<ul id=it>${times(5, row)}</ul>`);
  const read = collect();
  read();
  list.insertAdjacentHTML('beforeend', row(5));
  expect(read().rows).toHaveLength(1);
});

test('the next page gives the same list, and never another', () => {
  const page = (first) => `<section><ul>${times(9, post)}</ul></section><section id=it><ul>${first}</ul></section>`;
  const read = collect(refOf(render(page(post(20) + post(21)))));
  expect(read().rows).toHaveLength(2);
  render(page(post(22)));
  expect(read().rows.map(({ record }) => record.title)).toEqual(['Post number 22']);
  render(page(''));
  expect(read().kind).toBeUndefined();
});

test.each([
  ['<a href="?p=2">›</a> <a href="?p=9">»</a>', { next: { name: '›' } }],
  [
    '<p><a href="?p=1">1</a> <b>2</b> <a href="?p=3">3</a> <a href="?p=4">4</a></p>',
    { next: { name: '3' }, hasEarlier: true },
  ],
  ['<p><a href="?p=9">9</a> <b>10</b> <a href="?p=11">…</a></p>', { next: { name: '…' } }],
  ['<button>Load more</button>', { next: { name: 'Load more' } }],
  ['<a href="?p=2">下一页</a>', { next: { name: '下一页' } }],
  [
    '<form method=post><input type=hidden name=at value=5><input type=submit value=">" title=Next></form>',
    { next: { role: 'button' } },
  ],
  ['<div class=pager><button disabled>Next</button><button>»</button></div>', { next: undefined, isLast: true }],
  ['<a rel=next href="/manual/install">Next</a>', { next: undefined }],
  ['<div class=pager><button><i class=icon-chevron-right></i></button></div>', { next: { role: 'button' } }],
  ['<div class=pager><button><svg width=9 height=9></svg></button></div>', { next: undefined, hasLater: true }],
  ['<button>Next month</button>', { next: undefined }],
  ['<form method=post><input name=street><button>Next</button></form>', { next: undefined }],
  ['<p>Show <b>25</b> <a href="?n=50">50</a></p>', { next: undefined, hasEarlier: false, hasLater: false }],
])('the pager %s', (html, expected) => {
  render(POSTS + html);
  expect(collect()().pager).toMatchObject(expected);
});

test.each([
  ['(1-25/60)', 25, 60],
  ['Showing rows 0 - 24 (300 total, Query took 0.0002 seconds.)', 25, 300],
  ['Messages 51 to 70 of 70', 20, 70],
  ['1–50 of 1,234', 50, 1234],
  ['Showing 20 of 300', 20, 300],
  ['1–25 of 60', 10, undefined],
  ['Page 10 of 30', 10, undefined],
])('%s, beside %d rows, states a total of %s', (text, shown, total) => {
  expect(statedIn(text, shown)?.total).toBe(total);
});

test('a grid that keeps room for more rows is partial, and a long table is not', () => {
  const grid = (
    height,
    more,
  ) => `<div role=grid ${more} style="height:200px;overflow:auto"><div style="height:${height}px">
    ${times(10, (n) => `<div role=row style="height:30px"><span role=gridcell>Parcel ${n}</span> <span role=gridcell>2 kg</span></div>`)}</div></div>`;
  render(grid(3000, ''));
  expect(partialTables('')).toEqual([{ drawn: 10, total: 0 }]);
  expect(collect()().scroll).toMatchObject({ undrawnBelow: true, undrawnAbove: false, ahead: 270 });
  render(grid(3000, 'aria-rowcount=100'));
  expect(partialTables('')).toEqual([{ drawn: 10, total: 100 }]);
  render(grid(300, ''));
  expect(partialTables('')).toEqual([]);
});
