package gate

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/approvals"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/sites"
	"github.com/pillion-mcp/pillion/protocol"
)

// checkpoints returns a concern for each checkpoint, of the user or of the caller, that matches a request.
func (g *Gate) checkpoints(ctx context.Context, request Request) (all []approvals.Concern) {
	own := request.Call.Caller.Checkpoints
	rules := slices.Concat(own, g.Settings().Policy.Checkpoints)
	if len(rules) == 0 {
		return nil
	}
	text := sync.OnceValues(func() (string, error) { return pageText(ctx, request) })
	isScript := request.Action != nil && request.Action.Kind == protocol.ActEvaluate
	for i, rule := range rules {
		if rule.Tool == "" && !givesInput(request) {
			continue
		}
		// A script can press any element, so a rule about one holds every script.
		mayPress := isScript && rule.Element != ""
		if mayPress {
			rule.Element = ""
		}
		switch {
		case !matchesCheckpoint(rule, request, text):
		case mayPress && i >= len(own):
			all = append(all, approvals.Concern{Kind: approvals.KindScript, Site: sites.Of(request.address()), Reason: "A script can get round your checkpoints, and can read all that the page can."})
		default:
			all = append(all, approvals.Concern{Kind: approvals.KindCheckpoint, Incidental: rule.Element == "", Reason: "This action is a checkpoint, which always needs your approval."})
		}
	}
	return all
}

// matchesCheckpoint errs on the side of asking: a rule matches if it is invalid, or if the page's text cannot be read.
func matchesCheckpoint(rule config.Condition, request Request, text func() (string, error)) bool {
	if rule.Check() != nil {
		return true
	}
	onText := config.Condition{Text: rule.Text}
	rule.Text = ""
	subject := config.Subject{Element: wordsOnTargets(request), Tool: request.Call.Tool, URL: request.address(), Title: request.Tab.Title}
	// A model can mask any words by typing them into a password field.
	if strings.Contains(request.Tab.URL+request.address(), protocol.Mask) {
		rule.URL = ""
	}
	if strings.Contains(request.Tab.Title, protocol.Mask) {
		rule.Title = ""
	}
	matches := rule.Holds(subject)
	if !matches && request.Element != nil {
		subject.URL = request.Tab.URL
		matches = rule.Holds(subject)
	}
	if !matches || onText.Text == "" {
		return matches
	}
	words, err := text()
	return err != nil || onText.Holds(config.Subject{Text: []string{words}})
}

func pageText(ctx context.Context, request Request) (string, error) {
	switch {
	case request.Tab.Dialog != nil:
		return request.Tab.Dialog.Message, nil
	case isBlank(request.Tab.URL):
		return "", nil
	}
	return request.PageText(ctx)
}

// wordsOnTargets lists the words on everything that a request would activate.
func wordsOnTargets(request Request) (words []string) {
	add := func(shown *protocol.Facts) {
		facts := shown.ToJudge()
		words = slices.Concat(words, []string{facts.Name, facts.Role + " " + quote(facts.Name)}, facts.Labels, facts.Chosen)
	}
	for _, facts := range append([]*protocol.Facts{request.Element, request.Destination}, request.Through...) {
		if facts != nil {
			add(facts)
			for i := range facts.SetsOff {
				add(&facts.SetsOff[i])
			}
		}
	}
	if gestureOf(request).enters && request.Element.Form != nil {
		words = append(words, request.Element.ToJudge().Form.Buttons...)
	}
	if request.Tab.Dialog != nil {
		words = append(words, request.Tab.Dialog.Message)
	}
	return words
}
