package panel

import (
	"encoding/json"
	"errors"
	"log/slog"
	"os"

	"github.com/pillion-mcp/pillion/daemon/internal/safety/approvals"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/bridge"
	"github.com/pillion-mcp/pillion/protocol"
)

func (p *Panel) receive(from bridge.Link, data json.RawMessage) {
	var command protocol.Command
	if json.Unmarshal(data, &command) != nil {
		return
	}
	// On the link's reader, so that a quick close and open arrive in order.
	if command.Watch != nil {
		p.mu.Lock()
		p.watchers[from] = watching{open: *command.Watch, steps: *command.Watch && command.WatchSteps}
		p.mu.Unlock()
		p.recheck()
		return
	}
	go func() {
		reply := protocol.Obeyed{ID: command.ID}
		if err := p.execute(from, command, &reply); err != nil {
			reply.Error, reply.NeedsModel = err.Error(), errors.Is(err, ErrNoModel)
		}
		from.Notify(protocol.NoticeObeyed, reply)
	}()
}

func (p *Panel) execute(from bridge.Link, command protocol.Command, reply *protocol.Obeyed) (err error) {
	switch profile := from.ID(); {
	case command.Settings != nil:
		reply.Settings, err = p.Settings(p.ctx, from.ByKey(), *command.Settings)
		return err
	case command.Answer != nil:
		command.Answer.By = approvals.ByExtension
		return p.Gate.Answer(*command.Answer)
	case command.Pause != nil:
		return p.Gate.SetPaused(*command.Pause)
	case command.Stop != "":
		return p.setStopped(command.Stop, true)
	case command.GoOn != "":
		return p.setStopped(command.GoOn, false)
	case command.TookBack != "":
		return p.tookBack(command.TookBack, command.Tab)
	case command.Record != nil && *command.Record == "":
		return p.Recorder.Stop()
	case command.Record != nil:
		return p.Recorder.Start(p.ctx, profile, *command.Record, command.Tab)
	case command.Rename != nil:
		return p.Hub.Rename(profile, *command.Rename)
	case command.RunRoutine != nil:
		return p.runRoutine(profile, *command.RunRoutine)
	case command.StartTask != nil:
		return p.startTask(profile, *command.StartTask)
	case command.ListRoutines:
		reply.Routines = p.Work.Routines(p.ctx)
		return nil
	}
	for _, approval := range p.Gate.Pending() {
		if approval.ID == command.Picture && approval.Screenshot != "" {
			reply.Picture, err = os.ReadFile(approval.Screenshot)
			return err
		}
	}
	return errors.New("there is no such screenshot")
}

// pauseForCancel makes Cancel on the browser's debugging bar work like Pause, and notes it so that the user can be told.
func (p *Panel) pauseForCancel(bridge.Link, json.RawMessage) {
	go func() {
		if err := p.Gate.SetPaused(true); err != nil {
			slog.Error("cannot save the pause", "error", err)
		}
		p.cancelled.Store(true)
		p.markDirty()
	}()
}
