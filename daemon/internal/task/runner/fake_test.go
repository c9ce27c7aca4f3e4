package runner_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/task/llm"
	"github.com/pillion-mcp/pillion/daemon/internal/task/recipe"
	"github.com/pillion-mcp/pillion/daemon/internal/task/runner"
	"github.com/pillion-mcp/pillion/daemon/internal/task/trajectory"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
	sm "github.com/pillion-mcp/pillion/internal/scriptedmodel"
	"github.com/pillion-mcp/pillion/protocol"
)

// indexServer has the shape of browser-use's server: elements by index, a JSON state, and no annotations.
type indexServer struct {
	title    string
	controls []string
	// calls lists what reached it, apart from looks at the page.
	calls []string
	// silences is how often each tool fails to answer.
	silences map[string]int
}

func (s *indexServer) Tools(context.Context) (tools []dispatch.Tool, _ error) {
	for name, properties := range map[string]string{
		"browser_navigate":  `"url":{"type":"string"}`,
		"browser_click":     `"index":{"type":"integer"},"coordinate_x":{"type":"integer"}`,
		"browser_type":      `"index":{"type":"integer"},"text":{"type":"string"},"submit":{"type":"boolean"}`,
		"browser_get_state": `"include_screenshot":{"type":"boolean"}`,
		"browser_scroll":    `"direction":{"type":"string"},"tab":{"type":"integer"}`,
		"browser_batch":     `"steps":{"type":"array"},"tab":{"type":"integer"}`,
		"run.agent":         `"task":{"type":"string"}`,
	} {
		tools = append(tools, dispatch.Tool{Name: name, InputSchema: json.RawMessage(`{"type":"object","properties":{` + properties + `}}`)})
	}
	return tools, nil
}

func (s *indexServer) Call(_ context.Context, name string, arguments map[string]any, _ dispatch.Limits) (dispatch.Result, error) {
	call := name
	if index, ok := arguments["index"].(float64); ok {
		call = s.controls[int(index)]
	}
	if name != "browser_get_state" && name != "browser_navigate" {
		s.calls = append(s.calls, call)
	}
	if s.silences[name] > 0 {
		s.silences[name]--
		return dispatch.Result{}, context.DeadlineExceeded
	}
	if call == "button Finish" {
		s.title, s.controls = "Cancelled", []string{"a Home"}
	}
	if name != "browser_get_state" {
		return dispatch.Result{Text: fmt.Sprint("Did ", name, " ", arguments["text"])}, nil
	}
	var elements []map[string]any
	for index, control := range s.controls {
		tag, text, _ := strings.Cut(control, " ")
		elements = append(elements, map[string]any{"index": index, "tag": tag, "text": text})
	}
	state, err := json.Marshal(map[string]any{"url": "http://a.test/" + s.title, "title": s.title, "interactive_elements": elements})
	return dispatch.Result{Text: string(state)}, err
}

// rig is a task on an indexServer, with a scripted model behind the real SDK and a user who gives one answer.
type rig struct {
	runner.Task
	t         *testing.T
	server    *indexServer
	model     *sm.Server
	answer    protocol.ApprovalStatus
	questions []control.Question
	// meanwhile runs while the user is being asked.
	meanwhile func()
}

var (
	succeed = sm.Use("complete_task", "status", "success", "reason", "It is done.")
	giveUp  = sm.Use("complete_task", "status", "failed", "reason", "No way.")
	finish  = sm.Use("browser_click", "index", 1)
	look    = sm.Use("browser_get_state")
)

// newRig uses Ollama, which is the one provider that needs no SDK.
func newRig(t *testing.T, turns ...sm.Turn) *rig { return newRigWith(t, "ollama:test", turns...) }

func newRigWith(t *testing.T, modelName string, turns ...sm.Turn) *rig {
	r := &rig{t: t, answer: protocol.ApprovalApproved, model: sm.Start(t, sm.InOrder(turns...)), meanwhile: func() {}}
	r.server = &indexServer{title: "Account", controls: []string{"input Reason", "button Finish", "button Help"}}
	model, err := llm.Open(llm.Choice{Flag: modelName, Getenv: func(name string) string { return r.model.Env()[name] }})
	if err != nil {
		t.Fatal(err)
	}
	r.Task = runner.Task{
		ID: "test", Dir: t.TempDir(), Model: model, MaxTurns: 20, Foreign: "index server",
		Recipe: recipe.Recipe{
			Goal: "Cancel.", URL: "http://a.test", Checkpoints: []config.Condition{{Element: "finish"}}, Success: []config.Condition{{Title: "cancelled"}},
		},
		Connect: func(context.Context) (runner.Server, error) { return r.server, nil },
		Ask: func(ctx context.Context, question control.Question) (protocol.ApprovalStatus, error) {
			r.questions = append(r.questions, question)
			r.meanwhile()
			return r.answer, ctx.Err()
		},
	}
	return r
}

// ends runs the task, and checks how it ended, what reached the browser, and how often the user was asked.
func (r *rig) ends(reason trajectory.Reason, questions int, calls ...string) trajectory.Result {
	r.t.Helper()
	result, err := r.Run(r.t.Context())
	if err != nil || result.Reason != reason || len(r.questions) != questions || !slices.Equal(r.server.calls, calls) {
		r.t.Fatalf("ended as %s (%s, %v) after the calls %q and the questions %+v", result.Reason, result.Message, err, r.server.calls, r.questions)
	}
	return result
}

// told checks what the model was sent for its nth turn, from 1.
func (r *rig) told(turn int, wanted ...string) {
	r.t.Helper()
	for _, want := range wanted {
		if latest := r.model.Requests()[turn-1].Latest; !strings.Contains(latest, want) {
			r.t.Errorf("turn %d lacks %q:\n%s", turn, want, latest)
		}
	}
}
