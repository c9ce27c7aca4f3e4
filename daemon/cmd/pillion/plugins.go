package main

import (
	"context"

	"github.com/spf13/cobra"
)

type pluginParts struct{}

func pluginCommands() []*cobra.Command { return nil }

func (d *daemon) startPlugins(context.Context) error { return nil }
