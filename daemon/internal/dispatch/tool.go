// Package dispatch defines tools, calls, results, middleware and events, and carries each call to its tool.
package dispatch

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/protocol"
)

// The toolsets. All but Tasks are on by default.
const (
	SetRead    = "read"
	SetAct     = "act"
	SetDebug   = "debug"
	SetPlugins = "plugins"
	SetTasks   = "tasks"
)

// Gating declares how a tool meets the gate. The registry refuses a tool that leaves it out, and Call.MayAct holds a tool to it.
type Gating string

// The ways to meet the gate.
const (
	// GateSites is for a tool that changes nothing on a page: the site rules apply.
	GateSites Gating = "sites"
	// GateEffect is for a tool whose every effect is judged on the page's facts.
	GateEffect Gating = "effect"
	// GateNested is for a tool that reaches the browser only by calling other tools.
	GateNested Gating = "nested"
)

// Tool is something that a caller can run.
type Tool struct {
	Name         string          `json:"name"`
	Description  string          `json:"description"`
	InputSchema  json.RawMessage `json:"inputSchema"`
	OutputSchema json.RawMessage `json:"outputSchema,omitempty"`
	Toolset      string          `json:"toolset"`
	Gating       Gating          `json:"gating"`
	ReadOnly     bool            `json:"readOnly"`
	Destructive  bool            `json:"destructive"`
	Idempotent   bool            `json:"idempotent"`
	// Unlisted keeps a tool out of the list that a model sees. It can still be called.
	Unlisted bool `json:"unlisted,omitempty"`
	// Replaceable lets a plugin keep a name that was free in the first release: its tool then takes this one's place.
	Replaceable bool `json:"-"`
	// Aliases maps other accepted argument names to the schema's. A name that maps to "" is dropped.
	Aliases map[string]string `json:"aliases,omitempty"`
	// NullMeans stands in for an argument given as null, which otherwise counts as left out.
	NullMeans string  `json:"-"`
	Handler   Handler `json:"-"`
}

// Handler runs a call. A failure is a Result too.
type Handler func(ctx context.Context, call Call) Result

// Caller is who makes a call. Its ID owns tabs.
type Caller struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Profile names the browser profile; empty means the default.
	Profile string `json:"profile,omitempty"`
	// Toolsets is empty for the default ones.
	Toolsets []string `json:"toolsets,omitempty"`
	Limits
	// Routine is set while a routine runs for the caller. No client can send it.
	Routine Routine `json:"-"`
}

// Routine names one version of a routine's file.
type Routine struct{ Name, Hash string }

// The _meta keys of a call's Limits, a result's Outcome, and both Call.WantsTree and Result.Tree.
const (
	MetaTree    = "pillion/tree"
	MetaLimits  = "pillion/limits"
	MetaOutcome = "pillion/outcome"
)

// Limits only ever narrow what a caller may do, so any client may send them.
type Limits struct {
	// Checkpoints are held for approval whatever the approval mode.
	Checkpoints []config.Condition `json:"checkpoints,omitempty"`
	// DryRun refuses any write and what would be held, and asks nobody.
	DryRun bool `json:"dryRun,omitempty"`
	// Sites holds lists of hosts. A site must be on every list.
	Sites [][]string `json:"sites,omitempty"`
}

// Call is one use of a tool.
type Call struct {
	// ID ties log lines together. The dispatcher sets it.
	ID        string         `json:"id,omitempty"`
	Tool      string         `json:"tool"`
	Arguments map[string]any `json:"arguments"`
	Caller    Caller         `json:"caller"`
	// Depth counts the calls that this one is nested in.
	Depth int `json:"depth,omitempty"`
	// WantsTree asks for Result.Tree, elements' locators and the arguments of a script's steps. The task runner sets it.
	WantsTree bool `json:"wantsTree,omitempty"`
	// Step is set for a step of a script or a batch.
	Step Step `json:"-"`
	// gating is the declaration of the tool that runs the call. Only the dispatcher can set it.
	gating Gating
}

// Step says how a call runs as one step of a longer job.
type Step struct {
	// Wait is how long the call waits for its target to appear and to be ready.
	Wait time.Duration
	// Tab, if set, takes the place of the caller's current tab, which another call may change meanwhile.
	Tab int
	// Quiet skips the snapshot, and defers the diff to the next report.
	Quiet bool
	// Relayed is true if the reply's text is passed on to the caller.
	Relayed bool
	// AwaitsAnswers makes a held call return at once, because its job waits for the answer and then repeats it.
	AwaitsAnswers bool
}

// IsForReader is true if the reply's text is for the caller to read. A script, a plugin and the task runner
// use replies as data, and need each one whole.
func (c Call) IsForReader() bool { return c.Step.Relayed || c.Depth == 0 && !c.WantsTree }

// ReadsPages is true while the call's own tool runs, unless that reaches the browser only through other tools.
func (c Call) ReadsPages() bool { return c.gating == GateSites || c.gating == GateEffect }

// MayAct refuses an action, a navigation or a closing unless the call's tool has declared GateEffect.
func (c Call) MayAct() error {
	if c.gating != GateEffect {
		return protocol.Errorf(protocol.CodeInternal, "%s tried to act on a page, but is not declared as a tool that does. Nothing was done.", c.Tool)
	}
	return nil
}

// Nested makes a call for the same caller, one level down.
func (c Call) Nested(name string, arguments map[string]any) Call {
	return Call{Tool: name, Arguments: arguments, Caller: c.Caller, Depth: c.Depth + 1}
}

// Decode copies the arguments into a struct.
func (c Call) Decode(into any) error {
	raw, err := json.Marshal(c.Arguments)
	if err == nil {
		err = json.Unmarshal(raw, into)
	}
	if err != nil {
		return protocol.Errorf(protocol.CodeBadArgument, "Bad arguments for %s: %v", c.Tool, err)
	}
	return nil
}

// Result is a reply: text for the model, and the same facts as data.
type Result struct {
	Text    string            `json:"text"`
	IsError bool              `json:"isError,omitempty"`
	Images  []Image           `json:"images,omitempty"`
	Outcome *protocol.Outcome `json:"outcome,omitempty"`
	// Tree is the snapshot that Text shows, for a call that wants it.
	Tree []protocol.Node `json:"tree,omitempty"`
	// Summary is Text without its long part (a snapshot, a diff, a page's text). It is nil if there is no such part.
	Summary *string `json:"-"`
	// Delivered, if set, runs once Text goes to the caller as the tool wrote it.
	Delivered func() `json:"-"`
}

// AddDetail adds the long part of a reply, which a batch may leave out.
func (r *Result) AddDetail(detail string) {
	if r.Summary == nil {
		r.Summary = new(r.Text)
	}
	if r.Text != "" {
		r.Text += "\n"
	}
	r.Text += detail
}

// Image is a picture in a reply.
type Image struct {
	Mime  string `json:"mime"`
	Bytes []byte `json:"bytes"`
}

// Failure turns an error into a Result.
func Failure(err error) Result {
	outcome := &protocol.Outcome{Code: protocol.CodeOf(err), Warnings: []string{}, Errors: []string{err.Error()}}
	if known, ok := errors.AsType[*protocol.Error](err); ok {
		outcome.Approval = known.Approval
	}
	return Result{Text: err.Error(), IsError: true, Outcome: outcome}
}

// Middleware wraps calls. The highest priority is outermost.
type Middleware struct {
	Name     string
	Priority int
	Wrap     func(ctx context.Context, call Call, next Handler) Result
}
