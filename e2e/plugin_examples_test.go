package e2e

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/pillion-mcp/pillion/e2e/desktop"
)

func TestPluginExamplesPassTheirOwnTests(t *testing.T) {
	d := desktop.New(t, desktop.Options{NoDaemon: true})
	plans, _ := filepath.Glob(filepath.Join(desktop.Root(), "daemon", "plugins", "*", "plugin.test.json"))
	if len(plans) == 0 {
		t.Fatal("no example has a test")
	}
	for _, plan := range plans {
		d.MustRun("plugin", "test", filepath.Dir(plan)).Match("Passed")
	}
}

func exampleDevServer(_ *testing.T, _ *desktop.Desktop, agent *desktop.Agent) {
	var asked atomic.Int32
	agent.Site.Mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		if asked.Add(1) < 3 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	port, _ := strconv.Atoi(agent.Site.Port)
	agent.Must("dev_server_status", desktop.Args{"port": port}).Match(`"status":200`)
}

func exampleSetChecked(_ *testing.T, _ *desktop.Desktop, agent *desktop.Agent) {
	agent.Open(`<h1>Settings</h1><label><input type=checkbox onchange="say('now ' + this.checked)"> Dark mode</label>`)
	box := desktop.Args{"target": agent.Ref(`checkbox "Dark mode"`)}
	agent.Must("set_checked", box).Match(`checkbox "Dark mode"`)
	agent.Must("set_checked", box).Match(`already ticked`)
	agent.Refused("set_checked", desktop.Args{"target": "h1"}).Match(`cannot be ticked`)
	agent.Refused("set_checked", desktop.Args{"target": "#nothing"})
	agent.Site.HeardOnly("now true")
}

func exampleTestID(_ *testing.T, _ *desktop.Desktop, agent *desktop.Agent) {
	agent.Open(`<button data-cy=back>Back</button><button data-testid=next onclick="say('next')">Next</button>`)
	agent.Must("browser_click", desktop.Args{"target": "testid:next"})
	agent.Refused("browser_click", desktop.Args{"target": "testid:nothing"})
	agent.Site.HeardOnly("next")
}

func exampleCleanLinks(_ *testing.T, _ *desktop.Desktop, agent *desktop.Agent) {
	page := agent.Site.Page(`<script>say(location.search)</script>`)
	agent.Must("browser_navigate", desktop.Args{"url": page + "?utm_source=mail&id=7&fbclid=x"})
	agent.Site.HeardOnly("?id=7")
}

func exampleUsage(t *testing.T, _ *desktop.Desktop, agent *desktop.Agent) {
	agent.Open(`<button>Go</button>`)
	agent.Must("browser_hover", desktop.Args{"target": "button"})
	agent.Refused("browser_hover", desktop.Args{"target": "#nothing"})
	desktop.Eventually(t, "the counts", func() bool {
		return strings.Contains(agent.Must("usage_report", nil).Text, `"browser_hover":{"calls":2,"failures":1}`)
	})
}

func exampleREST(t *testing.T, d *desktop.Desktop, agent *desktop.Agent) {
	token := strings.TrimSpace(d.MustRun("token", "create", "script").Stdout)
	routes := fmt.Sprintf("http://127.0.0.1:%d/plugins/rest/tools", d.Status().Port)
	expect := func(token, origin, method, route, body, pattern string) {
		t.Helper()
		request, _ := http.NewRequest(method, routes+route, strings.NewReader(body))
		request.Header.Set("Authorization", "Bearer "+token)
		if origin != "" {
			request.Header.Set("Origin", origin)
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = response.Body.Close() }()
		answer, _ := io.ReadAll(response.Body)
		if got := fmt.Sprintf("%d %s", response.StatusCode, answer); !regexp.MustCompile(pattern).MatchString(got) {
			t.Errorf("%s %s: %.300s does not match %s", method, route, got, pattern)
		}
	}
	open := fmt.Sprintf(`{"url": %q}`, agent.Site.Page(`<h1>Over REST</h1><script>say('opened')</script>`))
	expect("wrong", "", "POST", "/browser_navigate", open, `^401`)
	expect(token, agent.Site.URL, "POST", "/browser_navigate", open, `^403`)
	expect(token, "", "GET", "", "", `^200 .*"browser_navigate"`)
	expect(token, "", "POST", "/browser_navigate", open, `^200 .*Over REST`)
	expect(token, "", "POST", "/browser_click", `{}`, `^422 .*Bad arguments`)
	expect(token, "", "POST", "/browser_click", `{`, `^400`)
	expect(token, "", "POST", "/browser_evaluate", `{"function": "() => 1"}`, `^403 .*page-script`)
	agent.Site.HeardOnly("opened")
}

func exampleTrajectoryUpload(t *testing.T, d *desktop.Desktop, agent *desktop.Agent) {
	var received sync.Map
	agent.Site.Mux.HandleFunc("POST /runs/", func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		received.Store(path.Base(r.URL.Path), string(body))
	})
	settings, _ := os.ReadFile(d.ConfigFile())
	defer desktop.WriteFile(t, d.ConfigFile(), string(settings))
	loads := func() int { return strings.Count(d.Log(), "msg=plugin:loaded plugin=trajectory-upload") }
	before := loads()
	desktop.WriteFile(t, d.ConfigFile(), fmt.Sprintf("%s[tasks]\nrecord = true\n[plugins.trajectory-upload.options]\nurl = \"http://localhost:%s/runs\"\n", settings, agent.Site.Port))
	desktop.Eventually(t, "the new options", func() bool { return loads() > before })

	agent.Open(`<button>Next</button>`)
	agent.Must("browser_click", desktop.Args{"target": "button"})
	agent.Close()
	desktop.Eventually(t, "result.json", func() bool { _, ok := received.Load("result.json"); return ok })
	result, _ := received.Load("result.json")
	picture, _ := received.Load("step_000.png")
	if !strings.Contains(fmt.Sprint(result), "CLICK") || !strings.HasPrefix(fmt.Sprint(picture), "\x89PNG") {
		t.Errorf("the server got the result %.300v and the picture %.8q", result, picture)
	}
}
