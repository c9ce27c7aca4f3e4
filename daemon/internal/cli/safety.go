package cli

import (
	"context"
	"encoding/json"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/gate"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/history"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/secrets"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/bridge"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
	"github.com/pillion-mcp/pillion/protocol"
)

type safetyParts struct {
	gate *gate.Gate
	// secrets tells the gate each site secret that is read through it, so that replies hide it.
	secrets *secrets.Store
}

func safetyCommands() []*cobra.Command {
	return []*cobra.Command{
		pauseCommand(), resumeCommand(), approvalsCommand(), approveCommand(), denyCommand(), grantsCommand(), historyCommand(), secretCommand(),
	}
}

func (d *daemon) startSafety(ctx context.Context) (err error) {
	record := history.Open(d.home)
	context.AfterFunc(ctx, func() { _ = record.Close() })
	d.secrets = secrets.Open(d.home)
	d.gate, err = gate.New(gate.Options{
		Home: d.home, Settings: d.settings, Bus: d.bus, Secrets: d.secrets, History: record, Port: d.port, Isolated: d.isolated,
	})
	if err != nil {
		return err
	}
	d.kit.Gate, d.dispatcher.Guard = d.gate, d.gate
	d.links.OnNotice(protocol.NoticeCancelled, func(bridge.Link, json.RawMessage) {
		go func() {
			if err := d.gate.SetPaused(true); err != nil {
				slog.Error("cannot save the pause", "error", err)
			}
		}()
	})
	d.serveSafety()
	return nil
}

func (d *daemon) paused() bool { return d.gate != nil && d.gate.Paused() }

func (d *daemon) serveSafety() {
	control.Approvals.Serve(d.control, func(context.Context, control.None) ([]protocol.Approval, error) {
		return d.gate.Pending(), nil
	})
	control.Answer.Serve(d.control, func(_ context.Context, answer protocol.Answer) (control.None, error) {
		// The extension answers on its own link, so here its name is a false one.
		if answer.By != gate.ByTray {
			answer.By = gate.ByCLI
		}
		return control.None{}, d.gate.Answer(answer)
	})
	control.Ask.Serve(d.control, func(ctx context.Context, asked control.Question) (protocol.ApprovalState, error) {
		return d.gate.Ask(ctx, dispatch.Call{Caller: asked.Caller}, gate.Question{
			Key: "task " + asked.Key, Kind: asked.Kind, Action: asked.Action, Reason: asked.Reason, URL: asked.URL,
			Screenshot: func(context.Context) ([]byte, error) { return asked.Screenshot, nil },
		})
	})
	control.SetPaused.Serve(d.control, func(_ context.Context, paused bool) (control.None, error) {
		return control.None{}, d.gate.SetPaused(paused)
	})
	control.Grants.Serve(d.control, func(context.Context, control.None) ([]protocol.Grant, error) {
		return d.gate.Grants(), nil
	})
	control.Revoke.Serve(d.control, func(_ context.Context, which string) ([]protocol.Grant, error) {
		return d.gate.Revoke(which)
	})
}
