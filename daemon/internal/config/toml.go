package config

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/pillion-mcp/pillion/internal/files"
)

// maxRepairs bounds how often a file is parsed again after one of its lines was repaired.
const maxRepairs = 200

// DecodeTOML reads a file that a person wrote into the struct that into points to. Keys match in any
// letter case, with or without _ and -. An unknown key is an error, because a mistyped rule would otherwise
// be ignored without warning. Every error names the file, the line and the fix.
func DecodeTOML(path string, into any) error {
	text, err := files.ReadText(path)
	if err != nil {
		return err
	}
	return DecodeTOMLText(path, string(text), into)
}

// DecodeTOMLText is DecodeTOML for text that is built into the binary. Errors call it by name.
func DecodeTOMLText(name, text string, into any) error {
	_, err := decodeText(name, text, into)
	return err
}

func decodeText(path, text string, into any) (*document, error) {
	doc := &document{path: path, root: reflect.TypeOf(into).Elem(), lines: map[string]int{}}
	values, err := doc.parse(text)
	if err != nil {
		return nil, err
	}
	return doc, doc.decode(values, into)
}

// document knows on which line each key of a file stands.
type document struct {
	path  string
	root  reflect.Type
	lines map[string]int
	// repaired has the file's lines as they were parsed.
	repaired []string
}

// keyPath leads to a value. The tables of an array are named by their index.
type keyPath []string

func (k keyPath) with(name string) keyPath { return append(k[:len(k):len(k)], name) }

func (k keyPath) id() string { return foldKey(strings.Join(k, "\x00")) }

func (k keyPath) String() string {
	var names []string
	for _, name := range k {
		if _, err := strconv.Atoi(name); err != nil {
			names = append(names, name)
		}
	}
	return fmt.Sprintf("%.80s", strings.Join(names, "."))
}

func foldKey(key string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return -1
		}
		return unicode.ToLower(r)
	}, key)
}

// errorAt describes an error in the value at key, with the line of that key or of its nearest parent.
func (d *document) errorAt(key keyPath, format string, args ...any) error {
	for ; len(key) > 0; key = key[:len(key)-1] {
		if line, found := d.lines[key.id()]; found {
			return fmt.Errorf("%s, line %d: %s", d.path, line, fmt.Sprintf(format, args...))
		}
	}
	return fmt.Errorf("%s: %s", d.path, fmt.Sprintf(format, args...))
}

// parse repairs only lines that do not parse, so a valid file always means what TOML says.
func (d *document) parse(text string) (map[string]any, error) {
	lines := strings.Split(text, "\n")
	for repairs := 0; ; repairs++ {
		var values map[string]any
		source := []byte(strings.Join(lines, "\n"))
		err := toml.Unmarshal(source, &values)
		if err == nil {
			d.repaired = lines
			d.index(source)
			return values, nil
		}
		syntax, isSyntax := errors.AsType[*toml.DecodeError](err)
		if !isSyntax {
			return nil, fmt.Errorf("%s: %w", d.path, err)
		}
		row, _ := syntax.Position()
		row = min(max(row, 1), len(lines))
		line := lines[row-1]
		if lines[row-1] = repairLine(line); lines[row-1] == line || repairs == maxRepairs {
			cause := strings.TrimPrefix(err.Error(), "toml: ")
			return nil, fmt.Errorf("%s, line %d: cannot read %.80q (%.200s); %s", d.path, row, strings.TrimSpace(line), cause, syntaxFix(line, cause))
		}
	}
}

var capitalisedBool = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)=\s*(true|false)\s*(#|$)`) })

// repairLine undoes one thing that word processors, web pages and habits from other formats do to a line.
func repairLine(line string) string {
	if strings.HasPrefix(strings.TrimSpace(line), "```") {
		return "" // The fence of a block that was pasted from a chat.
	}
	for _, repair := range []func(string) string{
		plainSpaces,
		straightQuotes,
		func(s string) string { return capitalisedBool().ReplaceAllStringFunc(s, strings.ToLower) },
	} {
		if repaired := repair(line); repaired != line {
			return repaired
		}
	}
	return line
}

func plainSpaces(line string) string {
	if !utf8.ValidString(line) {
		return line // Mapping would turn the stray bytes into text that nobody wrote.
	}
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\u200b' || r == '\ufeff' || r == '\x1a':
			return -1
		case r > unicode.MaxASCII && unicode.IsSpace(r):
			return ' '
		}
		return r
	}, line)
}

// straightQuotes leaves apostrophes alone in a line that has curly double quotes.
func straightQuotes(line string) string {
	if repaired := strings.NewReplacer("“", `"`, "”", `"`, "„", `"`).Replace(line); repaired != line {
		return repaired
	}
	return strings.NewReplacer("‘", "'", "’", "'").Replace(line)
}

func syntaxFix(line, cause string) string {
	key, value, hasValue := strings.Cut(line, "=")
	value = strings.TrimSpace(value)
	switch {
	case !utf8.ValidString(line):
		return "save the file as UTF-8"
	case strings.Contains(cause, "already"):
		return "keep only one of the two"
	case strings.Contains(line, `\`):
		return `put text that has a \ in single quotes, like 'C:\Users'`
	case hasValue && value != "" && !strings.ContainsAny(value, `"'[{`):
		return fmt.Sprintf("put text in quotes: %.40s = %.60q", strings.TrimSpace(key), value)
	}
	return `write each setting as key = "text", key = 12 or key = ["a", "b"], and start comments with #`
}

// index records the line of each key of a source that is known to parse.
func (d *document) index(source []byte) {
	var parser unstable.Parser
	var table keyPath
	arrayLengths := map[string]int{}
	line, counted := 1, 0
	for parser.Reset(source); parser.NextExpression(); {
		expression := parser.Expression()
		var path keyPath
		if expression.Kind == unstable.KeyValue {
			path = table
		}
		for keys := expression.Key(); keys.Next(); {
			offset := max(int(keys.Node().Raw.Offset), counted)
			line, counted = line+strings.Count(string(source[counted:offset]), "\n"), offset
			path = path.with(string(keys.Node().Data))
			if _, seen := d.lines[path.id()]; !seen || keys.IsLast() {
				d.lines[path.id()] = line
			}
		}
		if expression.Kind == unstable.ArrayTable {
			array := path.id()
			path = path.with(strconv.Itoa(arrayLengths[array]))
			arrayLengths[array]++
			d.lines[path.id()] = line
		}
		if expression.Kind != unstable.KeyValue {
			table = path
		}
	}
}
