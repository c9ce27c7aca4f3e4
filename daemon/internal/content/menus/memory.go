// Package menus folds the navigation regions that a caller has just seen, and remembers which those are.
package menus

import (
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/protocol"
)

const (
	// A model forgets what lies far back, so a region is shown whole again after this many folds, or this long.
	maxFolds = 20
	maxAge   = 15 * time.Minute
	// maxBytes bounds one caller's memory. The regions seen longest ago go first.
	maxBytes = 256 << 10
	// lineBytes is what a line takes besides its text.
	lineBytes = 160
)

// region is a menu as the caller knows it. It is never changed once it is remembered.
type region struct {
	site, address string
	lines         []line
	// isShared is true once it has been seen at two addresses.
	isShared bool
	shownAt  time.Time
	folds    int
}

// Memory holds the regions that each caller has seen, newest first. The zero value is ready to use.
type Memory struct {
	mu      sync.Mutex
	callers map[string][]*region
}

// Page is a snapshot as one caller is to be shown it.
type Page struct {
	Tree []protocol.Node
	// IsCut is true if the snapshot's budget left out something besides menus.
	IsCut bool

	site, address string
	mayFold       bool
	known         []*region
	// seen is what the caller learns from Tree, and replaced is what that outdates.
	seen, replaced []*region
}

// Fold returns a snapshot with the regions that the caller knows folded.
func (m *Memory) Fold(caller, address string, tree []protocol.Node) *Page {
	return m.read(caller, address, tree, true)
}

// Whole returns a snapshot as it is, so that its regions can be remembered.
func (m *Memory) Whole(caller, address string, tree []protocol.Node) *Page {
	return m.read(caller, address, tree, false)
}

func (m *Memory) read(caller, address string, tree []protocol.Node, mayFold bool) *Page {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" {
		return &Page{Tree: tree}
	}
	page := &Page{site: parsed.Host, address: address, mayFold: mayFold}
	m.mu.Lock()
	for _, known := range m.callers[caller] {
		if known.site == page.site {
			page.known = append(page.known, known)
		}
	}
	m.mu.Unlock()
	page.Tree = page.walk(tree)
	return page
}

// Remember records that the caller has received a page.
func (m *Memory) Remember(caller string, page *Page) {
	m.mu.Lock()
	defer m.mu.Unlock()
	var kept []*region
	size := 0
	for _, region := range slices.Concat(page.seen, m.callers[caller]) {
		if slices.Contains(page.replaced, region) {
			continue
		}
		for _, line := range region.lines {
			size += lineBytes + 2*len(line.key)
		}
		if size += len(region.address); size > maxBytes {
			break
		}
		kept = append(kept, region)
	}
	if m.callers == nil {
		m.callers = map[string][]*region{}
	}
	m.callers[caller] = kept
}

// Outdate takes a diff's lines. An entry that the caller saw change is shown again, even if it has changed back.
func (m *Memory) Outdate(caller string, diff []string) {
	isRemoved := func(line line) bool { return slices.Contains(diff, line.key) }
	m.mu.Lock()
	defer m.mu.Unlock()
	for i, known := range m.callers[caller] {
		if slices.ContainsFunc(known.lines, isRemoved) {
			rest := *known
			rest.lines = slices.DeleteFunc(slices.Clone(known.lines), isRemoved)
			m.callers[caller][i] = &rest
		}
	}
}

// Forget drops all that a caller has seen.
func (m *Memory) Forget(caller string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.callers, caller)
}

func (p *Page) walk(nodes []protocol.Node) (shown []protocol.Node) {
	for len(nodes) > 0 {
		length := regionAt(nodes)
		run := nodes[:max(length, 1)]
		nodes = nodes[len(run):]
		if length > 0 {
			if lines := flatten(nil, run, -1); isMenu(lines, isLandmark(run[0])) {
				shown = appendJoined(shown, p.show(run, lines))
				continue
			}
		}
		for _, node := range run {
			if slices.Contains(contentRoles, node.Role) {
				p.IsCut = p.IsCut || render.FirstCursor(node.Children) != ""
			} else {
				node.Children = p.walk(node.Children)
			}
			p.IsCut = p.IsCut || node.More > 0
			shown = append(shown, node)
		}
	}
	if p.mayFold {
		return withoutLookAlikes(shown)
	}
	return shown
}

// show returns a region folded, or else as it is, and notes what the caller then knows of it.
func (p *Page) show(run []protocol.Node, lines []line) []protocol.Node {
	now := &region{site: p.site, address: p.address, lines: lines, shownAt: time.Now()}
	p.seen = append(p.seen, now)
	before, compared := p.recall(lines)
	if before == nil {
		return run
	}
	p.replaced = append(p.replaced, before)
	now.isShared = before.isShared || before.address != p.address
	// Without a landmark, only its being on other pages too tells a menu from a page's own list of links.
	isKnown := (now.isShared || isLandmark(run[0])) && before.folds < maxFolds && time.Since(before.shownAt) < maxAge
	if !p.mayFold || !isKnown {
		return run
	}
	compared = compared.withoutUnseenEnd()
	fold := compared.fold(firstRef(run))
	if fold.Ref == "" || fold.More == 0 || len(render.Tree([]protocol.Node{fold})) >= len(render.Tree(run)) {
		return run
	}
	now.lines, now.shownAt, now.folds = compared.now, before.shownAt, before.folds+1
	return []protocol.Node{fold}
}

// recall finds the latest form of a region. An older form might match better, and would hide a change.
func (p *Page) recall(lines []line) (*region, comparison) {
	for _, known := range p.known {
		if slices.Contains(p.replaced, known) {
			continue
		}
		if compared := compare(known.lines, lines); compared.isSameRegion() {
			return known, compared
		}
	}
	return nil, comparison{}
}

// appendJoined makes one line of neighbouring folds under which nothing differs.
func appendJoined(shown, next []protocol.Node) []protocol.Node {
	isBareFold := func(node protocol.Node) bool { return node.Role == render.SeenMenu && len(node.Children) == 0 }
	if len(shown) == 0 || !isBareFold(shown[len(shown)-1]) || !isBareFold(next[0]) {
		return append(shown, next...)
	}
	last := &shown[len(shown)-1]
	last.More += next[0].More
	last.Name = strings.Trim(last.Name+", "+next[0].Name, ", ")
	return shown
}
