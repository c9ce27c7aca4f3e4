package risk

import (
	"slices"
	"strings"
)

const (
	// shortLabel is the most words that a label can have for a verb anywhere in it to count.
	shortLabel = 5
	// longestLabel is the most words of a label. More are a card's or a paragraph's text.
	longestLabel = 14
)

// pairs name a deed with a verb and its object, in either order.
var pairs = []struct {
	verb, object class
	kind         Kind
}{
	{classFinish, classCancelling, Cancel},
	{classFinish, classDeleting, Delete},
	{classClear, classRecords, Delete},
	{classEnd, classService, Cancel},
	{classFinish, classTransferring, Transfer},
	{classFinish, classPaying, Pay},
	{classFinish, classSending, Send},
	{classChange, classCredential, Credentials},
	{classGive, classRight, Access},
}

// kinds are in order of precedence: "Send money" is a transfer, and "Delete purchase" is no payment.
var kinds = []Kind{Delete, Cancel, Transfer, Pay, Access, Send}

// declines reports a label that only looks at something, or turns it down.
func (r reading) declines() bool {
	if r.has(classHarmless) {
		return true
	}
	return r.opensWith(classLooks) && !r.some(func(m match) bool {
		// "No thanks, cancel my membership" declines an offer and does the deed.
		afterNo := (m.class == classEnd || m.class == Delete) && strings.HasPrefix(r.text, "no ") && wordsIn(r.text[:m.start]) >= 2
		return afterNo || m.start == 0 && (m.class == Cancel || m.mark == '$' && r.priced)
	})
}

// asLabel returns what a control with these words does. Primed admits the verbs that often only open a form.
func (r reading) asLabel(primed bool) Kind {
	words := wordsIn(r.text)
	if words > longestLabel && !r.opensWith(Delete) || r.declines() {
		return None
	}
	kind := r.deed(func(m match) bool {
		switch m.mark {
		case '^':
			return r.leads(m)
		case '=':
			return r.leads(m) && r.idle(m.end, len(r.text))
		case '$':
			return r.priced && m.start == 0 && !r.has(classLight)
		case '~':
			return (primed || r.priced) && words <= shortLabel
		}
		// Some languages put the verb first, and others last.
		return words <= shortLabel || wordsIn(r.text[:m.start]) <= 2 || wordsIn(r.text[m.end:]) <= 1 || m.class == classEnd || r.opensWith(classAgree)
	})
	destroys := kind == Delete || kind == Cancel
	if !destroys && r.has(classTopic) || (kind == Delete || kind == Send) && r.has(classLight) || kind == Cancel && r.has(classPane) {
		return None
	}
	return kind
}

// asProse returns the deed that a dialog's message asks about.
func (r reading) asProse() Kind {
	if r.has(classConsent) {
		return None
	}
	if r.has(classAsks) {
		return Access
	}
	kind := r.deed(func(m match) bool { return m.mark == 0 || m.mark == '^' })
	if kind == Delete && r.has(classLight) && !r.has(classGrave) {
		return None
	}
	if kind == None && r.has(classGrave) {
		return Confirm
	}
	return kind
}

func (r reading) deed(counts func(match) bool) Kind {
	found := func(c class) bool { return r.some(func(m match) bool { return m.class == c && counts(m) }) }
	switch {
	case found(Delete) && r.has(classCredential):
		return Credentials
	case found(Delete):
		return Delete
	case found(Send) && r.priced:
		return Transfer
	}
	for _, pair := range pairs {
		if found(pair.verb) && r.has(pair.object) {
			return pair.kind
		}
	}
	if index := slices.IndexFunc(kinds, found); index >= 0 {
		return kinds[index]
	}
	return None
}

// subject returns the deed that a heading such as "Review your order" is about.
func (r reading) subject() Kind {
	for _, pair := range pairs {
		if pair.verb == classFinish && pair.kind != Send && r.has(pair.object) {
			return pair.kind
		}
	}
	return None
}
