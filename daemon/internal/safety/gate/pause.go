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

// halted refuses while Pillion is paused or the caller is stopped.
func (g *Gate) halted(caller dispatch.Caller) error {
	switch {
	case g.Stopped(caller.ID):
		return errStopped()
	case g.Paused():
		return protocol.Errorf(protocol.CodePaused, "%s", pausedNote)
	}
	return nil
}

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

// Before refuses a call while Pillion is paused or its caller is stopped, and otherwise gives it a context that either cancels.
func (g *Gate) Before(ctx context.Context, call dispatch.Call) (context.Context, context.CancelFunc, error) {
	ctx, cancel := context.WithCancel(ctx)
	ignorePause, ignoreStop := context.AfterFunc(g.run.Load().ctx, cancel), g.stops.onStop(call.Caller.ID, cancel)
	release := func() { ignorePause(); ignoreStop(); cancel() }
	if err := g.halted(call.Caller); err != nil {
		release()
		return nil, nil, err
	}
	return ctx, release, nil
}

// explainHalt tells a call that a pause or a stop cut short why it ended. What it says of its own outcome stays.
func (g *Gate) explainHalt(caller dispatch.Caller, result dispatch.Result) dispatch.Result {
	if !result.IsError {
		return result
	}
	halt := g.halted(caller)
	if halt == nil || strings.Contains(result.Text, halt.Error()) {
		return result
	}
	result.Text = halt.Error() + "\n" + result.Text
	if result.Outcome != nil && result.Outcome.Code == protocol.CodeTimeout {
		outcome := *result.Outcome
		outcome.Code = protocol.CodePaused
		result.Outcome = &outcome
	}
	return result
}
