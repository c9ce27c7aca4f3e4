package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/pillion-mcp/pillion/e2e/desktop"
	"github.com/pillion-mcp/pillion/internal/throwaway"
)

type args = desktop.Args

type server struct {
	id, name string
	start    func(*testing.T, *meter) *driver
}

// driver is one server's fewest calls for each step. Each step returns the text of its last reply.
type driver struct {
	open     func(address string) string
	snapshot func() string
	// click gives a report only where that costs nothing extra, and clickAndLook asks for one.
	click, clickAndLook func(ref string) string
	// submit types into a field and presses Enter.
	submit func(ref, text string) string
	// find and search are nil for a server that has no such tool.
	find   func(text string) string
	search func(address, query string) string
	// script runs Playwright code, and is nil for a server that cannot.
	script func(code string) string
	// collect gathers the pages of a list, and is nil for a server that cannot in one call.
	collect func() string
	// clickBare scrolls to a row's button, clicks it and awaits a frame, without the server. Only Pillion's browser has it.
	clickBare func(address string, row int)
	// ref matches a ref in a snapshot's line.
	ref *regexp.Regexp
	// processes lists the server's own, without the browser's.
	processes func() []desktop.Process
	browser   int
}

func servers() []server {
	return []server{
		{"pillion", "Pillion", startPillion},
		{"playwright", "Playwright MCP", playwright()},
		{"playwright-0", "Playwright MCP, no settling", playwright("--timeout-settle", "0")},
		{"devtools", "DevTools MCP", startDevTools},
		{"agent-browser", "agent-browser", startAgentBrowser},
	}
}

func playwrightNames(m *meter) *driver {
	click := func(ref string) string { return m.call("browser_click", args{"target": ref}) }
	return &driver{
		open:     func(address string) string { return m.call("browser_navigate", args{"url": address}) },
		snapshot: func() string { return m.call("browser_snapshot", args{}) },
		click:    click, clickAndLook: click,
		submit: func(ref, text string) string {
			return m.call("browser_type", args{"target": ref, "text": text, "submit": true})
		},
		find:      func(text string) string { return m.call("browser_find", args{"text": text}) },
		script:    func(code string) string { return m.call("browser_run_code_unsafe", args{"code": code}) },
		ref:       regexp.MustCompile(`\[ref=(\w+)\]`),
		processes: func() []desktop.Process { return desktop.Family(m.client.Cmd.Process.Pid) },
	}
}

func startPillion(t *testing.T, m *meter) *driver { return pillionWith(t, m, `approvals = "risky"`) }

func pillionWith(t *testing.T, m *meter, policy string) *driver {
	d := desktop.New(t, desktop.Options{Policy: policy})
	m.client = d.Client()
	pillion := playwrightNames(m)
	pillion.search = func(address, query string) string {
		return m.call("browser_navigate", args{"url": address, "searchQuery": query})
	}
	pillion.collect = func() string {
		for {
			// The same call rejoins a collection that outlasts it.
			if text := m.call("browser_collect", args{"filename": "orders.csv", "max": 100_000}); !strings.HasPrefix(text, "Still running") {
				return text
			}
		}
	}
	pillion.clickBare = func(address string, row int) {
		page := d.User().Page(address)
		var at []float64
		page.Eval(`(() => { const button = document.querySelector('table').rows[%v].lastChild.lastChild; button.scrollIntoView({block: 'center'});
			const box = button.getBoundingClientRect(); return [box.x + 5, box.y + 5] })()`, row).Into(&at)
		page.ClickAt(at[0], at[1])
		page.Eval(`new Promise(requestAnimationFrame)`)
	}
	daemon := d.Status().PID
	pillion.processes = func() []desktop.Process {
		return append(desktop.Family(daemon), desktop.Family(m.client.Cmd.Process.Pid)...)
	}
	pillion.browser = d.User().PID
	return pillion
}

