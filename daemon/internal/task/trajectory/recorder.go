package trajectory

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	_ "image/jpeg" // Some servers take only JPEG screenshots.
	"image/png"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/safety/redact"
	"github.com/pillion-mcp/pillion/internal/files"
)

// NewID names a run. Names sort by time.
func NewID() string {
	return time.Now().Format("20060102-150405-") + strings.ToLower(rand.Text()[:4])
}

// Recorder writes a record as it grows, so that a crash loses one step at most. It is for one goroutine.
type Recorder struct {
	Dir string
	// Result is the record so far. Until it is finished, it says that the run was cut off.
	Result   Result
	snapshot string
	secrets  *redact.Secrets
}

// Start begins a record in dir. A record that is there already moves to dir/earlier/ID.
func Start(dir string, result Result) (*Recorder, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		err = makeRoom(dir)
	}
	if err != nil {
		return nil, err
	}
	result.Version, result.Reason, result.Message = Version, Error, "The run is under way, or was cut off."
	result.ActionHistory, result.Thoughts, result.Screenshots, result.Steps = []string{}, []string{}, []string{}, []Step{}
	result.Metadata.Started = time.Now()
	recorder := &Recorder{Dir: dir, Result: result, secrets: redact.NewSecrets(shortestSecret)}
	return recorder, recorder.saveResult()
}

func makeRoom(dir string) error {
	earlier, notOurs := Load(dir)
	aside := filepath.Join(dir, "earlier", filepath.Base(filepath.Clean("/"+earlier.TaskID)))
	if _, err := os.Stat(aside); err == nil {
		aside = filepath.Join(dir, "earlier", NewID())
	}
	for _, name := range []string{picturesDir, SnapshotFile, ReportFile, ResultFile} {
		path := filepath.Join(dir, name)
		if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return fmt.Errorf("cannot keep the record in %s (%w); choose another folder", dir, err)
		}
		if notOurs != nil {
			return fmt.Errorf("%s is not part of a Pillion record, and would be replaced; choose another folder", path)
		}
		if err := errors.Join(os.MkdirAll(aside, 0o700), files.Rename(path, filepath.Join(aside, name))); err != nil {
			return err
		}
	}
	return nil
}

// Hide keeps secrets out of everything that is written from now on, earlier steps included.
func (r *Recorder) Hide(secrets ...string) {
	for _, secret := range secrets {
		if len(secret) >= shortestSecret && strings.Trim(secret, "•*") != "" && !strings.Contains(Masked, secret) {
			r.secrets.Add(secret, Masked)
		}
	}
}

// Scrub masks the hidden secrets in text.
func (r *Recorder) Scrub(text string) string { return r.secrets.Hide(text) }

// scrubbed copies a value, with the secrets masked in each string. The names that Pillion itself chose stay.
func scrubbed[T any](r *Recorder, value T) (clean T) {
	var walk func(node any) any
	walk = func(node any) any {
		switch typed := node.(type) {
		case string:
			return r.Scrub(typed)
		case []any:
			for i, item := range typed {
				typed[i] = walk(item)
			}
		case map[string]any:
			for key, item := range typed {
				if !slices.Contains([]string{"task_id", "started", "screenshot", "screenshots", "kind", "role"}, key) {
					typed[key] = walk(item)
				}
			}
		}
		return node
	}
	var tree any
	raw, _ := json.Marshal(value)
	_ = json.Unmarshal(raw, &tree)
	raw, _ = json.Marshal(walk(tree))
	_ = json.Unmarshal(raw, &clean)
	return clean
}

// Add records a step, with the picture taken after it if there is one. It returns the step as written.
func (r *Recorder) Add(step Step, picture []byte) (Step, error) {
	result := &r.Result
	var err error
	if picture = asPNG(picture); picture != nil {
		name := fmt.Sprintf("%s/step_%03d.png", picturesDir, len(result.Screenshots))
		if err = files.Write(filepath.Join(r.Dir, name), picture, 0o600); err == nil {
			step.Screenshot, result.Screenshots = name, append(result.Screenshots, name)
		}
	}
	if step.Kind == KindAction && !step.Failed {
		result.ActionHistory = append(result.ActionHistory, step.Actions...)
	}
	if step.URL != "" {
		result.Metadata.FinalURL, result.Metadata.FinalTitle = step.URL, step.Title
	}
	result.Steps = append(result.Steps, step)
	return scrubbed(r, step), errors.Join(err, r.saveResult())
}

func asPNG(picture []byte) []byte {
	if bytes.HasPrefix(picture, []byte("\x89PNG")) {
		return picture
	}
	var converted bytes.Buffer
	decoded, _, err := image.Decode(bytes.NewReader(picture))
	if err != nil || png.Encode(&converted, decoded) != nil {
		return nil
	}
	return converted.Bytes()
}

// KeepSnapshot notes the page on which conditions were tested, for `pillion recipes check`.
func (r *Recorder) KeepSnapshot(text string) { r.snapshot = text }

// Finish writes how the run ended, and the report. It returns the result as written.
func (r *Recorder) Finish(reason Reason, message string) (Result, error) {
	r.Result.Reason, r.Result.Message, r.Result.Success = reason, message, reason == Completed
	err := r.saveResult()
	if r.snapshot != "" {
		err = errors.Join(err, files.Write(filepath.Join(r.Dir, SnapshotFile), []byte(r.Scrub(r.snapshot)), 0o600))
	}
	result := scrubbed(r, r.Result)
	return result, errors.Join(err, writeReport(r.Dir, result))
}

func (r *Recorder) saveResult() error {
	r.Result.Metadata.DurationMs = time.Since(r.Result.Metadata.Started).Milliseconds()
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(scrubbed(r, r.Result)); err != nil {
		return err
	}
	return files.Write(filepath.Join(r.Dir, ResultFile), out.Bytes(), 0o600)
}
