package installer

import (
	"errors"
	"path/filepath"

	"github.com/pillion-mcp/pillion/internal/files"
)

const recordFormat = 1

// Record is what an install leaves for uninstall and doctor, which could not find it out by themselves.
type Record struct {
	// Binary is the program that was installed.
	Binary string `json:"binary"`
	// UserDataDirs are the browser folders that the user named.
	UserDataDirs []string `json:"userDataDirs,omitempty"`
	Service      bool     `json:"service,omitempty"`
}

func (in *Installer) recordFile() string { return filepath.Join(in.Data, "install.json") }

// Record returns the zero value when nothing is installed.
func (in *Installer) Record() (record Record, err error) {
	err = files.Load(in.recordFile(), recordFormat, &record)
	return record, err
}

func (in *Installer) updateRecord(change func(*Record)) error {
	record, err := in.Record()
	if err != nil || in.DryRun {
		return err
	}
	record.Binary = in.Binary
	change(&record)
	return files.Save(in.recordFile(), recordFormat, record)
}

// asInstalled is the installer as it was at the last install, which may have been another copy of the program.
func (in *Installer) asInstalled() *Installer {
	installed := *in
	if record, _ := in.Record(); record.Binary != "" {
		installed.Binary = record.Binary
	}
	return &installed
}

// Uninstall removes all that an install makes, and none of the user's data.
func (in *Installer) Uninstall() error {
	err := errors.Join(in.RemoveService(), in.RemoveTray(), in.RemoveClients(), in.RemoveHost())
	if err != nil {
		return err
	}
	return in.remove("the record of the install", in.recordFile())
}
