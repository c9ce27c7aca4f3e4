package files

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
)

type envelope struct {
	Version int             `json:"version"`
	Data    json.RawMessage `json:"data"`
}

// Load reads what Save wrote into value. A missing file leaves value as it is.
func Load(path string, version int, value any) error {
	var raw []byte
	err := whileBusy(func() (err error) { // Windows refuses to open a file while it is being replaced.
		raw, err = os.ReadFile(path)
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	var stored envelope
	if raw, err = Decode(raw); err == nil {
		err = json.Unmarshal(raw, &stored)
	}
	if err == nil {
		if stored.Version > version {
			return fmt.Errorf("%s has format %d, and this Pillion reads up to %d; update Pillion", path, stored.Version, version)
		}
		err = json.Unmarshal(stored.Data, value)
	}
	if err != nil {
		return fmt.Errorf("%s is damaged (%w); restore it, or move it away to start with an empty one", path, err)
	}
	return nil
}

// Save writes value as JSON under a format version, readable by the user alone.
func Save(path string, version int, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	raw, err := json.MarshalIndent(envelope{Version: version, Data: data}, "", "  ")
	if err != nil {
		return err
	}
	return Write(path, append(raw, '\n'), 0o600)
}
