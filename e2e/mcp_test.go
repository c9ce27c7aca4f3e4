package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/pillion-mcp/pillion/e2e/desktop"
	"github.com/pillion-mcp/pillion/protocol"
)

func TestEachTransportAndRevisionHasItsOwnTab(t *testing.T) {
	d := desktop.Shared(t)
	site, token := d.Agent(t).Site, d.Token("transports")
	defer d.MustRun("token", "revoke", "transports")
	clients := []*desktop.Client{
		d.ClientIn(desktop.RevisionWithSessions), d.HTTPClient(token, desktop.RevisionWithSessions), d.HTTPClient(token, desktop.RevisionWithSessions),
		d.ClientIn(desktop.RevisionStateless), d.HTTPClient(token, desktop.RevisionStateless),
	}
	for i, client := range clients {
		want := desktop.RevisionWithSessions
		if i > 2 {
			want = desktop.RevisionStateless
		}
		if agreed := client.Session.InitializeResult(); agreed.ProtocolVersion != want || !strings.Contains(agreed.Instructions, "searchQuery") {
			t.Errorf("client %d agreed on %+v", i, agreed)
		}
		client.Must("browser_navigate", desktop.Args{"url": site.Page(fmt.Sprintf("<h1>Page %d</h1>", i))})
	}
	for i, client := range clients {
		reply := client.Must("browser_snapshot", nil).Match(fmt.Sprintf(`heading "Page %d"`, i))
		if !reply.Outcome.Success || strings.Contains(reply.Raw, "structuredContent") {
			t.Errorf("client %d got %s", i, reply.Raw)
		}
		client.Close()
	}
}

func TestToolsetsAndTheSizeOfTheList(t *testing.T) {
	d := desktop.Shared(t)
	all, readOnly := d.Client().Tools(), d.Client("--toolsets", "Read, tasks").Tools()
	if all["task_start"] != nil || readOnly["task_start"] == nil || readOnly["browser_click"] != nil || readOnly["browser_snapshot"] == nil {
		t.Errorf("the toolsets are not kept: %v", readOnly)
	}
	if !all["browser_snapshot"].Annotations.ReadOnlyHint || all["browser_click"].Annotations.ReadOnlyHint {
		t.Error("the read-only hints are wrong")
	}
	d.Run("mcp", "--toolsets", "reed").Match(`no toolset "reed"; choose from read`)

	// Every conversation pays for this list, so it is measured as it is sent.
	cmd := d.Command("mcp")
	cmd.Stdin = strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}` + "\n")
	if size := len(d.RunCommand(cmd).Match(`browser_navigate`).Stdout); size > 20_000 {
		t.Errorf("the list of %d tools is %d bytes", len(all), size)
	}
}

func TestHTTPNeedsATokenALoopbackHostAndNoForeignOrigin(t *testing.T) {
	d := desktop.New(t, desktop.Options{NoBrowser: true})
	token, address := string(d.Token("editor")), d.URL("")
	post := func(path, body string, headers ...string) int {
		request, _ := http.NewRequest(http.MethodPost, address+path, strings.NewReader(body))
		headers = append([]string{"Content-Type", "application/json", "Accept", "application/json, text/event-stream", "Authorization", "Bearer " + token}, headers...)
		for i := 0; i < len(headers); i += 2 {
			request.Header.Set(headers[i], headers[i+1])
		}
		request.Host = request.Header.Get("Host")
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		_, _ = io.Copy(io.Discard, response.Body)
		_ = response.Body.Close()
		return response.StatusCode
	}
	const hello = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"x","version":"1"}}}`
	for name, pair := range map[string][2]int{
		"a token":            {200, post("/mcp", hello)},
		"no token":           {401, post("/mcp", hello, "Authorization", "")},
		"a wrong token":      {401, post("/mcp", hello, "Authorization", "Bearer "+token+"x")},
		"a foreign host":     {403, post("/mcp", hello, "Host", "localhost.example.test")},
		"a foreign origin":   {403, post("/mcp", hello, "Origin", "http://127.0.0.1.example.test")},
		"another local site": {403, post("/mcp", hello, "Origin", "http://127.0.0.1:1")},
		"a page at a bridge": {403, post("/bridge", "", "Origin", "null")},
		"another extension":  {403, post("/bridge", "", "Origin", "chrome-extension://"+strings.Repeat("a", 32))},
		"a control route":    {404, post("/status", "{}")},
		"an unknown toolset": {400, post("/mcp?toolsets=reed", hello)},
		"too much":           {413, post("/mcp", strings.Repeat(" ", 4<<20)+hello)},
	} {
		if pair[0] != pair[1] {
			t.Errorf("%s: status %d, want %d", name, pair[1], pair[0])
		}
	}
	if stored, _ := os.ReadFile(filepath.Join(d.Home, "tokens.json")); len(stored) == 0 || strings.Contains(string(stored)+d.Log(), token) {
		t.Error("the token is not stored as a hash")
	}
	d.Run("token", "create", "Editor").Match(`already`)
	d.MustRun("token", "list").Match(`^editor\t`)
	d.MustRun("token", "revoke", "editor")
	if status := post("/mcp", hello); status != http.StatusUnauthorized {
		t.Errorf("a revoked token got status %d", status)
	}
}

