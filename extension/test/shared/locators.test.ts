import { expect, test } from 'vitest';
import { isLocator, parseLocator } from '../../src/shared/locators/parse-locator';
import { parseSelector } from '../../src/shared/locators/parse-selector';
import { Refusal } from '../../src/shared/refusal';

const css = (native) => ({ kind: 'css', list: [[{ combinator: ' ', native, tests: [] }]] });
const loose = (text) => ({ text, exact: false });

/** A seeded generator, which returns a function that picks from a list. */
function picker(seed) {
  let state = seed;
  return (items) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return items[(state >>> 8) % items.length];
  };
}

test('a chain becomes steps', () => {
  const text = `page.getByRole('row', { "name": /f[/]g/gi, level: undefined, }).filter({hasText: \`x\`, has: page.locator("b")}) .nth(-2)`;
  expect(parseLocator(text)).toEqual([
    { kind: 'role', role: 'row', name: /f[/]g/i },
    { kind: 'hasText', match: loose('x') },
    { kind: 'has', inner: [css('b')] },
    { kind: 'nth', index: -2 },
  ]);
});

test("nth chooses among frames, and an inner locator may repeat the outer one's frames", () => {
  const frame = 'frameLocator("iframe").last()';
  expect(parseLocator(`${frame}.locator("a").or(${frame}.locator("b"))`)).toEqual([
    css('iframe'),
    { kind: 'nth', index: -1 },
    { kind: 'frame' },
    css('a'),
    { kind: 'or', inner: [css('b')] },
  ]);
});

test('a selector is split only outside quotes', () => {
  expect(parseSelector(`text=it's >> "a >> b" >> .. >> aria-ref=e7 >> nth=0`)).toEqual([
    { kind: 'text', match: loose("it's"), extent: 'smallest' },
    { kind: 'text', match: { text: 'a >> b', exact: true }, extent: 'own' },
    { kind: 'xpath', path: '..' },
    { kind: 'ref', ref: 'e7' },
    { kind: 'nth', index: 0 },
  ]);
});

test.each(['text:getByRole(', 'locator', 'page.main', 'a:not(b)'])('%s is no locator', (text) => {
  expect(isLocator(text)).toBe(false);
});

test.each([
  ['getByRole("a"', /expected "\)" at its end/],
  ['getByText("a").click()', /click\(\) is not a locator's method/],
  ['getByText(name)', /expected a value at "name\)"/],
  ['getByText("a", {exat: true})', /no option exat/],
  ['getByText(/(/)', /not a regular expression/],
  ['getByRole("link", {checked: true})', /checked applies only to checkbox/],
  ['getByRole("heading", {level: "2"})', /level has the wrong kind/],
  ['locator("a").nth(1.5)', /whole number/],
  ['locator("a").or(frameLocator("b").locator("c"))', /same frame/],
  ['locator("a:near(b)")', /not supported/],
  ['locator("a:contains(b)")', /Use :has-text/],
  ['locator("label=Name")', /there is no label=/],
  ['locator("a >> ")', /empty/],
  [`locator("${':is('.repeat(40)}a")`, /nested more than 32/],
  [`locator("${'a'.repeat(10_000)}")`, /longer than 10000/],
])('bad locator %# is refused with its cause', (text, message) => {
  expect(() => parseLocator(text)).toThrow(message);
});

test('any chain survives being written out and parsed', () => {
  const pick = picker(1);
  const word = () =>
    Array.from({ length: pick([1, 3, 9]) }, () => pick([...'a"\'`\\/(){},. \n\0é😀\u2028', '\ud800', '>>'])).join('');
  const chain = (depth) => {
    const [text, index, exact] = [word(), pick([-3, 0, 12]), pick([true, false])];
    const written = JSON.stringify(text);
    const [source, ...steps] = pick([
      [`getByLabel(${written}, {exact: ${exact}})`, { kind: 'label', match: { text, exact } }],
      [`getByRole("tab", {name: ${written}})`, { kind: 'role', role: 'tab', name: loose(text) }],
      [
        `locator("a", {hasNotText: ${written}}).nth(${index})`,
        css('a'),
        { kind: 'hasNotText', match: loose(text) },
        { kind: 'nth', index },
      ],
    ]);
    if (depth === 0) return { source, steps };
    const [inner, kind] = [chain(depth - 1), pick(['and', 'or', 'has'])];
    const call = kind === 'has' ? `filter({has: ${inner.source}})` : `${kind}(${inner.source})`;
    return { source: `${source}.${call}`, steps: [...steps, { kind, inner: inner.steps }] };
  };
  for (let round = 0; round < 500; round++) {
    const { source, steps } = chain(round % 4);
    expect(parseLocator(source), source).toEqual(steps);
  }
});

test('garbage is parsed or refused, and nothing else', () => {
  const pick = picker(2);
  const pieces = [
    ...'"\'`\\/()[]{},.:=>+~* a1-|',
    ...'locator( getByRole( .filter({ has: constructor( __proto__ :is( :has-text( :nth-match( :nth-child( role= text= [name= >> /* */ \\u{110000} \\ffffff'.split(
      ' ',
    ),
  ];
  const outcomes = new Set();
  for (let round = 0; round < 10_000; round++) {
    const short = Array.from({ length: 1 + (round % 12) }, () => pick(pieces)).join('');
    const text = round % 200 === 0 ? short.repeat(9000 / short.length) : short;
    for (const parse of [() => parseSelector(text), () => parseLocator(`locator("a").${text}`)]) {
      try {
        outcomes.add(Array.isArray(parse()));
      } catch (error) {
        outcomes.add(error instanceof Refusal ? error.code : `${text}: ${error}`);
      }
    }
  }
  expect(outcomes).toEqual(new Set([true, 'bad_argument']));
});