// peerBrowser is the same browser with the same flags as Pillion's, and a port for the peer to attach to.
func peerBrowser(t *testing.T) (folder, port string, pid int) {
	folder, remove, err := throwaway.Folder()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(remove)
	browser, err := throwaway.Launch(t.Context(), throwaway.Options{
		Profile: folder, Headless: os.Getenv("HEADED") == "", Flags: append(desktop.LoopbackOnly(), "--remote-debugging-port=0"),
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(browser.Kill)
	desktop.Eventually(t, "the debugging port", func() bool {
		text, _ := os.ReadFile(filepath.Join(folder, "DevToolsActivePort"))
		var whole bool
		port, _, whole = strings.Cut(string(text), "\n")
		return whole
	})
	return folder, port, browser.PID
}

func installed(path string) string {
	return filepath.Join(desktop.Root(), "e2e", "bench", "node_modules", path)
}

// connectPeer keeps a peer's files in folder, and switches off its calls to the outside.
func connectPeer(t *testing.T, m *meter, folder string, cmd *exec.Cmd, env ...string) {
	cmd.Dir = folder
	cmd.Env = append(cmd.Environ(), append(env, "HOME="+folder, "XDG_RUNTIME_DIR="+folder, "CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS=1", "AGENT_BROWSER_NO_VERSION_CHECK=1")...)
	m.client = desktop.Connect(t, &mcp.CommandTransport{Command: cmd}, desktop.RevisionWithSessions)
}

func playwright(flags ...string) func(*testing.T, *meter) *driver {
	return func(t *testing.T, m *meter) *driver {
		folder, port, pid := peerBrowser(t)
		connectPeer(t, m, folder, exec.Command(installed(".bin/playwright-mcp"), append(flags, "--cdp-endpoint", "http://127.0.0.1:"+port)...))
		peer := playwrightNames(m)
		peer.browser, peer.collect = pid, func() string { return peer.script(handWrittenLoop) }
		return peer
	}
}

func startDevTools(t *testing.T, m *meter) *driver {
	folder, port, pid := peerBrowser(t)
	connectPeer(t, m, folder, exec.Command(installed(".bin/chrome-devtools-mcp"), "--no-usage-statistics", "--no-performance-crux", "--browserUrl", "http://127.0.0.1:"+port))
	pages := m.call("list_pages", args{})
	first := regexp.MustCompile(`(?m)^(\d+): `).FindStringSubmatch(pages)
	if first == nil {
		t.Fatal("no page in: ", pages)
	}
	page, _ := strconv.Atoi(first[1])
	return &driver{
		open:     func(address string) string { return m.call("navigate_page", args{"pageId": page, "url": address}) },
		snapshot: func() string { return m.call("take_snapshot", args{"pageId": page}) },
		click:    func(ref string) string { return m.call("click", args{"pageId": page, "uid": ref}) },
		clickAndLook: func(ref string) string {
			return m.call("click", args{"pageId": page, "uid": ref, "includeSnapshot": true})
		},
		submit: func(ref, text string) string {
			m.call("fill", args{"pageId": page, "uid": ref, "value": text})
			return m.call("press_key", args{"pageId": page, "key": "Enter", "includeSnapshot": true})
		},
		ref:       regexp.MustCompile(`uid=(\w+)`),
		processes: func() []desktop.Process { return desktop.Family(m.client.Cmd.Process.Pid) },
		browser:   pid,
	}
}

func startAgentBrowser(t *testing.T, m *meter) *driver {
	folder, port, pid := peerBrowser(t)
	// Its native binary, without the Node launcher.
	binary, err := filepath.EvalSymlinks(installed(fmt.Sprintf("agent-browser/bin/agent-browser-%s-%s", runtime.GOOS, strings.Replace(runtime.GOARCH, "amd64", "x64", 1))))
	if err == nil {
		err = os.Chmod(binary, 0o755)
	}
	if err != nil {
		t.Fatal(err)
	}
	connectPeer(t, m, folder, exec.Command(binary, "mcp"), "AGENT_BROWSER_CDP="+port, "AGENT_BROWSER_IDLE_TIMEOUT_MS=60000")
	t.Cleanup(func() { m.call("agent_browser_close", args{}) })
	click := func(ref string) string { return m.call("agent_browser_click", args{"selector": "@" + ref}) }
	return &driver{
		open:     func(address string) string { return m.call("agent_browser_open", args{"url": address}) },
		snapshot: func() string { return m.call("agent_browser_snapshot", args{"interactive": false}) },
		click:    click, clickAndLook: click,
		submit: func(ref, text string) string {
			m.call("agent_browser_fill", args{"selector": "@" + ref, "text": text})
			return m.call("agent_browser_press", args{"key": "Enter"})
		},
		ref: regexp.MustCompile(`\bref=(\w+)`),
		// Its daemon detaches from the MCP process.
		processes: func() []desktop.Process {
			return desktop.Processes(func(p desktop.Process) bool { return strings.HasPrefix(p.Line, binary) })
		},
		browser: pid,
	}
}
