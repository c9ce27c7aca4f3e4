package protocol

import (
	"slices"
	"time"
)

// The kinds of question that the user is asked.
const (
	AskApproval = "approval"
	AskHandover = "handover"
)

// AWhileSeconds is how long the answer "for the next 10 minutes" lasts.
const AWhileSeconds = 600

// Approval is a question that waits for the user.
type Approval struct {
	ID string `json:"id"`
	// Kind is AskApproval or AskHandover, where yes means "I am done, carry on".
	Kind   string `json:"kind"`
	Action string `json:"action"`
	// Reason says why the user is asked.
	Reason string `json:"reason,omitempty"`
	// Detail is longer text to show as it is, such as a script.
	Detail string `json:"detail,omitempty"`
	// Evidence lists what made the gate hold the action, one finding a line.
	Evidence []string `json:"evidence,omitempty"`
	// Details say what will happen: recipients, amounts, changed fields, a dialog's text.
	Details []ApprovalDetail `json:"details,omitempty"`
	// Request is set when a request of the page is being held.
	Request *ApprovalRequest `json:"request,omitempty"`
	URL     string           `json:"url"`
	Client  string           `json:"client"`
	Caller  string           `json:"caller"`
	// HandoverTab is the tab that a handover asks the user to go to. A task with another server's browser has none.
	HandoverTab int `json:"handoverTab,omitempty"`
	// Screenshot is the path of a PNG file, or empty.
	Screenshot string `json:"screenshot"`
	// Always words the grant that "always" would make. It is empty where that answer is not offered.
	Always string `json:"always,omitempty"`
	// Allows words what an answer for a while would allow, such as "deleting on mail.example". It is set when Always is.
	Allows  string    `json:"allows,omitempty"`
	Expires time.Time `json:"expires"`
}

// ApprovalDetail is one fact about a held action, such as "Total" and "$10". Both are the page's own text.
type ApprovalDetail struct {
	Label string `json:"label"`
	Value string `json:"value"`
}

// ApprovalRequest names the HTTP request that a yes would send.
type ApprovalRequest struct {
	Method string `json:"method"`
	URL    string `json:"url"`
}

// Answer is the user's reply to an Approval.
type Answer struct {
	ID      string `json:"id"`
	Approve bool   `json:"approve"`
	Always  bool   `json:"always,omitempty"`
	// ForSeconds also allows that kind of action on that site, for that caller, for that long.
	ForSeconds int `json:"forSeconds,omitempty"`
	// By is "cli", "tray" or "extension".
	By string `json:"by"`
}

// Grant is a standing "always": one kind of action on one site, for every caller.
// One with Expires is an answer for a while, and is for one caller.
type Grant struct {
	ID   string `json:"id"`
	Kind string `json:"kind"`
	Site string `json:"site"`
	// Allows words Kind, such as "deleting".
	Allows  string    `json:"allows"`
	By      string    `json:"by"`
	Created time.Time `json:"created"`
	Expires time.Time `json:"expires,omitzero"`
	Caller  string    `json:"caller,omitempty"`
	// Routine and RoutineHash limit a grant to one routine, for as long as its file stays the same.
	Routine     string `json:"routine,omitempty"`
	RoutineHash string `json:"routineHash,omitempty"`
}

// Rows returns what a question says beyond its action, in the order in which to show it: what will happen, and then why it asks.
func (a Approval) Rows() []ApprovalDetail {
	rows := slices.Clone(a.Details)
	if a.Request != nil {
		rows = append(rows, ApprovalDetail{"Request", a.Request.Method + " " + a.Request.URL})
	}
	if a.Reason != "" {
		rows = append(rows, ApprovalDetail{"Why", a.Reason})
	}
	for _, finding := range a.Evidence {
		rows = append(rows, ApprovalDetail{"Evidence", finding})
	}
	return rows
}
