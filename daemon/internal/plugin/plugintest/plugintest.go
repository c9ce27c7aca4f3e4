// Package plugintest runs the steps in a plugin's plugin.test.json.
package plugintest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/plugin/manifest"
	"github.com/pillion-mcp/pillion/internal/files"
	"github.com/pillion-mcp/pillion/internal/loopback"
	"github.com/pillion-mcp/pillion/internal/printable"
)

// FileName is the name of the file of steps, in the plugin's folder.
const FileName = "plugin.test.json"

const format = 1

// Plan is what the file holds.
type Plan struct {
	Version int
	// Options replace the user's options of the same names.
	Options map[string]any
	Steps   []Step
}

// Step opens a page, calls a tool, or does one and then the other.
type Step struct {
	// Page is HTML to serve and open.
	Page      string
	Tool      string
	Arguments map[string]any
	// Expect is text that the reply must contain.
	Expect string
	Fails  bool
}

// Read reads the plan in a plugin's folder. With no file, the plan has no steps.
func Read(folder string) (plan Plan, err error) {
	text, err := files.ReadText(filepath.Join(folder, FileName))
	if errors.Is(err, fs.ErrNotExist) {
		return plan, nil
	}
	if err != nil {
		return plan, err
	}
	if err := manifest.DecodeJSON(FileName, text, &plan); err != nil {
		return plan, err
	}
	if plan.Version > format {
		return plan, fmt.Errorf("%s has version %d, and this Pillion reads up to %d; update Pillion", FileName, plan.Version, format)
	}
	// A misspelt "expect" would make a step that passes whatever happens.
	strict := json.NewDecoder(bytes.NewReader(text))
	strict.DisallowUnknownFields()
	if err := strict.Decode(&Plan{}); err != nil {
		return plan, fmt.Errorf("%s: %s; a step takes page, tool, arguments, expect and fails", FileName, strings.TrimPrefix(err.Error(), "json: "))
	}
	for n, step := range plan.Steps {
		if step.Page == "" && step.Tool == "" {
			return plan, fmt.Errorf("%s: step %d needs a page or a tool", FileName, n+1)
		}
	}
	return plan, nil
}

// Caller makes one call for the plan.
type Caller func(ctx context.Context, name string, arguments map[string]any) (dispatch.Result, error)

// Run takes the steps in order, prints how each went, and counts those that failed.
func (p Plan) Run(ctx context.Context, call Caller, out io.Writer) (failed int, err error) {
	origin, stop, err := loopback.Serve(http.HandlerFunc(p.servePage))
	if err != nil {
		return 0, err
	}
	defer stop()

	for n, step := range p.Steps {
		result, err := step.run(ctx, call, fmt.Sprintf("%s/%d", origin, n))
		if err != nil {
			return failed, err
		}
		verdict, fault := "ok  ", step.check(result)
		if fault != "" {
			verdict = "FAIL"
			failed++
		}
		fmt.Fprintf(out, "%s %d. %s%s\n", verdict, n+1, printable.Line(cmp.Or(step.Tool, "page")), fault)
		if fault != "" || step.Expect == "" && step.Tool != "" {
			fmt.Fprintln(out, "     "+strings.ReplaceAll(printable.Text(result.Text), "\n", "\n     "))
		}
	}
	return failed, nil
}

func (p Plan) servePage(w http.ResponseWriter, r *http.Request) {
	n, err := strconv.ParseUint(strings.TrimPrefix(r.URL.Path, "/"), 10, 31)
	if err != nil || int(n) >= len(p.Steps) {
		w.WriteHeader(http.StatusNoContent)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	fmt.Fprint(w, "<!doctype html>", p.Steps[n].Page)
}

func (s Step) run(ctx context.Context, call Caller, address string) (result dispatch.Result, err error) {
	if s.Page != "" {
		if result, err = call(ctx, "browser_navigate", map[string]any{"url": address}); err != nil || s.Tool == "" {
			return result, err
		}
		if result.IsError {
			return result, fmt.Errorf("the page did not open: %s", result.Text)
		}
	}
	return call(ctx, s.Tool, s.Arguments)
}

func (s Step) check(result dispatch.Result) string {
	switch {
	case result.IsError && !s.Fails:
		return ": it failed"
	case !result.IsError && s.Fails:
		return ": it should have failed"
	case !strings.Contains(result.Text, s.Expect):
		return fmt.Sprintf(": the reply lacks %q", s.Expect)
	}
	return ""
}
