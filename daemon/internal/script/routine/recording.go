package routine

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
	"github.com/pillion-mcp/pillion/protocol"
)

// Masked stands for a password in a step's arguments.
const Masked = protocol.MaskedValue

// Step is one thing that an agent or the user did, as a tool call.
type Step struct {
	Tool      string
	Arguments map[string]any
	// Elements are what the call's targets stood for: target, or startTarget and endTarget, or each of fields.
	Elements []protocol.Element
	// Tabs has the step's own tab, and then those that it opened.
	Tabs []int
	// URL is the tab's address afterwards, and Message any alert or status that came up.
	URL, Message string
}

// Input is a value that was typed or chosen. Each becomes a parameter, and `pillion replay --set` can change it.
type Input struct {
	// Name comes from the field's label.
	Name string
	// In[Key] is the value, in the step's arguments.
	In  map[string]any
	Key string
	// Step is the index of its step.
	Step int
}

// Inputs lists the values that steps typed or chose, passwords included.
func Inputs(steps []Step) (inputs []Input) {
	for index, step := range steps {
		add := func(in map[string]any, key string, field int, fallback string) {
			if value := in[key]; value == nil || value == "" || field < len(step.Elements) && isTicked(step.Elements[field]) {
				return
			}
			label := fallback
			if field < len(step.Elements) {
				label = cmp.Or(labelOf(step.Elements[field]), fallback)
			}
			inputs = append(inputs, Input{freeName(identifier(label, fallback), inputs), in, key, index})
		}
		switch step.Tool {
		case "browser_type":
			add(step.Arguments, "text", 0, "text")
		case "browser_select_option":
			add(step.Arguments, "values", 0, "choice")
		case "browser_navigate":
			add(step.Arguments, "searchQuery", 0, "query")
		case "browser_file_upload":
			add(step.Arguments, "paths", 1, "files")
		case "browser_fill_form":
			for i, field := range fieldsOf(step) {
				add(field, "value", i, "value")
			}
		}
	}
	return inputs
}

var idInLocator = text.Regexp(`locator\(['"]#([\w-]+)`)

// labelOf is a field's name or, for want of one, the id by which it is found, such as compose_to.
func labelOf(element protocol.Element) string {
	if id := idInLocator().FindStringSubmatch(element.Locator); id != nil && element.Name == "" {
		return text.SplitCamel(id[1])
	}
	return element.Name
}

// Text returns the value if it is one piece of text.
func (i Input) Text() (string, bool) {
	value := i.In[i.Key]
	if list, ok := value.([]any); ok {
		if len(list) != 1 {
			return "", false
		}
		value = list[0]
	}
	return fmt.Sprint(value), true
}

func isTicked(element protocol.Element) bool {
	return slices.Contains([]string{"checkbox", "radio", "switch"}, element.Role)
}

func fieldsOf(step Step) (fields []map[string]any) {
	listed, _ := step.Arguments["fields"].([]any)
	for _, each := range listed {
		if field, ok := each.(map[string]any); ok {
			fields = append(fields, field)
		}
	}
	return fields
}

var reserved = strings.Fields(`arguments await break case catch class const continue debugger default delete do else enum eval export
	extends false finally for function if implements import in instanceof interface let meta new null package page private protected
	public return static super switch this throw true try typeof undefined var void while with yield`)

// identifier turns a label such as "Due date *" into dueDate.
func identifier(label, fallback string) string {
	words := strings.FieldsFunc(strings.ToLower(label), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.Is(unicode.Nd, r) })
	name := ""
	for _, word := range words[:min(len(words), 3)] {
		first, size := utf8.DecodeRuneInString(word)
		if name != "" {
			name += string(unicode.ToUpper(first)) + word[size:]
		} else if unicode.IsLetter(first) {
			name = word
		}
	}
	if name == "" || utf8.RuneCountInString(name) > 40 {
		return fallback
	}
	if slices.Contains(reserved, name) || strings.HasPrefix(name, "page") && strings.Trim(name[4:], "0123456789") == "" {
		return name + "Value"
	}
	return name
}

func freeName(name string, taken []Input) string {
	free := name
	for n := 2; slices.ContainsFunc(taken, func(input Input) bool { return strings.EqualFold(input.Name, free) }); n++ {
		free = fmt.Sprint(name, n)
	}
	return free
}

var (
	addressPart = text.Regexp(`[^/?&=#;,]+|.`)
	messagePart = text.Regexp(`\S*\d\S*|.`)
)

// EndingPattern is a regular expression for an address, or for another that differs from it only by ids, dates and
// the values that were typed. It leaves out the origin, and the query unless the query is what names the page.
func EndingPattern(address string, values []string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return regexp.QuoteMeta(address)
	}
	typed := text.Words(strings.Join(values, " "))
	varies := func(part string) bool {
		decoded, _ := url.QueryUnescape(part)
		words := text.Words(decoded)
		isTyped := len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(typed, word) })
		return isTyped || strings.ContainsFunc(decoded, unicode.IsDigit)
	}
	generalize := func(rest string) string {
		return addressPart().ReplaceAllStringFunc(rest, func(part string) string {
			switch {
			case strings.Trim(part, "0123456789") == "":
				return `\d+`
			case varies(part):
				return `[^/?&#]+`
			}
			return regexp.QuoteMeta(part)
		})
	}
	pattern := "^[^/]*//[^/]*" + generalize(strings.TrimSuffix(parsed.EscapedPath(), "/")) + "/?"
	route, _, _ := strings.Cut(parsed.EscapedFragment(), "?")
	switch isScript := parsed.Path == "" || strings.HasSuffix(parsed.Path, "/") || strings.Contains(parsed.Path, "."); {
	case strings.Contains(route, "/"):
		return pattern + `(\?[^#]*)?#` + generalize(route) + `(\?|$)`
	case isScript && parsed.RawQuery != "":
		return pattern + `\?` + generalize(parsed.RawQuery) + "(#|$)"
	}
	return pattern + "([?#]|$)"
}

// messagePattern is EndingPattern for a message such as "Issue #421 created."
func messagePattern(message string, values []string) string {
	const hole = "\x00"
	longestFirst := slices.SortedFunc(slices.Values(values), func(a, b string) int { return len(b) - len(a) })
	for _, value := range longestFirst {
		if len(value) > 1 {
			message = strings.ReplaceAll(message, value, hole)
		}
	}
	return messagePart().ReplaceAllStringFunc(strings.TrimSuffix(message, "…"), func(part string) string {
		if part == hole || strings.ContainsFunc(part, unicode.IsDigit) {
			return ".+"
		}
		return regexp.QuoteMeta(part)
	})
}

func sortedKeys[Value any](values map[string]Value) []string { return slices.Sorted(maps.Keys(values)) }

// Rename makes an element that is named by one whole value stand for the same with another.
func Rename(element *protocol.Element, old, value string) {
	quoted := func(text string) string {
		var out strings.Builder
		encoder := json.NewEncoder(&out)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(text)
		return strings.TrimSpace(out.String())
	}
	if old == "" || !strings.Contains(element.Locator, quoted(old)) && element.Name != old {
		return
	}
	element.Locator = strings.ReplaceAll(element.Locator, quoted(old), quoted(value))
	element.Context = strings.ReplaceAll(element.Context, old, value)
	if element.Name == old {
		element.Name = value
	}
}
