package gate

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/protocol"
)

const maxReportedFiles = 1000

// reportedFile is a download or an output that a reply named. Only these can be read back.
type reportedFile struct {
	path string
	// page is the address that it came from, so that the site rules go on applying to it.
	page string
	// info tells it from a file that the user saves under the same name later.
	info os.FileInfo
}

type reportedFiles struct {
	mu       sync.Mutex
	byCaller map[string][]reportedFile
}

// NoteFiles lets a caller read the downloads and outputs that an outcome names.
func (g *Gate) NoteFiles(caller dispatch.Caller, outcome *protocol.Outcome) {
	paths := []string{outcome.File, outcome.PDF}
	for _, download := range outcome.Downloads {
		paths = append(paths, download.Path)
	}
	for _, path := range slices.DeleteFunc(paths, func(path string) bool { return path == "" }) {
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
			g.files.add(caller.ID, reportedFile{filepath.Clean(path), outcome.URL, info})
		}
	}
}

func (r *reportedFiles) add(caller string, file reportedFile) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byCaller == nil {
		r.byCaller = map[string][]reportedFile{}
	}
	known := r.byCaller[caller]
	r.byCaller[caller] = append(known[max(0, len(known)-maxReportedFiles+1):], file)
}

func (r *reportedFiles) forget(caller string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.byCaller, caller)
}

// find takes a file's path or, for the latest of that name, its name alone.
func (r *reportedFiles) find(caller, name string) (reportedFile, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, file := range slices.Backward(r.byCaller[caller]) {
		if file.path == filepath.Clean(name) || filepath.Base(file.path) == name {
			return file, true
		}
	}
	return reportedFile{}, false
}

// ReadReported returns a file that was reported to the caller and has not changed since, and the page that it came from.
func (g *Gate) ReadReported(caller dispatch.Caller, name string, limit int64) (content []byte, page string, err error) {
	reported, known := g.files.find(caller.ID, name)
	if !known {
		return nil, "", protocol.Errorf(protocol.CodeRefused, "Refused: only a download or an output that a reply of Pillion's gave you can be read, and %s is none. Use the path from that reply, or download the file again.", render.Quote(render.Clip(name, 200)))
	}
	if !isBlank(reported.page) {
		if _, err := g.permitted(caller, reported.page); err != nil {
			return nil, "", err
		}
	}
	changed := protocol.Errorf(protocol.CodeChanged, "%s has been moved, changed or deleted since it was saved. Download it again.", render.Quote(name))
	isSame := func(now os.FileInfo, err error) bool {
		return err == nil && os.SameFile(now, reported.info) && now.Size() == reported.info.Size() && now.ModTime().Equal(reported.info.ModTime())
	}
	if !isSame(os.Lstat(reported.path)) {
		return nil, "", changed
	}
	if reported.info.Size() > limit {
		return nil, "", protocol.Errorf(protocol.CodeUnreadable, "%s is over the limit of %d MiB. Export less at a time.", render.Quote(name), limit>>20)
	}
	file, err := os.Open(reported.path)
	if err != nil {
		return nil, "", changed
	}
	defer func() { _ = file.Close() }()
	if !isSame(file.Stat()) {
		return nil, "", changed
	}
	content, err = io.ReadAll(io.LimitReader(file, limit))
	return content, reported.page, err
}
