package writes

import (
	"cmp"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
	"github.com/pillion-mcp/pillion/protocol"
)

// maxNameWords tells the name of a call from the title of an article, which may have any word in it.
const maxNameWords = 4

// name is a part of a request that says what is called: a segment of the path, a command or a GraphQL mutation.
type name struct {
	written string
	words   []string
}

// request is a write, taken apart.
type request struct {
	Facts
	// method is the one that the server will assume.
	method string
	fields []field
	// names run from the least specific to the most. calls are those among them that say what is done.
	names, calls []name
	// endsWithID is true when the path names one thing, and isFile when that is a file.
	endsWithID, isFile bool
	hasID              bool
	graphQL            struct{ isUsed, mutates bool }
	sql                statement
	statement          string
}

func parse(facts Facts) *request {
	r := &request{Facts: facts, method: strings.ToUpper(cmp.Or(facts.Override, facts.Method))}
	address, err := url.Parse(facts.Address)
	if err != nil {
		address = &url.URL{}
	}
	r.fields = append(parseForm(address.RawQuery), parseBody(facts.ContentType, facts.Bytes)...)
	r.addPath(address.Path)
	for _, f := range r.fields {
		r.addField(f)
	}
	// An override can make a request graver, but no server is bound to honour one that makes it a read.
	if !slices.Contains([]string{"DELETE", "PUT", "PATCH"}, r.method) || facts.Method == http.MethodDelete {
		r.method = facts.Method
	}
	return r
}

func nameOf(written string) name { return name{written, text.NameWords(written)} }

func isID(segment string) bool {
	digits := len(text.Digits(segment))
	return digits > 0 && (digits*2 >= len(segment) || len(segment) >= 16 && !strings.ContainsAny(segment, "_."))
}

// addPath takes in a path, whose last segment that is no id says what is done.
func (r *request) addPath(written string) {
	var last *name
	for segment := range strings.FieldsFuncSeq(written, func(c rune) bool { return c == '/' || c == ':' }) {
		extension := path.Ext(segment)
		isScript := slices.Contains([]string{".php", ".json", ".js", ".aspx", ".ashx", ".do", ".cgi", ".xml", ".html"}, extension)
		r.isFile = len(extension) > 1 && len(extension) <= 6 && !isScript && unicode.IsLetter(rune(extension[1]))
		if isScript {
			segment = strings.TrimSuffix(segment, extension)
		}
		if r.endsWithID = isID(segment); r.endsWithID {
			r.hasID = true
			continue
		}
		// Of a call such as "example.v1.Projects.Delete", the last part counts.
		if parts := strings.Split(segment, "."); len(parts) > 2 {
			segment = parts[len(parts)-1]
		}
		if next := nameOf(segment); len(next.words) > 0 {
			r.names = append(r.names, next)
			// A last step stands for the one before it, as in /plan/cancel/confirm.
			if last == nil || !slices.Contains([]string{"confirm", "submit", "execute", "complete", "new", "create", "add", "index"}, segment) {
				last = &next
			}
		}
	}
	if last != nil && len(last.words) <= maxNameWords {
		r.calls = append(r.calls, *last)
	}
}

func (r *request) addField(f field) {
	words := text.NameWords(f.name)
	last := ""
	if len(words) > 0 {
		last = words[len(words)-1]
	}
	if f.depth == 0 && last == "query" {
		if mutations, ok := parseGraphQL(f.value); ok {
			r.addGraphQL(mutations)
			return
		}
	}
	isShort := len(f.value) > 0 && len(f.value) <= 100 && !strings.ContainsAny(f.value, " \n")
	switch {
	case f.name == "_method" || f.name == "_HttpMethod":
		r.method = strings.ToUpper(f.value)
	case f.depth == 0 && isShort && last == "route" && len(words) <= 2:
		r.addPath(f.value)
	case f.depth == 0 && isShort && (commandFields[last] && len(words) <= 2 || f.name == "operationName" || f.name == "action2"):
		command := nameOf(f.value)
		r.names, r.calls = append(r.names, command), append(r.calls, command)
	case f.name == "" || statementFields[last] || slices.Contains(words, "sql"):
		r.addStatement(f.value)
	}
}

func (r *request) addGraphQL(mutations []string) {
	r.graphQL.isUsed, r.graphQL.mutates = true, r.graphQL.mutates || len(mutations) > 0
	for _, mutation := range mutations {
		r.names, r.calls = append(r.names, nameOf(mutation)), append(r.calls, nameOf(mutation))
	}
}

// addStatement keeps the gravest statement of a request.
func (r *request) addStatement(source string) {
	found := parseSQL(source)
	if found.isSQL && (!r.sql.isSQL || r.sql.kind == "" && !found.onlyReads) {
		r.sql, r.statement = found, source
	}
}

// wordsOf joins the words of names.
func wordsOf(names []name) (words []string) {
	for _, each := range names {
		words = append(words, each.words...)
	}
	return words
}

// sends reports whether the request carries a field that the agent changed.
func (r *request) sends(changed protocol.ChangedField) bool {
	return slices.ContainsFunc(r.fields, func(f field) bool {
		hasName := changed.Name != "" && (f.name == changed.Name || strings.HasSuffix(f.name, "."+changed.Name))
		return hasName || len(changed.To) > len(protocol.FieldOff) && strings.HasPrefix(text.Squeeze(f.value), strings.TrimSuffix(changed.To, "…"))
	})
}

// changedField returns the first field that the agent changed, that is sent, and whose name has one of the words.
func (r *request) changedField(named wordSet) (protocol.ChangedField, bool) {
	for _, changed := range r.Changed {
		if named.find(text.NameWords(changed.Name)) != "" && r.sends(changed) {
			return changed, true
		}
	}
	return protocol.ChangedField{}, false
}

// fieldNamed returns the first field with a value whose own name, without those around it, ends in one of the words.
func (r *request) fieldNamed(named wordSet) (field, bool) {
	if at := slices.IndexFunc(r.fields, func(f field) bool { return f.isNamed(named) }); at >= 0 {
		return r.fields[at], true
	}
	return field{}, false
}

// isNamed looks past a list's index, as in "to[0]".
func (f field) isNamed(named wordSet) bool {
	words := text.NameWords(strings.TrimRight(f.name, "[]0123456789"))
	return f.value != "" && len(words) > 0 && named.has(words[len(words)-1])
}
