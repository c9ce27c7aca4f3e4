package installer

import (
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
	Clients      bool     `json:"clients,omitempty"`
}

func (in *Installer) recordFile() string { return filepath.Join(in.Data, "install.json") }

// Record returns the zero value when nothing is installed.
func (in *Installer) Record() (record Record, err error) {
	err = files.Load(in.recordFile(), recordFormat, &record)
	return record, err
}

func (in *Installer) remember(change func(*Record)) error {
	record, err := in.Record()
	if err != nil || in.DryRun {
		return err
	}
	record.Binary = in.Binary
	change(&record)
	return files.Save(in.recordFile(), recordFormat, record)
}
