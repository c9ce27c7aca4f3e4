package e2e

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pillion-mcp/pillion/e2e/desktop"
)

// startKeyring runs an unlocked GNOME Keyring on a private session bus, and returns the bus's variable.
func startKeyring(t *testing.T) string {
	t.Helper()
	desktop.Need(t, "dbus-run-session", "dbus")
	desktop.Need(t, "gnome-keyring-daemon", "gnome-keyring")
	home := t.TempDir()
	// The keyring exits with its bus, and the bus when this script's input closes.
	cmd := exec.Command("dbus-run-session", "--", "sh", "-c", `
		printf test | gnome-keyring-daemon --foreground --unlock --components=secrets >/dev/null &
		until dbus-send --session --print-reply --dest=org.freedesktop.DBus / org.freedesktop.DBus.GetNameOwner string:org.freedesktop.secrets >/dev/null 2>&1
		do kill -0 $! || exit; sleep 0.05; done
		echo "DBUS_SESSION_BUS_ADDRESS=$DBUS_SESSION_BUS_ADDRESS"; cat; kill $!; wait`)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "XDG_RUNTIME_DIR=" + home}
	input, _ := cmd.StdinPipe()
	output, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = input.Close(), cmd.Wait() })
	bus, err := bufio.NewReader(output).ReadString('\n')
	if err != nil {
		t.Fatalf("the keyring did not start: %v", err)
	}
	return strings.TrimSpace(bus)
}

func storeSecret(d *desktop.Desktop, value string, args ...string) desktop.Output {
	cmd := d.Command(append([]string{"secret", "set"}, args...)...)
	cmd.Stdin = strings.NewReader(value)
	return d.RunCommand(cmd)
}

func TestSecretsInARealKeyring(t *testing.T) {
	bus := startKeyring(t)
	d := desktop.New(t, desktop.Options{Env: []string{bus}})
	storeSecret(d, "\ufeffcorrect \"horse\" &LEAK\r\n", "bank", "--site", "https://Bank.localhost/login").Match(`typed on bank\.localhost`)
	storeSecret(d, "loose-LEAK", "loose").Match("no site")
	storeSecret(d, "model-LEAK", "anthropic_api_key").Match("ANTHROPIC_API_KEY: a model's key")
	storeSecret(d, "", "empty").Match("is empty")
	storeSecret(d, strings.Repeat("x", 1<<20), "huge").Match("over the limit")
	said := []string{d.MustRun("secret", "list").Match(`bank +typed on`, `loose`, `ANTHROPIC_API_KEY`).Stdout}

	agent := d.Agent(t)
	const form = `<input aria-label="Answer" oninput="say(value); echo.textContent = document.title = value; fetch('/slow?a=' + encodeURIComponent(value))"><p id="echo"></p>`
	page := agent.Site.Page(form)
	open := func(host, address string) {
		agent.Must("browser_navigate", desktop.Args{"url": desktop.OnHost(host, address)})
	}
	typing := func(name string) desktop.Args {
		return desktop.Args{"target": agent.Ref(`textbox "Answer"`), "text": "{{secret:" + name + "}}"}
	}
	open("bank.evil.localhost", page)
	agent.Refused("browser_type", typing("bank")).Match(`only on its own site, bank\.localhost`)
	open("bank.localhost", agent.Site.Page(`<iframe src="`+desktop.OnHost("ads.localhost", page)+`"></iframe>`))
	agent.Refused("browser_type", typing("bank")).Match(`only on its own site`)
	open("bank.localhost", page)
	agent.Refused("browser_type", typing("loose")).Match("bound to no site")
	agent.Refused("browser_type", typing("ANTHROPIC_API_KEY")).Match("no secret named")
	agent.Site.HeardOnly()

	said = append(said, agent.Must("browser_type", typing("bank")).Match("<bank>").Raw)
	agent.Site.Heard(`correct "horse" &LEAK`)
	said = append(said, agent.Must("browser_evaluate", desktop.Args{"function": "() => [echo.textContent]", "filename": "out.json"}).Raw)
	said = append(said, readEveryWay(agent)...)
	index, _ := os.ReadFile(filepath.Join(d.Home, "secrets.json"))
	lacksEverywhere(t, "LEAK", append(said, everythingWritten(t, d), string(index))...)

	d.MustRun("secret", "delete", "loose")
	d.Run("secret", "delete", "loose").Match("no secret named")
	lock := exec.Command("dbus-send", "--session", "--print-reply", "--dest=org.freedesktop.secrets", "/org/freedesktop/secrets",
		"org.freedesktop.Secret.Service.Lock", "array:objpath:/org/freedesktop/secrets/collection/login")
	lock.Env = []string{bus}
	if output, err := lock.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	agent.Refused("browser_type", typing("bank")).Match("Nothing was typed.*keyring.*locked")
}

func TestAMissingKeyringIsExplained(t *testing.T) {
	desktop.Need(t, "dbus-run-session", "dbus")
	d := desktop.New(t, desktop.Options{NoDaemon: true, Env: []string{"DBUS_SESSION_BUS_ADDRESS=unix:path=" + filepath.Join(t.TempDir(), "absent")}})
	storeSecret(d, "value", "bank", "--site", "bank.example").Match("keyring is not available", "GNOME Keyring")
	d.MustRun("secret", "list", "--json").Match(`^\[\]`)
}
