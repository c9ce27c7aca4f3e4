package desktop

import (
	"bufio"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// Screen is a private X display with a window manager, on which keys and clicks are real.
type Screen struct {
	env []string
	t   testing.TB
}

// NewScreen starts a screen that lasts until the end of the test.
func NewScreen(t testing.TB) *Screen {
	t.Helper()
	for program, packages := range map[string]string{"Xvfb": "xvfb", "openbox": "openbox", "xdotool": "xdotool"} {
		Need(t, program, packages)
	}
	s := &Screen{t: t}
	server := s.command("Xvfb", "-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", "1400x900x24")
	output, err := server.StdoutPipe()
	check(t, err)
	s.start(server)
	number, err := bufio.NewReader(output).ReadString('\n')
	check(t, err)
	s.env = []string{"DISPLAY=:" + strings.TrimSpace(number), "WAYLAND_DISPLAY=", "XDG_SESSION_TYPE=x11"}
	s.start(s.command("openbox", "--sm-disable"))
	Eventually(t, "the window manager", func() bool { return s.command("xdotool", "get_num_desktops").Run() == nil })
	return s
}

func (s *Screen) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Env = append(os.Environ(), s.env...)
	return cmd
}

func (s *Screen) start(cmd *exec.Cmd) {
	s.t.Helper()
	check(s.t, cmd.Start())
	s.t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		_ = cmd.Wait()
	})
}

// Type presses the keys of text, one each interval, in whichever window has the focus. It returns at once, with a
// function that waits for the last key.
func (s *Screen) Type(text string, interval time.Duration) (wait func()) {
	s.t.Helper()
	// xdotool spends half of its delay on each key.
	cmd := s.command("xdotool", "type", "--delay", strconv.FormatInt(2*interval.Milliseconds(), 10), text)
	check(s.t, cmd.Start())
	return func() { check(s.t, cmd.Wait()) }
}

// Click clicks at a point of the screen.
func (s *Screen) Click(x, y int) {
	s.t.Helper()
	check(s.t, s.command("xdotool", "mousemove", strconv.Itoa(x), strconv.Itoa(y), "click", "1").Run())
}
