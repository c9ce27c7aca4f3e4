package setupcmd

import (
	"context"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"github.com/pillion-mcp/pillion/internal/detach"
)

// copyToClipboard reports whether one of the system's clipboard programs took the text. The clipboard
// libraries search the PATH whenever the program starts, which every command and sandbox would pay for.
func copyToClipboard(ctx context.Context, text string) bool {
	programs := [][]string{{"wl-copy"}, {"xclip", "-selection", "clipboard"}, {"xsel", "--input", "--clipboard"}}
	switch runtime.GOOS {
	case "darwin":
		programs = [][]string{{"pbcopy"}}
	case "windows": // Standard input would be read in the console's code page.
		programs = [][]string{{"powershell", "-NoProfile", "-NonInteractive", "-Command", "Set-Clipboard -Value $env:PILLION_COPY"}}
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	for _, program := range programs {
		cmd := exec.CommandContext(ctx, program[0], program[1:]...)
		cmd.Stdin, cmd.Env = strings.NewReader(text), append(cmd.Environ(), "PILLION_COPY="+text)
		// On Linux the program stays behind to serve the text, and must outlive a Ctrl+C here.
		if exited, err := detach.Start(cmd); err == nil {
			if <-exited; cmd.ProcessState.Success() {
				return true
			}
		}
	}
	return false
}

// pathShortcut says how to get the system's folder picker to take a path.
func pathShortcut() string {
	switch runtime.GOOS {
	case "darwin":
		return "Press Cmd+Shift+G there"
	case "windows":
		return "Click its Folder box"
	}
	return "Press Ctrl+L there"
}
