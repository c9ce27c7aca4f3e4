package main

import (
	"context"

	"github.com/spf13/cobra"
)

type linkParts struct{}

func desktopCommands() []*cobra.Command { return nil }

func (d *daemon) startLinks(context.Context) error { return nil }

func (d *daemon) startDesktop(context.Context) error { return nil }
