package gate

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/protocol"
)

// checkpoints returns the concern about a request that the user's rules or the caller's hold.
func (g *Gate) checkpoints(ctx context.Context, request Request) (all []concern) {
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
		case !holds(rule, request, text):
		case mayPress && i >= len(own):
			all = append(all, concern{kind: kindScript, site: siteOf(request.address()), reason: "A script can get round your checkpoints, and can read all that the page can."})
		default:
			all = append(all, concern{kind: kindCheckpoint, incidental: rule.Element == "", reason: "This action is a checkpoint, which always needs your approval."})
		}
	}
	return all
}

// givesInput is false for moving about, which only a rule that names the tool holds.
func givesInput(request Request) bool {
	action := request.Action
	return action != nil && action.Kind != protocol.ActHover && action.Kind != protocol.ActScroll &&
		(action.Kind != protocol.ActDialog || action.Accept)
}

// holds errs on the side of asking: a rule that is broken, or whose text cannot be read, holds.
func holds(rule config.Condition, request Request, text func() (string, error)) bool {
	if rule.Check() != nil {
		return true
	}
	onText := config.Condition{Text: rule.Text}
	rule.Text = ""
	subject := config.Subject{Element: touched(request), Tool: request.Call.Tool, URL: request.address(), Title: request.Tab.Title}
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

// touched lists the words on everything that a request would set off.
func touched(request Request) (words []string) {
	for _, facts := range []*protocol.Facts{request.Element, request.Destination} {
		if facts != nil {
			words = slices.Concat(words, []string{facts.Name, facts.Role + " " + quote(facts.Name)}, facts.Labels, facts.Chosen)
		}
	}
	if gestureOf(request).enters && request.Element.Form != nil {
		words = append(words, request.Element.Form.Buttons...)
	}
	if request.Tab.Dialog != nil {
		words = append(words, request.Tab.Dialog.Message)
	}
	return words
}
