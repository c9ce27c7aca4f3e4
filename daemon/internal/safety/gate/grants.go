package gate

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/safety/history"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/risk"
	"github.com/pillion-mcp/pillion/internal/files"
	"github.com/pillion-mcp/pillion/protocol"
)

const grantsVersion = 1

// The kinds of concern that are not about what a control does.
const (
	kindSite       risk.Kind = "site"
	kindTab        risk.Kind = "tab"
	kindScript     risk.Kind = "script"
	kindUpload     risk.Kind = "upload"
	kindPaste      risk.Kind = "paste"
	kindShortcut   risk.Kind = "shortcut"
	kindCheckpoint risk.Kind = "checkpoint"
)

// doing words a kind so that it can follow "may" or "allow".
func doing(kind risk.Kind) string {
	return cmp.Or(map[risk.Kind]string{
		kindSite:     "opening and reading pages",
		kindTab:      "acting in your own tabs",
		kindScript:   "running scripts",
		kindUpload:   "uploading files",
		kindPaste:    "pasting from your clipboard",
		kindShortcut: "pressing access keys",
	}[kind], kind.Doing())
}

// grants are the user's standing answers: "always" on disk, and "once" to a site for as long as its caller stays.
type grants struct {
	mu     sync.RWMutex
	path   string
	always []protocol.Grant
	visits map[string][]string
}

func newID() string { return strings.ToLower(rand.Text()[:6]) }

func (s *grants) load(path string) error {
	s.path, s.visits = path, map[string][]string{}
	return files.Load(path, grantsVersion, &s.always)
}

func (s *grants) has(caller string, kind risk.Kind, site string) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return kind == kindSite && slices.Contains(s.visits[caller], site) || granted(s.always, kind, site)
}

func granted(all []protocol.Grant, kind risk.Kind, site string) bool {
	return slices.ContainsFunc(all, func(grant protocol.Grant) bool { return grant.Kind == string(kind) && grant.Site == site })
}

// add keeps what a yes to the concerns leaves standing.
func (s *grants) add(caller string, concerns []concern, answer protocol.Answer) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	next := slices.Clone(s.always)
	for _, c := range concerns {
		switch {
		case answer.Always && !granted(next, c.kind, c.site):
			next = append(next, protocol.Grant{
				ID: newID(), Kind: string(c.kind), Site: c.site, Allows: doing(c.kind), By: answer.By, Created: time.Now().UTC().Truncate(time.Second),
			})
		case !answer.Always && c.kind == kindSite:
			s.visits[caller] = append(s.visits[caller], c.site)
		}
	}
	return s.replace(next)
}

func (s *grants) replace(next []protocol.Grant) error {
	if len(next) == len(s.always) {
		return nil
	}
	err := files.Save(s.path, grantsVersion, next)
	if err == nil {
		s.always = next
	}
	return err
}

func (s *grants) forget(caller string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.visits, caller)
}

func (s *grants) remove(matches func(protocol.Grant) bool) (removed []protocol.Grant, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	kept := []protocol.Grant{}
	for _, grant := range s.always {
		if matches(grant) {
			removed = append(removed, grant)
		} else {
			kept = append(kept, grant)
		}
	}
	return removed, s.replace(kept)
}

// Grants lists the standing answers, oldest first.
func (g *Gate) Grants() []protocol.Grant {
	g.grants.mu.RLock()
	defer g.grants.mu.RUnlock()
	return append([]protocol.Grant{}, g.grants.always...)
}

// AllGrants stands for every grant in Revoke.
const AllGrants = "*"

// Revoke removes the grant with that id, or those for that site, and returns them.
func (g *Gate) Revoke(which string) ([]protocol.Grant, error) {
	which = strings.ToLower(strings.TrimSpace(which))
	removed, err := g.grants.remove(func(grant protocol.Grant) bool {
		return which == AllGrants || grant.ID == which || grant.Site == strings.TrimPrefix(which, "www.")
	})
	if err != nil {
		return nil, err
	}
	if len(removed) == 0 && which != AllGrants {
		return nil, fmt.Errorf("no grant has the id or site %.80q; `pillion grants` lists them", which)
	}
	// A call that a grant lets through never collects the yes that made the grant.
	g.desk.withdraw(func(t *ticket) bool { return t.always })
	for _, grant := range removed {
		g.record(history.Entry{Client: theUser, Action: "Revoke the grant for " + grant.Allows + " on " + grant.Site, Result: resultOK})
	}
	g.changed()
	return removed, nil
}
