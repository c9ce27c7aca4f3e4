package e2e

import (
	"strings"
	"testing"

	"github.com/pillion-mcp/pillion/e2e/desktop"
)

func TestTargetsTakeLocatorsAndSelectors(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	frame := strings.Replace(agent.Site.Page(`<button onclick="say('inner')">Inner</button>`), "127.0.0.1", "localhost", 1)
	agent.Open(`<table><tr><td>Fig<td><button onclick="say('fig')">Note</button><tr><td>Pear<td><button onclick="say('pear')">Note</button></table>
		<iframe src="` + frame + `"></iframe>`)
	click := func(target string) desktop.Reply { return agent.Call("browser_click", desktop.Args{"target": target}) }

	click(`getByRole('row', { name: 'Fig' }).getByRole('button')`).Match(`Clicked button "Note"`)
	click(`tr:has-text("Pear") >> role=button`).Match(`Clicked button "Note"`)
	click(`getByRole('button')`).Match(`matches 2 elements`, `in "Pear`)
	click(`getByText('Inner')`).Match(`No element matches`)
	click(`frameLocator('#none').getByText('Inner')`).Match(`No element matches`)
	ref := click(`page.frameLocator('iframe').getByText('Inner')`).Ref(`Clicked button "Inner"`)
	click(`locator('` + ref + `').locator('..').getByRole('button')`).Match(`Clicked button "Inner"`)
	click(`button:text-is("Inner")`).Match(`Clicked button "Inner"`)
	agent.Site.HeardOnly("fig", "pear", "inner", "inner", "inner")
}

func TestSelectorsCannotGuessASecretTypedOnAnEarlierPage(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	agent.Open(`<input type="password">`)
	agent.Must("browser_type", desktop.Args{"target": "input", "text": "Dummy-Pw-4410"})
	agent.Open(`<p>You typed Dummy-Pw-4410</p>`)
	agent.Call("browser_hover", desktop.Args{"target": `getByText("typed Dummy-P")`}).Match(`No element matches`)
	agent.Must("browser_hover", desktop.Args{"target": `getByText("typed")`})
}
