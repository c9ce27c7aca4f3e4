package main

import (
	"context"

	"github.com/spf13/cobra"
)

type safetyParts struct{}

func safetyCommands() []*cobra.Command { return nil }

func (d *daemon) startSafety(context.Context) error { return nil }

func (d *daemon) paused() bool { return false }
