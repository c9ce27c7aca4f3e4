package approvals

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/risk"
	"github.com/pillion-mcp/pillion/internal/files"
	"github.com/pillion-mcp/pillion/protocol"
)

const grantsVersion = 1

// LongestWhile bounds an answer for a while. Anything longer is a standing grant, and should be made as one.
const LongestWhile = 24 * time.Hour

// Grants are the answers that outlast one action: "always", on disk, and in memory those for a while and
// a plain yes to a lasting concern, which both end when their caller leaves.
type Grants struct {
	mu      sync.RWMutex
	path    string
	always  []protocol.Grant
	timed   []protocol.Grant
	lasting map[string][]scope
}

// scope is what a yes to a lasting concern covers.
type scope struct {
	kind         risk.Kind
	site, within string
}

func (c Concern) scope() scope { return scope{c.Kind, c.Site, c.Within} }

func newID() string { return strings.ToLower(rand.Text()[:6]) }

// LoadGrants reads the grants in a file, which need not exist yet.
func LoadGrants(path string) (*Grants, error) {
	s := &Grants{path: path, lasting: map[string][]scope{}}
	return s, files.Load(path, grantsVersion, &s.always)
}

// Cover reports whether an earlier answer settles a concern for the caller.
func (s *Grants) Cover(caller dispatch.Caller, c Concern) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return c.grantable() && (slices.Contains(s.lasting[caller.ID], c.scope()) ||
		granted(s.always, "", caller.Routine, c) || granted(s.timed, caller.ID, caller.Routine, c))
}

func granted(all []protocol.Grant, caller string, routine dispatch.Routine, c Concern) bool {
	return slices.ContainsFunc(all, func(grant protocol.Grant) bool {
		fitsRoutine := grant.Routine == "" || grant.Routine == routine.Name && grant.RoutineHash == routine.Hash
		return fitsRoutine && grant.Kind == string(c.Kind) && grant.Site == c.Site && grant.Caller == caller && !expired(grant)
	})
}

func expired(grant protocol.Grant) bool {
	return !grant.Expires.IsZero() && time.Now().After(grant.Expires)
}

// add keeps the grants that a yes to the concerns makes.
func (s *Grants) add(caller string, routine dispatch.Routine, concerns []Concern, answer protocol.Answer) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	next := slices.Clone(s.always)
	// The wall clock goes on while a laptop sleeps.
	now := time.Now().UTC()
	for _, c := range concerns {
		grant := protocol.Grant{ID: newID(), Kind: string(c.Kind), Site: c.Site, Allows: DescribeKind(c.Kind), By: answer.By, Created: now.Truncate(time.Second)}
		switch {
		case answer.Always && !granted(next, "", routine, c):
			if grant.Routine, grant.RoutineHash = routine.Name, routine.Hash; routine.Name != "" {
				grant.Allows += " by the routine " + routine.Name
			}
			next = append(next, grant)
		case answer.ForSeconds > 0:
			grant.Caller, grant.Expires = caller, now.Add(time.Duration(answer.ForSeconds)*time.Second)
			s.timed = append(slices.DeleteFunc(s.timed, expired), grant)
		case !answer.Always && c.Lasting:
			s.lasting[caller] = append(s.lasting[caller], c.scope())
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
	delete(s.lasting, caller)
	s.timed = slices.DeleteFunc(s.timed, func(grant protocol.Grant) bool { return grant.Caller == caller })
}

// List returns the "always" grants and then those for a while, oldest first.
func (s *Grants) List() []protocol.Grant {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.DeleteFunc(append(append([]protocol.Grant{}, s.always...), s.timed...), expired)
}

// AllGrants stands for every grant in Revoke.
const AllGrants = "*"

// Revoke removes the grant with that id, or those for that site, and returns them.
func (s *Grants) Revoke(which string) (removed []protocol.Grant, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	which = strings.ToLower(strings.TrimSpace(which))
	without := func(all []protocol.Grant) []protocol.Grant {
		kept := []protocol.Grant{}
		for _, grant := range all {
			switch {
			case expired(grant):
			case which == AllGrants || grant.ID == which || grant.Site == strings.TrimPrefix(which, "www."):
				removed = append(removed, grant)
			default:
				kept = append(kept, grant)
			}
		}
		return kept
	}
	kept := without(s.always)
	s.timed = without(s.timed)
	if len(removed) == 0 && which != AllGrants {
		return nil, fmt.Errorf("no grant has the id or site %.80q; `pillion grants` lists them", which)
	}
	return removed, s.replace(kept)
}
