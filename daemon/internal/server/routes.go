package server

import (
	"context"
	"fmt"
	"net/http"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/approvals"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/gate"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/secrets"
	"github.com/pillion-mcp/pillion/daemon/internal/script/routine"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/bridge"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
	"github.com/pillion-mcp/pillion/extension"
	"github.com/pillion-mcp/pillion/protocol"
)

// serveBridge answers the routes through which browsers connect and pair.
func serveBridge(mux *http.ServeMux, hub *bridge.Hub, keyring *secrets.Store) {
	control.Ticket.Serve(mux, func(context.Context, control.None) (protocol.Ticket, error) { return hub.Ticket(), nil })
	control.GetLinks.Serve(mux, func(context.Context, control.None) (control.Links, error) {
		return control.Links{Build: extension.Build(), Mismatch: hub.Mismatch(), Paired: hub.Paired()}, nil
	})
	control.PairingCode.Serve(mux, func(ctx context.Context, _ control.None) (string, error) {
		if err := keyring.Check(ctx); err != nil {
			return "", fmt.Errorf("a pairing's key is kept in the keyring, and %w", err)
		}
		return hub.PairingCode(), nil
	})
	control.Unpair.Serve(mux, func(ctx context.Context, _ control.None) (int, error) {
		defer hub.DropPaired()
		return keyring.Pairings().DeleteAll(ctx)
	})
}

// serveSafety answers the routes for approvals, pause and grants.
func serveSafety(mux *http.ServeMux, guard *gate.Gate) {
	control.Approvals.Serve(mux, func(context.Context, control.None) ([]protocol.Approval, error) { return guard.Pending(), nil })
	control.Answer.Serve(mux, func(_ context.Context, answer protocol.Answer) (control.None, error) {
		// The extension answers over its WebSocket, so a client of this socket cannot claim to be the extension.
		if answer.By != approvals.ByTray {
			answer.By = approvals.ByCLI
		}
		return control.None{}, guard.Answer(answer)
	})
	control.Ask.Serve(mux, func(ctx context.Context, asked control.Question) (protocol.ApprovalState, error) {
		return guard.Ask(ctx, dispatch.Call{Caller: asked.Caller}, approvals.Question{
			Key: "task " + asked.Key, Kind: asked.Kind, Action: asked.Action, Reason: asked.Reason, URL: asked.URL,
			Evidence: asked.Evidence, Details: asked.Details, Request: asked.Request,
			Screenshot: func(context.Context) ([]byte, error) { return asked.Screenshot, nil },
		})
	})
	control.SetPaused.Serve(mux, func(_ context.Context, paused bool) (control.None, error) {
		return control.None{}, guard.SetPaused(paused)
	})
	control.Grants.Serve(mux, func(context.Context, control.None) ([]protocol.Grant, error) { return guard.Grants(), nil })
	control.Revoke.Serve(mux, func(_ context.Context, which string) ([]protocol.Grant, error) { return guard.Revoke(which) })
}

func serveRecorder(mux *http.ServeMux, recorder *routine.Recorder) {
	control.StartRecording.Serve(mux, func(ctx context.Context, asked control.RecordingRequest) (control.None, error) {
		return control.None{}, recorder.Start(ctx, asked.Profile, asked.Name, 0)
	})
	control.StopRecording.Serve(mux, func(context.Context, control.None) (control.None, error) { return control.None{}, recorder.Stop() })
	control.AwaitRecording.Serve(mux, func(ctx context.Context, _ control.None) (protocol.Recording, error) { return recorder.Await(ctx) })
}
