package server

import (
	"context"
	"log/slog"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
)

// loadSettings reads config.toml. The user's own daemon reloads it after each save, until ctx ends.
func loadSettings(ctx context.Context, cfg Config, bus *dispatch.Bus, logLevel *slog.LevelVar) (*config.Live, error) {
	live, err := config.NewLive(cfg.Home, func(settings *config.Config) {
		_ = logLevel.UnmarshalText([]byte(settings.LogLevel))
		// A private daemon keeps the user's site rules, but has one browser and nobody to ask.
		if cfg.Isolated {
			settings.Port, settings.Profile, settings.Policy.Approvals = 0, "", config.ApprovalsOff
		}
	})
	if err != nil || cfg.Isolated {
		return live, err
	}
	port := live.Current().Port
	err = live.Follow(ctx, func(problem error) {
		if problem != nil {
			slog.Error("the earlier settings stay in force", "error", problem)
			bus.Emit(dispatch.Event{Name: dispatch.EventStateChanged})
			return
		}
		slog.Info("the settings were loaded again")
		if live.Current().Port != port {
			slog.Warn("the new port applies after `pillion stop`")
		}
		bus.Emit(dispatch.Event{Name: dispatch.EventConfigChanged})
	})
	if err != nil {
		slog.Warn("changes to the settings apply only after `pillion stop`", "error", err)
	}
	return live, nil
}
