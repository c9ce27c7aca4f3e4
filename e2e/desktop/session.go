package desktop

import (
	"bufio"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/godbus/dbus/v5"
)

// Session is a private D-Bus session. It starts no service by itself, so it reaches nothing of the real user's.
type Session struct {
	*dbus.Conn
	// Env leads a process to the session.
	Env []string
	t   testing.TB
}

// NoSession is the environment of a process that must not reach the real user's keyring.
var NoSession = []string{"DBUS_SESSION_BUS_ADDRESS=unix:path=/dev/null/bus"}

// NewSession starts a session that lasts until the end of the test.
func NewSession(t testing.TB) *Session {
	t.Helper()
	Need(t, "dbus-daemon", "dbus")
	config := WriteFile(t, t.TempDir()+"/bus.conf", `<busconfig><type>session</type><listen>unix:tmpdir=/tmp</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`)
	cmd := exec.Command("dbus-daemon", "--config-file", config, "--nofork", "--print-address")
	out, err := cmd.StdoutPipe()
	check(t, err)
	Background(t, cmd)
	address, err := bufio.NewReader(out).ReadString('\n')
	check(t, err)
	address = strings.TrimSpace(address)
	conn, err := dbus.Connect(address)
	check(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return &Session{conn, []string{"DBUS_SESSION_BUS_ADDRESS=" + address}, t}
}

// AwaitName waits until a process on the session owns the name.
func (s *Session) AwaitName(name string) {
	s.t.Helper()
	Eventually(s.t, name+" on the bus", func() (owned bool) {
		check(s.t, s.BusObject().Call("org.freedesktop.DBus.NameHasOwner", 0, name).Store(&owned))
		return owned
	})
}

// StartKeyring runs an unlocked gnome-keyring on the session, in a temporary home.
func (s *Session) StartKeyring() {
	s.t.Helper()
	Need(s.t, "gnome-keyring-daemon", "gnome-keyring")
	home := s.t.TempDir()
	cmd := exec.Command("gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets")
	cmd.Env, cmd.Stdin = append([]string{"HOME=" + home, "XDG_RUNTIME_DIR=" + home}, s.Env...), strings.NewReader("password")
	Background(s.t, cmd)
	s.AwaitName("org.freedesktop.secrets")
}

// Background runs a command until the end of the test. The channel is closed if it exits sooner.
func Background(t testing.TB, cmd *exec.Cmd) <-chan struct{} {
	t.Helper()
	check(t, cmd.Start())
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Signal(os.Kill)
		<-exited
	})
	return exited
}
