package risk

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
	"github.com/pillion-mcp/pillion/protocol"
)

// submits reports a button that sends its form, or that belongs to a group of fields with no form element.
func submits(facts *protocol.Facts) bool {
	return facts.Form != nil && (facts.Submits || slices.Contains(facts.Form.Buttons, facts.Name) || facts.Role == "button")
}

// searches reports a search form: one that says so, or has a query field and is sent by GET or has no other text.
func searches(form *protocol.Form) bool {
	var queries, others int
	for _, field := range form.Fields {
		switch {
		case isProse(field) || field.Sensitive != "" && field.Type != "hidden":
			return form.Search
		case field.Type == "search" || field.Type == "text" && scan(field.Name).has(classQuery):
			queries++
		case field.Type == "text" || field.Type == "email" || field.Type == "number":
			others++
		}
	}
	return form.Search || !form.Implied && queries > 0 && (strings.EqualFold(form.Method, "get") || others == 0)
}

func filledIn(form *protocol.Form) bool {
	return !searches(form) && slices.ContainsFunc(form.Fields, func(field protocol.Field) bool { return field.Filled && field.Type != "hidden" })
}

// signsIn reports a form with one password, and nothing to say or to pay.
func signsIn(form *protocol.Form) bool {
	held := contentsOf(form)
	return held.passwords == 1 && !held.prose && !held.names.has(classAmount) && !held.names.has(classRecipient) && !held.names.has(classPayee)
}

func takesText(form *protocol.Form) bool {
	return slices.ContainsFunc(form.Fields, func(field protocol.Field) bool {
		return !slices.Contains([]string{"hidden", "checkbox", "radio", "select-one"}, field.Type)
	})
}

func isProse(field protocol.Field) bool { return field.Type == "textarea" || field.Type == "editor" }

// OfEnter judges Enter in a field. With command it is Ctrl+Enter, the usual shortcut for Send.
func OfEnter(facts *protocol.Facts, command bool) Kind {
	form := facts.Form
	searching := facts.Role == "searchbox" || facts.Type == "search" || form != nil && searches(form)
	chatting := !searching && isMessage(scan(facts.Name))
	// In a real form's text area, Enter only starts a new line.
	if facts.Multiline && !command && form != nil && !form.Implied && facts.Tag == "textarea" && !chatting {
		return None
	}
	kind := None
	if form != nil && (!searching || !form.Implied) {
		kind = ofDefaultButton(facts)
	}
	if kind == None && (chatting && (form == nil || form.Implied || len(form.Buttons) == 0) || command && facts.Multiline) {
		return Send
	}
	return kind
}

// ofDefaultButton judges the button that Enter presses. Without a form element, that may be any of the group's.
func ofDefaultButton(facts *protocol.Facts) Kind {
	form := *facts.Form
	// The field that has the focus is about to be filled, if it is not yet.
	typed := protocol.Field{Name: facts.Name, Type: "typed", Filled: true}
	if facts.Multiline {
		typed.Type = "editor"
	}
	form.Fields = append(slices.Clone(form.Fields), typed)
	button := protocol.Facts{
		Element: protocol.Element{Role: "button"}, URL: facts.URL, Method: facts.Method,
		Dialog: facts.Dialog, Heading: facts.Heading, Notice: facts.Notice, Submits: !form.Implied, Form: &form,
	}
	if len(form.Buttons) == 0 {
		return ofForm(&button, scanned{})
	}
	for i, name := range form.Buttons {
		button.Name = name
		// Enter in a row's field saves the row: it does not press the Delete beside it.
		if kind := OfPress(&button); !form.Implied || kind != None && (kind != Delete || i == 0 && facts.Dialog != "") {
			return kind
		}
	}
	return None
}

// contents is what a form holds.
type contents struct {
	// names are those of all the fields, and filled those of the ones that have a value.
	names, filled scanned
	passwords     int
	// chosen is the effect that an option in a list names.
	chosen                                                 Kind
	card, newPassword, prose, message, privileged, invitee bool
}

func contentsOf(form *protocol.Form) (held contents) {
	var names, filled []string
	for _, field := range form.Fields {
		names = append(names, field.Name)
		held.card = held.card || field.Sensitive == "card"
		if !field.Filled || field.Type == "hidden" {
			continue
		}
		filled = append(filled, field.Name)
		name := scan(text.SplitCamel(field.Name))
		if name.has(classSortOrFilter) && field.Chosen != "" {
			continue
		}
		held.chosen = cmp.Or(held.chosen, ofOption(field.Chosen))
		held.privileged = held.privileged || name.has(classRole) && scan(field.Chosen).has(classPrivileged)
		held.invitee = held.invitee || field.Type == "email" && name.has(Access)
		held.newPassword = held.newPassword || strings.Contains(field.Autocomplete, "new-password")
		held.prose = held.prose || isProse(field) && !name.has(classPrivate)
		held.message = held.message || (isProse(field) || field.Type == "text" || field.Type == "typed") && isMessage(name)
		if field.Sensitive == "password" && field.Type != "typed" {
			held.passwords++
		}
	}
	held.names, held.filled = scan(text.SplitCamel(strings.Join(names, " | "))), scan(text.SplitCamel(strings.Join(filled, " | ")))
	return held
}

func isMessage(name scanned) bool {
	return name.has(classMessage) && !name.declines() && !name.has(classTopic) && !name.has(classPrivate) && !name.has(classTrivial)
}

// ofForm judges submitting a form by what it holds and where it goes.
func ofForm(facts *protocol.Facts, button scanned) Kind {
	form := facts.Form
	if form.Search {
		return None
	}
	held := contentsOf(form)
	goesOn, finishes := button.has(classNext), button.has(verbFinish)
	// Save sends a text to nobody. Nor do Apply and Done, unless the text is a message.
	keeps := button.has(classAgree) && !finishes && (!held.message || button.has(verbChange))
	switch {
	case held.chosen != None:
		return held.chosen
	case held.card, held.filled.has(classCard):
		return Pay
	case held.newPassword, held.passwords > 1, held.filled.has(classLogin):
		return Credentials
	case held.names.has(classPayee) && (held.names.has(classAmount) || !goesOn),
		held.names.has(classAmount) && held.names.has(classRecipient),
		held.filled.has(classAmount) && finishes && !held.names.has(classTopic) && !scan(facts.Heading).has(classTopic):
		return Transfer
	case held.filled.has(classRetype) && held.passwords == 0:
		return cmp.Or(scan(facts.Dialog).asProse(), Confirm)
	case searches(form):
		return None
	case goesOn:
	case held.filled.has(classDeclaration):
		return Sign
	case held.invitee, held.privileged && (takesText(form) || button.has(verbChange)):
		return Access
	case (held.prose || held.message) && !keeps:
		return Send
	}
	return ofFormAction(facts, button)
}
