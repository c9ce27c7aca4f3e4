package menus

import (
	"slices"
	"unicode/utf8"

	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/protocol"
)

const (
	// minEntries is the fewest controls that are worth a fold's own line.
	minEntries = 3
	// maxFormButtons is the most buttons in a row that are taken for a form's own, such as Save and Cancel.
	maxFormButtons = 6
	// maxLookAlikes is the longest run of controls that is listed though nothing tells them apart.
	maxLookAlikes = 100
	// maxLabel is the length above which text is prose or a headline, and no menu's label.
	maxLabel = 48
)

var (
	landmarkRoles = []string{"navigation", "banner", "contentinfo", "complementary", "menubar", "menu", "toolbar", "tablist"}
	entryRoles    = []string{"link", "button", "menuitem", "tab", "treeitem"}
	// plainRoles may stand between and around the entries of a menu that no landmark marks.
	plainRoles = []string{"text", "img", "list", "listitem", "generic", "group", "tree"}
	// contentRoles hold what a page is about, however much it looks like a menu.
	contentRoles = []string{"table", "grid", "treegrid", "article", "dialog", "alertdialog", "alert", "status"}
	// keptRoles are shown even when unchanged: a caller needs a search box's ref, and a repeated error is news.
	keptRoles = []string{"textbox", "searchbox", "alert", "dialog", "alertdialog"}
)

// line is one node of a region, without its children.
type line struct {
	node protocol.Node
	// key is the line as a diff would word its removal, which leaves out the ref.
	key string
	// parent is the index of the line that holds this one, or -1.
	parent int
}

func flatten(lines []line, nodes []protocol.Node, parent int) []line {
	for _, node := range nodes {
		children, holder := node.Children, parent
		node.Children = nil
		if node.Name != "" || node.Text != "" || node.More > 0 || isEntry(node) || slices.Contains(keptRoles, node.Role) {
			bare := node
			bare.Ref, bare.URL = "", ""
			holder = len(lines)
			lines = append(lines, line{node, render.Diff([]protocol.Change{{Node: bare}}, 0)[0], parent})
		}
		lines = flatten(lines, children, holder)
	}
	return lines
}

func isEntry(node protocol.Node) bool {
	return slices.Contains(entryRoles, node.Role) || slices.Contains(node.States, "clickable")
}

func isLandmark(node protocol.Node) bool { return slices.Contains(landmarkRoles, node.Role) }

// looksLikeMenu is true for a node made only of entries and short labels.
func looksLikeMenu(node protocol.Node) bool {
	if !isEntry(node) && !slices.Contains(plainRoles, node.Role) || utf8.RuneCountInString(node.Text) > maxLabel {
		return false
	}
	return !slices.ContainsFunc(node.Children, func(child protocol.Node) bool { return !looksLikeMenu(child) })
}

// regionAt returns how many of the leading nodes may be one region: a landmark, a list of entries, or a run of loose ones.
func regionAt(nodes []protocol.Node) int {
	first := nodes[0]
	isLoose := func(node protocol.Node) bool {
		return looksLikeMenu(node) && (isEntry(node) || len(node.Children) == 0)
	}
	switch {
	case isLandmark(first), looksLikeMenu(first) && !isLoose(first):
		return 1
	case !isEntry(first):
		return 0
	}
	length := 0
	for i, node := range nodes {
		if !isLoose(node) {
			break
		}
		if isEntry(node) {
			length = i + 1
		}
	}
	return length
}

// isMenu checks that a region has enough entries and, unless a landmark vouches for it, little else.
func isMenu(lines []line, isMarked bool) bool {
	entries, short, buttons := 0, 0, 0
	for _, line := range lines {
		if !isEntry(line.node) {
			continue
		}
		entries++
		if length := utf8.RuneCountInString(line.node.Name); length > 0 && length <= maxLabel {
			short++
		}
		if line.node.Role == "button" {
			buttons++
		}
	}
	isFormsOwn := buttons*2 > entries && buttons <= maxFormButtons
	return entries >= minEntries && (isMarked || short*2 > len(lines) && !isFormsOwn)
}

// withoutLookAlikes shortens each long run of nameless controls, such as a chart's cells, to its first few.
func withoutLookAlikes(nodes []protocol.Node) (kept []protocol.Node) {
	const examples = 3
	for len(nodes) > 0 {
		first := nodes[0]
		length := slices.IndexFunc(nodes, func(node protocol.Node) bool {
			return node.Name != "" || node.Text != "" || len(node.Children) > 0 || !isEntry(node) || node.Role != first.Role || !slices.Equal(node.States, first.States)
		})
		if length < 0 {
			length = len(nodes)
		}
		if length > maxLookAlikes {
			kept = append(append(kept, nodes[:examples]...), protocol.Node{Role: "text", More: length - examples, Ref: nodes[examples].Ref})
		} else {
			kept = append(kept, nodes[:max(length, 1)]...)
		}
		nodes = nodes[max(length, 1):]
	}
	return kept
}

func firstRef(nodes []protocol.Node) string {
	for _, node := range nodes {
		if node.Ref != "" {
			return node.Ref
		}
		if ref := firstRef(node.Children); ref != "" {
			return ref
		}
	}
	return ""
}
