package writes

import (
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/risk"
	"github.com/pillion-mcp/pillion/protocol"
)

// threshold is the sum of weights from which a write counts as hard to undo.
const threshold = 10

// feature is one piece of evidence. Its test returns what it found, or "", and the kind of effect that this points to.
type feature struct {
	name   string
	weight int
	test   func(*request) (string, risk.Kind)
}

var features = []feature{
	{"the SQL statement is", 20, func(r *request) (string, risk.Kind) { return r.sql.verb, r.sql.kind }},
	{"the method is", 12, deleteMethod},
	{"the call is named", 12, graveVerb},
	{"it marks a row of its form for deletion:", 12, deletedRow},
	{"it changes a credential or an address of the account:", 12, credentialChange},
	{"it changes who can see something:", 10, visibilityChange},
	{"it makes or changes", 10, graveObject},
	{"it sends money:", 10, money},
	{"it has recipients:", 10, addressed},
	{"it sets the status to", 10, published},
	{"it posts a message:", 10, message},
	{"it overwrites", 10, overwrite},
	{"it is marked as a draft:", -14, draft},
	{"it is about something that is easily put back:", -8, trivial},
	{"the page sends it by itself", -8, func(r *request) (string, risk.Kind) { return when(r.IsPoll, "again and again"), risk.None }},
	{"it is a", -2, func(r *request) (string, risk.Kind) { return when(r.IsBeacon, "beacon"), risk.None }},
	{"it came", -2, func(r *request) (string, risk.Kind) {
		return when(r.Cause != protocol.CauseInput, "after the action had ended"), risk.None
	}},
}

func when(condition bool, found string) string {
	if condition {
		return found
	}
	return ""
}

func deleteMethod(r *request) (string, risk.Kind) {
	return when(r.method == "DELETE", r.method), risk.Delete
}

// deletionFlag is how a form that saves several records names the one to delete: "lines-0-DELETE", "order[address][_destroy]".
var deletionFlag = text.Regexp(`(?i)(\d[-.\[\]]+(delete|destroy|remove)|[-.\[]_(delete|destroy|remove))\]?$`)

func deletedRow(r *request) (string, risk.Kind) {
	for _, f := range r.fields {
		if slices.Contains([]string{"1", "true", "on"}, f.value) && deletionFlag().MatchString(f.name) {
			return f.name, risk.Delete
		}
	}
	return "", risk.None
}

// graveVerb looks anywhere in a call's name, as in deleteProject and project_delete.
func graveVerb(r *request) (string, risk.Kind) {
	for _, call := range r.calls {
		word, kind := graveVerbs.find(call.words...)
		// "Drop" is also half of a drag.
		if kind != risk.None && (word != "drop" || !slices.Contains(call.words, "drag")) {
			return call.written, kind
		}
	}
	return "", risk.None
}

func graveObject(r *request) (string, risk.Kind) {
	for _, call := range r.calls {
		if len(call.words) == 0 {
			continue
		}
		word, kind := graveObjects.find(call.words[len(call.words)-1])
		// An order is also a sequence. Only the plural, or a verb of making, tells a purchase.
		isSequence := word == "order" && !slices.Contains([]string{"place", "create", "submit", "confirm", "complete"}, call.words[0])
		// A change to an order that exists is no new purchase.
		if kind != risk.None && !isSequence && (kind == risk.Access || !r.endsWithID && r.method == "POST") {
			return call.written, kind
		}
	}
	// In settings, the thing may be followed by its type or its name: /settings/hooks/slack/new.
	if words := wordsOf(r.names); settings.find(words) != "" {
		if word, kind := graveObjects.find(words...); kind == risk.Access {
			return word, kind
		}
	}
	return "", risk.None
}

func credentialChange(r *request) (string, risk.Kind) {
	words := wordsOf(r.names)
	inSettings := settings.find(words) != ""
	if slices.ContainsFunc(words, signIn.has) {
		return "", risk.None
	}
	for _, call := range r.calls {
		if credentials.find(call.words) != "" && (inSettings || renewals.find(call.words) != "") {
			return call.written, risk.Credentials
		}
	}
	// A password alone may only confirm who the user is, and an address in an empty field replaces none.
	changed, ok := r.changedField(credentials)
	isOwnUser := inSettings || slices.Contains(words, "users") && r.endsWithID
	isPlain := changed.Type != "checkbox" && changed.Type != "radio" && changed.Type != "select"
	if ok && isOwnUser && isPlain && (changed.Sensitive == "" && changed.From != "" || slices.Contains(text.NameWords(changed.Name), "new")) {
		return changed.Name, risk.Credentials
	}
	return "", risk.None
}

func visibilityChange(r *request) (string, risk.Kind) {
	changed, ok := r.changedField(visibility)
	words := append(text.NameWords(changed.Name), text.Words(changed.To)...)
	hides := slices.Contains(words, "private") && changed.To != protocol.FieldOff || changed.To == protocol.FieldOff && slices.Contains(words, "public")
	if ok && !hides {
		return changed.Name, risk.Access
	}
	for _, call := range r.calls {
		if slices.Contains(call.words, "visibility") || slices.Contains(call.words, "public") && len(call.words) > 1 && writeVerbs.has(call.words[0]) {
			return call.written, risk.Access
		}
	}
	return "", risk.None
}

