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
	// maxVerbObjectGap is the most words between a verb and its object.
	maxVerbObjectGap = 4
)

// pairs name an effect with a verb and its object, in either order.
var pairs = []struct {
	verb, object class
	kind         Kind
}{
	{verbFinish, objectCancellation, Cancel},
	{verbFinish, objectDeletion, Delete},
	{verbClear, objectRecords, Delete},
	{verbEnd, objectService, Cancel},
	{verbCancel, objectService, Cancel},
	{verbCancel, objectBooking, Cancel},
	{verbCancel, objectPayment, Cancel},
	{verbCancel, objectTransfer, Cancel},
	{verbFinish, objectTransfer, Transfer},
	{verbFinish, objectPayment, Pay},
	{verbStart, objectPaidPlan, Pay},
	{verbFinish, objectMessage, Send},
	{verbNotify, objectAudience, Send},
	{verbChange, objectCredential, Credentials},
	{verbGrant, objectPermission, Access},
	{verbAccept, objectContract, Sign},
	{verbFinish, objectContract, Sign},
	{verbOperate, objectSystem, Operate},
}

// kinds are in order of precedence: "Send money" is a transfer, and "Delete purchase" is no payment.
var kinds = []Kind{Credentials, Delete, Cancel, Transfer, Pay, Access, Sign, Operate, Send}

// declines reports a label that only shows something, or turns it down.
func (r scanned) declines() bool {
	if r.has(classHarmless) {
		return true
	}
	first, _, _ := strings.Cut(r.text, " ")
	refuses := slices.Contains([]string{"no", "non", "nein", "nee", "нет"}, first)
	return r.opensWith(classView) && !r.some(func(m match) bool {
		// "No thanks, cancel my membership" declines an offer but still cancels.
		afterNo := (m.ends() || m.class == Delete) && refuses && countWords(r.text[:m.start]) >= 2
		return afterNo || m.start == 0 && (m.class == Cancel || m.mark == '$' && r.priced)
	})
}

func (m match) ends() bool { return m.class == verbEnd || m.class == verbCancel }

// asLabel returns what a control with these words does. The verbs marked ~ often only open a form,
// so they count only beside a price or with inDialogOrFilledForm.
func (r scanned) asLabel(inDialogOrFilledForm bool) Kind {
	words := countWords(r.text)
	if words > longestLabel && !r.opensWith(Delete) || r.declines() {
		return None
	}
	kind := r.effect(func(m match) bool {
		switch m.mark {
		case '^', '=':
			return r.markAllows(m) && (r.priced || !r.startsName(m))
		case '+':
			return words <= shortLabel && r.leads(m) && !r.onlyFillers(m.end, len(r.text)) && !r.has(classPane) && !r.has(classTrivial)
		case '$':
			return r.priced && (m.start == 0 || m.end == len(r.text)) && !r.has(classTrivial)
		case '~':
			return (inDialogOrFilledForm || r.priced) && words <= shortLabel
		}
		// Some languages put the verb first, and others last.
		return words <= shortLabel || countWords(r.text[:m.start]) <= 2 || countWords(r.text[m.end:]) <= 1 || m.ends() || r.opensWith(classAgree)
	})
	switch {
	case kind == None && r.namesItsPrice():
		return Pay
	case kind == None && words <= shortLabel && words > 1 && r.has(classIrreversible) && !r.has(classTopic) && !r.has(classPane):
		return Confirm
	case kind != Delete && kind != Cancel && r.isTopic(),
		kind != Pay && kind != Transfer && r.has(classTrivial) && !r.has(classIrreversible) && (kind == Delete || kind == Cancel || r.has(classQuery) || r.has(classSortOrFilter)),
		(kind == Cancel || kind == Operate) && r.has(classPane):
		return None
	}
	return kind
}

// startsName reports a word that could be a verb but here is not: "Refund requests", "Order 1042".
func (r scanned) startsName(word match) bool {
	rest := r.text[word.end:]
	return rest != "" && word.class == Pay && countWords(rest) == 0 ||
		r.some(func(m match) bool { return m.class == classCompound && m.start == word.end+1 })
}

