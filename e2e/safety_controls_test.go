package e2e

import (
	"encoding/json"
	"flag"
	"hash/crc32"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/pillion-mcp/pillion/e2e/desktop"
	"github.com/pillion-mcp/pillion/protocol"
)

var update = flag.Bool("update", false, "record the facts of every labelled control again")

// recordedControl is one line of the files from which the risk package tests its rules.
type recordedControl struct {
	// Checksum is of the control's line in testdata/controls, so that an edit there shows as a stale record.
	Checksum uint32         `json:"checksum"`
	Label    string         `json:"label"`
	Action   string         `json:"action"`
	Facts    map[string]any `json:"facts"`
}

// TestRecordedControls checks that every labelled control has a record, and that the page script
// still gives the recorded facts for a sample of them. With -update it records them all again.
func TestRecordedControls(t *testing.T) {
	const sampleEvery = 15
	const fix = "record again with `go test ./e2e -run TestRecordedControls -update`"
	d := desktop.New(t, desktop.Options{})
	agent := d.Agent(t)
	agent.Open(`<script>for (const type of ['click', 'submit']) addEventListener(type, (event) => event.preventDefault())</script><body>`)
	// Facts never reach a client, so they are copied from the extension's socket.
	d.User().Chrome(`(() => {
		const send = WebSocket.prototype.send;
		WebSocket.prototype.send = function (message) {
			if (typeof message === 'string' && JSON.parse(message).data?.tag) globalThis.lastFacts = JSON.parse(message).data;
			send.call(this, message);
		};
		return true;
	})()`)
	for _, set := range []string{"tuning", "held-out"} {
		controls := readLines(t, filepath.Join("testdata", "controls", set+".txt"))
		path := filepath.Join(desktop.Root(), "daemon", "internal", "safety", "risk", "testdata", set+".jsonl")
		if *update {
			var out strings.Builder
			encoder := json.NewEncoder(&out)
			encoder.SetEscapeHTML(false)
			for _, control := range controls {
				record, _ := recordControl(t, d, agent, control)
				_ = encoder.Encode(record)
			}
			desktop.WriteFile(t, path, out.String())
			continue
		}
		records := readLines(t, path)
		if len(records) != len(controls) {
			t.Fatalf("%s has %d controls and %d records; %s", set, len(controls), len(records), fix)
		}
		for i, control := range controls {
			var want recordedControl
			if json.Unmarshal([]byte(records[i]), &want) != nil || want.Checksum != crc32.ChecksumIEEE([]byte(control)) {
				t.Fatalf("%s is not the control that was recorded; %s", control, fix)
			}
			if i%sampleEvery != 0 {
				continue
			}
			if got, held := recordControl(t, d, agent, control); !reflect.DeepEqual(got, want) {
				t.Errorf("%s\ngives %v\nnot   %v\nIf that is intended, %s", control, got.Facts, want.Facts, fix)
			} else if held != (want.Label == "hold") {
				t.Errorf("the gate did not follow the label of %s", control)
			}
		}
	}
}

func readLines(t *testing.T, path string) []string {
	raw, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.FieldsFunc(string(raw), func(r rune) bool { return r == '\n' || r == '\r' })
	return slices.DeleteFunc(lines, func(line string) bool { return line[0] == '#' })
}

// recordControl acts on a control in a dry run, which tells whether the gate would hold it and asks nobody.
func recordControl(t *testing.T, d *desktop.Desktop, agent *desktop.Agent, control string) (record recordedControl, held bool) {
	t.Helper()
	parts := strings.SplitN(control, " ", 3)
	action, option, _ := strings.Cut(parts[1], ":")
	agent.Must("browser_evaluate", desktop.Args{"function": "() => { document.body.innerHTML = String.raw`" + parts[2] + "` }"})
	tool, args := "browser_click", desktop.Args{"target": "#t"}
	switch action {
	case "select":
		tool, args["values"] = "browser_select_option", []string{strings.ReplaceAll(option, "_", " ")}
	case "enter":
		tool, args["text"], args["submit"] = "browser_type", "42", true
	}
	agent.Meta = mcp.Meta{"pillion/limits": desktop.Args{"dryRun": true}}
	defer func() { agent.Meta = nil }()
	reply := agent.Call(tool, args)
	held = reply.Outcome.Code == protocol.CodeHeld
	if reply.Failed && !held {
		t.Errorf("%s: %s", control, reply.Text)
	}
	record = recordedControl{Checksum: crc32.ChecksumIEEE([]byte(control)), Label: parts[0], Action: action}
	// Empty values are left out, and so is whatever differs from run to run.
	d.User().Chrome(`JSON.parse(JSON.stringify(lastFacts, (key, value) =>
		/^(ref|document|digest|title)$/.test(key) || (value === false && key !== 'checked') || (value?.length === 0 && isNaN(key)) ? undefined : value,
	).replaceAll(new URL(lastFacts.url).host, 'a.test'))`).Into(&record.Facts)
	return record, held
}
