package script

import (
	"regexp"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
	"github.com/pillion-mcp/pillion/daemon/internal/sandbox"
)

const (
	sourceName = "script.ts"
	comments   = `(?:\s|//[^\r\n]*[\r\n]|/\*(?:[^*]|\*+[^*/])*\*+/)*`
)

var (
	startsArrow    = text.Regexp(`^` + comments + `\(?\s*(?:async\b\s*)?(?:\([^()]*\)(?:\s*:[^=]+)?|\w+)\s*=>`)
	startsFunction = text.Regexp(`^` + comments + `\(?\s*(?:async\s+)?function\b\s*(\w*)\s*\(`)
	exportsDefault = text.Regexp(`(?m)(?:^|;)[\s\pZ]*export[\s\pZ]+default\b`)
)

// sourceOf makes a module of a function, of a function's bare body, or of a module. Every line keeps its number.
// The module's function may return the script's own, which the guest then calls.
func sourceOf(code string) sandbox.Source {
	code = strings.TrimPrefix(code, "\uFEFF")
	switch {
	case isExpression(code):
		// A function that calls itself at once finds the page here.
		code = "export default (page) => { const __script = " + code + "\n; return __script }"
	case !exportsDefault().MatchString(code):
		code = "export default async (page) => { " + code + "\n}"
	}
	return sandbox.Source{Kind: "script", Main: sourceName, Text: code}
}

// isExpression is false for a body that starts with a helper: a function whose name is used again.
func isExpression(code string) bool {
	found := startsFunction().FindStringSubmatch(code)
	if found == nil {
		return startsArrow().MatchString(code)
	}
	name := found[1]
	return name == "" || !regexp.MustCompile(`[^\w.]`+name+`\(`).MatchString(code[len(found[0]):])
}

// IsModule reports whether code has a default export, and so is run as it stands.
func IsModule(code string) bool { return exportsDefault().MatchString(code) }
