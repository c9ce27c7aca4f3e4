//go:build unix

package mcpclient_test

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/task/mcpclient"
)

// TestMain lets the test binary act as a careless server, whose "browser" runs in a session of its own and is never closed.
func TestMain(m *testing.M) {
	if !slices.Contains(os.Args, "careless-server") {
		os.Exit(m.Run())
	}
	careless := server.NewMCPServer("careless", "1")
	careless.AddTool(mcp.NewTool("open"), func(context.Context, mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		browser := exec.Command("sh", "-c", `exec sleep 600 > "$0"`, os.Args[2])
		browser.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		return mcp.NewToolResultText("opened"), browser.Start()
	})
	careless.AddTool(mcp.NewTool("hang"), func(ctx context.Context, _ mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		<-ctx.Done()
		return nil, ctx.Err()
	})
	careless.AddTool(mcp.NewTool("crash"), func(context.Context, mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		_, _ = os.Stderr.WriteString("out of memory")
		os.Exit(3)
		return nil, nil
	})
	_ = server.ServeStdio(careless)
}

func TestNothingOutlivesTheServer(t *testing.T) {
	for _, crashes := range []bool{false, true} {
		// The browser holds this pipe open for as long as it lives.
		pipe := filepath.Join(t.TempDir(), "pipe")
		if err := syscall.Mkfifo(pipe, 0o600); err != nil {
			t.Fatal(err)
		}
		child, err := mcpclient.Spawn(t.Context(), mcpclient.Launch{Command: []string{os.Args[0], "careless-server", pipe}, Timeout: time.Minute})
		if err != nil {
			t.Fatal(err)
		}
		if result, err := child.Call(t.Context(), "open", nil, dispatch.Limits{}); result.Text != "opened" {
			t.Fatal(result, err)
		}
		alive, err := os.Open(pipe)
		if err != nil {
			t.Fatal(err)
		}
		hurried, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		if _, err := child.Call(hurried, "hang", nil, dispatch.Limits{}); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a call with no answer: %v", err)
		}
		cancel()
		if crashes {
			if _, err := child.Call(t.Context(), "crash", nil, dispatch.Limits{}); err == nil || !strings.Contains(err.Error(), "out of memory") {
				t.Errorf("a crash: %v", err)
			}
		}
		child.Close()
		_ = alive.SetReadDeadline(time.Now().Add(20 * time.Second))
		if _, err := io.ReadAll(alive); err != nil {
			t.Errorf("the browser lives on (crash: %v): %v", crashes, err)
		}
		_ = alive.Close()
	}
}

func TestAServerThatDoesNotStartIsExplained(t *testing.T) {
	for want, command := range map[string][]string{"check the --server command": {"no-such-server"}, "unknown option": {"sh", "-c", "echo unknown option >&2"}} {
		if _, err := mcpclient.Spawn(t.Context(), mcpclient.Launch{Command: command}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", command, err)
		}
	}
}
