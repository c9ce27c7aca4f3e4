package risk

import (
	"cmp"
	"strings"
	"unicode"
)

// shortNotice is the most words beside a control that are all about it.
const shortNotice = 35

// The features of the row, the text beside a control and the heading above it.

func backsOut(c *control) bool {
	return c.label.declines() || c.label.has(classTrivial) || c.label.has(classDismiss) && !c.label.opensWith(classAgree) || c.label.question
}

// verbWithObjectNearby finds the likes of "Turn off" next to "Two-step verification".
func verbWithObjectNearby(c *control) Kind {
	if c.Dialog != "" || c.label.declines() {
		return None
	}
	inRow := c.Context != c.Heading && (c.Form == nil || !takesText(c.Form))
	// A link that is sent by POST has no form to open or to back out of.
	posts := c.Href != "" && c.Method != ""
	for _, pair := range pairs {
		if !c.label.isOnly(pair.verb) || !posts && !c.label.actsAtOnce(pair.verb, inRow) {
			continue
		}
		for _, near := range []scanned{scan(c.Context), c.notice, c.heading} {
			if near.has(pair.object) && countWords(near.text) <= shortNotice && !near.has(classTrivial) && !near.has(classConsent) {
				return pair.kind
			}
		}
	}
	return None
}

// verbOnMailAddress reads "Make primary" beside an address as "Make primary email".
func verbOnMailAddress(c *control) Kind {
	beside := c.Context + " " + c.Notice
	if !strings.Contains(beside, "@") || !mailAddress().MatchString(beside) {
		return None
	}
	takesAddress := func(words string) bool { return scan(words+" email").asLabel(false) == Credentials }
	// "Make primary" lacks its object. In "Propose file change", the last word only looks like a verb.
	if lastWord := c.label.text[strings.LastIndex(c.label.text, " ")+1:]; takesAddress(c.label.text) && !takesAddress(lastWord) {
		return Credentials
	}
	return None
}

// actsAtOnce reports whether a lone verb of a class acts at once, and does not just open a form or back out of one.
func (r scanned) actsAtOnce(verb class, inRow bool) bool {
	switch verb {
	// Cancel backs out of a form, but in a row of bookings it cancels one.
	case verbCancel, verbOperate:
		return (inRow || !r.has(classDismiss)) && !r.agrees()
	case verbEnd, verbChange, verbClear:
		return !r.has(classDismiss) && !r.agrees()
	case verbGrant:
		return inRow && r.agrees()
	}
	return verb == verbAccept
}

func (r scanned) isOnly(c class) bool {
	return r.some(func(m match) bool { return m.class == c && m.start == 0 && r.onlyFillers(m.end, len(r.text)) })
}

func (r scanned) wordless() bool {
	return !strings.ContainsFunc(r.text, unicode.IsLetter) || len(r.text) == 1
}

func (r scanned) agrees() bool { return r.opensWith(classAgree) && countWords(r.text) <= shortLabel }

func (r scanned) goesToNextStep() bool { return r.opensWith(classNext) && countWords(r.text) <= 2 }

// onlySaysYes reports a label that says yes and little else: "I agree" or "Accept and continue", but not "Save address".
func (r scanned) onlySaysYes() bool {
	return r.goesToNextStep() || r.agrees() && (r.onlyFillers(0, len(r.text)) || r.has(classNext) || !r.opensWith(verbChange))
}

func noticeReports(c *control) bool { return c.notice.reportsAlreadyDone() && !c.notice.question }

func acceptsWarning(c *control) Kind {
	label, warning := c.label, c.notice.asWarning()
	buys := label.some(func(m match) bool { return m.start == 0 && m.class == Pay && (m.mark == '$' || m.mark == '~') })
	// A short warning is about the button beside it, whatever that is called, unless it only leads to a setting.
	answers := c.Role == "button" && c.Dialog == "" && countWords(c.notice.text) <= shortNotice && !label.wordless() && !label.has(classTopic) && !label.opensWith(verbChange)
	switch {
	case warning == Access && (label.opensWith(classAgree) || label.opensWith(classNext) || label.opensWith(verbGrant)) && (c.Form == nil || !takesText(c.Form)),
		warning != Access && (label.onlySaysYes() || answers),
		warning == Pay && (buys || c.Submits):
		return warning
	}
	return None
}

func answersQuestion(c *control) Kind {
	if !c.label.agrees() || !c.label.onlySaysYes() || !c.notice.question || countWords(c.notice.text) > longestLabel || belongsToNearerText(c) {
		return None
	}
	return askedIn(c.Notice)
}

// A total is about to be paid if the button confirms it, or if the card is already chosen.
func confirmsTotal(c *control) bool {
	label := c.label
	if !c.notice.priced || c.notice.has(classNoCharge) || c.notice.has(classTrivial) {
		return false
	}
	return label.has(verbFinish) && label.onlyFillers(0, len(label.text)) ||
		c.notice.has(classPaymentMethod) && (label.agrees() && label.onlySaysYes() || label.some(func(m match) bool { return m.class == Pay }))
}

// belongsToNearerText reports a control that belongs to something nearer than its heading: "Was this helpful?", or a box for a voucher.
func belongsToNearerText(c *control) bool {
	notice := scan(strings.TrimPrefix(c.Notice, c.Heading))
	if notice.question && !notice.has(classAreYouSure) && !strings.ContainsAny(c.Heading, "?？؟") && notice.asProse() == None {
		return true
	}
	return c.Form != nil && len(c.Form.Fields) == 1 && contentsOf(c.Form).filled.has(classTrivial)
}

func endsForm(c *control) bool {
	return c.Submits && c.Form != nil && !goesOn(c) && !searches(c.Form) && !signsIn(c.Form)
}

func grantsWhatHeadingAsks(c *control) bool {
	return c.heading.has(classWantsAccess) && (c.label.opensWith(classAgree) || c.label.opensWith(classNext))
}

func savesUnderCredentialHeading(c *control) bool {
	return c.heading.has(objectCredential) && c.label.opensWith(verbChange) && endsForm(c) && takesText(c.Form) && filledIn(savedPart(c)) && !belongsToNearerText(c)
}

// headingsEffect judges a word of agreement, or a form's last button, by the heading above it.
func headingsEffect(c *control) Kind {
	if !c.label.agrees() && !endsForm(c) || belongsToNearerText(c) {
		return None
	}
	if c.label.has(verbFinish) {
		return cmp.Or(c.heading.asLabel(true), c.heading.subject())
	}
	// "Book a hotel" and "Send a parcel" head a whole site, and its search form too.
	if kind := c.heading.asLabel(false); kind != Pay && kind != Send {
		return kind
	}
	return None
}
