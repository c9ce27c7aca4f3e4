package menus

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/protocol"
)

// comparison pairs a region's lines with those of one that the caller has seen.
type comparison struct {
	before, now []line
	// pairs has, for each line of now, the index of the same line in before, or -1.
	pairs []int
	same  int
}

// compare finds a longest common subsequence, so that an entry which moved counts as changed.
func compare(before, now []line) comparison {
	places := map[string][]int{}
	for i, line := range slices.Backward(before) {
		places[line.key] = append(places[line.key], i)
	}
	type link struct {
		before, now int
		previous    *link
	}
	var ends []*link
	for i, line := range now {
		for _, place := range places[line.key] {
			length, found := slices.BinarySearchFunc(ends, place, func(end *link, place int) int { return end.before - place })
			if found {
				continue
			}
			next := &link{before: place, now: i}
			if length > 0 {
				next.previous = ends[length-1]
			}
			if length == len(ends) {
				ends = append(ends, nil)
			}
			ends[length] = next
		}
	}
	c := comparison{before: before, now: now, pairs: slices.Repeat([]int{-1}, len(now)), same: len(ends)}
	if c.same > 0 {
		for pair := ends[c.same-1]; pair != nil; pair = pair.previous {
			c.pairs[pair.now] = pair.before
		}
	}
	return c
}

// isCut is true for a region of which a snapshot's budget left some out.
func isCut(lines []line) bool {
	return slices.ContainsFunc(lines, func(line line) bool { return line.node.More > 0 })
}

// isSameRegion is true if most lines are shared. What a budget left out of one side does not count against it.
func (c comparison) isSameRegion() bool {
	size := max(len(c.before), len(c.now))
	if isCut(c.before) || isCut(c.now) {
		size = min(len(c.before), len(c.now))
	}
	return c.same*2 > size
}

// withoutUnseenEnd folds the lines past the place where the budget cut the region before, so that room
// which is freed for the page is not spent on more of its menu.
func (c comparison) withoutUnseenEnd() comparison {
	end := len(c.now)
	for end > 0 && c.pairs[end-1] < 0 {
		end--
	}
	if c.before[len(c.before)-1].node.More == 0 || end == 0 || c.pairs[end-1] < len(c.before)-2 {
		return c
	}
	rest := protocol.Node{Role: "text"}
	for _, line := range c.now[end:] {
		rest.More += max(line.node.More, 1)
		if rest.Ref == "" {
			rest.Ref = line.node.Ref
		}
	}
	if rest.Ref == "" {
		return c
	}
	return compare(c.before, flatten(slices.Clone(c.now[:end]), []protocol.Node{rest}, -1))
}

// fold returns the line that stands for the region, with whatever differs under it.
func (c comparison) fold(cursor string) protocol.Node {
	shown := make([]bool, len(c.now))
	for i, line := range c.now {
		if c.pairs[i] >= 0 && line.node.More == 0 && !slices.Contains(keptRoles, line.node.Role) {
			continue
		}
		// A count or a badge means nothing without the entry that it follows.
		if i > 0 && line.node.Name == "" && line.node.More == 0 && c.pairs[i] < 0 {
			shown[i-1] = true
		}
		shown[i] = true
		for at := line.parent; at >= 0 && !isLandmark(c.now[at].node); at = c.now[at].parent {
			shown[at] = true
		}
	}
	fold := protocol.Node{Role: render.SeenMenu, Ref: cursor}
	var labels []string
	for i, line := range c.now {
		if shown[i] {
			fold.Children = append(fold.Children, line.node)
			continue
		}
		fold.More++
		if name := line.node.Name; name != "" && isEntry(line.node) && utf8.RuneCountInString(name) <= maxLabel {
			labels = append(labels, name)
		}
	}
	if len(labels) > 2 {
		labels = []string{labels[0], labels[len(labels)-1]}
	}
	fold.Name = strings.Join(labels, " … ")
	fold.Children = append(fold.Children, c.gone()...)
	return fold
}

// gone lists the lines that the region has lost, except those that are still there in another state.
func (c comparison) gone() (nodes []protocol.Node) {
	type identity struct{ role, name string }
	paired, changed := make([]bool, len(c.before)), map[identity]int{}
	// unread marks the places in before that follow a fold in now, and so may only be out of sight.
	unread, last := map[int]bool{}, -1
	for i, line := range c.now {
		switch {
		case line.node.More > 0:
			unread[last+1] = true
		case c.pairs[i] >= 0:
			last = c.pairs[i]
			paired[last] = true
		default:
			changed[identity{line.node.Role, line.node.Name}]++
		}
	}
	for i, line := range c.before {
		node := line.node
		switch id := (identity{node.Role, node.Name}); {
		case paired[i] || node.More > 0:
		case unread[i]:
			unread[i+1] = true
		case changed[id] > 0:
			changed[id]--
		default:
			nodes = append(nodes, protocol.Node{Role: node.Role, Name: node.Name, Text: node.Text, States: []string{"gone"}})
		}
	}
	return nodes
}
