package runner_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/task/trajectory"
	sm "github.com/pillion-mcp/pillion/internal/scriptedmodel"
	"github.com/pillion-mcp/pillion/protocol"
)

func TestARunIsVerifiedAndCounted(t *testing.T) {
	result := newRig(t, sm.Use("browser_type", "index", 0, "text", "too dear"), finish, succeed).ends(trajectory.Completed, 1, "input Reason", "button Finish")
	if want := []string{"<Reason textbox> -> TYPE: too dear", "<Finish button> -> CLICK"}; !result.Verified || !slices.Equal(result.ActionHistory, want) {
		t.Errorf("%+v", result)
	}
	if tokens := result.Metadata.Tokens; result.Turns != 3 || len(result.Thoughts) != 3 || tokens.Input != 3*sm.InputTokens || tokens.Output != 3*sm.OutputTokens {
		t.Errorf("%+v", result)
	}
}

func TestClaimsOfSuccess(t *testing.T) {
	r := newRig(t, succeed, finish, succeed)
	r.ends(trajectory.Completed, 1, "button Finish")
	r.told(2, "Not accepted", "title = 'cancelled'")

	newRig(t, succeed).ends(trajectory.Unverified, 0)
	newRig(t, succeed, giveUp).ends(trajectory.Failed, 0)

	r = newRig(t, finish, succeed)
	r.Recipe.Failure = []config.Condition{{Element: "home"}}
	r.ends(trajectory.Unverified, 1, "button Finish")

	r = newRig(t, succeed)
	r.Recipe.Success = nil
	if result := r.ends(trajectory.Completed, 0); result.Verified || !result.Success {
		t.Errorf("a goal with no conditions: %+v", result)
	}
}

func TestBadCallsAreAnsweredAndNotSent(t *testing.T) {
	two := sm.Turn{Calls: slices.Concat(sm.Use("browser_scroll").Calls, finish.Calls)}
	broken := sm.Turn{Calls: []sm.Call{{Tool: "browser_click", Arguments: `{"index":`}}}
	r := newRig(t, sm.Use("teleport"), sm.Use("browser_click", "index", "one"), broken, sm.Turn{Cut: true, Calls: finish.Calls}, two, giveUp)
	r.ends(trajectory.Failed, 0, "browser_scroll")
	r.told(2, `no tool named "teleport"`)
	r.told(3, "index: got string, want integer")
	r.told(4, "must be a JSON object")
	r.told(5, "Not run")
	r.told(6, "Did browser_scroll", "one tool a turn")
}

func TestTheStepsOfABatchStayInItsTab(t *testing.T) {
	steps := []map[string]any{{"tool": "browser_scroll"}, {"tool": "browser_scroll", "arguments": map[string]any{"tab": 9}}}
	result := newRig(t, sm.Use("browser_batch", "tab", 7, "steps", steps), giveUp).ends(trajectory.Failed, 0, "browser_scroll", "browser_scroll")
	if got := fmt.Sprint(result.Steps[1].Arguments, result.Steps[2].Arguments); got != "map[tab:7] map[tab:9]" {
		t.Errorf("the steps had %s", got)
	}
}

func TestAModelThatGetsNowhereIsStopped(t *testing.T) {
	r := newRig(t, sm.Turn{Text: "Hmm."})
	r.ends(trajectory.Stuck, 0)
	r.told(2, "Call exactly one tool")

	r = newRig(t, sm.Turn{Text: "Let me think", Cut: true})
	if result := r.ends(trajectory.Stuck, 0); !strings.Contains(result.Message, "length limit") {
		t.Errorf("ended with %q", result.Message)
	}
	r.told(2, "cut off")

	help := sm.Use("browser_click", "index", 2)
	r = newRig(t, slices.Repeat([]sm.Turn{look, help}, 10)...)
	r.ends(trajectory.Stuck, 0, slices.Repeat([]string{"button Help"}, 4)...)
	r.told(6, "You keep making this step")

	r = newRig(t, look)
	r.MaxTurns = 2
	r.ends(trajectory.MaxTurns, 0)
	r.told(2, "your last")

	newRig(t, sm.Turn{Status: 401}).ends(trajectory.Error, 0)
}

func TestAFullContextStartsAfreshWithTheStepsSoFar(t *testing.T) {
	full := sm.Turn{Status: 400, Text: "context_length_exceeded"}
	r := newRig(t, finish, full, succeed)
	r.ends(trajectory.Completed, 1, "button Finish")
	r.told(3, "Task: Cancel.", "<Finish button> -> CLICK", `"Cancelled"`)
	newRig(t, full).ends(trajectory.Error, 0)
}

func TestOnlyReadsAreRetried(t *testing.T) {
	r := newRig(t, sm.Use("browser_click", "index", 2), giveUp)
	r.server.silences = map[string]int{"browser_get_state": 2, "browser_click": 1}
	r.ends(trajectory.Failed, 0, "button Help")
	r.told(1, "interactive_elements")
	r.told(2, "outcome is unknown")
}

