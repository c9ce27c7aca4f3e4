package writes

import (
	"regexp"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/risk"
)

// sqlName matches a table's name. Quoted ones have been replaced by then.
const sqlName = `[\w.$]+`

var (
	// sqlQuoted matches a string, a quoted name or a comment. MySQL runs a comment that starts with /*!.
	sqlQuoted = text.Regexp("'(?:\\\\.|[^'\\\\])*'|\"[^\"]*\"|`[^`]*`|(?:--\\s|#)[^\\n]*|/\\*[^!][\\s\\S]*?\\*/|/\\*!\\d*|\\*/")
	sqlReads  = text.Regexp(`^\(*\s*(select|show|describe|desc|explain|with|use)\s`)
	// sqlWrites are the words with which a statement that starts like a read still changes something.
	sqlWrites = text.Regexp(`\b(into|insert|update|delete|merge|call|exec|execute)\b`)
)

// sqlEffects are matched with enough grammar that a sentence such as "Update the docs" is none of them.
var sqlEffects = []struct {
	pattern func() *regexp.Regexp
	verb    string
	kind    risk.Kind
}{
	{text.Regexp(`(^|[()] ?)delete( \w+)* from ` + sqlName + `( ?$|( \w+){0,2} (where|using|limit|order|join|returning)\b)`), "DELETE", risk.Delete},
	{text.Regexp(`^drop (temporary |materialized )?(table|database|schema|view|index|user|role|function|procedure|trigger|event|sequence)s? `), "DROP", risk.Delete},
	{text.Regexp(`^truncate (table .|` + sqlName + `$)`), "TRUNCATE", risk.Delete},
	{text.Regexp(`^alter table .* (drop|truncate) `), "ALTER TABLE … DROP", risk.Delete},
	{text.Regexp(`(^|[()] ?)update .+ set ` + sqlName + ` ?=`), "UPDATE", Overwrite},
	{text.Regexp(`^(replace|merge) into `), "REPLACE", Overwrite},
	{text.Regexp(`^(grant .+ to|revoke .+ from|create (user|role)) `), "GRANT", risk.Access},
	{text.Regexp(`^(alter user|set password) `), "ALTER USER", risk.Credentials},
	{text.Regexp(`^(insert( \w+)* into|create|alter|rename|call|load data) `), "", risk.None},
}

// statement is what a text does as SQL.
type statement struct {
	// verb and kind are those of the first part that is hard to undo.
	verb string
	kind risk.Kind
	// onlyReads is true when every part does.
	isSQL, onlyReads bool
}

func parseSQL(source string) (found statement) {
	bare := sqlQuoted().ReplaceAllStringFunc(source, func(quoted string) string {
		if strings.ContainsAny(quoted[:1], "'\"`") {
			return "x"
		}
		return " "
	})
	parts, reads := 0, 0
	for part := range strings.SplitSeq(strings.ToLower(bare), ";") {
		if part = text.Squeeze(part); part == "" {
			continue
		}
		parts++
		if sqlReads().MatchString(part) {
			if found.isSQL = true; !sqlWrites().MatchString(part) {
				reads++
				continue
			}
		}
		for _, effect := range sqlEffects {
			if effect.pattern().MatchString(part) {
				if found.isSQL = true; found.kind == risk.None {
					found.verb, found.kind = effect.verb, effect.kind
				}
				break
			}
		}
	}
	found.onlyReads = parts > 0 && reads == parts
	return found
}
