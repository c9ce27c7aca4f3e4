// Joins the sandbox's side of a view to the page's, and compares what a function sees with the browser's own DOM.
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { wrappers } from '../../../../daemon/internal/script/guest/dom/objects';
import { Reader } from '../../../../daemon/internal/script/guest/dom/reader';
import { serialize } from '../../../../daemon/internal/script/guest/dom/serialize';
import { answerView, closeViews } from '../../../src/page/view/view';
import { Mask } from '../../../src/shared/protocol';
import { render } from '../render';

const overWire = (value) => JSON.parse(JSON.stringify(value));

function run(expression, document, window) {
  const body = `'use strict';
    const { getComputedStyle, NodeFilter, Node, Element, HTMLInputElement, HTMLElement } = window;
    const $ = (selector) => document.querySelector(selector), $$ = (selector) => [...document.querySelectorAll(selector)];
    return ${expression};`;
  return new Function('document', 'window', body)(document, window);
}

let requests = 0;

function inView(expression) {
  requests = 0;
  const askNow = (request) => {
    requests++;
    return overWire(answerView(overWire(request)));
  };
  const reader = new Reader({ askNow }, answerView({ locator: 'locator(":root")' }), wrappers);
  return serialize(run(expression, reader.object(1), reader.object(0)));
}

const PAGE = `<main id="it" class="a  b a" data-item-id="7" data-empty="" style="color:red;--gap:3px" aria-label="Stock">
  <!-- note --><h1 title="Top">Fruit <b>and</b> <span hidden>more</span></h1>
  <table><thead><tr><th colspan="2">Name</thead><tbody><tr data-sku="3"><td>Fig<td>3<tr data-sku="4"><td>Plum<td>0</table>
  <a href="/list?page=2#top" rel="next">Next</a><img alt="Dot" src="data:,">
  <form name="order" action="/send"><label for="q">Word</label><input id="q" name="q" value="oak" required>
    <input name="title" type="number"><input type="hidden" name="csrf_token" value="dummy-token-1">
    <input type="radio" name="size" value="s"><input type="radio" name="size" value="m" checked>
    <select name="s"><option value="1">One<option selected>Two</select><textarea>Long &amp; short</textarea></form>
  <div id="host"><template shadowrootmode="open"><p class="in">In <slot></slot></p></template><i>slotted</i></div>
  <template id="later"><p>Later</p></template><svg><circle class="c" r="3"/></svg><video></video><x-chart></x-chart></main>`;

