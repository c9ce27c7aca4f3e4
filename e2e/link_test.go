package e2e

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/pillion-mcp/pillion/e2e/desktop"
	"github.com/pillion-mcp/pillion/protocol"
)

func TestTheLinkOutlastsRestartsAndUpgrades(t *testing.T) {
	d := desktop.New(t, desktop.Options{Env: ownUser(t)})
	first := d.Status().Browsers[0]
	d.MustRun("doctor").Match(`ok +Socket`, `ok +Port`, `ok +Native host`, `ok +Extension`, `ok +Developer mode`, `ok +Version`, `Pillion is ready|Nothing is broken, but no MCP client`)
	d.MustRun("install", "--user-data-dir", d.Profile, "--no-service", "--no-clients").Match(`Nothing to change`, `The extension is connected`)

	agent := d.Agent(t)
	oldRef := agent.Open(`<button onclick="say('pressed')">Carry on</button>`).Ref(`Carry on`)

	// The browser is made to run an older build, which the next daemon must replace.
	const older = "000000000000"
	for _, name := range []string{"worker.js", "build.json"} {
		path := filepath.Join(d.Home, "extension", name)
		text, _ := os.ReadFile(path)
		desktop.WriteFile(t, path, strings.ReplaceAll(string(text), first.Build, older))
	}
	d.User().Chrome(`void setTimeout(() => chrome.runtime.reload(), 200)`)
	desktop.Eventually(t, "the older build to connect", func() bool {
		browsers := d.Status().Browsers
		return len(browsers) == 1 && browsers[0].Build == older
	})
	d.Run("doctor").Match(`BROKEN +Version .*\n.*Update the extension`)
	d.KillDaemon()
	d.Run("doctor").Match(`BROKEN +Socket .*not running`)
	d.StartDaemon()
	d.AwaitBrowsers(1)
	if now := d.Status().Browsers[0]; now != first {
		t.Errorf("%v came back as %v", first, now)
	}
	agent.Refused("browser_click", on(oldRef)).Match(`not on this page`)
	agent.Click(`Carry on`).Match(`Clicked`)
	agent.Site.HeardOnly("pressed")
	agent.Close()

	d.StartProfile(filepath.Join(d.Root, "second"))
	d.MustRun("doctor").Match(`connected in "\w+", "\w+ 2"`, `Profile +several are connected`)
}

func TestHealthIsOpenAndMetricsNeedAToken(t *testing.T) {
	d := desktop.New(t, desktop.Options{NoBrowser: true})
	get := func(path, token string) string {
		request, _ := http.NewRequest(http.MethodGet, fmt.Sprintf("http://127.0.0.1:%d%s", d.Status().Port, path), nil)
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = response.Body.Close() }()
		body, _ := io.ReadAll(response.Body)
		return fmt.Sprint(response.StatusCode, " ", string(body))
	}
	d.Run("call", "browser_snapshot").Match(`Load unpacked`)
	if health, refused := get("/healthz", ""), get("/metrics", "wrong"); health != "200 ok\n" || !strings.HasPrefix(refused, "401") {
		t.Errorf("got %q and %q", health, refused)
	}
	metrics := get("/metrics", strings.TrimSpace(d.MustRun("token", "create", "scraper").Stdout))
	for _, line := range []string{
		`pillion_browsers 0`, `pillion_tool_calls_total{tool="browser_snapshot",outcome="no_browser"} 1`,
		`pillion_tool_duration_seconds_bucket{tool="browser_snapshot",le="+Inf"} 1`,
	} {
		if !strings.Contains(metrics, "\n"+line+"\n") {
			t.Errorf("%s is not in:\n%s", line, metrics)
		}
	}
}

func TestPairingWhereThereIsNoNativeHost(t *testing.T) {
	session := desktop.NewSession(t)
	session.StartKeyring()
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	_ = free.Close()
	d := desktop.New(t, desktop.Options{Settings: fmt.Sprint("port = ", free.Addr().(*net.TCPAddr).Port), Env: append(ownUser(t), session.Env...)})
	if err := os.Remove(filepath.Join(d.Profile, "NativeMessagingHosts", protocol.NativeHost+".json")); err != nil {
		t.Fatal(err)
	}
	restart := func() {
		d.KillDaemon()
		d.StartDaemon()
	}
	restart()
	d.Run("doctor").Match(`BROKEN +Native host .*not registered`, `ok +Keyring`)
	popup := d.User().Popup()
	popup.Shows(`Not connected`, `native messaging host not found`, `pillion install`, `managed.*pillion pair`)
	keepPictures(t, popup, "unpaired")

	code := regexp.MustCompile(`\d+(-\w{4}){4}`).FindString(d.MustRun("pair").Stdout)
	popup.Fill("In a Flatpak", code[:len(code)-9]+"AAAA-AAAA")
	popup.Shows(`does not match`)
	popup.Fill("In a Flatpak", " "+strings.ToLower(strings.ReplaceAll(code, "-", " ")))
	popup.Shows(`Connected`)

	restart()
	d.AwaitBrowsers(1)
	expectLockedSettings(t, d)
	popup = d.User().Popup()
	d.MustRun("pair", "--forget").Match(`forgotten: 1`)
	popup.Shows(`not paired`)
	d.AwaitBrowsers(0)
}

func TestDoctorNamesAPolicyThatForbidsTheDebugger(t *testing.T) {
	strict := []string{"--enable-features=ExtensionDebuggerStrictPolicyRestrictions"} // Chromium leaves it off.
	d := desktop.New(t, desktop.Options{NoBrowser: true, Env: ownUser(t), BrowserFlags: strict})
	// The DisableScreenshots policy sets this preference.
	desktop.WriteFile(t, d.Profile+"/Default/Preferences", `{"disable_screenshots": true}`)
	d.StartBrowser()
	agent := d.Agent(t)
	agent.Open(`<button onclick="say('saved')">Save</button>`)
	agent.Click(`button "Save"`).Match(`synthetic`)
	agent.Site.Heard("saved")
	agent.Refused("browser_take_screenshot", nil).Match(`restricted by policy`)
	d.Run("doctor").Match(`BROKEN +Policy .*restricted by policy`, `chrome://policy`)
}
