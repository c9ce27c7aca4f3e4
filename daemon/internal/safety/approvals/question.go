// Package approvals holds the questions that wait for the user, and the grants that their answers leave.
package approvals

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/safety/risk"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/writes"
	"github.com/pillion-mcp/pillion/protocol"
)

// screenshotTimeout keeps a page that will not paint from delaying the question.
const screenshotTimeout = 5 * time.Second

// Concern is one reason to ask the user.
type Concern struct {
	Kind         risk.Kind
	Site, Reason string
	// Evidence lists the findings behind Reason. The question shows those of all its concerns.
	Evidence []string
	// Incidental is true when the concern is about where the action is done, and not about its element.
	Incidental bool
	// Lasting makes a plain yes stand until the caller leaves, for this kind and site. Within narrows that further.
	Lasting bool
	Within  string
}

func (c Concern) grantable() bool { return c.Kind != KindCheckpoint && c.Site != "" }

// The kinds of concern that are not about what a control does.
const (
	KindSite       risk.Kind = "site"
	KindTab        risk.Kind = "tab"
	KindScript     risk.Kind = "script"
	KindUpload     risk.Kind = "upload"
	KindPaste      risk.Kind = "paste"
	KindShortcut   risk.Kind = "shortcut"
	KindPageTool   risk.Kind = "page_tool"
	KindTerminal   risk.Kind = "terminal"
	KindCheckpoint risk.Kind = "checkpoint"
)

const leakPrefix = "leak:"

// KindLeakFrom is the kind of concern about passing on what was read on a site, so that a grant is for one pair of sites.
func KindLeakFrom(site string) risk.Kind { return risk.Kind(leakPrefix + site) }

// DescribeKind words a kind so that it can follow "may" or "allow".
func DescribeKind(kind risk.Kind) string {
	if from, isLeak := strings.CutPrefix(string(kind), leakPrefix); isLeak {
		return "entering text from " + from
	}
	return cmp.Or(map[risk.Kind]string{
		writes.Change:    "changing data",
		writes.Overwrite: "overwriting data",
		KindSite:         "opening and reading pages",
		KindTab:          "acting in your own tabs",
		KindScript:       "running scripts",
		KindUpload:       "uploading files",
		KindPaste:        "pasting from your clipboard",
		KindShortcut:     "pressing access keys",
		KindPageTool:     "calling the tools that the page marks as hard to undo",
		KindTerminal:     "running commands in a terminal",
	}[kind], kind.Description())
}

// Where an answer can come from.
const (
	ByCLI       = "cli"
	ByTray      = "tray"
	ByExtension = "extension"
	ByGrant     = "grant"
	// ByEarlierAnswer marks a confirmation that the approval of the action before it covered.
	ByEarlierAnswer = "earlier answer"
)

// Question is something to ask the user.
type Question struct {
	// Key names what is asked about. Asking again with the same Key and State waits on the same request.
	Key string
	// State is what the answer depends on. A question about another State voids the earlier one.
	State string
	// Kind is protocol.AskApproval, the default, or protocol.AskHandover.
	Kind                        string
	Action, Reason, Detail, URL string
	// Evidence, Details and Request are shown as protocol.Approval describes them.
	Evidence []string
	Details  []protocol.ApprovalDetail
	Request  *protocol.ApprovalRequest
	// Show and Screenshot, if set, run once, before the user first sees the question.
	// If Show fails, nobody is asked.
	Show       func(ctx context.Context) error
	Screenshot func(ctx context.Context) ([]byte, error)
	// Concerns are what a yes can grant.
	Concerns []Concern
	// Tab is set when the question is about the page that a tab shows now.
	Tab int
	// HandoverTab is the tab that a handover asks the user to go to.
	HandoverTab int
}

// HandoverKey is the Key of a handover in a tab. It leaves out the reason, which a model rewords
// when it calls again, and the address, which a login changes.
func HandoverKey(tab int) string { return "handover " + strconv.Itoa(tab) }

// WritesKey is the Key of a question about the writes that a tab holds.
func WritesKey(tab int) string { return "writes " + strconv.Itoa(tab) }

func (q Question) picture(ctx context.Context) []byte {
	if q.Screenshot == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, screenshotTimeout)
	defer cancel()
	// A question without a picture is better than none: no picture can be taken while a dialog is open.
	screenshot, _ := q.Screenshot(ctx)
	return screenshot
}

// grantOffer words what a grant would allow, if every concern can have one.
func grantOffer(concerns []Concern) string {
	if len(concerns) == 0 || slices.ContainsFunc(concerns, func(c Concern) bool { return !c.grantable() }) {
		return ""
	}
	var offers []string
	for _, c := range concerns {
		offers = append(offers, DescribeKind(c.Kind)+" on "+c.Site)
	}
	return strings.Join(offers, " and ")
}
