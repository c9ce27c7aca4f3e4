package mockstream

import (
	"regexp"
	"strings"
)

// Move is a tool call, and the reason for it.
type Move struct {
	Thought, Tool string
	Arguments     map[string]any
}

// Pilot stands in for a model on this site alone. It is a fixed script that reads snapshots, so it
// shows what the task runner does, and nothing about what a model would.
type Pilot struct {
	page     string
	answered bool
}

// Next reads the reply to the last move, and chooses the next.
func (p *Pilot) Next(reply string) Move {
	if strings.Contains(reply, `heading "`) {
		p.page = reply
	}
	shows := func(text string) bool { return strings.Contains(p.page, text) }
	switch {
	case shows("Something went wrong"):
		return finish("failed", "The site showed an error, so the membership may still be running.")
	case shows("has been cancelled"), shows("Restart Membership"):
		return finish("success", "The membership is cancelled, and ends on 28 February.")
	case shows("Northwind Mobile"):
		return finish("failed", "Northwind Mobile bills this membership, so it has to be cancelled there.")
	case shows(`textbox "Password"`), shows(`textbox "Verification code"`):
		return Move{"Only the user can do this part.", "browser_handover", map[string]any{"reason": "Sign in to Lantern."}}
	case shows("Accept offer"):
		return p.click("This is a retention offer, which I decline.", "", `link "No thanks"`)
	case shows("Why are you leaving") && !p.answered:
		p.answered = true
		return p.click("The survey needs an answer, so I choose the neutral one.", "", `radio "Something else"`)
	case shows("Why are you leaving"):
		return p.click("The survey is answered.", "", `button "Continue"`)
	case shows(`button "Finish Cancellation"`):
		return p.click("This is the last step.", "", `button "Finish Cancellation"`)
	case shows(`link "Cancel Membership"`):
		return p.click("The membership page offers to cancel.", "", `link "Cancel Membership"`)
	}
	return p.click("Cancelling will be under the plan and billing.", "Plan and billing", `link "Manage"`)
}

// click presses the first element with a description that comes after some text.
func (p *Pilot) click(thought, after, description string) Move {
	_, rest, _ := strings.Cut(p.page, after)
	quoted := regexp.QuoteMeta(description)
	found := regexp.MustCompile(quoted + `[^\n]*\[ref=(\w+)\]|uid=(\w+) ` + quoted).FindStringSubmatch(rest)
	if found == nil {
		return finish("failed", "The script expected "+description+" here.")
	}
	return Move{thought, "browser_click", map[string]any{"target": found[1] + found[2]}}
}

func finish(status, reason string) Move {
	return Move{"There is nothing more to do.", "complete_task", map[string]any{"status": status, "reason": reason}}
}
