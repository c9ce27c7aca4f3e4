// Package trajectory keeps the record of a task or of an MCP client's work: result.json, a picture
// for each step, and a report.
package trajectory

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/task/llm"
	"github.com/pillion-mcp/pillion/daemon/internal/task/recipe"
	"github.com/pillion-mcp/pillion/internal/files"
	"github.com/pillion-mcp/pillion/protocol"
)

// Version is the format of result.json.
const Version = 1

// Folder holds the records, in the data folder.
const Folder = "tasks"

// The parts of a record's folder.
const (
	ResultFile = "result.json"
	ReportFile = "report.html"
	// SnapshotFile holds the page on which the conditions were last tested.
	SnapshotFile = "snapshot.txt"
	picturesDir  = "trajectory"
)

// Reason says how a task ended.
type Reason string

// The ways in which a task ends.
const (
	Completed     Reason = "completed"
	Failed        Reason = "failed"
	Unverified    Reason = "unverified"
	HumanRejected Reason = "human_rejected"
	DryRun        Reason = "dry_run"
	MaxTurns      Reason = "max_turns_exceeded"
	Stuck         Reason = "stuck"
	Cancelled     Reason = "cancelled"
	Error         Reason = "error"
)

// Result is result.json. Its first fields follow the Online-Mind2Web layout.
type Result struct {
	Version       int      `json:"version"`
	TaskID        string   `json:"task_id"`
	Task          string   `json:"task"`
	Success       bool     `json:"success"`
	Verified      bool     `json:"verified"`
	Reason        Reason   `json:"reason"`
	Message       string   `json:"final_result_response"`
	Turns         int      `json:"turns"`
	ActionHistory []string `json:"action_history"`
	Thoughts      []string `json:"thoughts"`
	Screenshots   []string `json:"screenshots"`
	Metadata      Metadata `json:"metadata"`
	// Recipe and Steps are what a replay needs.
	Recipe recipe.Recipe `json:"recipe"`
	Steps  []Step        `json:"steps"`
}

// Metadata describes a run.
type Metadata struct {
	FinalURL   string    `json:"final_url"`
	FinalTitle string    `json:"final_title"`
	Model      string    `json:"model,omitempty"`
	Server     string    `json:"server,omitempty"`
	ReplayOf   string    `json:"replay_of,omitempty"`
	Started    time.Time `json:"started"`
	DurationMs int64     `json:"duration_ms"`
	Tokens     llm.Usage `json:"tokens"`
}

// Kind sorts steps.
type Kind string

// The kinds of step.
const (
	// KindStart opens the start page.
	KindStart Kind = "start"
	// KindAction may change a page; KindRead does not.
	KindAction Kind = "action"
	KindRead   Kind = "read"
	// KindApproval and KindHandover wait for the user.
	KindApproval Kind = "approval"
	KindHandover Kind = "handover"
	// KindNote is a turn that reached no browser, such as a claim of success.
	KindNote Kind = "note"
)

// Step is one call and what came of it.
type Step struct {
	Kind      Kind           `json:"kind"`
	Thought   string         `json:"thought,omitempty"`
	Tool      string         `json:"tool,omitempty"`
	Arguments map[string]any `json:"arguments,omitempty"`
	// Elements are what the call's targets stood for, in the order of Targets. An unknown one has no role.
	Elements []protocol.Element `json:"elements,omitempty"`
	// Actions word the call, one line for each element.
	Actions  []string                `json:"actions"`
	Outcome  string                  `json:"outcome"`
	Failed   bool                    `json:"failed,omitempty"`
	Approval protocol.ApprovalStatus `json:"approval,omitempty"`
	URL      string                  `json:"url,omitempty"`
	// Message is the alert or status that the call brought up.
	Message string `json:"message,omitempty"`
	Title   string `json:"title,omitempty"`
	// Tabs holds the id of the step's tab, and then those of the tabs that it opened.
	Tabs       []int  `json:"tabs,omitempty"`
	Screenshot string `json:"screenshot,omitempty"`
	DurationMs int64  `json:"duration_ms"`
}

// Load reads the record in a folder. The path of its result.json or its report will do too.
func Load(path string) (Result, error) {
	if name := filepath.Base(path); name == ResultFile || name == ReportFile {
		path = filepath.Dir(path)
	}
	path = filepath.Join(path, ResultFile)
	var result Result
	raw, err := os.ReadFile(path)
	if err != nil {
		return result, fmt.Errorf("%w; name the folder that a task wrote", err)
	}
	if raw, err = files.Decode(raw); err == nil {
		err = json.Unmarshal(raw, &result)
	}
	switch {
	case result.Version > Version:
		return result, fmt.Errorf("%s has format %d, and this Pillion reads up to %d; update Pillion", path, result.Version, Version)
	case err != nil:
		return result, fmt.Errorf("%s is damaged (%w); run the task again", path, err)
	case result.Version == 0 || result.TaskID == "":
		return result, fmt.Errorf("%s was not written by Pillion; name the folder that a task wrote", path)
	}
	return result, nil
}
