package runner

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/task/pageview"
	"github.com/pillion-mcp/pillion/protocol"
)

// appearWait is how long a missing element may take to appear. A replay is quicker than the model was,
// so it can reach a page that is still filling in.
const appearWait = 2 * time.Second

// locate finds a recorded element on the live page, and returns its ref.
func (p *replayer) locate(ctx context.Context, wanted protocol.Element) (string, error) {
	for started := time.Now(); ; {
		ref, err := p.locateOnce(ctx, wanted)
		mismatch, isMismatch := errors.AsType[*pageview.Mismatch](err)
		if !isMismatch {
			return ref, err
		}
		if mismatch.Matches > 0 || time.Since(started) > appearWait || p.userIsNeeded() {
			return "", divergence{err}
		}
		select {
		case <-ctx.Done():
		case <-time.After(appearWait / 10):
		}
	}
}

func (p *replayer) locateOnce(ctx context.Context, wanted protocol.Element) (string, error) {
	// The locator is the one that a routine would use. The snapshot serves other servers, older records and redesigned pages.
	if wanted.Locator != "" {
		found, known := p.describe(ctx, wanted.Locator)
		if namesItsRow := strings.Contains(wanted.Locator, "filter({ has:"); known && found.Role == wanted.Role && (namesItsRow || found.Context == wanted.Context) {
			return found.Ref, nil
		}
	}
	// In a long list the row's first words find what the button's name alone would not.
	opening := strings.Fields(wanted.Context)
	now, err := p.readPage(ctx, regexp.QuoteMeta(wanted.Name), regexp.QuoteMeta(strings.Join(opening[:min(len(opening), 2)], " ")))
	if err != nil {
		return "", err
	}
	if now.result.IsError {
		return "", diverged("the page cannot be read: %s", render.Line(render.Clip(now.result.Text, 300)))
	}
	if p.Foreign != "" {
		p.notePageState(now.Page, now.result.Outcome)
	}
	p.need.observe(p.snapshotTool, now.result)
	contextOf := func(ref string) (string, bool) {
		element, known := p.describe(ctx, ref)
		return element.Context, known
	}
	ref, err := now.Locate(wanted, contextOf)
	if mismatch, ok := errors.AsType[*pageview.Mismatch](err); !ok || mismatch.Named > 0 {
		return ref, err
	}
	// Snapshots give no ref to what is not a control. These targets are refused unless they are unique.
	for _, target := range []string{fmt.Sprintf("role:%s[name=%q]", wanted.Role, wanted.Name), "text:" + wanted.Name} {
		if found, known := p.describe(ctx, target); known && found.Role == wanted.Role {
			alone := pageview.Page{Nodes: []pageview.Node{{Role: found.Role, Name: found.Name, Ref: found.Ref}}}
			return alone.Locate(wanted, contextOf)
		}
	}
	return "", err
}

// describe asks Pillion what a target is and what it belongs to. Snapshots do not show where one card ends.
func (p *replayer) describe(ctx context.Context, target string) (protocol.Element, bool) {
	if p.Foreign == "" {
		if result, _ := p.use(ctx, p.snapshotTool, map[string]any{"target": target, "depth": 1}); result.Outcome.Element != nil {
			return *result.Outcome.Element, true
		}
	}
	return protocol.Element{}, false
}
