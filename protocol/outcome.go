package protocol

// Outcome is everything that one call did. Replies, trajectories, hooks and the history all read it.
type Outcome struct {
	Success  bool     `json:"success"`
	URL      string   `json:"url"`
	Title    string   `json:"title,omitempty"`
	Tab      int      `json:"tab,omitempty"`
	Warnings []string `json:"warnings"`
	Errors   []string `json:"errors"`
	// Code is the kind of failure.
	Code     Code           `json:"code,omitempty"`
	Approval *ApprovalState `json:"approval,omitempty"`

	Element *Element `json:"element,omitempty"`
	// Destination is where a drag ended.
	Destination *Element `json:"destination,omitempty"`
	Point       *Point   `json:"point,omitempty"`
	// Focused is where a key moved the focus to.
	Focused *Element `json:"focused,omitempty"`
	// Submitted is true when Enter was pressed after typing.
	Submitted bool `json:"submitted,omitempty"`
	// Value is read back from the field, masked when Sensitive is true.
	Value     *string `json:"value,omitempty"`
	Sensitive bool    `json:"sensitive,omitempty"`
	// Unverified is true when text was typed where it cannot be read back, as on a canvas or in a terminal.
	Unverified bool `json:"unverified,omitempty"`
	// Replaced is the start of a long text that typing replaced as a whole.
	Replaced string `json:"replaced,omitempty"`
	// Selected is the text that a key, a click or a drag left selected.
	Selected string   `json:"selected,omitempty"`
	Dragged  *Dragged `json:"dragged,omitempty"`

	// Navigated is true when the tab's address changed or a new document loaded.
	Navigated bool   `json:"navigated,omitempty"`
	Status    int    `json:"status,omitempty"`
	Snapshot  string `json:"snapshot,omitempty"`
	// Changes and LateChanges are diff lines: what the call caused, and what came since the last one.
	Changes     []string  `json:"changes,omitempty"`
	LateChanges []string  `json:"lateChanges,omitempty"`
	Suggestions []Element `json:"suggestions,omitempty"`
	Scrolled    *Scroll   `json:"scrolled,omitempty"`

	NewTabs []Tab `json:"newTabs,omitempty"`
	// ReturnedTo is the tab that took over because this one closed.
	ReturnedTo  *Tab       `json:"returnedTo,omitempty"`
	Closed      bool       `json:"closed,omitempty"`
	Dialog      *Dialog    `json:"dialog,omitempty"`
	Downloads   []Download `json:"downloads,omitempty"`
	FileChooser bool       `json:"fileChooser,omitempty"`
	PDF         string     `json:"pdf,omitempty"`
	// Copied is the text that the page put on the clipboard.
	Copied string `json:"copied,omitempty"`
	// File is where a filename argument put the output.
	File string `json:"file,omitempty"`

	// Sent lists the writes that the call caused, without reads, polls and beacons.
	Sent []SentRequest `json:"sent,omitempty"`

	Invalid        []InvalidField `json:"invalid,omitempty"`
	PageErrors     []string       `json:"pageErrors,omitempty"`
	FailedRequests []Request      `json:"failedRequests,omitempty"`
	Busy           []string       `json:"busy,omitempty"`
	// NeedsUser is "login", "code" or "captcha" when the page asks for what only the user may give.
	// It is "passkey", "permission" or "http_auth" when the browser does, with a prompt of its own.
	NeedsUser string `json:"needsUser,omitempty"`

	Search
	// Data is what extraction, a script or a plugin returned.
	Data any `json:"data,omitempty"`
	// Complete is set by browser_collect, and is true only if it has the whole list. Count is the number of its rows.
	Complete *bool `json:"complete,omitempty"`
	Count    int   `json:"count,omitempty"`
	// Steps are the outcomes of a batch's steps, a form's fields or a script's actions.
	Steps []Outcome `json:"steps,omitempty"`
	// PageTools are those that the page offers. They come with a snapshot.
	PageTools []PageTool `json:"pageTools,omitempty"`
	// Message is the text of the last alert or status that the call brought up.
	Message string `json:"message,omitempty"`
	// Tool and Line say what a script's step called, and where in the code.
	Tool string `json:"tool,omitempty"`
	Line int    `json:"line,omitempty"`
	// Arguments are those of a script's step. Only the task runner is given them, for its record.
	Arguments map[string]any `json:"arguments,omitempty"`
	// Script is the id of a script that has not ended. Logs are the lines that a script logged.
	Script string   `json:"script,omitempty"`
	Logs   []string `json:"logs,omitempty"`
}

// Scroll is the position of what was scrolled.
type Scroll struct {
	X    int `json:"x"`
	Y    int `json:"y"`
	MaxX int `json:"maxX"`
	MaxY int `json:"maxY"`
	// Moved is false at an edge.
	Moved bool `json:"moved"`
}

// Dragged is where a dragged element ended.
type Dragged struct {
	Moved bool `json:"moved"`
	// Gone is true when the page no longer shows the element.
	Gone bool `json:"gone,omitempty"`
	// Point is its middle, in the viewport of its frame.
	Point *Point `json:"point,omitempty"`
	// Position counts from 1 in a list of Of items. It is set when the element has another place in a list.
	Position int `json:"position,omitempty"`
	Of       int `json:"of,omitempty"`
	// Heading is the one that it stands under now, if that is another.
	Heading string `json:"heading,omitempty"`
	// Added is what appeared at the destination while the element stayed, as when a palette hands out a copy.
	Added *Element `json:"added,omitempty"`
}

// Download is a file that the page made the browser save.
type Download struct {
	Path string `json:"path,omitempty"`
	Name string `json:"name"`
	Size int64  `json:"size"`
	Mime string `json:"mime,omitempty"`
	// State is "complete", "in_progress", "waiting_for_user" or "interrupted".
	State string `json:"state"`
}

// InvalidField is a field that failed validation.
type InvalidField struct {
	Element
	Message string `json:"message"`
}

// ApprovalStatus is where a held action stands.
type ApprovalStatus string

// The states of a held action.
const (
	ApprovalPending  ApprovalStatus = "pending"
	ApprovalApproved ApprovalStatus = "approved"
	ApprovalDenied   ApprovalStatus = "denied"
	ApprovalExpired  ApprovalStatus = "expired"
	// ApprovalDryRun means that the action would have been held, and nobody was asked.
	ApprovalDryRun ApprovalStatus = "dry_run"
)

// ApprovalState tells a caller about the approval that its action needed.
type ApprovalState struct {
	ID     string         `json:"id,omitempty"`
	Status ApprovalStatus `json:"status"`
	Action string         `json:"action"`
}
