package risk

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/pillion-mcp/pillion/protocol"
)

// shortNotice is the most words beside a control that are all about it.
const shortNotice = 35

// ofSurroundings judges a control whose own words name no deed, such as OK, an icon or an unknown verb.
func ofSurroundings(facts *protocol.Facts, label reading) Kind {
	if label.declines() || label.has(classLight) || label.has(classAside) && !label.opensWith(classAgree) || label.question {
		return None
	}
	kind := None
	if submits(facts) && (facts.Submits || label.has(classAgree) || label.has(classNext) || label.has(classFinish)) {
		kind = ofForm(facts, label)
	}
	return cmp.Or(kind, ofMarkup(facts, label), ofDialogAround(facts, label), ofNotice(facts, label), ofHeading(facts, label))
}

// ofBareVerb finds the object of a lone verb in its row or beside it: "Turn off" next to "Two-step verification".
func ofBareVerb(facts *protocol.Facts, label reading) Kind {
	if facts.Dialog != "" || label.declines() {
		return None
	}
	inRow := facts.Context != facts.Heading && (facts.Form == nil || !takesText(facts.Form))
	for _, pair := range pairs {
		if !label.isOnly(pair.verb) || !label.standsAlone(pair.verb, inRow) {
			continue
		}
		for _, text := range []string{facts.Context, facts.Notice, facts.Heading} {
			if near := read(text); near.has(pair.object) && wordsIn(near.text) <= shortNotice && !near.has(classLight) && !near.has(classConsent) {
				return pair.kind
			}
		}
	}
	return None
}

// standsAlone reports whether a lone verb of a class acts at once, and does not just open a form or back out of one.
func (r reading) standsAlone(verb class, inRow bool) bool {
	switch verb {
	// Cancel backs out of a form, but in a row of bookings it cancels one.
	case classAnnul, classWork:
		return (inRow || !r.has(classAside)) && !r.agrees()
	case classEnd, classChange, classClear:
		return !r.has(classAside) && !r.agrees()
	case classGive:
		return inRow && r.agrees()
	}
	return verb == classTake
}

func (r reading) isOnly(c class) bool {
	return r.some(func(m match) bool { return m.class == c && m.start == 0 && r.idle(m.end, len(r.text)) })
}

func (r reading) wordless() bool {
	return !strings.ContainsFunc(r.text, unicode.IsLetter) || len(r.text) == 1
}

func (r reading) agrees() bool { return r.opensWith(classAgree) && wordsIn(r.text) <= shortLabel }

func (r reading) moves() bool { return r.opensWith(classNext) && wordsIn(r.text) <= 2 }

// assents reports a label that says yes and little else: "I agree" or "Accept and continue", but not "Save address".
func (r reading) assents() bool {
	return r.moves() || r.agrees() && (r.idle(0, len(r.text)) || r.has(classNext) || !r.opensWith(classChange))
}

// ofNotice judges a control by the warning, the question or the price beside it.
func ofNotice(facts *protocol.Facts, label reading) Kind {
	notice := read(facts.Notice)
	warning := notice.asWarning()
	buys := label.some(func(m match) bool { return m.start == 0 && m.class == Pay && (m.mark == '$' || m.mark == '~') })
	// A short warning is about the button beside it, whatever that is called, unless it only leads to a setting.
	answers := facts.Role == "button" && facts.Dialog == "" && wordsIn(notice.text) <= shortNotice && !label.wordless() && !label.has(classTopic) && !label.opensWith(classChange)
	switch {
	case notice.isOver() && !notice.question:
		return None
	case warning == Access && (label.opensWith(classAgree) || label.opensWith(classNext) || label.opensWith(classGive)) && (facts.Form == nil || !takesText(facts.Form)),
		warning != Access && warning != None && (label.assents() || answers),
		warning == Pay && (buys || facts.Submits):
		return warning
	case label.agrees() && notice.question && wordsIn(notice.text) <= longestLabel && label.assents() && !answersAnother(facts):
		return askedIn(facts.Notice)
	case !notice.priced, notice.has(classUnpaid), notice.has(classLight):
	// A total is about to be paid if the button confirms it, or if the card is already chosen.
	case label.has(classFinish) && label.idle(0, len(label.text)),
		notice.has(classWallet) && (label.agrees() && label.assents() || label.some(func(m match) bool { return m.class == Pay })):
		return Pay
	}
	return None
}

// answersAnother reports a control that belongs to something nearer than its heading: "Was this helpful?", or a box for a voucher.
func answersAnother(facts *protocol.Facts) bool {
	notice := read(strings.TrimPrefix(facts.Notice, facts.Heading))
	if notice.question && !notice.has(classSure) && !strings.ContainsAny(facts.Heading, "?？؟") && notice.asProse() == None {
		return true
	}
	return facts.Form != nil && len(facts.Form.Fields) == 1 && contentsOf(facts.Form).filled.has(classLight)
}

// ofHeading judges a word of agreement, or a form's last button, by the heading above it.
func ofHeading(facts *protocol.Facts, label reading) Kind {
	heading := read(facts.Heading)
	endsForm := facts.Submits && facts.Form != nil && !label.has(classNext) && !searches(facts.Form) && !signsIn(facts.Form)
	switch {
	case heading.has(classAsks) && (label.opensWith(classAgree) || label.opensWith(classNext)):
		return Access
	case !label.agrees() && !endsForm, answersAnother(facts):
		return None
	case endsForm && label.opensWith(classChange) && heading.has(classCredential) && takesText(facts.Form) && filledIn(facts.Form):
		return Credentials
	case label.has(classFinish):
		return cmp.Or(heading.asLabel(true), heading.subject())
	}
	// "Book a hotel" and "Send a parcel" head a whole site, and its search form too.
	if kind := heading.asLabel(false); kind != Pay && kind != Send {
		return kind
	}
	return None
}
