package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/protocol"
)

type linkParts struct{}

func desktopCommands() []*cobra.Command { return nil }

func (d *daemon) startLinks(context.Context) error { return nil }

func (d *daemon) startDesktop(context.Context) error { return nil }

func (d *daemon) browsers() []protocol.Browser { return nil }

func startService(config.Home) (started bool, err error) { return false, nil }

func runNativeHost([]string) (handled bool, err error) { return false, nil }
