package bridge

import (
	"fmt"
	"log/slog"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/internal/files"
)

const (
	profilesFormat = 1
	maxNameLength  = 40
)

type profile struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Present is stored so that the next daemon knows which profiles to wait for.
	Present bool `json:"present"`
	left    time.Time
}

// profiles holds every profile that ever connected, so that a name is never given to another profile unless the user asks.
type profiles struct {
	path string
	all  []*profile
	// damaged keeps a file that could not be read from being overwritten.
	damaged error
}

func loadProfiles(path string) *profiles {
	p := &profiles{path: path}
	var stored []profile
	if p.damaged = files.Load(path, profilesFormat, &stored); p.damaged != nil {
		slog.Warn("profile names are not kept", "error", p.damaged)
	}
	for _, known := range stored {
		if known.Present {
			known.Present, known.left = false, time.Now()
		}
		p.all = append(p.all, &known)
	}
	return p
}

func (p *profiles) save() error {
	if p.damaged != nil {
		return p.damaged
	}
	return files.Save(p.path, profilesFormat, p.all)
}

func (p *profiles) find(idOrName string) *profile {
	for _, known := range p.all {
		if known.ID == idOrName || strings.EqualFold(known.Name, norm.NFC.String(idOrName)) {
			return known
		}
	}
	return nil
}

func (p *profiles) connect(id, browser string) string {
	known := p.find(id)
	if known == nil {
		known = &profile{ID: id, Name: browser}
		for n := 2; p.find(known.Name) != nil; n++ {
			known.Name = fmt.Sprintf("%s %d", browser, n)
		}
		p.all = append(p.all, known)
	}
	return p.mark(known, true)
}

func (p *profiles) disconnect(id string) string {
	known := p.find(id)
	known.left = time.Now()
	return p.mark(known, false)
}

func (p *profiles) mark(known *profile, present bool) string {
	known.Present = present
	if err := p.save(); err != nil {
		slog.Warn("profile names are not kept", "error", err)
	}
	return known.Name
}

func (p *profiles) rename(id, name string) error {
	name = norm.NFC.String(strings.Join(strings.Fields(name), " "))
	if !isName(name) {
		return fmt.Errorf("a name needs 1 to %d printable characters", maxNameLength)
	}
	known, holder := p.find(id), p.find(name)
	if known == nil {
		return fmt.Errorf("there is no profile %q", id)
	}
	if holder == nil {
		holder = known
	}
	if holder != known && (holder.Present || holder.ID == name) {
		return fmt.Errorf("another connected profile is called %q; choose a different name", holder.Name)
	}
	// A reinstalled extension has a new id, and may take its name back from the absent one.
	mine, theirs := known.Name, holder.Name
	holder.Name = mine
	known.Name = name
	err := p.save()
	if err != nil {
		known.Name, holder.Name = mine, theirs
	}
	return err
}

func isName(name string) bool {
	unprintable := func(r rune) bool { return !unicode.IsPrint(r) }
	return name != "" && utf8.RuneCountInString(name) <= maxNameLength && !strings.ContainsFunc(name, unprintable)
}

// Rename gives a profile the name that its user chose.
func (h *Hub) Rename(id, name string) error {
	h.mu.Lock()
	err := h.profiles.rename(id, name)
	h.mu.Unlock()
	h.options.Bus.Emit(dispatch.Event{Name: dispatch.EventStateChanged})
	return err
}
