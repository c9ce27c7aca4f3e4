package command

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/mcp"
	"github.com/pillion-mcp/pillion/internal/files"
)

// ErrHeadlessAlone refuses --headless without --isolated.
var ErrHeadlessAlone = errors.New("--headless is for a throwaway browser; add --isolated")

// Interactive reports whether a person can see a question and type its answer.
func Interactive() bool {
	return term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stderr.Fd()))
}

// ReadLine waits for a line on standard input. It returns "" if ctx ends first.
func ReadLine(ctx context.Context) string {
	lines := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		lines <- strings.TrimSpace(line)
	}()
	select {
	case line := <-lines:
		return line
	case <-ctx.Done():
		return ""
	}
}

// ReadArguments decodes a tool's arguments from JSON, which with "-" comes from standard input.
func ReadArguments(text string) (arguments map[string]any, err error) {
	if text == "-" {
		raw, err := io.ReadAll(io.LimitReader(os.Stdin, mcp.MaxMessageBytes+1))
		if err != nil {
			return nil, err
		}
		if len(raw) > mcp.MaxMessageBytes {
			return nil, fmt.Errorf("the arguments are over the limit of %d MiB; send less at a time", dispatch.MaxArgumentBytes>>20)
		}
		if raw, err = files.Decode(raw); err != nil {
			return nil, err
		}
		text = string(raw)
	}
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	if err := json.Unmarshal([]byte(text), &arguments); err != nil {
		return nil, fmt.Errorf(`the arguments are not a JSON object (%w); write them like '{"url": "https://example.com"}'`, err)
	}
	return arguments, nil
}
