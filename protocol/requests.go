package protocol

// Method names a request or a notice.
type Method = string

// Requests from the daemon, each with its data and its answer.
const (
	MethodTab        Method = "tab"        // TabRequest → Tab
	MethodTabs       Method = "tabs"       // → []Tab
	MethodClose      Method = "close"      // → PageReport
	MethodShow       Method = "show"       // Show → Shown
	MethodNavigate   Method = "navigate"   // Navigation → PageReport
	MethodSnapshot   Method = "snapshot"   // SnapshotRequest → PageReport
	MethodFind       Method = "find"       // FindRequest → PageReport
	MethodResolve    Method = "resolve"    // ResolveRequest → Facts
	MethodAct        Method = "act"        // Action → PageReport
	MethodWait       Method = "wait"       // Wait → PageReport
	MethodQuery      Method = "query"      // Query → []FrameAnswer
	MethodLocate     Method = "locate"     // LocatorRequest → LocatorAnswer
	MethodView       Method = "view"       // ViewRequest → ViewAnswer
	MethodScreenshot Method = "screenshot" // ScreenshotRequest → Screenshot
	MethodPDF        Method = "pdf"        // → PageReport, with Printed
	MethodEmulate    Method = "emulate"    // Emulation → PageReport
	MethodConsole    Method = "console"    // LogRequest → []ConsoleMessage
	MethodRequests   Method = "requests"   // LogRequest → []Request
	MethodRequest    Method = "request"    // LogRequest → RequestDetail
)

// Notices about the link and the tabs.
const (
	NoticeHello     Method = "hello"     // extension: Hello
	NoticeWelcome   Method = "welcome"   // daemon: Welcome
	NoticeAlive     Method = "alive"     // both, every 20 s: only data messages keep a worker alive
	NoticeCancel    Method = "cancel"    // daemon: the id of a request that nobody waits for any more
	NoticeRelease   Method = "release"   // daemon: the id of a caller that has left
	NoticeCancelled Method = "cancelled" // extension: the user pressed Cancel on the debugging bar
	NoticeEvent     Method = "event"     // extension: PageEvent
	// NoticeOtherNumbers is from the extension: the digits of numbers that look like cards, but that a page labels as something else.
	NoticeOtherNumbers Method = "otherNumbers"
)

// PageEvent is something that happened in a caller's tab. It is sent only if Scope.Events names it.
type PageEvent struct {
	Name    string   `json:"name"`
	Caller  string   `json:"caller"`
	Tab     int      `json:"tab"`
	URL     string   `json:"url"`
	Message string   `json:"message,omitempty"`
	Request *Request `json:"request,omitempty"`
}

// TabRequest finds the tab that Scope names.
type TabRequest struct {
	// Create opens a tab if the caller has none; New opens one in any case.
	Create bool `json:"create,omitempty"`
	New    bool `json:"new,omitempty"`
	// Select makes it the caller's current tab. Adopt makes it the caller's own.
	Select bool `json:"select,omitempty"`
	Adopt  bool `json:"adopt,omitempty"`
}

// Show begins a handover or, with Front false, ends it. The tab comes forward only when the user goes to it.
type Show struct {
	Front bool `json:"front"`
}

// Shown says how a handover ended.
type Shown struct {
	// LoginGone is true if it ended by itself, and not because the user pressed Done.
	LoginGone bool `json:"loginGone,omitempty"`
}

// Reporting says how much an action or a navigation waits for and tells.
type Reporting struct {
	// Quiet skips the snapshot, and defers the diff to the next report.
	Quiet bool `json:"quiet,omitempty"`
	// SettleMs replaces the 3 s limit on settling. A negative value does not settle at all.
	SettleMs int `json:"settleMs,omitempty"`
	// LoadMs replaces the 30 s limit on loading a document.
	LoadMs int `json:"loadMs,omitempty"`
}

// Navigation goes to URL, back or forward, or loads the page again.
type Navigation struct {
	Reporting
	URL         string `json:"url,omitempty"`
	Back        bool   `json:"back,omitempty"`
	Forward     bool   `json:"forward,omitempty"`
	Reload      bool   `json:"reload,omitempty"`
	IgnoreCache bool   `json:"ignoreCache,omitempty"`
}

// SnapshotRequest asks for the accessibility tree.
type SnapshotRequest struct {
	Target string `json:"target,omitempty"`
	Cursor string `json:"cursor,omitempty"`
	// Prefer lists refs on which the budget is spent first, in place of the viewport.
	Prefer []string `json:"prefer,omitempty"`
	// Only folds everything but open dialogs and Prefer, even if it would fit.
	Only     bool `json:"only,omitempty"`
	Depth    int  `json:"depth,omitempty"`
	MaxChars int  `json:"maxChars,omitempty"`
	Boxes    bool `json:"boxes,omitempty"`
	URLs     bool `json:"urls,omitempty"`
}

