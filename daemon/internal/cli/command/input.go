package command

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"

	"golang.org/x/term"

	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/task/trajectory"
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

// ReadText returns the text of a file or, for "-", of standard input. It refuses more than limit bytes.
func ReadText(path string, limit int) (string, error) {
	source := os.Stdin
	if path != "-" {
		var err error
		if source, err = os.Open(path); err != nil {
			return "", err
		}
		defer func() { _ = source.Close() }()
	}
	raw, err := io.ReadAll(io.LimitReader(source, int64(limit)+1))
	if err != nil {
		return "", err
	}
	if len(raw) > limit {
		return "", fmt.Errorf("the input is over the limit of %s; send less at a time", render.Size(int64(limit)))
	}
	raw, err = files.Decode(raw)
	return string(raw), err
}

// ReadArguments decodes a tool's arguments from JSON, which with "-" comes from standard input.
func ReadArguments(text string) (arguments map[string]any, err error) {
	if text == "-" {
		if text, err = ReadText(text, mcp.MaxMessageBytes); err != nil {
			return nil, err
		}
	}
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	if err := json.Unmarshal([]byte(text), &arguments); err != nil {
		if strings.Contains(text, ":") && !strings.Contains(text, `"`) && runtime.GOOS == "windows" {
			return nil, errors.New(`the arguments have no double quotes, which JSON needs and Windows PowerShell removes; ` +
				`write - in their place and pipe them in, as in: '{"url": "https://example.com"}' | pillion call browser_navigate -`)
		}
		return nil, fmt.Errorf(`the arguments are not a JSON object (%w); write them like '{"url": "https://example.com"}'`, err)
	}
	return arguments, nil
}

// ParseSettings reads the NAME=VALUE pairs of --set.
func ParseSettings(pairs []string) (map[string]string, error) {
	variables := map[string]string{}
	for _, pair := range pairs {
		name, value, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, fmt.Errorf("--set %.80q has no value; write it as NAME=VALUE", pair)
		}
		variables[strings.TrimSpace(name)] = value
	}
	return variables, nil
}

// LoadRecord reads a record by its folder or its id.
func LoadRecord(c *Context, folderOrID string) (trajectory.Result, error) {
	record, err := trajectory.Load(folderOrID)
	if err != nil {
		if byID, idErr := trajectory.Load(c.Home.Path(trajectory.Folder, folderOrID)); idErr == nil {
			return byID, nil
		}
	}
	return record, err
}
