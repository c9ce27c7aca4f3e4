package writes

import (
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
)

var (
	graphQLStart = text.Regexp(`^\s*(#[^\n]*\n\s*)*(\{\s*[\w.]|(query|mutation|subscription|fragment)\b[^{]*\{)`)
	// graphQLToken matches a string, a comment, a name with its sigil or its colon, or a bracket.
	graphQLToken = text.Regexp(`"""[\s\S]*?"""|"(?:\\.|[^"\\])*"|#[^\n]*|(?:\.\.\.\s*|[@$])?[A-Za-z_]\w*(?:\s*:)?|[{}()]`)
)

// parseGraphQL returns the fields that a document's mutations call. With none, the document only reads.
func parseGraphQL(document string) (mutations []string, isGraphQL bool) {
	if !graphQLStart().MatchString(document) {
		return nil, false
	}
	var braces, parentheses int
	var keyword string
	for _, token := range graphQLToken().FindAllString(document, -1) {
		switch {
		case token == "(":
			parentheses++
		case token == ")":
			parentheses--
		case parentheses > 0, strings.ContainsAny(token[:1], `"#.@$`), strings.HasSuffix(token, ":"):
		case token == "{":
			braces++
		case token == "}":
			if braces--; braces == 0 {
				keyword = ""
			}
		case braces == 0 && keyword == "":
			if keyword = token; token == "mutation" {
				// The mutation counts even if all its fields are in fragments, or past the end of what was kept.
				mutations = append(mutations, "")
			}
		case keyword == "mutation" && braces <= 1:
			mutations = append(slices.DeleteFunc(mutations, func(name string) bool { return name == "" }), token)
		}
	}
	return mutations, true
}
