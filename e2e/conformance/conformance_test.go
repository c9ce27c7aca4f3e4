// Package conformance runs the official MCP conformance suite. Run it with `make conformance`.
package conformance

import (
	"flag"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/pillion-mcp/pillion/e2e/desktop"
	"github.com/pillion-mcp/pillion/internal/testenv"
)

var official = flag.Bool("official", false, "run the suite, which needs Node.js 22")

func TestMain(m *testing.M) {
	testenv.OptIn(official, "TestScenariosForAToolServer")
	desktop.Main(m)
}

func TestScenariosForAToolServer(t *testing.T) {
	d := desktop.New(t, desktop.Options{NoBrowser: true})
	daemon, err := url.Parse(d.URL(""))
	if err != nil {
		t.Fatal(err)
	}
	// The suite sends no token. This proxy adds one, and leaves Host and Origin as they were sent.
	proxy := httputil.NewSingleHostReverseProxy(daemon)
	proxy.Transport = d.Token("conformance")
	front := httptest.NewServer(proxy)
	defer front.Close()

	// The other scenarios need the suite's own sample tools, or prompts, resources, logging or sampling.
	for _, scenario := range []string{"server-initialize", "ping", "tools-list", "server-sse-multiple-streams", "dns-rebinding-protection"} {
		t.Run(scenario, func(t *testing.T) {
			cmd := exec.Command(filepath.Join(desktop.Root(), "e2e/conformance/node_modules/.bin/conformance"), "server", "--url", front.URL+"/mcp", "--scenario", scenario)
			cmd.Dir = t.TempDir()
			d.For(t).RunCommand(cmd).Match(`Passed: [1-9]\d*/\d+, 0 failed`)
		})
	}
}
