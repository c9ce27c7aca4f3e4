package protocol

import "time"

// Notices about what the extension's own pages show.
const (
	NoticePanel   Method = "panel"   // daemon: Panel
	NoticeCommand Method = "command" // extension: Command
	NoticeObeyed  Method = "obeyed"  // daemon: Obeyed
)

// Panel is what the tray, the popup and the side panel show.
type Panel struct {
	// Revision changes with the rest, and with each restart. It is for the tray's long poll.
	Revision  string        `json:"revision,omitempty"`
	Version   string        `json:"version"`
	Paused    bool          `json:"paused"`
	Working   bool          `json:"working"`
	Browsers  []Browser     `json:"browsers"`
	Clients   []PanelClient `json:"clients"`
	Approvals []Approval    `json:"approvals"`
	Actions   []PanelAction `json:"actions"`
	Problems  []Finding     `json:"problems"`
	// PausedByCancel is true when the pause came from Cancel on the browser's debugging bar.
	PausedByCancel bool `json:"pausedByCancel,omitempty"`
	// Jobs has those that run, and the last routine and task that the user started in the side panel.
	// Like Actions, they are sent only to an open side panel.
	Jobs []PanelJob `json:"jobs,omitempty"`
	// Recording is the one that runs, or that has just ended.
	Recording *Recording `json:"recording,omitempty"`
	// Profile is the receiving profile's name, and Ask lists the approvals that it opens a window for.
	Profile string   `json:"profile,omitempty"`
	Ask     []string `json:"ask,omitempty"`
}

// PanelClient is a connected MCP client.
type PanelClient struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Elsewhere is true for a client that works in another profile than the receiving one.
	Elsewhere bool `json:"elsewhere,omitempty"`
	// Stopped is true from the user's Stop until they let the client go on.
	Stopped bool `json:"stopped,omitempty"`
	// Working is true while it has a call, and for a moment after. It is sent only to an open page.
	Working bool `json:"working,omitempty"`
}

// PanelCaller starts the id of the caller that runs what the user starts in a side panel. The profile's id follows it.
const PanelCaller = "panel-"

// PanelAction is a recent step, in plain words. Typed text comes from the page, masked, and never from the call.
type PanelAction struct {
	ID     string    `json:"id"`
	Time   time.Time `json:"time"`
	Client string    `json:"client"`
	Caller string    `json:"caller"`
	Text   string    `json:"text"`
	Site   string    `json:"site,omitempty"`
	// Entered has each field that the step filled in, with what it holds now.
	Entered []ApprovalDetail `json:"entered,omitempty"`
	Sent    []SentRequest    `json:"sent,omitempty"`
	// Code is empty for a success. Approval is set if the user was asked.
	Code     Code           `json:"code,omitempty"`
	Approval ApprovalStatus `json:"approval,omitempty"`
}

// JobKind names a kind of work that outlasts a call.
type JobKind string

// The kinds of job.
const (
	JobScript     JobKind = "script"
	JobCollection JobKind = "collection"
	JobRoutine    JobKind = "routine"
	JobTask       JobKind = "task"
)

// PanelJob says how far a job has come.
type PanelJob struct {
	ID   string  `json:"id"`
	Kind JobKind `json:"kind"`
	// Owner started the job, and Caller makes its calls. They differ for a task.
	Owner  string `json:"owner"`
	Caller string `json:"caller"`
	// Title is a routine's name or a task's goal.
	Title string `json:"title,omitempty"`
	// Done counts the steps or, for a collection, the rows.
	Done  int  `json:"done"`
	Ended bool `json:"ended,omitempty"`
	// Headline says in a few words how it ended, and Result has its answer or its error.
	Headline string `json:"headline,omitempty"`
	Result   string `json:"result,omitempty"`
	Failed   bool   `json:"failed,omitempty"`
}

// PanelRoutine is what the side panel makes a routine's form from.
type PanelRoutine struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// Parameters holds a JSON Schema for each.
	Parameters map[string]map[string]any `json:"parameters,omitempty"`
	// Problem says why the routine cannot run.
	Problem string `json:"problem,omitempty"`
}

// Health is the verdict of one check.
type Health string

// The verdicts.
const (
	HealthOK Health = "ok"
	// HealthNote is worth knowing, and stops nothing from working.
	HealthNote   Health = "note"
	HealthBroken Health = "broken"
)

// Finding is the result of checking one link between a client and the browser.
type Finding struct {
	Check   string `json:"check"`
	Health  Health `json:"health"`
	Message string `json:"message"`
	Fix     string `json:"fix,omitempty"`
}

// Command is something that the user did in the extension's own pages. One field is set beside ID.
type Command struct {
	ID     int     `json:"id,omitempty"`
	Answer *Answer `json:"answer,omitempty"`
	Pause  *bool   `json:"pause,omitempty"`
	Rename *string `json:"rename,omitempty"`
	// Record starts recording a routine of that name in Tab or, if it is empty, stops.
	Record *string `json:"record,omitempty"`
	Tab    int     `json:"tab,omitempty"`
	// Watch says whether the popup or the side panel is open, and WatchSteps that the side panel is.
	Watch      *bool `json:"watch,omitempty"`
	WatchSteps bool  `json:"watchSteps,omitempty"`
	// Stop and GoOn name a client.
	Stop string `json:"stop,omitempty"`
	GoOn string `json:"goOn,omitempty"`
	// TookBack names the client from which the user has taken Tab.
	TookBack     string        `json:"tookBack,omitempty"`
	ListRoutines bool          `json:"listRoutines,omitempty"`
	RunRoutine   *RoutineOrder `json:"runRoutine,omitempty"`
	StartTask    *TaskOrder    `json:"startTask,omitempty"`
	// Picture asks for the screenshot of the approval with that id.
	Picture  string           `json:"picture,omitempty"`
	Settings *SettingsCommand `json:"settings,omitempty"`
}

// RoutineOrder is a routine's form, filled in.
type RoutineOrder struct {
	Name      string         `json:"name"`
	Arguments map[string]any `json:"arguments"`
}

// TaskOrder is a task for the user's own model. URL, if set, is the page to start on.
type TaskOrder struct {
	Goal string `json:"goal"`
	URL  string `json:"url,omitempty"`
}

// Obeyed answers a Command.
type Obeyed struct {
	ID       int            `json:"id"`
	Error    string         `json:"error,omitempty"`
	Picture  []byte         `json:"picture,omitempty"`
	Routines []PanelRoutine `json:"routines,omitempty"`
	Settings *SettingsReply `json:"settings,omitempty"`
	// NeedsModel is true when Error is about a model that is not set up.
	NeedsModel bool `json:"needsModel,omitempty"`
}
