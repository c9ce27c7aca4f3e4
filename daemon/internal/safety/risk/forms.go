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
	// A code editor keeps its text in a second, hidden field too.
	isCode := slices.ContainsFunc(form.Fields, func(field protocol.Field) bool { return field.IsCode })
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
		held.prose = held.prose || isProse(field) && !isCode && !name.has(classPrivate)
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

// The features of the form that a control sends. A control that sends none holds nothing.

func chosenInForm(c *control) Kind { return c.held.chosen }

func formHasCard(c *control) bool { return c.held.card || c.held.filled.has(classCard) }

func formHasNewLogin(c *control) bool {
	return c.held.newPassword || c.held.passwords > 1 || c.held.filled.has(classLogin)
}

func formMovesMoney(c *control) bool {
	names := c.held.names
	return names.has(classPayee) && (names.has(classAmount) || !goesOn(c)) ||
		names.has(classAmount) && names.has(classRecipient) ||
		c.held.filled.has(classAmount) && c.label.has(verbFinish) && !names.has(classTopic) && !c.heading.has(classTopic)
}

func formHasRetypedName(c *control) Kind {
	if !c.held.filled.has(classRetype) || c.held.passwords > 0 {
		return None
	}
	return cmp.Or(c.dialog.asProse(), Confirm)
}

func formHasDeclaration(c *control) bool { return c.held.filled.has(classDeclaration) }

func formGrantsRole(c *control) bool {
	return c.held.invitee || c.held.privileged && (takesText(c.Form) || c.label.has(verbChange))
}

func formHasMessage(c *control) bool {
	// Save sends a text to nobody. Nor do Apply and Done, unless the text is a message.
	keeps := c.label.has(classAgree) && !c.label.has(verbFinish) && (!c.held.message || c.label.has(verbChange))
	return (c.held.prose || c.held.message) && !keeps
}

// createsRecord is true for Create or Add under a form of data, such as a task or an hour's work. A message has
// a recipient or a box that is named for it, and seldom several lists and dates.
func createsRecord(c *control) bool {
	if !c.sendsForm || !formHasMessage(c) || !c.label.isOnly(verbChange) {
		return false
	}
	data := 0
	for _, field := range c.Form.Fields {
		if field.Type != "hidden" && NamesRecipient(field.Name) || isProse(field) && isMessage(scanHints(field.Name)) {
			return false
		}
		if slices.Contains([]string{"select-one", "date", "datetime-local", "time", "number"}, field.Type) {
			data++
		}
	}
	return data >= 2
}

func goesOn(c *control) bool { return c.label.has(classNext) }

func formLooksLikeSearch(c *control) bool { return c.Form != nil && searches(c.Form) }

func formIsSearch(c *control) bool { return c.Form != nil && c.Form.Search }

// NamesRecipient reports a field that says who gets a message or a sum.
func NamesRecipient(field string) bool {
	name := scanHints(field)
	first, _, _ := strings.Cut(name.text, " ")
	return name.has(classRecipient) || name.has(classPayee) || slices.Contains([]string{"to", "cc", "bcc"}, first)
}

// NamesAmount reports a field that says how much money moves.
func NamesAmount(field string) bool { return scanHints(field).has(classAmount) }
