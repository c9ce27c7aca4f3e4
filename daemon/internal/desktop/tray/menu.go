// Package tray shows Pillion in the system's tray. It is a client of the control API, in a process of its own.
package tray

import (
	"context"
	"fmt"
	"net/url"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
	"github.com/pillion-mcp/pillion/internal/icon"
	"github.com/pillion-mcp/pillion/internal/printable"
	"github.com/pillion-mcp/pillion/protocol"
)

// Tray is the icon of one home.
type Tray struct {
	Home   config.Home
	Client *control.Client
	// Start starts the daemon, and Problems examines the home while no daemon can.
	Start    func(context.Context) error
	Problems func(context.Context) []protocol.Finding
	// OpenBrowser starts the browser that has the extension.
	OpenBrowser func(context.Context) error
}

// item is one line of the menu. With no title it is a separator, and with nothing to do it is greyed.
type item struct {
	title    string
	do       func(context.Context) error
	children []item
}

// state is what the tray knows. The panel's revision is empty while there is no daemon.
type state struct {
	protocol.Panel
	// failure is why the last click did not work.
	failure string
}

func (s state) icon() (icon.Variant, string) {
	switch {
	case s.Revision == "":
		return icon.Away, "Disconnected: the daemon is not running"
	case s.Paused:
		return icon.Paused, "Paused"
	case len(s.Approvals) > 0:
		return icon.Asking, "Needs you"
	case len(s.Browsers) == 0:
		return icon.Away, "Disconnected: no browser"
	case s.Working:
		return icon.Working, "Working"
	}
	return icon.Plain, "Idle"
}

func (t *Tray) menu(s state, quit func()) []item {
	var items []item
	if s.failure != "" {
		items = append(items, item{title: line("That did not work: %s", s.failure)})
	}
	for _, approval := range s.Approvals {
		items = append(items, t.approvalItem(approval))
	}
	for _, problem := range s.Problems {
		items = append(items, item{title: line("Problem: %s: %s", problem.Check, problem.Message), children: wrapped(problem.Fix)})
	}
	items = append(items, item{})
	for _, browser := range s.Browsers {
		items = append(items, item{title: line("Browser: %s", browser.Name)})
	}
	if s.Revision != "" && len(s.Browsers) == 0 {
		items = append(items, item{title: "Open browser", do: t.OpenBrowser})
	}
	for _, client := range s.Clients {
		items = append(items, item{title: line("Client: %s", client.Name)})
	}
	if len(s.Clients) == 0 {
		items = append(items, item{title: "No client is connected"})
	}
	return append(items, item{}, t.pauseItem(s),
		item{title: "Open config", do: func(context.Context) error { return openConfig(t.Home) }},
		item{title: "Open log", do: func(context.Context) error { return open(t.Home.LogFile()) }},
		item{}, item{title: "Quit", do: func(context.Context) error { quit(); return nil }},
	)
}

func (t *Tray) pauseItem(s state) item {
	if s.Revision == "" {
		return item{title: "Start Pillion", do: t.Start}
	}
	title := "Pause"
	if s.Paused {
		title = "Resume"
	}
	return item{title: title, do: func(ctx context.Context) error {
		_, err := control.SetPaused.Call(ctx, t.Client, !s.Paused)
		return err
	}}
}

func (t *Tray) approvalItem(approval protocol.Approval) item {
	answer := func(title string, given protocol.Answer) item {
		given.ID, given.By = approval.ID, "tray"
		return item{title: title, do: func(ctx context.Context) error {
			_, err := control.Answer.Call(ctx, t.Client, given)
			return err
		}}
	}
	site := approval.URL
	if address, err := url.Parse(site); err == nil && address.Host != "" {
		site = address.Host
	}
	children := wrapped(fmt.Sprintf("%s on %s: %s", approval.Client, site, approval.Action))
	for _, row := range approval.Rows() {
		children = append(children, wrapped(row.Label+": "+row.Value)...)
	}
	children = append(children, wrapped(approval.Detail)...)
	yes, no := protocol.Answer{Approve: true}, protocol.Answer{}
	if approval.Screenshot != "" {
		children = append(children, item{title: "Show the screenshot", do: func(context.Context) error { return open(approval.Screenshot) }})
	}
	if approval.Kind == protocol.AskHandover {
		children = append(children, item{}, answer("Done", yes), answer("Decline", no))
	} else {
		children = append(children, item{}, answer("Approve", yes), answer("Deny", no))
	}
	if approval.Always != "" {
		children = append(children,
			answer(line("For the next 10 minutes, allow %s", approval.Allows), protocol.Answer{Approve: true, ForSeconds: protocol.AWhileSeconds}),
			answer(line("%s", approval.Always), protocol.Answer{Approve: true, Always: true}))
	}
	return item{title: line("%s: %s", approval.Client, approval.Action), children: children}
}

const lineLength = 72

// line makes one short, harmless line of text that may come from a page.
func line(format string, args ...any) string {
	text := []rune(printable.Line(fmt.Sprintf(format, args...)))
	if len(text) > lineLength {
		return string(text[:lineLength-1]) + "…"
	}
	return string(text)
}

// wrapped spreads text over a few greyed lines.
func wrapped(text string) (lines []item) {
	const maxLines = 8
	for word := range strings.FieldsSeq(printable.Line(text)) {
		last := len(lines) - 1
		switch {
		case last >= 0 && len(lines[last].title)+len(word) < lineLength:
			lines[last].title += " " + word
		case len(lines) == maxLines:
			return append(lines, item{title: "…"})
		default:
			lines = append(lines, item{title: fmt.Sprintf("%.253s", word)})
		}
	}
	return lines
}

// menuText is equal for two menus that read the same.
func menuText(items []item) (text string) {
	for _, it := range items {
		text += it.title + "(" + menuText(it.children) + ")\n"
	}
	return text
}
