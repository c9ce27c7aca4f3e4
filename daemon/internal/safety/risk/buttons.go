package risk

// The features of a control's own words, and what excuses them.

import (
	"cmp"
	"slices"
	"strings"
)

func labelsEffect(c *control) Kind { return c.named }

// plainDelete finds a short label that starts with a verb that can only mean deleting. A link's has nothing
// after it but "this" or the like, since "Delete branch fails silently" is a title.
func plainDelete(c *control) Kind {
	if isKeyword(c) {
		return None
	}
	return c.firstOfLabels(func(label scanned) Kind {
		orders := label.some(func(m match) bool {
			alone := label.onlyFillers(m.end, len(label.text))
			return m.class == Delete && m.mark == 0 && label.leads(m) && (alone || !c.isLink() && !label.startsName(m))
		})
		if !orders || label.question || countWords(label.text) > shortLabel {
			return None
		}
		return label.asLabel(false)
	})
}

// inCartOrFilters goes by what is around the control. Only "Remove", which seldom destroys, is also excused by its own class.
func inCartOrFilters(c *control) bool {
	if strings.HasPrefix(c.label.text, "remove") {
		return removesTrivialThing(c)
	}
	around := scanHints(c.Group).has(classTrivialArea) || c.heading.has(classTrivialArea) || c.dialog.has(classTrivialArea)
	return around && removesTrivialThing(c)
}

// isBinButton is true for a button named Trash, which puts something in it. A link of that name opens the folder.
func isBinButton(c *control) bool {
	return c.Role == "button" && c.label.opensWith(classTrash) && countWords(c.label.text) == 1
}

func labelSpeaksForItself(c *control) bool { return c.named != None && !c.Submits }

func onlyShows(c *control) bool {
	// Tooltip libraries mark any button as expandable, so a section also needs a title's length, or to be called a toggle.
	section := c.Opens == "section" && (countWords(normalize(c.Name)) > 3 || slices.Contains(strings.Fields(c.hints.text), "toggle"))
	return !c.Submits && (c.Href == "" && (section || c.Opens == "menu") || c.Tag == "summary" || c.Role == "tab")
}

// opensItsForm is true where the form's own button will be judged by the same words, and by what was filled in.
func opensItsForm(c *control) bool { return c.Opens == "form" && !c.Submits }

func labelAsks(c *control) bool {
	return c.naming.question && countWords(c.naming.text) > 2 && !c.naming.has(classAreYouSure)
}

func allowsCookies(c *control) bool {
	return c.named == Access && slices.ContainsFunc([]string{c.Dialog, c.Context, c.Notice, c.Hints, c.Group, c.naming.text}, func(text string) bool {
		return scan(text).has(classConsent)
	})
}

func removesTrivialThing(c *control) bool {
	return c.named == Delete && !c.naming.has(classIrreversible) && !c.naming.has(objectService) && inTrivialArea(c)
}

func sendsSearchOrSignIn(c *control) bool {
	return c.named == Send && submits(c.Facts) && (searches(c.Form) || signsIn(c.Form))
}

func reservesWithoutCharge(c *control) bool {
	return c.named == Pay && c.naming.has(classReserve) && c.notice.has(classNoCharge)
}

// inTrivialArea reports a control in a cart, a set of filters or the like.
func inTrivialArea(c *control) bool {
	if c.dialog.has(classIrreversible) {
		return false
	}
	if c.dialog.has(classTrivial) && c.dialog.has(classTrivialArea) && countWords(c.dialog.text) <= longestLabel {
		return true
	}
	return c.heading.has(classTrivial) && countWords(c.heading.text) <= 3 || isWidget(c.hints) || scanHints(c.Group).has(classTrivialArea)
}

func waitsForButton(c *control) bool {
	return c.Role != "switch" && c.Form != nil && len(c.Form.Buttons) > 0
}

func toggleRemoves(c *control) Kind {
	return c.firstOfLabels(func(label scanned) Kind {
		// A sentence is an answer to a survey.
		if kind := label.asLabel(false); (kind == Delete || kind == Cancel) && (!waitsForButton(c) || countWords(label.text) <= shortLabel) {
			return kind
		}
		return None
	})
}

func toggleGuards(c *control) Kind {
	if waitsForButton(c) {
		return None
	}
	return c.firstOfLabels(func(label scanned) Kind {
		kind := label.asLabel(false)
		// A checkbox is often a filter, so its label must be about nothing else than a credential.
		isSetting := c.Role == "switch" || c.Role == "checkbox" && c.Context == c.Heading && label.has(objectCredential)
		switch {
		case label.declines():
		case kind == Access, kind == Credentials:
			return kind
		case !isSetting, label.has(classTrivial):
		case label.has(objectCredential) && (c.Role == "switch" || isProtection(label)):
			return Credentials
		case label.has(classRenewal):
			return Cancel
		case label.has(classPrivileged):
			return Access
		}
		return None
	})
}

func togglePublishes(c *control) bool {
	turnsOn := c.Checked != nil && !*c.Checked
	return turnsOn && !waitsForButton(c) && c.anyLabel(func(label scanned) bool { return label.isOnly(Send) && label.asLabel(false) == Send })
}

func optionsEffect(c *control) Kind { return ofOption(c.Name) }

// ofOption judges an option in a list. "Pay by card" and the like only choose how something will be done later.
func ofOption(option string) Kind {
	if kind := scan(option).asLabel(false); !slices.Contains([]Kind{Pay, Send, Transfer, Sign}, kind) {
		return kind
	}
	return None
}

func chosenEffect(c *control) (kind Kind) {
	for _, option := range c.Chosen {
		kind = cmp.Or(kind, ofOption(option))
	}
	return kind
}

func choosesWideRole(c *control) bool {
	// A list of roles above a table filters it, but one in a person's row changes that person's.
	name := scan(c.Name)
	setsRole := name.has(classRole) && (c.Context != c.Heading || countWords(name.text) > 1)
	return setsRole && (c.Form == nil || c.Form.Implied) && slices.ContainsFunc(c.Chosen, func(option string) bool { return scan(option).has(classPrivileged) })
}

func sortsOrFilters(c *control) bool { return scan(c.Name).has(classSortOrFilter) }

func isBin(c *control) bool {
	return ofHints(c.hints) == Delete || c.anyLabel(func(label scanned) bool { return label.has(classTrash) && countWords(label.text) <= shortLabel })
}

func dropZonesEffect(c *control) Kind {
	return c.firstOfLabels(func(label scanned) Kind { return label.asLabel(false) })
}