describe('agrees with the DOM', () => {
  test.each([
    '$$("#it *").map((e) => [e.tagName, e.id, e.childElementCount, e.childNodes.length, e.textContent, e.innerText])',
    '[...$("#it").childNodes].map((n) => [n.nodeType, n.nodeName, n.nodeValue, n.nextSibling?.nodeName, n.previousElementSibling?.nodeName])',
    '[$("h1").firstChild.tagName, $("h1").value, $("h1").href, $("h1").firstChild.dataset, $("h1").firstChild.length]',
    '[$("h1").innerHTML, $("table").outerHTML, $("#later").innerHTML, $("#later").content.firstChild.textContent]',
    '[$("b").closest("main").id, $("b").closest("table"), $("b").matches("main b"), $("h1").contains($("b")), $("b").contains($("h1"))]',
    '[$("tbody").querySelectorAll("main td").length, $("#it").querySelectorAll(":scope > a").length, $("td").parentElement === $("tbody tr")]',
    '[$("tbody").querySelectorAll("main [data-sku=\'4\'] td").length, $("tbody").querySelector(":scope > [data-sku^=\'3\']").rowIndex]',
    '[$("[name=size]:checked").value, $$("input:not([type=radio])").length, $("td").closest("[data-sku=\'3\']").tagName, $("[class=in]")]',
    '$$("h1,b,td,a").flatMap((a) => $$("h1,b,td").map((b) => a.compareDocumentPosition(b)))',
    '[document.getElementById("q").name, document.getElementsByName("size").length, $("#it").getElementsByTagName("td").item(1).innerText]',
    '[{ ...$("#it").dataset }, $("#it").dataset.itemId, $("#it").dataset.none, "empty" in $("#it").dataset]',
    '[[...$("#it").classList], $("#it").classList.contains("b"), $("#it").className, $("circle").className.baseVal, $("#it").ariaLabel]',
    '[[...$("a").attributes].map((a) => a.name + a.value), $("a").attributes.rel.value, $("a").getAttribute("none"), $("a").hasAttribute("rel")]',
    '[$("a").href, $("a").search, $("a").hash, $("a").pathname, String($("a")), $("a").text, $("form").action, $("img").alt]',
    '[$("#it").style.color, $("#it").style.cssText, [...$("#it").style], $("#it").style.getPropertyValue("--gap"), $("#it").style.none]',
    '[getComputedStyle($("b")).fontWeight, getComputedStyle($("b")).getPropertyValue("color"), getComputedStyle($("b"), "::before").content]',
    '[document.forms.order.q.value, $("form").title.type, $("form").elements.size.value, $("form").elements.length, $("form").none, $("form")[0].id]',
    '[$("#q").labels[0].innerText, $("#q").form.name, $("#q").validity.valid, $("[type=number]").valueAsNumber, $("textarea").value]',
    '[$("select").value, $("select").selectedIndex, [...$("select").options].map((o) => [o.text, o.value, o.selected]), $("select").selectedOptions[0].index]',
    '[[...$("table").rows].map((r) => [r.rowIndex, [...r.cells].map((c) => [c.cellIndex, c.colSpan])]), $("table").tBodies.length, $("table").tFoot]',
    '[$("td").getBoundingClientRect().toJSON(), $("td").offsetParent.tagName, $("td").clientWidth, $("span").checkVisibility(), $("span").getClientRects().length]',
    '[$("#host").shadowRoot.innerHTML, $("#host").shadowRoot.textContent, $("#host").shadowRoot.querySelector("[class=in]").getRootNode().host.id, $("i").assignedSlot.assignedElements().length]',
    '[$("#q") instanceof HTMLInputElement, $("b") instanceof HTMLInputElement, $("circle") instanceof HTMLElement, null instanceof Node, $("b").constructor.name, "value" in $("b"), "value" in $("#q")]',
    '((w, all) => { while (w.nextNode()) all.push(w.currentNode.data); return all; })(document.createTreeWalker($("#it"), NodeFilter.SHOW_TEXT), [])',
    '((w, all) => { while (w.nextNode()) all.push(w.currentNode.tagName); return all; })(document.createTreeWalker($("#it"), 1, (e) => e.matches("table") ? 2 : e.matches("form") ? 3 : 1), [])',
    '[document.title, document.URL, document.location.search, document.readyState, document.activeElement.tagName, document.elementFromPoint(20, 30).tagName, $("video").duration]',
    '(() => { try { $("a:visible"); } catch (error) { return error.name; } })()',
  ])('%s', (expression) => {
    render(PAGE);
    expect(inView(expression)).toEqual(run(expression, document, window));
  });
});

test('nodes come back as Playwright names them', () => {
  render(PAGE);
  expect(inView('[$("b"), document, window, { f() {} }]')).toEqual([
    'ref: <Node>',
    'ref: <Document>',
    'ref: <Window>',
    { f: undefined },
  ]);
});

