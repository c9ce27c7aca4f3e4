package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pillion-mcp/pillion/e2e/desktop"
	"github.com/pillion-mcp/pillion/extension"
	"github.com/pillion-mcp/pillion/internal/throwaway"
)

// A newcomer installs at a terminal, loads the extension from the extensions page, and later closes the browser.
func TestTheFirstRun(t *testing.T) {
	desktop.Need(t, "script", "bsdutils")
	const welcomePage = extension.Origin + "/welcome.html"
	n := arrive(t)
	clipboard, transcript := filepath.Join(n.Root, "clipboard"), filepath.Join(n.Root, "transcript")
	standIn(t, n.tools+"/xclip", "/bin/cat > "+clipboard)
	// script(1) gives the command a terminal. Its input stays open, as a keyboard does.
	install := n.command("script", "--quiet", "--flush", "--command", `"$HOME/pillion" install --no-service`, transcript)
	keyboard, _ := install.StdinPipe()
	defer func() { _ = keyboard.Close() }()
	desktop.Background(t, install)
	says := func(text string) {
		t.Helper()
		desktop.Eventually(t, "install to say: "+text, func() bool {
			said, _ := os.ReadFile(transcript)
			return strings.Contains(string(said), text)
		})
	}
	says("on your clipboard")
	folder, _ := os.ReadFile(clipboard)

	browser, err := throwaway.Launch(t.Context(), throwaway.Options{
		Profile: n.home + "/.config/chromium", Headless: true, DeveloperMode: true, Flags: desktop.LoopbackOnly(),
		Env: append([]string{"HOME=" + n.home, "PATH=" + os.Getenv("PATH"), "LANG=C.UTF-8"}, desktop.NoSession...),
	})
	if err != nil {
		t.Fatal(err)
	}
	defer browser.Kill()
	user := desktop.UserOf(t, browser)
	load := func() {
		t.Helper()
		if err := browser.Send(t.Context(), "", "Extensions.loadUnpacked", desktop.Args{"path": string(folder)}, nil); err != nil {
			t.Fatal(err)
		}
	}
	if err := user.SendTo("about:blank", "Page.navigate", desktop.Args{"url": "chrome://extensions"}, nil); err != nil {
		t.Fatal(err)
	}
	user.Eval("chrome://extensions", `document.title`)
	load()
	says("No MCP client is set up to use it yet")

	welcome := user.Page(welcomePage)
	welcome.Shows(`Connected to the Pillion program, as the profile “Chrom`, `the pin beside Pillion`, `No client is connected yet`)
	client := desktop.ConnectAs(t, "gemini-cli-mcp-client", n.command(n.program, "mcp"))
	welcome.Shows(`Connected: Gemini CLI`)
	welcome.Click("Copy this request")
	welcome.Shows(`Copied`)
	keepPictures(t, welcome, "welcome")
	welcome.Close()

	// Loading it again is a reload, which welcomes nobody.
	connections := func() int { return strings.Count(n.run("logs").Stdout, "browser connected") }
	before := connections()
	user.Chrome(`globalThis.old = true`)
	load()
	desktop.Eventually(t, "the extension to come back", func() bool { return connections() > before })
	n.run("doctor").Match(`Pillion is ready`)
	if tabs := user.Chrome(`chrome.tabs.query({}).then((tabs) => [globalThis.old ?? 'new', ...tabs.map((tab) => tab.url)])`).String(); tabs != `["new","chrome://extensions/"]` {
		t.Errorf("after a reload, the worker and the tabs are %s", tabs)
	}

	client.Close()
	browser.Close()
	desktop.Eventually(t, "doctor to see the browser closed", func() bool { return strings.Contains(n.run("doctor").Stdout, "browser is closed") })
	if !n.run("doctor").Match(`note +Extension +the browser is closed`, `Open browser`, `Nothing is broken`).OK() {
		t.Error("a closed browser counts as broken")
	}
}

func TestAThrowawayBrowserGetsNoWelcome(t *testing.T) {
	if found := desktop.Shared(t).User().Find("/welcome.html"); len(found) > 0 {
		t.Errorf("found %v", found)
	}
}
