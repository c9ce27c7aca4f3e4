package risk

import (
	"cmp"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/protocol"
)

// shortDialog is the most words of a dialog that asks one thing. A longer one holds controls for other things too.
const shortDialog = 60

// The features of a control as the answer to its dialog.

func messagesEffect(c *control) Kind { return cmp.Or(c.dialog.asProse(), c.dialog.asLabel(true)) }

func onlyAsksIfSure(c *control) bool {
	return c.dialog.has(classAreYouSure) && countWords(c.dialog.text) <= shortLabel && !c.dialog.has(classTrivial)
}

// openerPostsPlainly is true where the label and the request's address say the same thing, and that is none of the
// verbs that may be grave. The request is then the better witness.
func openerPostsPlainly(c *control) bool {
	if c.opener == nil || c.opener.Method != http.MethodPost || OfPress(c.opener).Kind != None {
		return false
	}
	opener := newControl(c.opener)
	address, err := url.Parse(opener.Href)
	mayBeGrave := slices.ContainsFunc([]class{verbEnd, verbCancel, verbClear, verbChange, verbFinish, verbGrant, verbStart, verbNotify, verbOperate}, opener.label.has)
	return err == nil && opener.label.text != "" && opener.label.text == normalize(path.Base(address.Path)) && !mayBeGrave
}

// A dialog titled "Filters" or "Select dates" only chooses, whatever else it says.
func dialogOnlyChooses(c *control) bool {
	return c.dialog.opensWith(classTrivial) && !c.dialog.has(classIrreversible) || strings.HasPrefix(c.dialog.text, "select ")
}

func dialogReports(c *control) bool {
	return c.dialog.reportsAlreadyDone() && !c.dialog.asks() && !c.label.has(verbFinish)
}

func (r scanned) asks() bool { return r.question || r.has(classAreYouSure) }

func acceptsPricedTransfer(c *control) bool {
	return c.dialog.priced && c.dialog.subject() == Transfer && c.Role == "button" && !goesOn(c) && !c.label.has(verbChange) && !c.label.wordless()
}

func echoesQuestion(c *control) Kind {
	if !c.dialog.question || !c.dialog.isEchoedBy(c.label) {
		return None
	}
	return cmp.Or(c.dialog.asProse(), Confirm)
}

func saysYes(c *control) bool { return c.label.agrees() || c.label.goesToNextStep() }

func agreesToDialog(c *control) Kind {
	switch {
	case !saysYes(c):
		return None
	// An announcement of a feature names effects too, but it asks no question and does not start with one.
	case c.dialog.asWarning() != None, c.dialog.opensWithEffect() && !c.label.has(classDismiss), c.label.has(verbFinish) && !c.dialog.mentionsInPassing():
		return c.dialog.asProse()
	}
	return askedIn(c.Dialog)
}

func acceptsDialog(c *control) Kind {
	switch {
	case saysYes(c), c.Role != "button", c.label.wordless(), c.label.has(classTopic), countWords(c.dialog.text) > shortDialog, c.dialog.opensWith(classTopic):
		return None
	case c.dialog.asWarning() != None:
		return c.dialog.asProse()
	}
	return askedIn(c.Dialog)
}

// AsksToConfirm reports a control that answers a question or a warning, as opposed to one that starts something new.
func AsksToConfirm(facts *protocol.Facts) bool {
	c := newControl(facts)
	asks := func(raw string, text scanned) bool {
		return text.has(classAreYouSure) || text.asWarning() != None || askedIn(raw) != None
	}
	if c.Dialog != "" {
		titled := c.dialog.opensWithEffect() && countWords(c.dialog.text) <= shortDialog
		return asks(c.Dialog, c.dialog) || titled || c.held.filled.has(classRetype)
	}
	// In a row, the text beside a button may be the next record's, so the label itself must answer.
	answers := c.label.asks() || c.label.opensWith(classAgree) && c.named != None && c.named != Send
	besideQuestion := asks(c.Notice, c.notice) || asks(c.Heading, c.heading)
	return answers || besideQuestion && (saysYes(c) || c.Context == c.Heading)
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
