package script

import (
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
	"github.com/pillion-mcp/pillion/daemon/internal/sandbox"
)

const (
	sourceName = "script.ts"
	comments   = `(?:\s|//[^\n]*|/\*(?s:.*?)\*/)*`
)

var (
	startsFunction = text.Regexp(`^` + comments + `\(?\s*(?:async\b\s*)?(?:function\b\s*\w*\s*\(\s*page\b|(?:\([^()]*\)(?:\s*:[^=]+)?|\w+)\s*=>)`)
	exportsDefault = text.Regexp(`(?m)^\s*export\s+default\b`)
)

// sourceOf makes a module of a function, of a function's bare body, or of a module. Every line keeps its number.
func sourceOf(code string) sandbox.Source {
	code = strings.TrimPrefix(code, "\uFEFF")
	switch {
	case startsFunction().MatchString(code):
		code = "export default " + code
	case !exportsDefault().MatchString(code):
		code = "export default async (page) => { " + code + "\n}"
	}
	return sandbox.Source{Kind: "script", Main: sourceName, Text: code}
}
