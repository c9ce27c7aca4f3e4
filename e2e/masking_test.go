package e2e

import (
	"net/http"
	"os"
	"regexp"
	"strconv"
	"testing"

	"github.com/pillion-mcp/pillion/e2e/desktop"
)

func lastRequestPart(agent *desktop.Agent, part string) desktop.Reply {
	numbers := regexp.MustCompile(`(?m)^(\d+)\. `).FindAllStringSubmatch(agent.Must("browser_network_requests", desktop.Args{"filter": "api"}).Text, -1)
	index, _ := strconv.Atoi(numbers[len(numbers)-1][1])
	return agent.Must("browser_network_request", desktop.Args{"index": index, "part": part})
}

func TestFilledInPasswordsStayOutOfLogsAndLaterPages(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	stream := agent.Site.Handle(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = w.Write([]byte("data: 早上好 €\n\n"))
	})
	agent.Open(`<form action="/login"><input id=p name=k type=password><input id=w type=password value=autumn><button id=go>Go</button></form><h1>Our autumn sale</h1>
		<script>p.value = 'Filled ' + 'LEAK&é1'</script>
		<button id=send onclick="console.log('sent', p.value); fetch('` + stream + `?api', {method: 'POST', body: JSON.stringify([p.value, w.value])}).then((r) => r.text())">Try</button>`).Match(`Our autumn sale`)
	agent.Must("browser_click", desktop.Args{"target": "#send"})
	agent.Must("browser_console_messages", nil).Match(`sent ••••`)
	lastRequestPart(agent, "request-body").Match(`\["••••","••••"\]`)
	lastRequestPart(agent, "response-body").Match(`早上好 €`)
	agent.Must("browser_click", desktop.Args{"target": "#go"}).Match(`login`).Lacks(`LEAK`)
}

func TestACodeIsMaskedOnlyOnItsOwnSite(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	agent.Open(`<input autocomplete="one-time-code">`)
	agent.Must("browser_type", desktop.Args{"target": "input", "text": 736201})
	page := agent.Site.Page(`<p>Number 736201</p>`)
	agent.Must("browser_navigate", desktop.Args{"url": page}).Match(`Number ••••`)
	agent.Must("browser_navigate", desktop.Args{"url": desktop.OnHost("shop.localhost", page)}).Match(`Number 736201`)
}

func TestASavedPDFHasOrderNumbersAndNoSecrets(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	agent.Open(`<input aria-label="API key" value="key-LEAK-1"><p>Your key is key-LEAK-1, and your card 5555 5555 5555 4444.</p>
		<table><tr><th>Order number<tr><td>4916338506082832</table>`).Match(`4916338506082832`, `card ending 4444`)
	runScriptBody(agent, `return page.innerText('td')`).Match(`4916338506082832`)
	file, err := os.ReadFile(agent.Must("browser_pdf_save", nil).Outcome.PDF)
	if err != nil {
		t.Fatal(err)
	}
	agent.Must("browser_snapshot", nil).Match(`card ending 4444`)
	// On another site nothing masks the key as it is read, so this shows what the file holds.
	agent.Must("browser_navigate", desktop.Args{"url": desktop.OnHost("files.localhost", agent.Site.Handle(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/pdf")
		_, _ = w.Write(file)
	}))})
	agent.Must("browser_read", nil).Match(`Your key is`, `4916338506082832`).Lacks(`LEAK|4444`)
}

func TestRecoveryCodesAreMaskedAsTheyAppear(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	agent.Open(`<h1>Two-factor authentication</h1><p>Your recovery codes:</p><ul id=list></ul><button>Show</button>
		<script>document.querySelector('button').onclick = () => {
			const codes = ['leak2a7f', 'leak93bc', 'leakwxyz', 'leak5d60']
			list.innerHTML = codes.map((code) => '<li>' + code).join('')
			console.log('shown', codes[0])
		}</script>`)
	agent.Must("browser_click", desktop.Args{"target": "button"}).Match(`••••`).Lacks(`leak`)
	for _, tool := range []string{"browser_snapshot", "browser_read", "browser_console_messages"} {
		agent.Must(tool, nil).Match(`••••`).Lacks(`leak`)
	}
	runScriptBody(agent, `return [await page.locator('li').allTextContents(), await page.getByText('leak').count()]`).Match(`••••"\],\s*0`).Lacks(`leak`)
}

func TestRecoveryCodesInAShadowRootAreMasked(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	agent.Open(`<p>Account</p><div><template shadowrootmode="open"><h2>Backup codes</h2><ul><li>leak-101<li>leak-102<li>leak-103<li>leak-104</ul></template></div>`).
		Match(`••••`).Lacks(`leak`)
	agent.Must("browser_read", nil).Lacks(`leak`)
}
