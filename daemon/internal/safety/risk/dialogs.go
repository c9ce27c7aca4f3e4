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
	message := read(dialog.Message)
	kind := cmp.Or(message.asProse(), message.asLabel(true))
	if kind == None && message.has(classSure) && wordsIn(message.text) <= shortLabel && !message.has(classLight) {
		return Confirm
	}
	return kind
}

// ofDialogAround judges a control as the answer to its dialog.
func ofDialogAround(facts *protocol.Facts, label reading) Kind {
	dialog := read(facts.Dialog)
	asks := dialog.question || dialog.has(classSure)
	warns := dialog.asWarning() != None
	switch {
	// A dialog titled "Filters" or "Select dates" only chooses, whatever else it says.
	case dialog.opensWith(classLight) && !dialog.has(classGrave), strings.HasPrefix(dialog.text, "select "):
	case dialog.isOver() && !asks && !label.has(classFinish):
	case dialog.priced && dialog.subject() == Transfer && facts.Role == "button" && !label.has(classNext) && !label.has(classChange) && !label.wordless():
		return Transfer
	case dialog.question && dialog.isEchoedBy(label):
		return cmp.Or(dialog.asProse(), Confirm)
	case label.agrees(), label.moves():
		// News of a feature names deeds too, but neither asks nor starts with one.
		if warns || dialog.opensWithDeed() && !label.has(classAside) || label.has(classFinish) && !dialog.mentionsInPassing() {
			return dialog.asProse()
		}
		return askedIn(facts.Dialog)
	case facts.Role != "button", label.wordless(), label.has(classTopic), wordsIn(dialog.text) > shortDialog, dialog.opensWith(classTopic):
	// Whatever does not back out of a warning accepts it.
	case warns:
		return dialog.asProse()
	default:
		return askedIn(facts.Dialog)
	}
	return None
}

// isEchoedBy reports a site that itself asks before it ends something, whatever that is: "Disconnect Acme?", Disconnect.
func (r reading) isEchoedBy(label reading) bool {
	ends := label.isOnly(classEnd) || label.isOnly(classAnnul) || label.isOnly(classClear)
	return ends && strings.HasPrefix(r.text, label.text) && !r.has(classPane) && !r.has(classConsent) && !r.isAboutLightThing()
}

// mentionsInPassing reports the likes of "Choose a shop to order from".
func (r reading) mentionsInPassing() bool {
	kind := r.asProse()
	return (kind == Pay || kind == Send) && !r.priced && !r.opensWith(classFinish) && r.opensWith(classLooks)
}

// askedIn returns the deed that a message asks about. What follows the question mentions paying and sending in passing.
func askedIn(message string) Kind {
	whole := read(message)
	kind := whole.asProse()
	end := strings.LastIndexAny(message, "?？؟")
	switch {
	case whole.has(classSure), whole.has(classQuestion):
		return kind
	case end < 0:
		return None
	case kind == Pay, kind == Send:
		return read(message[:end]).asProse()
	}
	return kind
}

// isOver reports a message that starts by telling of a deed that is done.
func (r reading) isOver() bool {
	return r.some(func(m match) bool {
		return m.class == classOver && (wordsIn(r.text) <= longestLabel || wordsIn(r.text[:m.start]) <= 2)
	})
}

func (r reading) opensWithDeed() bool {
	return r.deed(func(m match) bool {
		return (m.mark == 0 || m.mark == '^' || m.mark == '+') && wordsIn(r.text[:m.start]) <= 1
	}) != None
}