func TestWhateverCouldPressACheckpointIsHeld(t *testing.T) {
	for _, turn := range []sm.Turn{
		finish, sm.Use("browser_click", "coordinate_x", 5), sm.Use("browser_type", "index", 0, "submit", true), sm.Use("run_agent", "task", "cancel"),
		sm.Use("browser_click", "index", 1, "accept", false), sm.Use("browser_click", "coordinate_x", 5, "key", "a"), sm.Use("browser_click", "index", 2, "coordinate_x", 5),
		sm.Use("browser_navigate", "url", "javascript:leave()"), sm.Use("request_human_approval", "action", "Leave", "reason", "It is final."),
	} {
		t.Run(fmt.Sprint(turn.Calls), func(t *testing.T) {
			r := newRig(t, turn, finish)
			r.answer = protocol.ApprovalDenied
			r.ends(trajectory.HumanRejected, 1)
			r = newRig(t, turn, finish)
			r.DryRun = true
			r.ends(trajectory.DryRun, 0)
		})
	}
}

func TestACheckpointGoesByThePagesOwnAddress(t *testing.T) {
	r := newRig(t, sm.Use("browser_click", "index", 1, "url", "http://elsewhere.test"))
	r.Recipe.Checkpoints, r.answer = []config.Condition{{Element: "finish", URL: "account"}}, protocol.ApprovalDenied
	r.ends(trajectory.HumanRejected, 1)
}

func TestRiskyActionsAreHeldWithNoCheckpoint(t *testing.T) {
	r := newRig(t, sm.Use("browser_click", "index", 0), sm.Use("browser_click", "index", 1))
	r.Recipe.Checkpoints, r.server.controls, r.DryRun = nil, []string{"a Settings", "button Delete account"}, true
	r.ends(trajectory.DryRun, 0, "a Settings")
}

func TestAnApprovalCoversOnlyThePageThatWasShown(t *testing.T) {
	r := newRig(t, finish, giveUp)
	r.meanwhile = func() { r.server.controls[1] = "button Finish and pay" }
	r.ends(trajectory.Failed, 2, "button Finish and pay")
}

func TestALoginGoesToTheUser(t *testing.T) {
	r := newRig(t, giveUp, finish, succeed)
	account := r.server.controls
	r.server.title, r.server.controls = "Login", []string{"input Password"}
	r.meanwhile = func() { r.server.title, r.server.controls = "Account", account }
	r.ends(trajectory.Completed, 2, "button Finish")
	if first := r.questions[0]; first.Kind != protocol.AskHandover || first.URL != "http://a.test/Login" {
		t.Errorf("asked %+v", first)
	}

	r = newRig(t, sm.Use("request_handover", "reason", "Sign in."))
	r.Unattended = true
	r.ends(trajectory.Failed, 0)
}

func TestAPasswordThatTheTaskTypesIsNotRecorded(t *testing.T) {
	r := newRig(t, sm.Use("browser_type", "index", 0, "text", "hunter2"), succeed)
	r.Recipe.Goal, r.Recipe.Success, r.server.controls = "Sign in with hunter2.", nil, []string{"input Password"}
	result := r.ends(trajectory.Completed, 0, "input Password")
	if text := fmt.Sprint(result); strings.Contains(text, "hunter2") {
		t.Error(text)
	}
	r = newRig(t, giveUp)
	r.Replay, r.Model = &result, nil
	if replayed := r.ends(trajectory.Failed, 0); !strings.Contains(replayed.Message, "{{secret:NAME}}") {
		t.Error(replayed.Message)
	}
}

func TestCancellingKeepsTheRecord(t *testing.T) {
	r := newRig(t, sm.Use("browser_click", "index", 2), finish)
	ctx, cancel := context.WithCancel(t.Context())
	r.meanwhile = cancel
	_, _ = r.Run(ctx)
	if kept, err := trajectory.Load(r.Dir); err != nil || kept.Reason != trajectory.Cancelled || !slices.Equal(kept.ActionHistory, []string{"<Help button> -> CLICK"}) {
		t.Errorf("%+v, %v", kept, err)
	}
}

func TestReplay(t *testing.T) {
	approval := sm.Use("request_human_approval", "action", "Leave", "reason", "It is final.")
	record := newRig(t, look, approval, finish, succeed).ends(trajectory.Completed, 2, "button Finish")
	again := func(controls ...string) *rig {
		r := newRig(t, sm.Use("browser_click", "index", 0), succeed)
		r.Replay, r.server.controls = &record, controls
		return r
	}

	r := again("a New", "input Reason", "button Finish")
	if result := r.ends(trajectory.Completed, 2, "button Finish"); !result.Verified || len(r.model.Requests()) != 0 {
		t.Errorf("%+v", result)
	}

	r = again("button Finish", "button Finish")
	r.Model = nil
	if result := r.ends(trajectory.Failed, 1); !strings.Contains(result.Message, "2 elements match") {
		t.Error(result.Message)
	}

	r = again("button Finish", "button Finish")
	r.ends(trajectory.Completed, 2, "button Finish")
	r.told(1, "2 elements match")

	r = again("button Finish")
	r.Recipe.Success = []config.Condition{{Title: "goodbye"}}
	r.ends(trajectory.Unverified, 2, "button Finish")
}
