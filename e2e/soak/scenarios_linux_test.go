package soak

import (
	"os/exec"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/pillion-mcp/pillion/e2e/desktop"
)

const counter = `<h1>Counter</h1><script>let n = 0</script><button onclick="say(++n)">Count</button>`

// Chrome stops a worker after 30 idle seconds, and any worker's event after five minutes.
func TestSixIdleMinutes(t *testing.T) {
	d := desktop.New(t, desktop.Options{})
	agent := d.Agent(t)
	button := agent.Open(counter).Ref(`button "Count"`)
	time.Sleep(6 * time.Minute)
	t.Log("the first click took", agent.Must("browser_click", desktop.Args{"target": button}).Took)
	agent.Site.HeardOnly("1")
	if links := strings.Count(d.Log(), "browser connected"); links != 1 {
		t.Errorf("the browser connected %d times", links)
	}
}

func TestAHundredOpenTabs(t *testing.T) {
	d := desktop.New(t, desktop.Options{})
	agent := d.Agent(t)
	page := agent.Site.Page(`<title>Mine</title><script>say('open')</script>`)
	for opened := 10; opened <= 100; opened += 10 {
		d.User().Chrome(`Promise.all(Array.from({length: 10}, () => chrome.tabs.create({url: %v, active: false})))`, page)
		desktop.Eventually(t, "the tabs to load", func() bool { return len(agent.Site.Said()) == opened })
	}
	agent.Open(counter)
	listed := agent.Must("browser_tabs", desktop.Args{"action": "list"})
	if count := strings.Count(listed.Text, "[Mine]"); count != 100 {
		t.Errorf("%d of the user's tabs are listed", count)
	}
	t.Log("listing took", listed.Took, "and a click", agent.Click(`button "Count"`).Took)
	agent.Site.Heard("1")

	// Scripts that an extension runs in a tab share one global object there, which a probe can read.
	touched := d.User().Chrome(`(async () => {
		const attached = (await chrome.debugger.getTargets()).filter((target) => target.attached && target.url === %[1]v);
		const globals = async (tabId) => (await chrome.scripting.executeScript({target: {tabId}, func: () => Reflect.ownKeys(globalThis).map(String).filter((key) => /pillion/i.test(key)).length}))[0].result;
		const scripted = await Promise.all((await chrome.tabs.query({url: %[1]v})).map((tab) => globals(tab.id)));
		return [attached.length, scripted.filter(Boolean).length, await globals(%[2]v) > 0];
	})()`, page, agent.Must("browser_snapshot", nil).Outcome.Tab).String()
	if touched != "[0,0,true]" {
		t.Errorf("the user's tabs attached to, those with a script, and whether the probe finds the agent's: %s", touched)
	}
}

// A file size limit of zero fails every write as a full disk does, and needs no privilege.
func TestAFullDisk(t *testing.T) {
	d := desktop.New(t, desktop.Options{})
	token, agent := d.Token("before"), d.Agent(t)
	limit := func(bytes uint64) {
		if err := unix.Prlimit(d.Status().PID, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil); err != nil {
			t.Fatal(err)
		}
	}
	limit(0)
	agent.Open(counter)
	agent.Click(`button "Count"`).Match(`Clicked`)
	agent.Site.HeardOnly("1")
	agent.Refused("browser_snapshot", desktop.Args{"filename": "page.yaml"}).Match(`page\.yaml`)

	create := d.Command("token", "create", "during")
	limited := exec.Command("sh", append([]string{"-c", `ulimit -f 0; exec "$@"`, "sh"}, create.Args...)...)
	limited.Env = create.Env
	if output := d.RunCommand(limited).Match(`cannot write .*tokens\.json`); output.OK() || output.Stdout != "" {
		t.Errorf("a token that was not stored was printed: %q", output.Stdout)
	}
	if d.HTTPClient(token, desktop.RevisionStateless).Tools()["browser_click"] == nil {
		t.Error("the earlier token lists no tools")
	}
	limit(unix.RLIM_INFINITY)
	agent.Must("browser_snapshot", desktop.Args{"filename": "page.yaml"})
	if !strings.Contains(d.ReadFile("output/page.yaml"), "Counter") {
		t.Error("the file was not written once there was room")
	}
}
