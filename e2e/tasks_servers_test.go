package e2e

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pillion-mcp/pillion/e2e/desktop"
	"github.com/pillion-mcp/pillion/internal/mockstream"
	"github.com/pillion-mcp/pillion/internal/testenv"
)

func TestTaskOnOtherBrowserServers(t *testing.T) {
	browser, err := exec.LookPath(cmp.Or(os.Getenv("PILLION_BROWSER"), "chromium"))
	if err != nil {
		testenv.Skip(t, "set PILLION_BROWSER to the browser for the other servers")
	}
	flags := desktop.LoopbackOnly()
	if os.Getuid() == 0 {
		flags = append(flags, "--no-sandbox")
	}
	settings := fmt.Sprintf(`{"browser":{"launchOptions":{"args":["%s"]}}}`, strings.Join(flags, `","`))
	for name, server := range map[string]struct {
		script, options string
		adapt           func(*mockstream.Move)
	}{
		"playwright": {
			script:  "@playwright/mcp/cli.js",
			options: fmt.Sprintf("--timeout-settle 0 --executable-path '%s' --config '%s'", browser, desktop.WriteFile(t, filepath.Join(t.TempDir(), "settings.json"), settings)),
		},
		"devtools": {
			script:  "chrome-devtools-mcp/build/src/bin/chrome-devtools-mcp.js",
			options: fmt.Sprintf("--no-usage-statistics --no-performance-crux --executablePath '%s' '--chromeArg=%s'", browser, strings.Join(flags, "' '--chromeArg=")),
			adapt: func(move *mockstream.Move) {
				if move.Tool == "browser_click" {
					move.Tool, move.Arguments = "click", desktop.Args{"uid": move.Arguments["target"], "pageId": 1}
				}
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			script := filepath.Join(desktop.Root(), "node_modules", server.script)
			desktop.Need(t, script, "npm (and then run npm ci)")
			d := desktop.New(t, desktop.Options{NoDaemon: true, Env: []string{"CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS=1"}})
			command := fmt.Sprintf("node '%s' --headless --isolated %s", script, server.options)
			site, model := startLantern(t, d, mockstream.RetentionOffer, false), startPilot(t, server.adapt)
			run := cancelLantern(t, d, site, model, "--server", command)
			record := run.ends("completed", 1)
			if !record.Verified || !site.Account().Cancelled || record.Actions[3] != "<Finish Cancellation button> -> CLICK" || len(record.Screenshots) < 5 {
				t.Errorf("%+v on %+v", record, site.Account())
			}
			if _, running := d.TryStatus(); running {
				t.Error("the daemon that held the question is still running")
			}
		})
	}
}

func TestTaskDemoRunsInABrowserOfItsOwn(t *testing.T) {
	d := desktop.New(t, desktop.Options{NoBrowser: true})
	run := newTaskRun(t, d, startScript(t, claimSuccess), "recipes", "demo", "--headless")
	if record := run.ends("completed", 1); !record.Verified || !strings.HasSuffix(record.Metadata.FinalURL, "/cancelplan/confirmed") {
		t.Errorf("%+v", record)
	}
}
