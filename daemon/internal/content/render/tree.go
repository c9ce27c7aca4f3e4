package render

import (
	"fmt"
	"strings"

	"github.com/pillion-mcp/pillion/protocol"
)

// Element names an element, as in `button "Save" [ref=e3]`.
func Element(element *protocol.Element) string {
	if element == nil {
		return "the page"
	}
	return head(protocol.Node{Role: element.Role, Name: element.Name, Ref: element.Ref})
}

// SeenMenu is the role of a fold that stands for a menu which the caller has seen. Its children are what differs.
const SeenMenu = "seen menu"

func head(node protocol.Node) string {
	if node.More > 0 {
		text := "… " + Count(node.More, "more item")
		if node.Role == SeenMenu {
			text = "… " + Count(node.More, "menu item") + " as before"
		}
		if node.Name != "" {
			text += " " + Quote(node.Name)
		}
		if node.Ref != "" {
			text += " [cursor=" + Line(node.Ref) + "]"
		}
		return text
	}
	text := Line(node.Role)
	if node.Name != "" {
		text += " " + Quote(node.Name)
	}
	for _, state := range node.States {
		text += " [" + Line(state) + "]"
	}
	if node.Ref != "" {
		text += " [ref=" + Line(node.Ref) + "]"
	}
	return text
}

// scalar writes page text after a colon: bare where YAML reads it as it is, and otherwise quoted.
// Brackets are broken up where they would imitate a ref.
func scalar(text string) string {
	text = defuse(text)
	plain := text != "" && text == strings.TrimSpace(Line(text)) &&
		!strings.ContainsAny(text[:1], "-?:,[]{}#&*!|>'\"%@`") &&
		!strings.Contains(text, ": ") && !strings.Contains(text, " #") && !strings.HasSuffix(text, ":") && !strings.Contains(text, "```")
	if plain {
		return text
	}
	return Quote(text)
}

var defuse = strings.NewReplacer("[ref=", "[ref ", "[cursor=", "[cursor ", "```", "` ` `").Replace

// yamlKey quotes the whole of a node's head where YAML would end it early, inside the name.
func yamlKey(node protocol.Node) string {
	text := plainKey(node)
	if strings.Contains(text, ": ") || strings.Contains(text, " #") {
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	return text
}

func plainKey(node protocol.Node) string {
	node.Name = defuse(node.Name)
	return head(node)
}

// Tree writes nodes as YAML.
func Tree(nodes []protocol.Node) string {
	return strings.Join(treeLines(nil, nodes, "", yamlKey), "\n")
}

func treeLines(lines []string, nodes []protocol.Node, indent string, key func(protocol.Node) string) []string {
	for _, node := range nodes {
		line := indent + "- " + key(node)
		var children []protocol.Node
		if node.URL != "" {
			children = append(children, protocol.Node{Role: "/url", Text: node.URL})
		}
		switch children = append(children, node.Children...); {
		case len(children) > 0 && node.Text != "":
			children = append([]protocol.Node{{Role: "text", Text: node.Text}}, children...)
			fallthrough
		case len(children) > 0:
			line += ":"
		case node.Text != "":
			line += ": " + scalar(node.Text)
		}
		lines = treeLines(append(lines, line), children, indent+"  ", key)
	}
	return lines
}

// Diff writes changes as lines that start with "+" or "-".
func Diff(changes []protocol.Change, omitted int) []string {
	var lines []string
	for _, change := range changes {
		sign := "- "
		if change.Added {
			sign = "+ "
		}
		for _, line := range treeLines(nil, []protocol.Node{change.Node}, "", plainKey) {
			lines = append(lines, sign+strings.TrimPrefix(line, "- "))
		}
	}
	if omitted > 0 {
		lines = append(lines, fmt.Sprintf("  … %s", Count(omitted, "more change")))
	}
	return lines
}

// FirstCursor returns the cursor of the first fold that the budget made in the top document, or "".
func FirstCursor(nodes []protocol.Node) string {
	for _, node := range nodes {
		if node.Role == SeenMenu {
			continue
		}
		if node.More > 0 && node.Ref != "" {
			return node.Ref
		}
		if cursor := FirstCursor(node.Children); cursor != "" && node.Role != "iframe" {
			return cursor
		}
	}
	return ""
}
