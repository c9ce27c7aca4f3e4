// Package setupcmd holds the commands that try, install, check and remove Pillion.
package setupcmd

import (
	"github.com/spf13/cobra"
)

// Commands returns the package's commands.
func Commands() []*cobra.Command {
	return []*cobra.Command{demoCommand(), installCommand(), doctorCommand(), uninstallCommand(), pairCommand(), trayCommand(), serviceCommand()}
}
