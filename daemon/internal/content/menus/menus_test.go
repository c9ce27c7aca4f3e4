package menus

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/protocol"
)

func links(count int) (nodes []protocol.Node) {
	for n := range count {
		nodes = append(nodes, protocol.Node{Role: "link", Name: fmt.Sprint("Section ", n), Ref: fmt.Sprint("e", n+10)})
	}
	return nodes
}

func within(role string, children []protocol.Node) []protocol.Node {
	return []protocol.Node{{Role: role, Ref: "e1", Children: children}}
}

// visit shows a page to the caller "a", and returns what it reads.
func visit(memory *Memory, address string, tree []protocol.Node) string {
	page := memory.Fold("a", "https://"+address, tree)
	memory.Remember("a", page)
	return render.Tree(page.Tree)
}

func isFolded(text string) bool { return strings.Contains(text, "as before") }

func TestWhichRegionsAreFolded(t *testing.T) {
	for _, c := range []struct {
		name, next string
		tree       []protocol.Node
		want       bool
	}{
		{"a landmark", "a.test/2", within("navigation", links(9)), true},
		{"a landmark on the same page", "a.test/1", within("banner", links(9)), true},
		{"a list of links", "a.test/2", within("list", links(9)), true},
		{"loose links", "a.test/2", links(9), true},
		{"a page's own links", "a.test/1", within("list", links(9)), false},
		{"another site", "b.test/1", within("navigation", links(9)), false},
		{"a table", "a.test/2", within("table", links(9)), false},
		{"a dialog", "a.test/2", within("dialog", links(9)), false},
		{"a form's buttons", "a.test/2", slices.Repeat([]protocol.Node{{Role: "button", Name: "Save and continue", Ref: "e2"}}, 4), false},
		{"two links", "a.test/2", within("navigation", links(2)), false},
	} {
		var memory Memory
		visit(&memory, "a.test/1", c.tree)
		if got := visit(&memory, c.next, c.tree); isFolded(got) != c.want {
			t.Errorf("%s:\n%s", c.name, got)
		}
	}
}

func TestAFoldShowsWhatDiffers(t *testing.T) {
	var memory Memory
	search := protocol.Node{Role: "searchbox", Ref: "e2"}
	visit(&memory, "a.test/1", within("navigation", append(links(20), search)))
	now := append(links(19), search)
	now[2].States = []string{"current"}
	now = slices.Insert(now, 6, protocol.Node{Role: "text", Text: "4"})
	want := `- … 17 menu items as before "Section 0 … Section 18" [cursor=e1]:
  - link "Section 2" [current] [ref=e12]
  - link "Section 5" [ref=e15]
  - text: 4
  - searchbox [ref=e2]
  - link "Section 19" [gone]`
	if got := visit(&memory, "a.test/2", within("navigation", now)); got != want {
		t.Errorf("got:\n%s", got)
	}
}

func TestNoChangeIsHidden(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var memory Memory
	var before []protocol.Node
	folds := 0
	for n := range 500 {
		now := slices.DeleteFunc(links(30), func(protocol.Node) bool { return random.IntN(15) == 0 })
		now[random.IntN(len(now))].Name += fmt.Sprintf(" (%d)", random.IntN(3))
		got := visit(&memory, fmt.Sprint("a.test/", n), within("navigation", now))
		has := func(nodes []protocol.Node, name string) bool {
			return slices.ContainsFunc(nodes, func(node protocol.Node) bool { return node.Name == name })
		}
		for _, node := range slices.Concat(before, now) {
			if isFolded(got) && has(before, node.Name) != has(now, node.Name) && !strings.Contains(got, "link "+render.Quote(node.Name)) {
				t.Fatalf("%q came or went unseen:\n%s", node.Name, got)
			}
		}
		if before = now; isFolded(got) {
			folds++
		}
	}
	if folds < 400 || folds > 490 {
		t.Errorf("%d of 500 were folded, though a menu is to be shown whole only now and then", folds)
	}
}

func TestAnEntryThatADiffChangedIsShownAgain(t *testing.T) {
	var memory Memory
	menu := within("navigation", links(9))
	visit(&memory, "a.test/1", menu)
	memory.Outdate("a", []string{`- link "Section 3"`, `+ link "Section 3 (1)" [ref=e13]`})
	if got := visit(&memory, "a.test/2", menu); !isFolded(got) || !strings.Contains(got, `link "Section 3"`) {
		t.Errorf("got:\n%s", got)
	}
}

func TestTheUnseenEndOfALongMenuStaysFolded(t *testing.T) {
	var memory Memory
	visit(&memory, "a.test/1", within("navigation", append(links(20), protocol.Node{Role: "text", More: 40, Ref: "e5"})))
	if got := visit(&memory, "a.test/2", within("navigation", links(60))); !strings.HasSuffix(got, "[cursor=e1]:\n  - … 40 more items [cursor=e30]") {
		t.Errorf("got:\n%s", got)
	}
}

func TestMemoryIsPerCallerAndBounded(t *testing.T) {
	var memory Memory
	menu := within("navigation", links(50))
	knows := func(caller string) bool {
		return isFolded(render.Tree(memory.Fold(caller, "https://a.test/", menu).Tree))
	}
	if knows("a"); knows("a") {
		t.Error("a page that was never delivered counts as seen")
	}
	if visit(&memory, "a.test/", menu); !knows("a") || knows("b") {
		t.Error("only the caller that saw the menu should know it")
	}
	for n := range 100 {
		visit(&memory, fmt.Sprintf("site%d.test/", n), menu)
	}
	if knows("a") {
		t.Error("nothing is ever dropped")
	}
	if memory.Forget("a"); len(memory.callers) > 0 {
		t.Error("a forgotten caller is still held")
	}
}

func TestALongRunOfNamelessControlsIsShortened(t *testing.T) {
	cell := protocol.Node{Role: "generic", States: []string{"clickable"}, Ref: "e2"}
	for count, lines := range map[int]int{64: 64, 365: 4} {
		if got := visit(&Memory{}, "a.test/", slices.Repeat([]protocol.Node{cell}, count)); strings.Count(got, "\n")+1 != lines {
			t.Errorf("%d cells give:\n%s", count, got)
		}
	}
}
