package trajectory

import (
	"encoding/json"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
)

// EventSaved is emitted once for each finished record. Its data has "dir", "result" (result.json) and
// "files" (relative to dir). Storage plugins listen for it.
const EventSaved = "trajectory:saved"

// Announce tells the bus about the finished record in dir.
func Announce(bus *dispatch.Bus, dir string) error {
	result, err := Load(dir)
	if err != nil {
		return err
	}
	var fields map[string]any
	raw, _ := json.Marshal(result)
	if err := json.Unmarshal(raw, &fields); err != nil {
		return err
	}
	names := append([]string{ResultFile, ReportFile}, result.Screenshots...)
	bus.Emit(dispatch.Event{Name: EventSaved, Data: map[string]any{"dir": dir, "result": fields, "files": names}})
	return nil
}
