// Package leaks notices when something distinctive that a caller read on one site is about to go to another.
// It keeps salted hashes in memory, and never the text. Start at Memory.
package leaks

import (
	"hash/maphash"
	"slices"
	"sync"
)

// Kind is a kind of distinctive text.
type Kind uint8

// The kinds, most telling first.
const (
	Code Kind = iota
	MailAddress
	StreetAddress
	Passage
	// link is an address that a page showed, which may be opened whatever it holds.
	link
)

func (k Kind) String() string {
	return [...]string{"a code, key or number", "an e-mail address", "a street address", "a long passage", "a link"}[k]
}

// Leak is something that was read on the site From.
type Leak struct {
	From string
	Kind Kind
	// Encoding is "base64", "hex" or empty.
	Encoding string
}

const (
	// generationSize is how many hashes a pool takes before it forgets the older half of what it holds.
	generationSize = 50_000
	maxSites       = 4096
	// own is the site of text that the caller wrote before any page showed it, and others stands for all past maxSites.
	own, others = 0, 1
)

type origin struct {
	site uint16
	kind Kind
}

// pool maps hashes to where they were first seen. What is read again moves to the newer generation.
type pool struct{ newer, older map[uint64]origin }

func (p *pool) get(hash uint64) (origin, bool) {
	if found, ok := p.newer[hash]; ok {
		return found, true
	}
	found, ok := p.older[hash]
	return found, ok
}

func (p *pool) put(hash uint64, from origin) {
	if p.newer == nil || len(p.newer) >= generationSize {
		p.older, p.newer = p.newer, map[uint64]origin{}
	}
	p.newer[hash] = from
}

// Memory is what one caller has read. It is safe for concurrent use.
type Memory struct {
	mu    sync.Mutex
	seed  maphash.Seed
	sites []string
	// Prose and links have a pool of their own, so that a long article does not push a code out.
	short, bulk pool
}

// NewMemory makes an empty memory.
func NewMemory() *Memory {
	return &Memory{seed: maphash.MakeSeed(), sites: []string{"", "other sites"}}
}

func (m *Memory) poolOf(kind Kind) *pool {
	if kind >= Passage {
		return &m.bulk
	}
	return &m.short
}

func (m *Memory) indexOf(site string) uint16 {
	at := slices.Index(m.sites, site)
	if at < 0 && len(m.sites) < maxSites {
		at, m.sites = len(m.sites), append(m.sites, site)
	}
	if at < 0 {
		return others
	}
	return uint16(at)
}

// alsoOn is the hash that records that a second site has shown the same text.
func (m *Memory) alsoOn(hash uint64, site string) uint64 { return hash ^ maphash.String(m.seed, site) }

// Read notes text that the caller got from a site, in answer to what it wrote. A reply often repeats what was
// written, and that must neither make the caller's own text a secret, nor make the site seem to know one.
// It returns at once, so that the reply is not delayed, and the next use of the memory waits for the work.
func (m *Memory) Read(site, written, text string) {
	m.mu.Lock()
	go func() {
		defer m.mu.Unlock()
		mayEcho := len(m.find(site, written)) > 0
		m.remember(own, written, false)
		m.remember(m.indexOf(site), text, !mayEcho)
	}()
}

func (m *Memory) remember(site uint16, text string, marksAsKnown bool) {
	eachDistinctive(text, func(kind Kind, piece string) {
		hash, held := maphash.String(m.seed, piece), m.poolOf(kind)
		first, isKnown := held.get(hash)
		if !isKnown {
			first = origin{site, kind}
		}
		held.put(hash, first)
		if first.site != site && first.site != own && marksAsKnown && kind != link {
			held.put(m.alsoOn(hash, m.sites[site]), first)
		}
	})
}

// Find returns what a text holds that was read on other sites and not on this one, at most one leak for each.
func (m *Memory) Find(site, text string) []Leak {
	if text == "" {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.find(site, text)
}

func (m *Memory) find(site, text string) (found []Leak) {
	if !slices.ContainsFunc(m.sites[others+1:], func(other string) bool { return other != site }) {
		return nil
	}
	eachDecoding(text, func(encoding, decoded string) {
		eachCandidate(decoded, func(kind Kind, piece string) {
			hash, held := maphash.String(m.seed, piece), m.poolOf(kind)
			first, isKnown := held.get(hash)
			if !isKnown || first.site == own || m.sites[first.site] == site {
				return
			}
			_, isKnownThere := held.get(m.alsoOn(hash, site))
			if from := m.sites[first.site]; !isKnownThere && !slices.ContainsFunc(found, func(leak Leak) bool { return leak.From == from }) {
				found = append(found, Leak{From: from, Kind: first.kind, Encoding: encoding})
			}
		})
	})
	return found
}

// IsLink reports an address that a page showed in full before the caller ever wrote it.
func (m *Memory) IsLink(address string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	first, isKnown := m.bulk.get(maphash.String(m.seed, linkPiece(address)))
	return isKnown && first.site != own
}
