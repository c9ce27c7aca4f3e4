package system

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"testing"

	"golang.org/x/sys/windows/registry"

	"github.com/pillion-mcp/pillion/e2e/desktop"
	"github.com/pillion-mcp/pillion/extension"
	"github.com/pillion-mcp/pillion/internal/testenv"
	"github.com/pillion-mcp/pillion/protocol"
)

// registeredHost finds the native host's program as Chrome does.
func registeredHost() (string, error) {
	key, err := registry.OpenKey(registry.CURRENT_USER, `Software\Google\Chrome\NativeMessagingHosts\`+protocol.NativeHost, registry.QUERY_VALUE)
	if err != nil {
		return "", err
	}
	defer func() { _ = key.Close() }()
	path, _, _ := key.GetStringValue("")
	var manifest struct{ Path string }
	raw, err := os.ReadFile(path)
	err = errors.Join(err, json.Unmarshal(raw, &manifest))
	return manifest.Path, err
}

func TestTheHostInTheRegistryGivesATicketUntilItIsUninstalled(t *testing.T) {
	d := desktop.New(t, desktop.Options{NoBrowser: true})
	install := []string{"install", "--user-data-dir", d.Root, "--no-service", "--no-clients"}
	d.MustRun(install...)
	d.MustRun(install...).Match(`Nothing to change`)
	d.Run("doctor").Match(`ok +Native host`)

	// A throwaway's browser is missing here, which shows only after the step that once took over the registration.
	demo := d.Command("demo", "--headless")
	demo.Env = append(demo.Env, "PILLION_BROWSER=no-such-browser")
	d.RunCommand(demo).Match(`no-such-browser`)

	launcher, err := registeredHost()
	if err != nil {
		t.Fatal(err)
	}
	if ticket := askHost(t, launcher); ticket.Port != d.Status().Port {
		t.Errorf("%s gave %+v", launcher, ticket)
	}
	d.MustRun("uninstall")
	if _, err := registeredHost(); !errors.Is(err, registry.ErrNotExist) {
		t.Errorf("after uninstall, the registry gave %v", err)
	}
}

func askHost(t *testing.T, launcher string) (ticket protocol.Ticket) {
	host := exec.Command("cmd", "/d", "/c", launcher, extension.Origin+"/", "--parent-window=0")
	in, inErr := host.StdinPipe()
	out, outErr := host.StdoutPipe()
	if err := errors.Join(inErr, outErr, host.Start()); err != nil {
		t.Fatal(err)
	}
	var size uint32
	err := binary.Read(out, binary.LittleEndian, &size)
	err = errors.Join(err, json.NewDecoder(io.LimitReader(out, int64(size))).Decode(&ticket), in.Close(), host.Wait())
	if err != nil {
		t.Fatal(err)
	}
	return ticket
}

func TestPowerShellsLostQuotesAreExplained(t *testing.T) {
	d := desktop.New(t, desktop.Options{NoDaemon: true})
	d.Run("call", "browser_navigate", "{url: about:blank}").Match(`PowerShell removes`, `\| pillion call browser_navigate -`)
}

func TestATrayWhoseIconIsRefusedEnds(t *testing.T) {
	if !testenv.UnderWine() {
		testenv.Skip(t, "only Wine with no display is known to refuse the icon")
	}
	d := desktop.New(t, desktop.Options{NoDaemon: true})
	d.Run("tray", "--retries", "0").Match(`did not accept the tray icon`)
}