test.each([
  ['$("a").click()', /^click is not available: evaluate sees a read-only copy of the DOM\. Use locator\.click/],
  ['$("#q").value = "x"', /Changing value .*locator\.fill/],
  ['$("#it").style.color = "blue"', /Changing color/],
  ['$("#it").dataset.x = "1"', /Changing x/],
  ['$("#it").classList.add("c")', /classList\.add/],
  ['$("#it").style.setProperty("color", "blue")', /setProperty/],
  ['$("form").requestSubmit()', /requestSubmit/],
  ['document.cookie', /document\.cookie .*browser_evaluate/],
  ['$("b").nonce', /nonce/],
  ['$("b").CodeMirror', /CodeMirror/],
  ['$("x-chart").value', /value is not available/],
  ['window.dataset', /window\.dataset/],
  ['window.jQuery', /window\.jQuery/],
])('refuses %s', (expression, message) => {
  render(PAGE);
  const before = document.body.innerHTML;
  expect(() => inView(expression)).toThrow(message);
  expect(document.body.innerHTML).toBe(before);
});

describe('masks secrets', () => {
  const SECRETS = `<div id="it"><input type="password" value="Dummy-Pw-7731"><p>Echo Dummy-Pw-7731</p><!-- Dummy-Pw-7731 -->
    <input type="hidden" name="csrf_token" value="dummy-token-1"><meta name="csrf-token" content="dummy-token-2">
    <b data-api-key="dummy-token-3"></b><script type="text/plain">dummy-token-4</script><textarea name="secret">4711</textarea>
    <input name="cvv" type="number" value="4712"><a href="/?p=Dummy%2DPw-7731">Link</a></div>`;

  test('in every property of every node', () => {
    render(SECRETS);
    const names = new Set();
    for (const node of [...document.querySelectorAll('#it,#it *'), new Text()])
      for (const name in node) names.add(name);
    const all = inView(`((walker, all) => {
      for (let node = walker.root; node; node = walker.nextNode())
        for (const name of ${JSON.stringify([...names])})
          try { all.push(name === 'attributes' ? node.attributes.map((a) => a.value) : node[name]); } catch {}
      return all.filter((value) => typeof value !== 'number' || Number.isInteger(value));
    })(document.createTreeWalker($('#it')), [])`);
    expect(JSON.stringify(all)).toContain(`Echo ${Mask}`);
    expect(JSON.stringify(all).match(/Pw-7731|dummy-token|\b471[12]\b/g)).toBeNull();
  });

  test('in selectors', () => {
    render(SECRETS);
    const guesses = ['[value^=Dummy]', '[content*=token-2]', 'div:has([data-api-key$="3"])', ':is([value="4712"])'];
    for (const guess of guesses) {
      expect(document.querySelector(guess)).not.toBeNull();
      const selector = JSON.stringify(guess);
      expect(inView(`[$(${selector}), $$('*').some((e) => e.matches(${selector}) || e.closest(${selector}))]`)).toEqual(
        [null, false],
      );
    }
  });
});

describe('reads 1,000 rows in a few requests', () => {
  test.each([
    '$$("tr").map((row) => row.cells[1].innerText + row.dataset.n + row.querySelector("td").textContent)',
    '$$("tr").reverse().map((row) => [...row.children].map((cell) => cell.textContent))',
    '((all) => { for (let row = $("tr"); row; row = row.nextElementSibling) all.push(row.rowIndex); return all; })([])',
    '(function walk(node) { return node.nodeValue ?? [...node.childNodes].map(walk); })($("table"))',
  ])('%s', (expression) => {
    render(
      `<table>${Array.from({ length: 1000 }, (_, n) => `<tr data-n="${n}"><td>a${n}<td>b${n}<td>c`).join('')}</table>`,
    );
    // On a busy machine, the page would stop reading ahead sooner.
    const clock = vi.spyOn(performance, 'now').mockReturnValue(0);
    onTestFinished(() => clock.mockRestore());
    expect(inView(expression)).toEqual(run(expression, document, window));
    expect(requests).toBeLessThan(50);
  });
});

test('a view that was closed says so', () => {
  const { view } = answerView({ locator: 'locator(":root")' });
  closeViews();
  expect(() => answerView({ view, node: 1, read: 'title' })).toThrow(/Evaluate again/);
});
