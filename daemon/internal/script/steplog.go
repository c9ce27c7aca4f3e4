package script

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/protocol"
)

const (
	// maxNotices bounds each kind of thing that a reply tells, since a loop may cause the same a thousand times.
	maxNotices = 10
	// maxKeptSteps keeps an outcome under the 1 MB that some clients take.
	maxKeptSteps = 2000
	maxLogChars  = 10_000
	maxImages    = 2
)

// stepLog is what a script has done so far, and what the model must be told of it.
type stepLog struct {
	mu       sync.Mutex
	admitted int
	done     int
	steps    []protocol.Outcome
	// effects gathers the steps' warnings, failed requests, downloads and the like.
	effects  protocol.Outcome
	dialogs  []string
	files    []string
	images   []dispatch.Image
	logChars int
	// line is where the script was stopped.
	line int

	report func(dispatch.Progress)
}

func (l *stepLog) locked(work func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	work()
}

func (l *stepLog) admit() (ok bool) {
	l.locked(func() { l.admitted++; ok = l.admitted <= maxSteps })
	return ok
}

func (l *stepLog) stoppedAt(line int) { l.locked(func() { l.line = line }) }

func (l *stepLog) warn(warning string) {
	l.locked(func() { l.effects.Warnings = withNew(l.effects.Warnings, render.Clip(warning, 300)) })
}

func (l *stepLog) print(line string) {
	l.locked(func() {
		if l.logChars < maxLogChars {
			l.effects.Logs = append(l.effects.Logs, render.Clip(line, maxLogChars-l.logChars))
			if l.logChars += len(line) + 1; l.logChars >= maxLogChars {
				l.effects.Logs = append(l.effects.Logs, "(Later lines are left out. Return the data instead.)")
			}
		}
	})
}

func (l *stepLog) lastTab() (id int, hasActed bool) {
	l.locked(func() {
		if hasActed = len(l.steps) > 0; hasActed {
			id = l.steps[len(l.steps)-1].Tab
		}
	})
	return id, hasActed
}

// add takes in the result of a call. A read is no step, but its picture or its file is passed on.
func (l *stepLog) add(step protocol.Outcome, isRead bool, images []dispatch.Image) {
	l.noteEffects(&step, step.Line)
	step.Title, step.Snapshot, step.Changes, step.LateChanges, step.Data = "", "", nil, nil, nil
	l.locked(func() {
		l.images = append(l.images, images...)
		l.images = l.images[max(0, len(l.images)-maxImages):]
		if isRead || step.Tool == "" {
			return
		}
		l.steps = append(l.steps[max(0, len(l.steps)-maxKeptSteps+1):], step)
		if !step.Success {
			return
		}
		l.effects.Busy, l.effects.FileChooser = step.Busy, step.FileChooser
		l.done++
		l.report(dispatch.Progress{Done: l.done, Step: describeStep(step)})
	})
}

// noteEffects keeps what happened besides the change that the script asked for.
func (l *stepLog) noteEffects(step *protocol.Outcome, line int) {
	l.locked(func() {
		all := &l.effects
		for _, warning := range step.Warnings {
			if step.Element != nil {
				warning = nameOf(step.Element) + ": " + warning
			}
			all.Warnings = withNew(all.Warnings, atLine(line, warning))
		}
		all.Navigated = all.Navigated || step.Navigated
		all.Sent = append(all.Sent, step.Sent[:min(len(step.Sent), max(0, maxKeptSteps-len(all.Sent)))]...)
		all.PageErrors = withNew(all.PageErrors, step.PageErrors...)
		all.Invalid = withNew(all.Invalid, step.Invalid...)
		for _, failed := range step.FailedRequests {
			failed.Index = 0
			all.FailedRequests = withNew(all.FailedRequests, failed)
		}
		for _, download := range step.Downloads {
			all.Downloads = slices.DeleteFunc(all.Downloads, func(d protocol.Download) bool { return d.Name == download.Name && d.Path == "" })
			all.Downloads = withNew(all.Downloads, download)
		}
		for _, tab := range step.NewTabs {
			tab.Dialog = nil
			all.NewTabs = withNew(all.NewTabs, tab)
		}
		if step.Closed {
			all.NewTabs = slices.DeleteFunc(all.NewTabs, func(tab protocol.Tab) bool { return tab.ID == step.Tab })
		}
		for _, path := range []string{step.File, step.PDF} {
			if path != "" {
				l.files = withNew(l.files, path)
			}
		}
	})
}

// noteDialog keeps how a dialog was answered.
func (l *stepLog) noteDialog(text string) { l.locked(func() { l.dialogs = withNew(l.dialogs, text) }) }

// latestDone describes the last few steps that succeeded, oldest first.
func (l *stepLog) latestDone(most int) (lines []string) {
	for _, step := range slices.Backward(l.steps) {
		if len(lines) == most {
			break
		}
		if step.Success {
			lines = append(lines, describeStep(step))
		}
	}
	slices.Reverse(lines)
	return lines
}

func withNew[Item comparable](kept []Item, items ...Item) []Item {
	for _, item := range items {
		if len(kept) < maxNotices && !slices.Contains(kept, item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func atLine(line int, text string) string {
	if line == 0 {
		return text
	}
	return fmt.Sprintf("line %d: %s", line, text)
}

func nameOf(element *protocol.Element) string {
	return render.Element(&protocol.Element{Role: element.Role, Name: render.Clip(element.Name, 80)})
}

// describeStep names a step by its tool and its element. It leaves out what was typed.
func describeStep(step protocol.Outcome) string {
	text := strings.ReplaceAll(strings.TrimPrefix(step.Tool, "browser_"), "_", " ")
	if step.Element != nil {
		text += " " + nameOf(step.Element)
	}
	if step.Navigated {
		text += " => " + render.Clip(render.Line(step.URL), 120)
	}
	return atLine(step.Line, text)
}
