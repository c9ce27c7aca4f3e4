package trajectory_test

import (
	"bytes"
	"encoding/json"
	"image"
	"image/jpeg"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/task/trajectory"
	"github.com/pillion-mcp/pillion/protocol"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestActionsAreWordedFromThePagesFacts(t *testing.T) {
	field, secret := &protocol.Element{Role: "textbox", Name: "Reason"}, protocol.Outcome{Element: &protocol.Element{Role: "textbox", Name: "PIN"}, Sensitive: true}
	for _, c := range []struct {
		tool, arguments string
		outcome         protocol.Outcome
		want            string
	}{
		{"browser_type", `{"target":"e1","text":"too\ndear"}`, protocol.Outcome{Element: field}, "<Reason textbox> -> TYPE: too dear"},
		{"browser_navigate", `{"url":"http://a.test"}`, protocol.Outcome{}, "<page> -> NAVIGATE: http://a.test"},
		{"browser_tabs", `{"action":"select","index":4}`, protocol.Outcome{}, "<page> -> TABS: select"},
		{"browser_drag", `{"startTarget":"e1","endTarget":"e2"}`, protocol.Outcome{Element: field, Destination: secret.Element}, "<Reason textbox> -> DRAG: <PIN textbox>"},
		{"browser_type", `{"target":"e1","text":"1234"}`, secret, "<PIN textbox> -> TYPE: [masked]"},
		{"browser_press_key", `{"key":"7"}`, secret, "<PIN textbox> -> PRESS: [masked]"},
		{"browser_type", `{"target":"e1","text":"{{secret:pin}}"}`, secret, "<PIN textbox> -> TYPE: {{secret:pin}}"},
		{"browser_type", `{"target":"e9","text":"field unknown"}`, protocol.Outcome{}, "<e9> -> TYPE: [masked]"},
		{
			"browser_fill_form", `{"fields":[{"target":"e1","value":"x"},{"target":"e2","value":"1234"},{"target":"e3","value":"unreached"}]}`,
			protocol.Outcome{Steps: []protocol.Outcome{{Element: field}, secret}}, "<Reason textbox> -> TYPE: x|<PIN textbox> -> TYPE: [masked]|<e3> -> TYPE: [masked]",
		},
	} {
		var arguments map[string]any
		must(0, json.Unmarshal([]byte(c.arguments), &arguments))
		step, _ := trajectory.Describe(trajectory.KindAction, c.tool, arguments, dispatch.Result{Text: c.arguments, Outcome: &c.outcome})
		if got := strings.Join(step.Actions, "|"); got != c.want || strings.Contains(step.Outcome, "field unknown") {
			t.Errorf("got %q, want %q, with the outcome %s", got, c.want, step.Outcome)
		}
		if bytes.Contains(must(json.Marshal(arguments)), []byte(trajectory.Masked)) {
			t.Errorf("the call's own arguments were masked: %v", arguments)
		}
	}
}

func TestARecordHoldsNoSecretAndNoMarkup(t *testing.T) {
	const password, markup = `p@ss "w0rd"`, `<script>alert(1)</script>`
	dir := t.TempDir()
	var picture bytes.Buffer
	must(0, jpeg.Encode(&picture, image.NewGray(image.Rect(0, 0, 2, 2)), nil))
	record := must(trajectory.Start(dir, trajectory.Result{TaskID: "one", Task: "Sign in with " + password + markup}))
	must(record.Add(trajectory.Step{Thought: "I will type " + password, Outcome: markup, URL: "javascript:x?p=p%40ss+%22w0rd%22"}, picture.Bytes()))
	record.Hide(password)
	record.KeepSnapshot(`- textbox: "p@ss \"w0rd\""`)
	result := must(record.Finish(trajectory.Completed, markup))

	for _, name := range []string{trajectory.ResultFile, trajectory.ReportFile, trajectory.SnapshotFile} {
		if text := string(must(os.ReadFile(filepath.Join(dir, name)))); strings.Contains(text, "w0rd") || !strings.Contains(text, trajectory.Masked) {
			t.Errorf("%s holds:\n%s", name, text)
		}
	}
	if report := string(must(os.ReadFile(filepath.Join(dir, trajectory.ReportFile)))); strings.Contains(report, "<script") || !strings.Contains(report, `src="data:image/png;base64,iVBOR`) {
		t.Errorf("the report is:\n%s", report)
	}
	if !slices.Equal(result.Screenshots, []string{"trajectory/step_000.png"}) {
		t.Errorf("screenshots = %q", result.Screenshots)
	}
}

func TestNothingInTheFolderIsLost(t *testing.T) {
	dir := t.TempDir()
	must(must(trajectory.Start(dir, trajectory.Result{TaskID: "one"})).Finish(trajectory.Completed, ""))
	must(trajectory.Start(dir, trajectory.Result{TaskID: "two"}))
	if earlier, now := must(trajectory.Load(filepath.Join(dir, "earlier", "one"))), must(trajectory.Load(dir)); !earlier.Success || now.TaskID != "two" || now.Success {
		t.Errorf("earlier = %+v, now = %+v", earlier, now)
	}
	for content, want := range map[string]string{`{"mine": 1}`: "not written by Pillion", `{"version": 9}`: "update Pillion", `{"vers`: "damaged"} {
		must(0, os.WriteFile(filepath.Join(dir, trajectory.ResultFile), []byte(content), 0o600))
		if _, err := trajectory.Load(dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", content, err)
		}
		if _, err := trajectory.Start(dir, trajectory.Result{}); err == nil || string(must(os.ReadFile(filepath.Join(dir, trajectory.ResultFile)))) != content {
			t.Errorf("%s was replaced: %v", content, err)
		}
	}
}
