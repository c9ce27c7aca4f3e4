package risk

import (
	"cmp"
	"strings"

	"github.com/pillion-mcp/pillion/protocol"
)

// shortDialog is the most words of a dialog that asks one thing. A longer one holds controls for other things too.
const shortDialog = 60

// OfDialog judges accepting one of the browser's own dialogs.
func OfDialog(dialog protocol.Dialog) Kind {
	if dialog.Type != "confirm" && dialog.Type != "prompt" {
		return None
	}
	message := scan(dialog.Message)
	kind := cmp.Or(message.asProse(), message.asLabel(true))
	if kind == None && message.has(classAreYouSure) && countWords(message.text) <= shortLabel && !message.has(classTrivial) {
		return Confirm
	}
	return kind
}

// ofDialogAround judges a control as the answer to its dialog.
func ofDialogAround(facts *protocol.Facts, label scanned) Kind {
	dialog := scan(facts.Dialog)
	asks := dialog.question || dialog.has(classAreYouSure)
	warns := dialog.asWarning() != None
	switch {
	// A dialog titled "Filters" or "Select dates" only chooses, whatever else it says.
	case dialog.opensWith(classTrivial) && !dialog.has(classIrreversible), strings.HasPrefix(dialog.text, "select "):
	case dialog.reportsAlreadyDone() && !asks && !label.has(verbFinish):
	case dialog.priced && dialog.subject() == Transfer && facts.Role == "button" && !label.has(classNext) && !label.has(verbChange) && !label.wordless():
		return Transfer
	case dialog.question && dialog.isEchoedBy(label):
		return cmp.Or(dialog.asProse(), Confirm)
	case label.agrees(), label.goesToNextStep():
		// An announcement of a feature names effects too, but it asks no question and does not start with one.
		if warns || dialog.opensWithEffect() && !label.has(classDismiss) || label.has(verbFinish) && !dialog.mentionsInPassing() {
			return dialog.asProse()
		}
		return askedIn(facts.Dialog)
	case facts.Role != "button", label.wordless(), label.has(classTopic), countWords(dialog.text) > shortDialog, dialog.opensWith(classTopic):
	// In a warning, any button that does not dismiss it accepts it.
	case warns:
		return dialog.asProse()
	default:
		return askedIn(facts.Dialog)
	}
	return None
}

// isEchoedBy reports a button that repeats the first word of the question, as Disconnect does in "Disconnect Acme?".
// A site that asks before it ends something thinks that risky, whatever the thing is.
func (r scanned) isEchoedBy(label scanned) bool {
	ends := label.isOnly(verbEnd) || label.isOnly(verbCancel) || label.isOnly(verbClear)
	return ends && strings.HasPrefix(r.text, label.text) && !r.has(classPane) && !r.has(classConsent) && !r.isAboutTrivialThing()
}

// mentionsInPassing reports the likes of "Choose a shop to order from".
func (r scanned) mentionsInPassing() bool {
	kind := r.asProse()
	return (kind == Pay || kind == Send) && !r.priced && !r.opensWith(verbFinish) && r.opensWith(classView)
}

// askedIn returns the effect that a message asks about. Paying and sending do not count after the question mark.
func askedIn(message string) Kind {
	whole := scan(message)
	kind := whole.asProse()
	end := strings.LastIndexAny(message, "?？؟")
	switch {
	case whole.has(classAreYouSure), whole.has(classQuestion):
		return kind
	case end < 0:
		return None
	case kind == Pay, kind == Send:
		return scan(message[:end]).asProse()
	}
	return kind
}

// reportsAlreadyDone reports a message that starts by saying that something has been done.
func (r scanned) reportsAlreadyDone() bool {
	return r.some(func(m match) bool {
		return m.class == classAlreadyDone && (countWords(r.text) <= longestLabel || countWords(r.text[:m.start]) <= 2)
	})
}

func (r scanned) opensWithEffect() bool {
	return r.effect(func(m match) bool {
		return (m.mark == 0 || m.mark == '^' || m.mark == '+') && countWords(r.text[:m.start]) <= 1
	}) != None
}
