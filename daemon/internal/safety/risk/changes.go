package risk

// The features of the fields that the agent changed.

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
	"github.com/pillion-mcp/pillion/protocol"
)

var (
	mailAddress = text.Regexp(`[^\s@<>,;"]+@[^\s@<>,;"]+\.\pL{2,}`)
	// accountPages are the parts of an address or a title that mark the user's own settings.
	accountPages = []string{"account", "profile", "settings", "preferences", "security", "user", "users", "my", "me"}
)

// MailAddresses lists the e-mail addresses in a text.
func MailAddresses(s string) []string { return mailAddress().FindAllString(s, -1) }

// NameOf is what a question calls a field: its label without a closing colon, or else its name.
func NameOf(field protocol.ChangedField) string {
	return cmp.Or(strings.TrimRight(field.Label, ": "), field.Name)
}

// change is a changed field, with its words scanned.
type change struct {
	protocol.ChangedField
	// words are the field's label and name, which is English whatever the page's language.
	words, label, section scanned
}

func (f change) isToggle() bool { return f.To == protocol.FieldOn || f.To == protocol.FieldOff }

// saves makes a feature that is true when the control saves its form, and test holds for a changed field of it.
func saves(test func(*control, change) bool) func(*control) bool {
	return func(c *control) bool {
		if len(c.Changed) == 0 || !c.Submits && !c.label.agrees() && !c.label.opensWith(verbChange) {
			return false
		}
		return slices.ContainsFunc(c.Changed, func(field protocol.ChangedField) bool {
			// A Save in a toolbar or a bar at the foot of the page is in no form with the fields that it saves.
			inReach := field.InForm || !c.Submits && c.Dialog == "" && c.label.agrees()
			return inReach && test(c, change{field, scan(field.Label + " | " + text.SplitCamel(field.Name)), scan(field.Label), scan(field.Section)})
		})
	}
}

// savesOtherSections reports the Save at the foot of a long form, whose nearest heading is only that of the last section.
func savesOtherSections(c *control) bool {
	inForm := slices.DeleteFunc(slices.Clone(c.Changed), func(field protocol.ChangedField) bool { return !field.InForm })
	return onlySaves(c) && len(inForm) > 0 && !slices.ContainsFunc(inForm, func(field protocol.ChangedField) bool {
		return field.Section == c.Heading || field.Sensitive != "" || scan(field.Section+" | "+field.Label).has(objectCredential)
	})
}

func onlySaves(c *control) bool {
	return c.label.opensWith(classAgree) && c.label.opensWith(verbChange)
}

// savedPart returns the control's form. For a Save after changes, the fields that were filled before count as empty.
func savedPart(c *control) *protocol.Form {
	if !onlySaves(c) || !slices.ContainsFunc(c.Changed, func(field protocol.ChangedField) bool { return field.InForm }) {
		return c.Form
	}
	form := *c.Form
	form.Fields = slices.Clone(form.Fields)
	for i := range form.Fields {
		form.Fields[i].Filled = form.Fields[i].Filled && form.Fields[i].Changed
	}
	return &form
}

// isProtection is true for a label about a credential, but not for "Show password" or "Remember my password".
func isProtection(label scanned) bool {
	return label.has(objectCredential) && !label.declines() && !strings.Contains(label.text, "pass") && !strings.Contains(label.text, "mail")
}

// A credential typed into an empty field only signs in, so a text counts when it replaces another.
func changesCredential(c *control, field change) bool {
	if field.isToggle() {
		return isProtection(field.label) || field.Type == "radio" && isProtection(field.section)
	}
	signingIn := c.Form != nil && signsIn(c.Form) && !c.label.has(verbChange)
	return field.From != "" && field.label.has(objectCredential) && !field.label.has(classTopic) && !signingIn && !goesOn(c)
}

func changesAccountAddress(c *control, field change) bool {
	if !mailAddress().MatchString(field.From) || !mailAddress().MatchString(field.To) || goesOn(c) {
		return false
	}
	address, err := url.Parse(c.URL)
	if err != nil {
		return true
	}
	page := strings.Fields(normalize(strings.Join([]string{address.Path, address.Fragment, c.Title, c.Heading, field.Section}, " ")))
	return slices.ContainsFunc(page, func(word string) bool { return slices.Contains(accountPages, word) })
}

func sendsDataElsewhere(c *control, field change) bool {
	isAddress := mailAddress().MatchString(field.To) || strings.HasPrefix(field.To, "http://") || strings.HasPrefix(field.To, "https://")
	return isAddress && slices.ContainsFunc([]scanned{field.words, field.section, c.label}, func(near scanned) bool { return near.has(classRelay) })
}

func widensAccess(_ *control, field change) bool {
	aboutAccess := field.words.has(classRole) || field.section.has(classRole)
	switch {
	case field.words.has(classSortOrFilter) && !aboutAccess:
		return false
	case field.To == protocol.FieldOn:
		// A rank ends its label, as in "Make public". In "Editor line numbers" it is another word.
		namesRank := func(words scanned) bool {
			return words.some(func(m match) bool {
				return m.class == classPrivileged && (m.end == len(words.text) || m.start == 0 && !words.has(classPane) && !words.has(classTopic))
			})
		}
		short := countWords(field.label.text) <= shortLabel
		return aboutAccess && field.label.has(classPrivileged) || short && field.words.has(objectPermission) && (namesRank(field.label) || namesRank(field.words)) ||
			field.Type == "radio" && namesRank(field.label)
	case field.To == protocol.FieldOff:
		return slices.Contains(strings.Fields(field.words.text), "private")
	}
	chosen := scan(field.To)
	isList := field.Type == "select-one" || field.Type == "combobox"
	return isList && (aboutAccess && chosen.has(classPrivileged) || chosen.isOnly(classPrivileged) && chosen.has(objectPermission))
}

func endsRenewal(_ *control, field change) bool {
	return field.To == protocol.FieldOff && field.label.has(classRenewal)
}

// A note on a ticket reaches its watchers. Save keeps a text, but Submit hands it in.
func addsTextToRecord(c *control, field change) bool {
	address, err := url.Parse(c.URL)
	isProse := field.Type == "textarea" || field.Type == "editor"
	return err == nil && isID(path.Base(address.Path)) && isProse && field.From == "" && field.InForm && c.label.isOnly(verbFinish)
}
