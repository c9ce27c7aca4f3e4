package risk

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/pillion-mcp/pillion/protocol"
)

// shortNotice is the most words beside a control that are all about it.
const shortNotice = 35

// ofSurroundings judges a control whose own words name no effect, such as OK, an icon or an unknown verb.
func ofSurroundings(facts *protocol.Facts, label scanned) Kind {
	if label.declines() || label.has(classTrivial) || label.has(classDismiss) && !label.opensWith(classAgree) || label.question {
		return None
	}
	kind := None
	if submits(facts) && (facts.Submits || label.has(classAgree) || label.has(classNext) || label.has(verbFinish)) {
		kind = ofForm(facts, label)
	}
	return cmp.Or(kind, ofMarkup(facts, label), ofDialogAround(facts, label), ofNotice(facts, label), ofHeading(facts, label))
}

// ofBareVerb finds the object of a lone verb in its row or beside it: "Turn off" next to "Two-step verification".
func ofBareVerb(facts *protocol.Facts, label scanned) Kind {
	if facts.Dialog != "" || label.declines() {
		return None
	}
	inRow := facts.Context != facts.Heading && (facts.Form == nil || !takesText(facts.Form))
	for _, pair := range pairs {
		if !label.isOnly(pair.verb) || !label.actsAtOnce(pair.verb, inRow) {
			continue
		}
		for _, text := range []string{facts.Context, facts.Notice, facts.Heading} {
			if near := scan(text); near.has(pair.object) && countWords(near.text) <= shortNotice && !near.has(classTrivial) && !near.has(classConsent) {
				return pair.kind
			}
		}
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

// ofNotice judges a control by the warning, the question or the price beside it.
func ofNotice(facts *protocol.Facts, label scanned) Kind {
	notice := scan(facts.Notice)
	warning := notice.asWarning()
	buys := label.some(func(m match) bool { return m.start == 0 && m.class == Pay && (m.mark == '$' || m.mark == '~') })
	// A short warning is about the button beside it, whatever that is called, unless it only leads to a setting.
	answers := facts.Role == "button" && facts.Dialog == "" && countWords(notice.text) <= shortNotice && !label.wordless() && !label.has(classTopic) && !label.opensWith(verbChange)
	switch {
	case notice.reportsAlreadyDone() && !notice.question:
		return None
	case warning == Access && (label.opensWith(classAgree) || label.opensWith(classNext) || label.opensWith(verbGrant)) && (facts.Form == nil || !takesText(facts.Form)),
		warning != Access && warning != None && (label.onlySaysYes() || answers),
		warning == Pay && (buys || facts.Submits):
		return warning
	case label.agrees() && notice.question && countWords(notice.text) <= longestLabel && label.onlySaysYes() && !belongsToNearerText(facts):
		return askedIn(facts.Notice)
	case !notice.priced, notice.has(classNoCharge), notice.has(classTrivial):
	// A total is about to be paid if the button confirms it, or if the card is already chosen.
	case label.has(verbFinish) && label.onlyFillers(0, len(label.text)),
		notice.has(classPaymentMethod) && (label.agrees() && label.onlySaysYes() || label.some(func(m match) bool { return m.class == Pay })):
		return Pay
	}
	return None
}

// belongsToNearerText reports a control that belongs to something nearer than its heading: "Was this helpful?", or a box for a voucher.
func belongsToNearerText(facts *protocol.Facts) bool {
	notice := scan(strings.TrimPrefix(facts.Notice, facts.Heading))
	if notice.question && !notice.has(classAreYouSure) && !strings.ContainsAny(facts.Heading, "?？؟") && notice.asProse() == None {
		return true
	}
	return facts.Form != nil && len(facts.Form.Fields) == 1 && contentsOf(facts.Form).filled.has(classTrivial)
}

// ofHeading judges a word of agreement, or a form's last button, by the heading above it.
func ofHeading(facts *protocol.Facts, label scanned) Kind {
	heading := scan(facts.Heading)
	endsForm := facts.Submits && facts.Form != nil && !label.has(classNext) && !searches(facts.Form) && !signsIn(facts.Form)
	switch {
	case heading.has(classWantsAccess) && (label.opensWith(classAgree) || label.opensWith(classNext)):
		return Access
	case !label.agrees() && !endsForm, belongsToNearerText(facts):
		return None
	case endsForm && label.opensWith(verbChange) && heading.has(objectCredential) && takesText(facts.Form) && filledIn(facts.Form):
		return Credentials
	case label.has(verbFinish):
		return cmp.Or(heading.asLabel(true), heading.subject())
	}
	// "Book a hotel" and "Send a parcel" head a whole site, and its search form too.
	if kind := heading.asLabel(false); kind != Pay && kind != Send {
		return kind
	}
	return None
}