// FindRequest looks for text anywhere on the page.
type FindRequest struct {
	Text  string `json:"text,omitempty"`
	Regex string `json:"regex,omitempty"`
}

// ResolveRequest asks for the facts about a target. An empty target is the focused element.
type ResolveRequest struct {
	Target string     `json:"target"`
	Kind   ActionKind `json:"kind,omitempty"`
	// Values are the options that a select action asks for.
	Values []string `json:"values,omitempty"`
	// Locator asks for Element.Locator.
	Locator bool `json:"locator,omitempty"`
	// Ready refuses an element that is hidden or disabled, so that the user is not asked about it too early.
	Ready bool `json:"ready,omitempty"`
	// ForGate adds Facts.Unmasked. Details adds what a question to the user shows, which takes longer to read.
	ForGate bool `json:"forGate,omitempty"`
	Details bool `json:"details,omitempty"`
	// Keys are those that the action will press, to find Facts.SetsOff.
	Keys []Keystroke `json:"keys,omitempty"`
	// KeepsText is true for typing that leaves the rest of the field as it is.
	KeepsText bool `json:"keepsText,omitempty"`
}

// Keystroke is a key's name in lower case, with its modifiers. Command is Control or Meta.
type Keystroke struct {
	Key     string `json:"key"`
	Command bool   `json:"command,omitempty"`
	Alt     bool   `json:"alt,omitempty"`
	Shift   bool   `json:"shift,omitempty"`
}

// ActionKind names a way to affect a page.
type ActionKind string

// The kinds of action.
const (
	ActClick    ActionKind = "click"
	ActType     ActionKind = "type"
	ActKey      ActionKind = "key"
	ActSelect   ActionKind = "select"
	ActHover    ActionKind = "hover"
	ActDrag     ActionKind = "drag"
	ActDrop     ActionKind = "drop"
	ActUpload   ActionKind = "upload"
	ActScroll   ActionKind = "scroll"
	ActDialog   ActionKind = "dialog"
	ActEvaluate ActionKind = "evaluate"
	// ActMouse is one phase of the mouse at Point, whatever lies there.
	ActMouse ActionKind = "mouse"
	// ActFocus gives the focus to its target, if that can take it.
	ActFocus ActionKind = "focus"
	// ActPageTool calls Action.Tool, with the JSON in Action.Text as its arguments.
	ActPageTool ActionKind = "page_tool"
	// ActObserve sends no input: it settles, and reports the changes that quiet actions deferred.
	ActObserve ActionKind = "observe"
)

// Phase is one part of a gesture.
type Phase string

// The phases. A key has only PhaseDown and PhaseUp. ActFocus has PhaseSelect, which selects the text too, and PhaseBlur.
const (
	PhaseDown   Phase = "down"
	PhaseUp     Phase = "up"
	PhaseMove   Phase = "move"
	PhaseWheel  Phase = "wheel"
	PhaseSelect Phase = "select"
	PhaseBlur   Phase = "blur"
)

// Action is one intention. On the wire its targets are refs, and Digest is what the gate judged.
type Action struct {
	Reporting
	Kind        ActionKind `json:"kind"`
	Target      string     `json:"target,omitempty"`
	Destination string     `json:"destination,omitempty"`
	Digest      string     `json:"digest,omitempty"`
	// Through are the targets that a drag passes on its way to Destination.
	Through []string `json:"through,omitempty"`
	// Approved has the page note what is on show, so that it can tell a confirmation that this action opens.
	Approved bool `json:"approved,omitempty"`
	// AwaitMs makes ActObserve go on where the last action stopped waiting. Before it settles, it waits up to
	// this long for the page to change or navigate, or for that action's open requests to end.
	AwaitMs int `json:"awaitMs,omitempty"`

	Button    string   `json:"button,omitempty"`
	Double    bool     `json:"double,omitempty"`
	Modifiers []string `json:"modifiers,omitempty"`

	// Phase is empty for a whole gesture.
	Phase Phase `json:"phase,omitempty"`
	// Point is where the mouse is, or arrives. A move passes Path on its way, with Button held if there is one.
	Point *Point  `json:"point,omitempty"`
	Path  []Point `json:"path,omitempty"`
	// Clicks is 2 for the second press of a double click, and so on.
	Clicks int `json:"clicks,omitempty"`
	// Delta is how far the wheel turns, in pixels.
	Delta *Point `json:"delta,omitempty"`

	// Text is what is typed, a prompt's answer, or a script.
	Text string `json:"text,omitempty"`
	// Secret makes the page mask Text wherever it shows up.
	Secret bool `json:"secret,omitempty"`
	Slowly bool `json:"slowly,omitempty"`
	// At is "caret" or "end" to add the text there. Otherwise it replaces what the field holds.
	At string `json:"at,omitempty"`
	// Replace is the one phrase that the text replaces. The rest stays.
	Replace string `json:"replace,omitempty"`
	// OnFocused is true when the caller named no target, and Target is the focused element.
	OnFocused bool `json:"onFocused,omitempty"`
	// Submit presses Enter after typing.
	Submit bool     `json:"submit,omitempty"`
	Key    string   `json:"key,omitempty"`
	Values []string `json:"values,omitempty"`

	Tool *PageTool `json:"tool,omitempty"`

	Files []File            `json:"files,omitempty"`
	Data  map[string]string `json:"data,omitempty"`

	Direction string `json:"direction,omitempty"`
	Amount    int    `json:"amount,omitempty"`
	Accept    bool   `json:"accept,omitempty"`
	// KeepText answers a prompt with the text that the page proposed.
	KeepText bool `json:"keepText,omitempty"`
}