func TestBadMessagesAreRefusedAndTheSessionGoesOn(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	agent.Open(`<input aria-label="Note" oninput="say('typed')">`)
	typing := func(size int) desktop.Args { return desktop.Args{"target": "input", "text": strings.Repeat("x", size)} }
	if _, err := agent.Try(t.Context(), "browser_type", typing(5<<20)); err == nil || !strings.Contains(err.Error(), "limit of 4 MiB") {
		t.Errorf("a 5 MiB message gave %v", err)
	}
	agent.Refused("browser_type", typing(2<<20)).Match(`limit of 1 MiB`)
	agent.Refused("browser_click", desktop.Args{"target": json.RawMessage(strings.Repeat("[", 99) + strings.Repeat("]", 99))}).Match(`32 levels`)
	agent.Refused("browser_click", desktop.Args{"selector": "input"}).Match(`selector`, `It takes: .*target`)
	agent.Meta = mcp.Meta{"pillion/limits": desktop.Args{"dry_run": true}}
	agent.Refused("browser_type", typing(1)).Match(`pillion/limits.*dry_run`)
	agent.Meta = mcp.Meta{"pillion/limits": desktop.Args{"sites": [][]string{{"example.test"}}}}
	agent.Refused("browser_type", typing(1))
	agent.Meta = nil
	agent.Must("browser_snapshot", nil).Match(`textbox "Note"`)
	agent.Site.HeardOnly()
}

func TestCallsRunSideBySideAndCanBeCancelled(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	agent.Open(`<h1>Waiting</h1>`)
	// Each of these holds its place for far longer than the test lasts.
	ctx, cancel := context.WithCancel(t.Context())
	for range 12 {
		go func() { _, _ = agent.Try(ctx, "browser_wait_for", desktop.Args{"text": "never shown"}) }()
	}
	agent.Must("browser_tabs", desktop.Args{"action": "list"})
	cancel()
	if reply := agent.Must("browser_snapshot", nil); reply.Took > desktop.Patience/2 {
		t.Errorf("the cancelled calls held the tab for %s", reply.Took)
	}
}

func TestAClientCarriesOnAcrossRestartsAndNeverResends(t *testing.T) {
	d := desktop.New(t, desktop.Options{})
	agent := d.Agent(t)
	agent.Open(`<h1>Still here</h1><button onclick="say('paid'); fetch('/never')">Go</button>`)
	wait := agent.Go("browser_click", desktop.Args{"target": "button"})
	agent.Site.Heard("paid")
	d.KillDaemon()
	if reply := wait().Match(`Outcome unknown`); !reply.Failed || reply.Outcome.Code != protocol.CodeUnknown {
		t.Errorf("got %s", reply.Raw)
	}
	agent.Must("browser_snapshot", nil).Match(`heading "Still here"`)
	agent.Site.HeardOnly("paid")

	// A second profile must not catch the client when the daemon has forgotten it.
	d.StartProfile(filepath.Join(d.Root, "second"))
	d.MustRun("stop")
	d.StartDaemon()
	d.AwaitBrowsers(2)
	agent.Must("browser_snapshot", nil).Match(`heading "Still here"`)
	d.User().Close()
	d.AwaitBrowsers(1)
	agent.Refused("browser_navigate", desktop.Args{"url": agent.Site.Page(`<script>say("wrong profile")</script>`)})
	agent.Site.HeardOnly("paid")
}
