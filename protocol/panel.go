package protocol

import "time"

// Notices about what the popup and the approval window show.
const (
	NoticePanel   Method = "panel"   // daemon: Panel
	NoticeCommand Method = "command" // extension: Command
	NoticeObeyed  Method = "obeyed"  // daemon: Obeyed
)

// Panel is what the tray and the popup show.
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
}

// PanelAction is a recent call. It holds no argument, so nothing that was typed.
type PanelAction struct {
	Time   time.Time `json:"time"`
	Client string    `json:"client"`
	Text   string    `json:"text"`
	Site   string    `json:"site,omitempty"`
	// Code is empty for a success.
	Code Code `json:"code,omitempty"`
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
	// Watch says whether the popup is open. Only then are actions sent.
	Watch *bool `json:"watch,omitempty"`
	// Picture asks for the screenshot of the approval with that id.
	Picture string `json:"picture,omitempty"`
}

// Obeyed answers a Command.
type Obeyed struct {
	ID      int    `json:"id"`
	Error   string `json:"error,omitempty"`
	Picture []byte `json:"picture,omitempty"`
}
