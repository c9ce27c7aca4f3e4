package protocol

// PageReport is what the extension tells the daemon after a read, an action or a navigation. It holds facts only.
// The daemon words them, and copies them into an Outcome, whose fields of the same names are documented there.
type PageReport struct {
	URL      string   `json:"url"`
	Title    string   `json:"title,omitempty"`
	Tab      int      `json:"tab,omitempty"`
	Warnings []string `json:"warnings"`

	Element   *Element `json:"element,omitempty"`
	Point     *Point   `json:"point,omitempty"`
	Focused   *Element `json:"focused,omitempty"`
	Submitted bool     `json:"submitted,omitempty"`
	Value     *string  `json:"value,omitempty"`
	Sensitive bool     `json:"sensitive,omitempty"`
	// SecondPressStopped is true when a double click's first press put another control under the pointer.
	SecondPressStopped bool `json:"secondPressStopped,omitempty"`
	// Differs is true when the field does not hold what was put in it.
	Differs    bool     `json:"differs,omitempty"`
	Unverified bool     `json:"unverified,omitempty"`
	Replaced   string   `json:"replaced,omitempty"`
	Selected   string   `json:"selected,omitempty"`
	Dragged    *Dragged `json:"dragged,omitempty"`

	Navigated bool   `json:"navigated,omitempty"`
	Status    int    `json:"status,omitempty"`
	Tree      []Node `json:"tree,omitempty"`
	// Diff is what the call changed, and Late is what changed since the call before it.
	Diff []Change `json:"diff,omitempty"`
	Late []Change `json:"late,omitempty"`
	// Compared is true when the page was checked for changes, so an empty Diff means none.
	Compared bool `json:"compared,omitempty"`
	// Uncompared lists what the comparison left out.
	Uncompared []Uncompared `json:"uncompared,omitempty"`
	// Omitted counts the changes or matches past the limit.
	Omitted int `json:"omitted,omitempty"`
	// FramesLeftOut counts the frames that a search for text did not cover.
	FramesLeftOut int    `json:"framesLeftOut,omitempty"`
	Copied        string `json:"copied,omitempty"`
	// Shortcut is what the browser would do for a key that the page left alone. It has not been done.
	Shortcut    *Navigation `json:"shortcut,omitempty"`
	Suggestions []Element   `json:"suggestions,omitempty"`
	Scrolled    *Scroll     `json:"scrolled,omitempty"`

	NewTabs     []Tab      `json:"newTabs,omitempty"`
	ReturnedTo  *Tab       `json:"returnedTo,omitempty"`
	Closed      bool       `json:"closed,omitempty"`
	Dialog      *Dialog    `json:"dialog,omitempty"`
	Downloads   []Download `json:"downloads,omitempty"`
	FileChooser bool       `json:"fileChooser,omitempty"`
	// Printed is the PDF, in base64, that stands in for a print dialog.
	Printed string `json:"printed,omitempty"`

	Invalid        []InvalidField `json:"invalid,omitempty"`
	PageErrors     []string       `json:"pageErrors,omitempty"`
	FailedRequests []Request      `json:"failedRequests,omitempty"`
	// Writes are those sent since the last report. Lost has the ids of the held ones that could not be sent after all.
	Writes []Write  `json:"writes,omitempty"`
	Lost   []string `json:"lost,omitempty"`
	// Busy is the work that had not finished when settling ended.
	Busy      []PendingWork `json:"busy,omitempty"`
	NeedsUser string        `json:"needsUser,omitempty"`
	PageTools []PageTool    `json:"pageTools,omitempty"`
	Data      any           `json:"data,omitempty"`
}

// Uncompared is a part of a page that may have changed unseen.
type Uncompared string

// The parts that a comparison can leave out.
const (
	UncomparedOutOfView Uncompared = "out_of_view"
	UncomparedCanvas    Uncompared = "canvas"
	UncomparedFrames    Uncompared = "frames"
	// UncomparedEarlierPage means that there was no record of the page from before the action.
	UncomparedEarlierPage Uncompared = "earlier_page"
)

// WorkKind says what a page is still busy with.
type WorkKind string

// The kinds of unfinished work.
const (
	WorkRequest WorkKind = "request"
	WorkLoad    WorkKind = "load"
	// WorkScript is a script that keeps the page from answering.
	WorkScript WorkKind = "script"
	WorkTimers WorkKind = "timers"
	// WorkLongTimer is a timer that the action set, and that is too long to wait for.
	WorkLongTimer WorkKind = "long_timer"
)

// PendingWork is one thing that a page is still busy with.
type PendingWork struct {
	Kind WorkKind `json:"kind"`
	// URL is the document that is loading, unless the site rules hide it.
	URL string `json:"url,omitempty"`
	// Request is the open request. SameOrigin is true when it goes to the origin of the frame that made it.
	Request    Request `json:"request,omitzero"`
	SameOrigin bool    `json:"sameOrigin,omitempty"`
}
