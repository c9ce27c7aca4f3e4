package search

import (
	"context"

	"github.com/pillion-mcp/pillion/daemon/internal/browser"
	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/protocol"
)

// resolveOwn resolves one of the caller's selectors. One that cannot be parsed is an error that names the argument.
func (r *run) resolveOwn(ctx context.Context, argument, target string) (*protocol.Facts, error) {
	facts, err := r.tab.Resolve(ctx, protocol.ResolveRequest{Target: target})
	if protocol.CodeOf(err) == protocol.CodeBadArgument {
		return nil, protocol.Errorf(protocol.CodeBadArgument, "Bad %s: %v", argument, err)
	}
	return facts, err
}

// awaitOwnBox waits for searchBoxSelector to match a usable field. If it does not, it warns and leaves the box to detection.
func (r *run) awaitOwnBox(ctx context.Context) (found bool, err error) {
	var refusal error
	_, err = r.awaitSurvey(ctx, func(*survey) (bool, error) {
		_, refusal = r.ownBox(ctx)
		if refusal != nil && !refusedByPage(refusal) {
			return false, refusal
		}
		return refusal == nil, nil
	})
	if err == nil && refusal != nil {
		r.warn("searchBoxSelector %s was not used. %v", render.Quote(r.Box), refusal)
	}
	return refusal == nil, err
}

// ownBox locates the box that searchBoxSelector names.
func (r *run) ownBox(ctx context.Context) (box, error) {
	facts, err := r.resolveOwn(ctx, "searchBoxSelector", r.Box)
	if err != nil {
		return box{}, err
	}
	if facts.Sensitive != "" {
		return box{}, &failure{reason: "searchBoxSelector names a " + facts.Sensitive + " field, and a query is never typed there.", final: true}
	}
	query := protocol.AskSurvey.With(protocol.SurveyRequest{Query: r.Query, Box: facts.Ref}).InFrameOf(facts.Ref)
	frames, err := browser.AskFrames(ctx, r.tab, query)
	if err != nil {
		return box{}, err
	}
	if len(frames) == 0 || len(frames[0].Answer.Boxes) == 0 {
		return box{}, protocol.Errorf(protocol.CodeHidden, "It matches %s, which is not a visible, enabled text field.", Name(facts.Element))
	}
	found := merge(frames).boxes[0]
	if found.Blocked {
		return box{}, walled(found.wall)
	}
	return found, nil
}

// ownButton returns the button that searchButtonSelector names, or else the detected one.
func (r *run) ownButton(ctx context.Context, detected *protocol.Element) (*protocol.Element, error) {
	if r.Button == "" {
		return detected, nil
	}
	facts, err := r.resolveOwn(ctx, "searchButtonSelector", r.Button)
	if refusedByPage(err) {
		r.warn("searchButtonSelector %s was not used. %v", render.Quote(r.Button), err)
		return detected, nil
	}
	if err != nil {
		return nil, err
	}
	return &facts.Element, nil
}
