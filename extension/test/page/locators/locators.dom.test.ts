import { describe, expect, test } from 'vitest';
import { readLocator } from '../../../src/page/read/locator-reads';
import { locate, locateAll, selectAll } from '../../../src/page/targets/locate';
import { refOf } from '../../../src/page/targets/refs';
import { Mask } from '../../../src/shared/protocol';
import { render } from '../render';

const PAGE = `<table>
  <tr id=fig data-sku=3><td id=a>Fig<td id=b> 3 <td><button id=note>Note</button>
  <tr id=plum><td id=c>Plum<td id=d>0<td><input id=pick type=checkbox aria-label=Pick checked>
  <tr id=jam data-testid=last><td id=e>Plum <b id=f>jam</b></table>
  <label id=label>Word <input id=word value=oak placeholder="Type here"></label>
  <button id=hidden hidden>Note</button><button id=ghost aria-hidden=true>Ghost</button>
  <button id=save style="text-transform:uppercase" disabled><i id=icon>save</i></button>
  <details><summary id=more>More</summary></details><p id=next>Next >></p>
  <div id=host><template shadowrootmode=open><a id=deep href=#x>Deep</a></template></div>`;

const selector = (text) => `locator(${JSON.stringify(text)})`;
const idsOf = (locator) =>
  locateAll(locator)
    .map(({ id }) => id)
    .join(' ');
const read = (locator, what, name) => readLocator({ locator, read: what, name }).values[0];

test.each([
  ['getByRole("button")', 'note save'],
  ['getByRole("button", {name: "note", includeHidden: true})', 'note hidden'],
  ['getByRole("button", {name: "save", exact: true, disabled: true})', 'save'],
  ['getByRole("button", {name: "More"})', 'more'],
  ['getByRole("row", {name: /^fig 3/i}).getByRole("cell").nth(1)', 'b'],
  ['getByRole("checkbox", {checked: false})', ''],
  ['getByText("plum")', 'c e'],
  ['getByText("3", {exact: true})', 'b'],
  ['getByText(/^3$/)', ''],
  ['getByLabel("word").and(getByPlaceholder("type"))', 'word'],
  ['getByTestId("last").or(locator("#fig"))', 'fig jam'],
  ['locator("tr", {hasText: "plum", hasNot: locator("input")})', 'jam'],
  ['locator("button").filter({visible: false})', 'hidden'],
  ['locator("tr").locator(locator("td").first())', 'a c e'],
  ['locator("tr").locator("tr td")', ''],
  ['locator("tr").nth(-2)', 'plum'],
])('%s', (locator, ids) => {
  render(PAGE);
  expect(idsOf(locator)).toBe(ids);
});

test.each([
  ['#host > a', 'deep'],
  ['div:has(a):has-text("deep")', 'host'],
  ['td:text-is("Plum")', 'c e'],
  ['td:text("jam")', ''],
  ['tr:not(:has(> :text-matches("^plum", "i")))', 'fig'],
  [':nth-match(button:visible, 2)', 'ghost'],
  ['#fig >> + tr', 'plum'],
  ['#fig >> :scope ~ tr b', 'f'],
  ['b, [data-sku^="3"]', 'fig f'],
  ['tr:nth-child(1 of [data-testid=last])', 'jam'],
  ['text=Plum >> nth=1 >> ..', 'jam'],
  ['#plum >> //td[text()="0"]', 'd'],
  ['role=button[name="not"]', ''],
  ['role=checkbox[name="pick" i][checked]', 'pick'],
])('the selector %s', (text, ids) => {
  render(PAGE);
  expect(idsOf(selector(text))).toBe(ids);
});

test('XPath sees a change to the page', () => {
  render(PAGE);
  const locator = selector('//td[text()="Pear"]');
  expect(idsOf(locator)).toBe('');
  document.getElementById('a').textContent = 'Pear';
  expect(idsOf(locator)).toBe('a');
});

test('a ref starts a chain, and matches nothing once it is gone', () => {
  render(PAGE);
  const row = document.getElementById('fig');
  const locator = `locator("${refOf(row)}").getByRole("button")`;
  expect(idsOf(locator)).toBe('note');
  row.remove();
  expect(idsOf(locator)).toBe('');
  expect(() => locate(locator)).toThrow(/gone from the page/);
});

test.each([
  ['tr:has-text("Fig") button', 'note'],
  ['button:text("Note")', 'note'],
  ['text=Plum >> nth=0', 'c'],
  ['text=Next >>', 'next'],
  ['text=/^Fig/', 'a'],
  ['role=checkbox[checked]', 'pick'],
  ['data-testid=last', 'jam'],
  ["page.getByRole('row', { name: 'Fig' }).getByRole('button')", 'note'],
])('the target %s', (target, id) => {
  render(PAGE);
  expect(locate(target).id).toBe(id);
});

