//go:build !windows && (!darwin || cgo)

package tray

import "fyne.io/systray"

func loopEnder() func() { return systray.Quit }
