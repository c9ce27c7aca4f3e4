package approvals

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/safety/risk"
	"github.com/pillion-mcp/pillion/internal/files"
	"github.com/pillion-mcp/pillion/protocol"
)

const grantsVersion = 1

// Grants are the answers that outlast one action: "always", on disk, and "once" for a site, until the caller leaves.
type Grants struct {
	mu     sync.RWMutex
	path   string
	always []protocol.Grant
	visits map[string][]string
}

func newID() string { return strings.ToLower(rand.Text()[:6]) }

// LoadGrants reads the grants in a file, which need not exist yet.
func LoadGrants(path string) (*Grants, error) {
	s := &Grants{path: path, visits: map[string][]string{}}
	return s, files.Load(path, grantsVersion, &s.always)
}

// Cover reports whether an earlier answer settles a concern for the caller.
func (s *Grants) Cover(caller string, c Concern) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return c.grantable() && (c.Kind == KindSite && slices.Contains(s.visits[caller], c.Site) || granted(s.always, c.Kind, c.Site))
}

func granted(all []protocol.Grant, kind risk.Kind, site string) bool {
	return slices.ContainsFunc(all, func(grant protocol.Grant) bool { return grant.Kind == string(kind) && grant.Site == site })
}

// add keeps the grants that a yes to the concerns makes.
func (s *Grants) add(caller string, concerns []Concern, answer protocol.Answer) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	next := slices.Clone(s.always)
	for _, c := range concerns {
		switch {
		case answer.Always && !granted(next, c.Kind, c.Site):
			next = append(next, protocol.Grant{
				ID: newID(), Kind: string(c.Kind), Site: c.Site, Allows: describeKind(c.Kind), By: answer.By, Created: time.Now().UTC().Truncate(time.Second),
			})
		case !answer.Always && c.Kind == KindSite:
			s.visits[caller] = append(s.visits[caller], c.Site)
		}
	}
	return s.replace(next)
}

func (s *Grants) replace(next []protocol.Grant) error {
	if len(next) == len(s.always) {
		return nil
	}
	err := files.Save(s.path, grantsVersion, next)
	if err == nil {
		s.always = next
	}
	return err
}

func (s *Grants) forget(caller string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.visits, caller)
}

// List returns the "always" grants, oldest first.
func (s *Grants) List() []protocol.Grant {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return append([]protocol.Grant{}, s.always...)
}

// AllGrants stands for every grant in Revoke.
const AllGrants = "*"

// Revoke removes the grant with that id, or those for that site, and returns them.
func (s *Grants) Revoke(which string) (removed []protocol.Grant, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	which = strings.ToLower(strings.TrimSpace(which))
	kept := []protocol.Grant{}
	for _, grant := range s.always {
		if which == AllGrants || grant.ID == which || grant.Site == strings.TrimPrefix(which, "www.") {
			removed = append(removed, grant)
		} else {
			kept = append(kept, grant)
		}
	}
	if len(removed) == 0 && which != AllGrants {
		return nil, fmt.Errorf("no grant has the id or site %.80q; `pillion grants` lists them", which)
	}
	return removed, s.replace(kept)
}
