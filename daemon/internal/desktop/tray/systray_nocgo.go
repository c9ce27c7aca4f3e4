//go:build darwin && !cgo

package tray

import (
	"context"
	"errors"
)

// Supported is false in a build that has no tray.
const Supported = false

// Run says how to get a tray.
func (t *Tray) Run(context.Context) error {
	return errors.New("this build has no tray, which needs cgo on macOS; use the extension's popup, or build Pillion on a Mac with `make build`")
}