func money(r *request) (string, risk.Kind) {
	amount, hasAmount := r.fieldNamed(setOf("amount"))
	other, hasOther := r.fieldNamed(moneyParts)
	return when(hasAmount && hasOther, amount.name+" and "+other.name), risk.Pay
}

// addressed finds mail by its fields. A draft has the same ones, and says so in one more.
func addressed(r *request) (string, risk.Kind) {
	to, hasRecipient := r.fieldNamed(recipients)
	_, hasSubject := r.fieldNamed(setOf("subject"))
	return when(hasRecipient && hasSubject && strings.Contains(to.value, "@"), to.name), risk.Send
}

// published looks at every status, because a list's form also sends the one that it is filtered by.
func published(r *request) (string, risk.Kind) {
	for _, f := range r.fields {
		if slices.Contains([]string{"publish", "published"}, strings.ToLower(f.value)) && f.isNamed(setOf("status")) {
			return f.value, risk.Send
		}
	}
	return "", risk.None
}

// message needs text that the agent wrote, because the same address often closes or reopens a thread.
func message(r *request) (string, risk.Kind) {
	for _, changed := range r.Changed {
		if changed.Type != "textarea" && changed.Type != "editor" || changed.To == "" || !r.sends(changed) {
			continue
		}
		if word := messages.find(wordsOf(r.calls)); word != "" && !r.endsWithID {
			return word, risk.Send
		}
		// Beside a thing that exists, a note or a comment is added to its thread.
		if words := text.NameWords(changed.Name); r.hasID && len(words) > 0 && freeText.has(words[len(words)-1]) {
			return changed.Name, risk.Send
		}
	}
	return "", risk.None
}

func overwrite(r *request) (string, risk.Kind) {
	if r.method == "PUT" && r.isFile {
		return "a file", Overwrite
	}
	// A form that adds a row may post to the same address, but then names none.
	_, namesRows := r.fieldNamed(setOf("where clause id"))
	return when(overwrites.find(wordsOf(r.calls)) != "" && (namesRows || r.hasID), "stored data"), Overwrite
}

func draft(r *request) (string, risk.Kind) {
	flag, _ := r.fieldNamed(setOf("draft"))
	return when(r.method != "DELETE" && (flag.value == "1" || flag.value == "true"), flag.name), risk.None
}

// trivial looks at what the call acts on: its own name, or the segment before a bare verb.
func trivial(r *request) (string, risk.Kind) {
	words := wordsOf(r.calls)
	for at, each := range r.names {
		isCalled := slices.ContainsFunc(r.calls, func(call name) bool { return call.written == each.written })
		_, kind := graveVerbs.find(each.words...)
		if isCalled && at > 0 && len(each.words) == 1 && (kind != risk.None || setOf("item line").has(each.words[0])) {
			words = append(words, r.names[at-1].words...)
		}
	}
	// Paying for a cart, or sending a draft, is the very step that cannot be taken back.
	if _, kind := graveVerbs.find(wordsOf(r.calls)...); kind != risk.None && kind != risk.Delete && kind != risk.Cancel {
		return "", risk.None
	}
	return trivialObjects.find(words), risk.None
}

// readEvidence says what shows a request to be a read, or "".
func readEvidence(r *request) string {
	calls := wordsOf(r.calls)
	switch {
	case r.method != "POST" && !slices.Contains([]string{"PROPFIND", "REPORT", "SEARCH", "QUERY"}, r.method), r.graphQL.mutates:
		return ""
	case r.method != "POST":
		return "the method is " + r.method
	case r.graphQL.isUsed:
		return when(!r.IsCut, "it is a GraphQL query")
	}
	if _, kind := graveVerbs.find(calls...); kind != risk.None {
		// A preview of a deletion deletes nothing, but "search and delete" does.
		return when(len(r.calls) > 0 && slices.Contains(r.calls[len(r.calls)-1].words, "preview"), "it is a preview")
	}
	if r.sql.onlyReads && !r.IsCut && overwrites.find(calls) == "" && writeVerbs.find(slices.DeleteFunc(slices.Clone(calls), setOf("import").has)) == "" {
		return "the SQL statement only reads"
	}
	if writeVerbs.find(calls) != "" {
		return ""
	}
	if r.IsSearch && r.Cause == protocol.CauseInput && !r.sql.isSQL {
		return "it comes from a search form"
	}
	if len(r.calls) == 0 || r.endsWithID {
		return ""
	}
	// The most specific name decides: /search?action=rename is no search.
	call := r.calls[len(r.calls)-1]
	if len(call.words) == 0 {
		return ""
	}
	first, last := call.words[0], call.words[len(call.words)-1]
	isReadVerb := func(word string) bool { return readVerbs[word] }
	switch {
	case r.sql.isSQL && !r.sql.onlyReads && !setOf("lint validate preview export search").has(first):
		return ""
	case isReadVerb(first), isReadVerb(last) && !nounsToo.has(last), last == "query":
		return "the call is named " + call.written
	case telemetry.find(call.words) != "":
		return "it reports on the page's use, to " + call.written
	}
	return ""
}
