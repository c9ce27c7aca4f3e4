package panel

import (
	"context"
	"encoding/json"
	"errors"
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
		p.popups[from] = *command.Watch
		p.mu.Unlock()
		p.recheck()
		return
	}
	go func() {
		picture, err := p.execute(from.ID(), command)
		reply := protocol.Obeyed{ID: command.ID, Picture: picture}
		if err != nil {
			reply.Error = err.Error()
		}
		from.Notify(protocol.NoticeObeyed, reply)
	}()
}

func (p *Panel) execute(profile string, command protocol.Command) (picture []byte, err error) {
	switch {
	case command.Answer != nil:
		command.Answer.By = approvals.ByExtension
		return nil, p.Gate.Answer(*command.Answer)
	case command.Pause != nil:
		return nil, p.Gate.SetPaused(*command.Pause)
	case command.Record != nil && *command.Record == "":
		return nil, p.Recorder.Stop()
	case command.Record != nil:
		return nil, p.Recorder.Start(context.Background(), profile, *command.Record, command.Tab)
	case command.Rename != nil:
		return nil, p.Hub.Rename(profile, *command.Rename)
	}
	for _, approval := range p.Gate.Pending() {
		if approval.ID == command.Picture && approval.Screenshot != "" {
			return os.ReadFile(approval.Screenshot)
		}
	}
	return nil, errors.New("there is no such screenshot")
}