// File is an upload, sent as bytes so that the extension needs no access to file URLs.
type File struct {
	Name  string `json:"name"`
	Mime  string `json:"mime"`
	Bytes []byte `json:"bytes"`
	// Path is set for a file of an uploaded folder. It starts with that folder's name, and has forward slashes.
	Path string `json:"path,omitempty"`
}

// Wait waits for time to pass, then for text to come or go.
type Wait struct {
	Ms       int    `json:"ms,omitempty"`
	Text     string `json:"text,omitempty"`
	TextGone string `json:"textGone,omitempty"`
}

// ScreenshotRequest asks for a picture. Masked fields and refused frames are always covered.
type ScreenshotRequest struct {
	Target   string `json:"target,omitempty"`
	Type     string `json:"type,omitempty"`
	FullPage bool   `json:"fullPage,omitempty"`
	// Device asks for device pixels in place of CSS pixels.
	Device bool `json:"device,omitempty"`
	Labels bool `json:"labels,omitempty"`
	// Outline is the ref of an element to bring into view and mark.
	Outline string `json:"outline,omitempty"`
	// Unbounded lifts the limits on size that protect a model's conversation.
	Unbounded bool `json:"unbounded,omitempty"`
}

// Screenshot is a picture. Scale is image pixels per CSS pixel; Ratio is the device's.
type Screenshot struct {
	Bytes  []byte  `json:"bytes"`
	Mime   string  `json:"mime"`
	Width  int     `json:"width"`
	Height int     `json:"height"`
	Scale  float64 `json:"scale"`
	Ratio  float64 `json:"ratio"`
	// Cut is true when the page goes on below the picture.
	Cut bool `json:"cut,omitempty"`
	// PaneCut is true when a pane that scrolls by itself has more than the picture shows.
	PaneCut bool `json:"paneCut,omitempty"`
}

// Emulation changes the viewport's size or the media features. An empty feature resets it.
type Emulation struct {
	Width  int               `json:"width,omitempty"`
	Height int               `json:"height,omitempty"`
	Media  map[string]string `json:"media,omitempty"`
}

// LogRequest selects from a tab's console or network log.
type LogRequest struct {
	// All includes earlier documents.
	All   bool `json:"all,omitempty"`
	Index int  `json:"index,omitempty"`
	Body  bool `json:"body,omitempty"`
}

// ConsoleMessage is one console entry. Level is "error", "warning", "info" or "debug".
type ConsoleMessage struct {
	Level  string `json:"level"`
	Text   string `json:"text"`
	Source string `json:"source,omitempty"`
}

// Request is one network request.
type Request struct {
	Index   int    `json:"index"`
	Method  string `json:"method"`
	URL     string `json:"url"`
	Type    string `json:"type,omitempty"`
	Status  int    `json:"status,omitempty"`
	Failure string `json:"failure,omitempty"`
	// StartedAt is in milliseconds since 1970, and is set only in the network log.
	StartedAt int64 `json:"startedAt,omitempty"`
}

// RequestDetail is a request with its headers and bodies. Cookies and credentials are already masked.
type RequestDetail struct {
	Request
	Mime            string            `json:"mime,omitempty"`
	RequestHeaders  map[string]string `json:"requestHeaders,omitempty"`
	RequestBody     string            `json:"requestBody,omitempty"`
	ResponseHeaders map[string]string `json:"responseHeaders,omitempty"`
	ResponseBody    string            `json:"responseBody,omitempty"`
}