// isTopic reports a label that is a noun phrase. Its head comes first or last, depending on the language.
func (r scanned) isTopic() bool {
	return !r.priced && !r.has(verbFinish) && r.some(func(m match) bool {
		isObject := r.some(func(before match) bool {
			return before.start > 0 && before.end+1 == m.start && (before.class == classFiller || before.class == classDeterminer)
		})
		return m.class == classTopic && r.markAllows(m) && !isObject && (m.start == 0 || countWords(r.text[m.end:]) == 0 || r.unspacedAt(m))
	})
}

func (r scanned) unspacedAt(m match) bool {
	return strings.ContainsFunc(r.text[m.start:m.end], unspaced)
}

// namesItsPrice reports "Confirm $40" and, whatever the verb, "Extend for $40".
func (r scanned) namesItsPrice() bool {
	if !r.priced || r.has(classTrivial) || strings.IndexAny(r.text, "0123456789") == 0 {
		return false
	}
	return r.opensWith(verbFinish) || r.some(func(m match) bool { return m.class == classFor && m.end == r.beforePrice })
}

// asProse returns the effect that a message asks about or warns of.
func (r scanned) asProse() Kind {
	kind := r.effect(func(m match) bool {
		return m.mark == 0 || m.mark == '^' && !r.isNoun(m) || m.mark == '+' && m.start == 0 && !r.has(classPane)
	})
	warning := r.asWarning()
	switch {
	case r.has(classConsent) && (kind != Delete && kind != Cancel || !r.opensWithEffect()), kind == Delete && r.isAboutTrivialThing() && warning == None:
		return None
	case kind == None, warning == Access:
		return warning
	}
	return kind
}

// isAboutTrivialThing looks only at the start of a message, since a long one mentions a size or a search by the way.
func (r scanned) isAboutTrivialThing() bool {
	return r.some(func(m match) bool { return m.class == classTrivial && countWords(r.text[:m.start]) <= 10 })
}

// isNoun reports the likes of "your purchase" and "a new post".
func (r scanned) isNoun(word match) bool {
	return r.some(func(m match) bool {
		return m.class == classDeterminer && m.end <= word.start && countWords(r.text[m.end:word.start]) <= 1
	})
}

// asWarning returns what a message says that going on will do.
func (r scanned) asWarning() Kind {
	switch {
	case r.has(classConsent):
		return None
	case r.has(classWantsAccess):
		return Access
	case r.has(classCharge) && !r.has(classNoCharge):
		return Pay
	case r.has(classDeclaration):
		return Sign
	case r.has(classIrreversible):
		return Confirm
	}
	return None
}

// effect returns what the text names, by a phrase or by a verb with its object, using only the verbs that count.
func (r scanned) effect(counts func(match) bool) Kind {
	found := func(c class) bool { return r.some(func(m match) bool { return m.class == c && counts(m) }) }
	switch {
	case found(Delete) && r.has(objectCredential):
		return Credentials
	case found(Delete):
		return Delete
	case found(Send) && (r.priced || r.has(objectTransfer)):
		return Transfer
	}
	for _, pair := range pairs {
		if r.some(func(verb match) bool { return verb.class == pair.verb && counts(verb) && r.hasNear(pair.object, verb) }) {
			return pair.kind
		}
	}
	if index := slices.IndexFunc(kinds, found); index >= 0 {
		return kinds[index]
	}
	return None
}

func (r scanned) hasNear(object class, verb match) bool {
	return r.some(func(m match) bool {
		from, to := min(m.end, verb.end), max(m.start, verb.start)
		same := m.start == verb.start && m.end == verb.end
		return m.class == object && !same && (to <= from || countWords(r.text[from:to]) <= maxVerbObjectGap)
	})
}

// subject returns the effect that a heading such as "Review your order" is about.
func (r scanned) subject() Kind {
	for _, pair := range pairs {
		if pair.verb == verbFinish && pair.kind != Send && r.has(pair.object) {
			return pair.kind
		}
	}
	return None
}
