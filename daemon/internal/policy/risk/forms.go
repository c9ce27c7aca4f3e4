package risk

import (
	"slices"
	"strings"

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
		case field.Type == "search" || field.Type == "text" && read(field.Name).has(classQuery):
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

func isProse(field protocol.Field) bool { return field.Type == "textarea" || field.Type == "editor" }

// OfEnter judges Enter in a field. With command it is Ctrl+Enter, the usual shortcut for Send.
func OfEnter(facts *protocol.Facts, command bool) Kind {
	form := facts.Form
	searching := facts.Role == "searchbox" || facts.Type == "search" || form != nil && searches(form)
	chatting := !searching && read(facts.Name).has(classMessage) && !read(facts.Name).declines()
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
	typed := protocol.Field{Type: "typed", Filled: true}
	if facts.Multiline {
		typed.Type = "editor"
	}
	form.Fields = append(slices.Clone(form.Fields), typed)
	if len(form.Buttons) == 0 {
		return ofForm(&form, reading{})
	}
	for i, name := range form.Buttons {
		button := protocol.Facts{
			Element: protocol.Element{Role: "button", Name: name}, Dialog: facts.Dialog, Heading: facts.Heading, Submits: !form.Implied, Form: &form,
		}
		// Enter in a row's field saves the row: it does not press the Delete beside it.
		if kind := OfPress(&button); !form.Implied || kind != None && (kind != Delete || i == 0 && facts.Dialog != "") {
			return kind
		}
	}
	return None
}

// ofForm judges submitting a form by what it holds and where it goes.
func ofForm(form *protocol.Form, button reading) Kind {
	if form.Search {
		return None
	}
	var passwords int
	var card, fresh, prose bool
	var names []string
	for _, field := range form.Fields {
		if kind := ofOption(field.Chosen); kind != None {
			return kind
		}
		card = card || field.Sensitive == "card"
		fresh = fresh || strings.Contains(field.Autocomplete, "new-password") && field.Filled
		prose = prose || isProse(field) && field.Filled
		if field.Sensitive == "password" && field.Filled {
			passwords++
		}
		names = append(names, field.Name)
	}
	fields := read(splitCamel(strings.Join(names, " | ")))
	switch {
	case card:
		return Pay
	case fresh || passwords > 1:
		return Credentials
	case fields.has(classPayee) && (fields.has(classAmount) || !button.has(classNext)), fields.has(classAmount) && fields.has(classRecipient):
		return Transfer
	case prose && button.has(classFinish):
		return Send
	case searches(form):
		return None
	}
	return ofFormAction(form)
}
