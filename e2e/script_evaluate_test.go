package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/pillion-mcp/pillion/e2e/desktop"
)

func runScriptBody(agent *desktop.Agent, body string) desktop.Reply {
	return agent.Call("browser_run_code", desktop.Args{"code": "async (page) => {" + body + "}"})
}

const evaluatedPage = `<title>Stock</title><nav class="top wide" data-shop-id="7" style="color:rgb(1,2,3)"><a href="/list?page=2#top">Next</a></nav>
	<table><tr data-sku="3"><td>Fig<td>3<tr data-sku="4"><td>Plum <span hidden>jam</span><td>0</table>
	<form name="order"><label>Word <input name="q" value="oak"></label><select name="s"><option>One<option selected>Two</select></form>
	<div id="host"><template shadowrootmode="open"><p>Inside</p></template></div><video></video>
	<script>var shop = {}; getSelection().selectAllChildren(document.querySelector('td'))</script>`

// The page itself works out each expected value, and shows it as the text of an attribute.
func TestEvaluateSeesWhatThePageSees(t *testing.T) {
	expressions := []string{
		`[...document.querySelectorAll('tr')].map((row) => [row.rowIndex, row.dataset.sku, row.cells[0].innerText, row.querySelector('td').textContent])`,
		`(({ dataset, classList, style, attributes }) => [{ ...dataset }, [...classList], classList.contains('wide'), style.color, attributes.length])(document.querySelector('nav'))`,
		`(({ href, search, hash, outerHTML }) => [href, search, hash, outerHTML])(document.links[0])`,
		`[document.forms.order.q.value, document.forms[0].elements.s.selectedOptions[0].text, document.querySelector('[name=q]').labels.length]`,
		`[document.querySelector('td').getBoundingClientRect(), getComputedStyle(document.querySelector('nav')).color, document.querySelector('span').checkVisibility()]`,
		`[document.title, location.href, String(window.location), innerWidth, window.scrollY, window.top === self, matchMedia('(min-width: 1px)').matches]`,
		`[document.body instanceof HTMLElement, document.body instanceof HTMLInputElement, Node.TEXT_NODE, 'value' in document.body, document.body.href]`,
		`[document.getElementById('host').shadowRoot.firstChild.textContent, Number.isNaN(document.querySelector('video').duration)]`,
		`document.createTreeWalker(document.querySelector('table'), NodeFilter.SHOW_TEXT).nextNode().parentElement.nextElementSibling.innerHTML`,
	}
	agent := desktop.Shared(t).Agent(t)
	all := "[" + strings.Join(expressions, ",") + "].map((value) => JSON.stringify(value))"
	agent.Open(evaluatedPage + `<script>onload = () => document.body.setAttribute('want', JSON.stringify(` + all + `))</script>`)
	var got struct{ View, Page []string }
	scriptData(t, agent, `return { view: await page.evaluate(() => `+all+`), page: JSON.parse(await page.getAttribute('body[want]', 'want')) }`, &got)
	for i, expression := range expressions {
		if got.View[i] != got.Page[i] {
			t.Errorf("%s\n got %s\nwant %s", expression, got.View[i], got.Page[i])
		}
	}
}

func scriptData(t *testing.T, agent *desktop.Agent, body string, into any) {
	t.Helper()
	data, err := json.Marshal(agent.Must("browser_run_code", desktop.Args{"code": "async (page) => {" + body + "}"}).Outcome.Data)
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestEvaluateCalls(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	frame := desktop.OnHost("localhost", agent.Site.Page(`<title>Inner</title><p>Framed</p>`))
	agent.Open(evaluatedPage + `<iframe src="` + frame + `"></iframe><button onclick="setTimeout(() => textContent = 'Done', 200)">Go</button>`)
	for _, c := range []struct{ body, want string }{
		{`return page.$$eval('tr', (rows, n) => rows.map((row) => row.cells[n].innerText), 1)`, `["3","0"]`},
		{`return page.locator('h6').evaluateAll((none) => none.length)`, `0`},
		{`return page.$eval('nav', (nav) => [nav, document, window])`, `["ref: <Node>","ref: <Document>","ref: <Window>"]`},
		{`return page.evaluate('getSelection().toString()')`, `"Fig"`},
		{`await page.evaluate(() => document.title); return typeof document`, `"undefined"`},
		{`const title = async () => { await new Promise((done) => setTimeout(done, 30)); return document.title; };
			return Promise.all([page.evaluate(title), page.frameLocator('iframe').locator('p').evaluate(title)])`, `["Stock","Inner"]`},
		{`await page.click('button');
			return page.$eval('button', async (button) => { while (button.innerText === 'Go') await new Promise(requestAnimationFrame); return button.innerText; })`, `"Done"`},
	} {
		var got, want any
		scriptData(t, agent, c.body, &got)
		if err := json.Unmarshal([]byte(c.want), &want); err != nil || fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("%s\n got %v\nwant %s", c.body, got, c.want)
		}
	}
	runScriptBody(agent, `return page.locator('tr').evaluate((row) => row.innerText)`).Match(`matches 2 elements`)
}

func TestEvaluateRefusesEffectsAndThePagesOwnData(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	agent.Open(evaluatedPage + `<button onclick="say('clicked')">Go</button><iframe src="/results"></iframe>`)
	for expression, want := range map[string]string{
		`document.querySelector('button').click()`: `click is not available: evaluate sees a read-only copy of the DOM\. Use locator\.click`,
		`document.forms[0].q.value = 'elm'`:        `Changing value .*locator\.fill`,
		`scrollTo(0, 9)`:                           `scrollTo .*mouse\.wheel`,
		`location = '/results'`:                    `Changing location .*page\.goto`,
		`document.cookie`:                          `document\.cookie .*browser_evaluate`,
		`localStorage.length`:                      `localStorage .*browser_evaluate`,
		`fetch('/say')`:                            `fetch .*browser_evaluate`,
		`window.shop`:                              `window\.shop .*browser_evaluate`,
		`typeof shop`:                              `window\.shop .*browser_evaluate`,
		`document.querySelector('iframe').contentDocument`: `contentDocument .*frameLocator`,
	} {
		runScriptBody(agent, `return page.evaluate(() => `+expression+`)`).Match(want)
	}
	agent.Site.HeardOnly()
}

func TestEvaluateMasksSecrets(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	agent.Open(`<input type="password" value="Dummy-Pw-7731"><p>Echo Dummy-Pw-7731</p><input type="hidden" name="csrf" value="dummytoken">
		<script>var kept = 'dummybody'</script><input type="password" id="typed" oninput="document.querySelector('b').dataset.code = value"><b></b>`)
	// Reversed, the text would pass the redactor of the reply.
	runScriptBody(agent, `await page.fill('#typed', 'Typed-Pw-9912');
		const all = await page.$$eval('*', (all) => all.map((e) => [e.value, e.getAttribute('value'), e.outerHTML, e.innerText, e.firstChild?.data, { ...e.dataset }]));
		return [...JSON.stringify(all)].reverse().join('')`).Match(`ohcE`).Lacks(`1377-wP|2199-wP|nekotymmud|ydobymmud`)
}
