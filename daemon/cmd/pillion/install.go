package main

import (
	"os"
	"os/exec"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/installer"
)

func installCommand() *cobra.Command {
	var dir string
	cmd := &cobra.Command{Use: "install", RunE: func(*cobra.Command, []string) error {
		home, err := findHome()
		if err != nil {
			return err
		}
		return prepareBrowser(home, dir)
	}}
	cmd.Flags().StringVar(&dir, "user-data-dir", "", "")
	cmd.Flags().Bool("no-service", false, "")
	cmd.Flags().Bool("no-clients", false, "")
	return cmd
}

// prepareBrowser writes the extension, and the native host of the browser that runs in userDataDir.
func prepareBrowser(home config.Home, userDataDir string) error {
	setup, err := newInstaller(home)
	if err != nil {
		return err
	}
	return setup.InstallHost(userDataDir)
}

func newInstaller(home config.Home) (*installer.Installer, error) {
	binary, err := stablePath()
	setup := &installer.Installer{System: installer.ThisSystem(), Binary: binary, Data: home.Data, Env: map[string]string{}}
	if home.Explicit {
		setup.Env["PILLION_HOME"] = home.Data
		return setup, err
	}
	for _, name := range []string{"XDG_CONFIG_HOME", "XDG_DATA_HOME"} {
		if dir := os.Getenv(name); filepath.IsAbs(dir) && setup.OS == "linux" {
			setup.Env[name] = dir
		}
	}
	return setup, err
}

// stablePath prefers the program's name on the PATH, often a link that a package manager keeps
// across upgrades, to the file that it leads to.
func stablePath() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	if named, err := exec.LookPath("pillion"); err == nil {
		a, _ := os.Stat(named)
		b, _ := os.Stat(self)
		if os.SameFile(a, b) {
			return named, nil
		}
	}
	return self, nil
}