test('a locator is strict, hidden matches included', () => {
  render(PAGE);
  expect(() => locate('getByText("Note")')).toThrow(/matches 2 elements.*\n- button "Note" \[ref=e\d+\] in "Fig 3/);
  expect(() => read('getByText("Note")', 'innerText')).toThrow(/matches 2 elements/);
  expect(() => locateAll(selector('a:hoover'))).toThrow(/not valid/);
});

test('a label or a part of a button answers for its control', () => {
  render(PAGE);
  expect(read(selector('#label'), 'inputValue')).toBe('oak');
  expect(read(selector('#label'), 'editable')).toBe(true);
  expect(read(selector('#icon'), 'enabled')).toBe(false);
  expect(read(selector('#hidden'), 'boundingBox')).toBe(null);
  expect(read(selector('#e'), 'innerHTML')).toBe('Plum <b id="f">jam</b>');
  expect(() => read(selector('#word'), 'checked')).toThrow(/not a checkbox/);
});

test('an answer that is too large is refused', () => {
  render(`<div hidden><div>${'x'.repeat(4_100_000)}</div></div>`);
  expect(() => readLocator({ locator: selector('[hidden], [hidden] *'), read: 'textContent', all: true })).toThrow(
    /smaller part/,
  );
});

test.each([
  ['getByRole("button", {name: "Notes"})', { role: 'button', name: 'Note', context: expect.stringContaining('Fig') }],
  ['getByLabel("Words")', { role: 'textbox', name: 'Word' }],
  ['locator("#wort")', { name: 'Word' }],
  ['getByRole("row").filter({hasText: "Plum jams"}).getByRole("button")', { role: 'row', name: 'Plum jam' }],
])('the nearest to %s', (locator, first) => {
  render(PAGE);
  expect(readLocator({ locator, read: 'nearest' }).nearest[0]).toMatchObject(first);
});

describe('secrets', () => {
  const SECRETS = `<div id=it><p title="is Dummy-Pw-1">Echo Dummy-Pw-1</p><a href="/?p=Dummy-Pw-1">a</a><a href="//me:Dummy6@a.test">b</a>
    <input type=password value=Dummy-Pw-1><input type=hidden name=csrf value=Dummy2><meta name=csrf-token content=Dummy3>
    <textarea name=secret>Dummy</textarea><b data-token=Dummy4></b><script type=text/plain>key = "Dummy5"</script>
    <template><input type=hidden name=token value=Dummy7></template><!-- Dummy-Pw-1 --></div>`;

  test.each([
    'input[value^="D"]',
    String.raw`input[\76 alue^=D]`,
    'input[*|VALUE^=d i]',
    'meta[content*=umm]',
    '[data-token^=D]',
    'a[href*=Dumm]',
    'div:has([title*=Dumm])',
    'input:not(:not([value^=D]))',
    ':has-text("Dumm")',
    ':text-is("Dummy")',
    'text=/Dumm/',
    'role=textbox[name=/Dumm/]',
    '//*[starts-with(@value, "D")]',
    '//*[@*[contains(., "Dumm")]]',
    '//*[contains(., "Dumm")]',
    '//*[comment()[contains(., "Dumm")]]',
  ])('%s matches nothing', (text) => {
    render(SECRETS);
    expect(locateAll(selector(text))).toEqual([]);
    expect(selectAll(text)).toEqual([]);
    expect(() => locate(text)).toThrow(/No element matches/);
  });

  test('a native pseudo-class may not compare one', () => {
    render(SECRETS);
    for (const text of [':nth-child(n of [value^=D])', ':-webkit-any([value^=Z])'])
      expect(() => locate(text)).toThrow(/holds a secret/);
  });

  test('what is not secret still matches', () => {
    render(SECRETS);
    for (const text of [`p[title="is ${Mask}"]`, '//input[@name="csrf"]', 'text=Echo'])
      expect(locateAll(selector(text))).toHaveLength(1);
  });

  test.each([false, true])('no read gives one away (hidden: %s)', (hidden) => {
    render(SECRETS).hidden = hidden;
    const all = (text, what, name) => readLocator({ locator: selector(text), read: what, name, all: true }).values;
    const values = [
      ...['innerText', 'textContent', 'innerHTML'].map((what) => all('#it, #it *', what)),
      ...['value', 'content', 'href', 'title', 'data-token'].map((name) => all('#it *', 'attribute', name)),
      all('input, textarea', 'inputValue'),
      all('#it', 'content'),
    ];
    expect(JSON.stringify(values)).not.toMatch(/Dumm/);
    expect(read(selector('#it p'), 'textContent')).toBe(`Echo ${Mask}`);
  });
});
