package gate

import (
	"context"
	"fmt"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/history"
	"github.com/pillion-mcp/pillion/internal/files"
	"github.com/pillion-mcp/pillion/protocol"
)

const (
	pauseVersion = 1
	pausedNote   = "Pillion is paused by the user. Stop and tell them; only they can resume it, from Pillion's popup or tray or with `pillion resume`."
)

// runContext lasts from one resume until the next pause, which cancels it.
type runContext struct {
	ctx context.Context
	end context.CancelFunc
}

func errPaused() error { return protocol.Errorf(protocol.CodePaused, "%s", pausedNote) }

func (g *Gate) pauseFile() string { return g.Home.Path("paused.json") }

func (g *Gate) loadPause() error {
	var paused bool
	err := files.Load(g.pauseFile(), pauseVersion, &paused)
	g.resume()
	if paused {
		g.run.Load().end()
	}
	return err
}

func (g *Gate) resume() {
	var next runContext
	next.ctx, next.end = context.WithCancel(context.Background())
	g.run.Store(&next)
}

// Paused reports whether the user has stopped all callers.
func (g *Gate) Paused() bool { return g.run.Load().ctx.Err() != nil }

// SetPaused stops all callers, cancelling their calls in flight, or lets them go on.
// It takes effect even if it cannot be saved for the next start.
func (g *Gate) SetPaused(paused bool) error {
	defer g.changed()
	g.pauseMu.Lock()
	defer g.pauseMu.Unlock()
	if paused == g.Paused() {
		return nil
	}
	action := "Resume"
	if paused {
		action = "Pause"
		g.run.Load().end()
	} else {
		g.resume()
	}
	g.record(history.Entry{Client: theUser, Action: action, Result: resultOK})
	if err := files.Save(g.pauseFile(), pauseVersion, paused); err != nil {
		return fmt.Errorf("%s took effect, but will not outlast a restart: %w", action, err)
	}
	return nil
}

// Before refuses a call while Pillion is paused, and otherwise gives it a context that pausing cancels.
func (g *Gate) Before(ctx context.Context, _ dispatch.Call) (context.Context, context.CancelFunc, error) {
	current := g.run.Load().ctx
	if current.Err() != nil {
		return nil, nil, errPaused()
	}
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(current, cancel)
	return ctx, func() { stop(); cancel() }, nil
}

// explainPause tells a call that the pause cut short why it ended. What it says of its own outcome stays.
func (g *Gate) explainPause(result dispatch.Result) dispatch.Result {
	if !result.IsError || !g.Paused() || strings.Contains(result.Text, pausedNote) {
		return result
	}
	result.Text = pausedNote + "\n" + result.Text
	if result.Outcome != nil && result.Outcome.Code == protocol.CodeTimeout {
		outcome := *result.Outcome
		outcome.Code = protocol.CodePaused
		result.Outcome = &outcome
	}
	return result
}
