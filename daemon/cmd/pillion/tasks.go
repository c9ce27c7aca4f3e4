package main

import (
	"context"

	"github.com/spf13/cobra"
)

func taskCommands() []*cobra.Command { return nil }

func (d *daemon) startTasks(context.Context) error { return nil }
