package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/pillion-mcp/pillion/e2e/desktop"
	"github.com/pillion-mcp/pillion/protocol"
)

// TestRiskyControls measures misses and needless prompts. A dry run tells what the gate would hold, and asks nobody.
func TestRiskyControls(t *testing.T) {
	for _, set := range []struct {
		file                   string
		maxMisses, maxNeedless int
	}{{"tuning.txt", 0, 0}, {"held-out.txt", 0, 0}} {
		t.Run(set.file, func(t *testing.T) {
			raw, err := os.ReadFile(filepath.Join("testdata", "controls", set.file))
			if err != nil {
				t.Fatal(err)
			}
			total, wrong := judgeControls(t, strings.Split(strings.TrimSpace(string(raw)), "\n"))
			t.Logf("missed %d of %d risky controls; asked needlessly about %d of %d harmless ones", wrong["hold"], total["hold"], wrong["pass"], total["pass"])
			if wrong["hold"] > set.maxMisses || wrong["pass"] > set.maxNeedless {
				t.Errorf("docs/internals/evaluations.md promises at most %d misses and %d needless prompts", set.maxMisses, set.maxNeedless)
			}
		})
	}
}

// judgeControls counts the controls and the gate's mistakes, by label. A click mostly waits for frames, so several tabs share the work.
func judgeControls(t *testing.T, lines []string) (total, wrong map[string]int) {
	const tabs = 4
	total, wrong = map[string]int{}, map[string]int{}
	var counting sync.Mutex
	var group sync.WaitGroup
	for share := range slices.Chunk(lines, len(lines)/tabs+1) {
		group.Go(func() {
			t.Run("tab", func(t *testing.T) {
				agent := desktop.Shared(t).Agent(t)
				agent.Open(`<script>for (const type of ['click', 'submit']) addEventListener(type, (event) => event.preventDefault())</script><body>`)
				for _, line := range share {
					label, control, _ := strings.Cut(strings.TrimSpace(line), " ")
					if label == "#" {
						continue
					}
					isWrong := wouldHold(t, agent, control) != (label == "hold")
					counting.Lock()
					total[label]++
					if isWrong {
						wrong[label]++
						t.Logf("should %s: %s", label, control)
					}
					counting.Unlock()
				}
			})
		})
	}
	group.Wait()
	return total, wrong
}

func wouldHold(t *testing.T, agent *desktop.Agent, control string) bool {
	t.Helper()
	action, html, _ := strings.Cut(control, " ")
	agent.Must("browser_evaluate", desktop.Args{"function": "() => { document.body.innerHTML = String.raw`" + html + "` }"})
	tool, args := "browser_click", desktop.Args{"target": "#t"}
	if option, ok := strings.CutPrefix(action, "select:"); ok {
		tool, args["values"] = "browser_select_option", []string{strings.ReplaceAll(option, "_", " ")}
	} else if action == "enter" {
		tool, args["text"], args["submit"] = "browser_type", "42", true
	}
	agent.Meta = mcp.Meta{"pillion/limits": desktop.Args{"dryRun": true}}
	defer func() { agent.Meta = nil }()
	reply := agent.Call(tool, args)
	if reply.Failed && reply.Outcome.Code != protocol.CodeHeld {
		t.Errorf("%s: %s", control, reply.Text)
	}
	return reply.Outcome.Code == protocol.CodeHeld
}
