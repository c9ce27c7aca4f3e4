package plugin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
)

// savedTrajectory is the data of trajectory.EventSaved.
type savedTrajectory struct {
	Dir    string
	Result map[string]any
	Files  []string
}

// save hands a finished trajectory to a storage provider, which may read its files meanwhile.
func (h hook) save(ctx context.Context, v *invocation, e *event) error {
	var saved struct{ Data savedTrajectory }
	if err := json.Unmarshal(e.encoded, &saved); err != nil {
		return err
	}
	v.trajectory = &saved.Data
	id, named := saved.Data.Result["task_id"].(string)
	if !named {
		id = filepath.Base(saved.Data.Dir)
	}
	_, err := h.invoke(ctx, v, map[string]any{"trajectory": map[string]any{"id": id, "result": saved.Data.Result, "files": saved.Data.Files}})
	return err
}

func (i *instance) readTrajectory(v *invocation, file fileRequest) (any, error) {
	if v.trajectory == nil {
		return nil, errors.New("only a storage provider has a trajectory")
	}
	if !slices.Contains(v.trajectory.Files, file.Path) || !filepath.IsLocal(file.Path) {
		return nil, fmt.Errorf("%.200q is not one of the trajectory's files", file.Path)
	}
	return file.Encoding.readFile(filepath.Join(v.trajectory.Dir, file.Path))
}
