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
	// reach is the most words between a verb and its object.
	reach = 4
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
	{classAnnul, classService, Cancel},
	{classAnnul, classArranged, Cancel},
	{classAnnul, classPaying, Cancel},
	{classAnnul, classTransferring, Cancel},
	{classFinish, classTransferring, Transfer},
	{classFinish, classPaying, Pay},
	{classBegin, classBilled, Pay},
	{classFinish, classSending, Send},
	{classTell, classAudience, Send},
	{classChange, classCredential, Credentials},
	{classGive, classRight, Access},
	{classTake, classPact, Sign},
	{classFinish, classPact, Sign},
	{classWork, classMachine, Operate},
}

// kinds are in order of precedence: "Send money" is a transfer, and "Delete purchase" is no payment.
var kinds = []Kind{Credentials, Delete, Cancel, Transfer, Pay, Access, Sign, Operate, Send}

// declines reports a label that only looks at something, or turns it down.
func (r reading) declines() bool {
	if r.has(classHarmless) {
		return true
	}
	first, _, _ := strings.Cut(r.text, " ")
	refuses := slices.Contains([]string{"no", "non", "nein", "nee", "нет"}, first)
	return r.opensWith(classLooks) && !r.some(func(m match) bool {
		// "No thanks, cancel my membership" declines an offer and does the deed.
		afterNo := (m.ends() || m.class == Delete) && refuses && wordsIn(r.text[:m.start]) >= 2
		return afterNo || m.start == 0 && (m.class == Cancel || m.mark == '$' && r.priced)
	})
}

func (m match) ends() bool { return m.class == classEnd || m.class == classAnnul }

// asLabel returns what a control with these words does. Primed admits the verbs that often only open a form.
func (r reading) asLabel(primed bool) Kind {
	words := wordsIn(r.text)
	if words > longestLabel && !r.opensWith(Delete) || r.declines() {
		return None
	}
	kind := r.deed(func(m match) bool {
		switch m.mark {
		case '^', '=':
			return r.placed(m) && (r.priced || !r.startsName(m))
		case '+':
			return words <= shortLabel && r.leads(m) && !r.idle(m.end, len(r.text)) && !r.has(classPane) && !r.has(classLight)
		case '$':
			return r.priced && (m.start == 0 || m.end == len(r.text)) && !r.has(classLight)
		case '~':
			return (primed || r.priced) && words <= shortLabel
		}
		// Some languages put the verb first, and others last.
		return words <= shortLabel || wordsIn(r.text[:m.start]) <= 2 || wordsIn(r.text[m.end:]) <= 1 || m.ends() || r.opensWith(classAgree)
	})
	switch {
	case kind == None && r.namesItsPrice():
		return Pay
	case kind == None && words <= shortLabel && words > 1 && r.has(classGrave) && !r.has(classTopic) && !r.has(classPane):
		return Confirm
	case kind != Delete && kind != Cancel && r.isTopic(),
		kind != Pay && kind != Transfer && r.has(classLight) && !r.has(classGrave) && (kind == Delete || kind == Cancel || r.has(classQuery) || r.has(classArranges)),
		(kind == Cancel || kind == Operate) && r.has(classPane):
		return None
	}
	return kind
}

// startsName reports a word that could be a verb but here is not: "Refund requests", "Order 1042".
func (r reading) startsName(word match) bool {
	rest := r.text[word.end:]
	return rest != "" && word.class == Pay && wordsIn(rest) == 0 ||
		r.some(func(m match) bool { return m.class == classCompound && m.start == word.end+1 })
}

// isTopic reports a label that is a noun phrase. Its head comes first or last, depending on the language.
func (r reading) isTopic() bool {
	return !r.priced && !r.has(classFinish) && r.some(func(m match) bool {
		isObject := r.some(func(before match) bool {
			return before.start > 0 && before.end+1 == m.start && (before.class == classFiller || before.class == classGeneral)
		})
		return m.class == classTopic && r.placed(m) && !isObject && (m.start == 0 || wordsIn(r.text[m.end:]) == 0 || r.unspacedAt(m))
	})
}

func (r reading) unspacedAt(m match) bool {
	return strings.ContainsFunc(r.text[m.start:m.end], unspaced)
}

// namesItsPrice reports "Confirm $40" and, whatever the verb, "Extend for $40".
func (r reading) namesItsPrice() bool {
	if !r.priced || r.has(classLight) || strings.IndexAny(r.text, "0123456789") == 0 {
		return false
	}
	return r.opensWith(classFinish) || r.some(func(m match) bool { return m.class == classFor && m.end == r.beforePrice })
}

// asProse returns the deed that a message asks about or warns of.
func (r reading) asProse() Kind {
	kind := r.deed(func(m match) bool {
		return m.mark == 0 || m.mark == '^' && !r.isNoun(m) || m.mark == '+' && m.start == 0 && !r.has(classPane)
	})
	warning := r.asWarning()
	switch {
	case r.has(classConsent) && (kind != Delete && kind != Cancel || !r.opensWithDeed()), kind == Delete && r.isAboutLightThing() && warning == None:
		return None
	case kind == None, warning == Access:
		return warning
	}
	return kind
}

// isAboutLightThing looks only at the start of a message, since a long one mentions a size or a search by the way.
func (r reading) isAboutLightThing() bool {
	return r.some(func(m match) bool { return m.class == classLight && wordsIn(r.text[:m.start]) <= 10 })
}

// isNoun reports the likes of "your purchase" and "a new post".
func (r reading) isNoun(word match) bool {
	return r.some(func(m match) bool {
		return m.class == classGeneral && m.end <= word.start && wordsIn(r.text[m.end:word.start]) <= 1
	})
}

// asWarning returns what a message says that going on will do.
func (r reading) asWarning() Kind {
	switch {
	case r.has(classConsent):
		return None
	case r.has(classAsks):
		return Access
	case r.has(classCharge) && !r.has(classUnpaid):
		return Pay
	case r.has(classOath):
		return Sign
	case r.has(classGrave):
		return Confirm
	}
	return None
}

func (r reading) deed(counts func(match) bool) Kind {
	found := func(c class) bool { return r.some(func(m match) bool { return m.class == c && counts(m) }) }
	switch {
	case found(Delete) && r.has(classCredential):
		return Credentials
	case found(Delete):
		return Delete
	case found(Send) && (r.priced || r.has(classTransferring)):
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

func (r reading) hasNear(object class, verb match) bool {
	return r.some(func(m match) bool {
		from, to := min(m.end, verb.end), max(m.start, verb.start)
		same := m.start == verb.start && m.end == verb.end
		return m.class == object && !same && (to <= from || wordsIn(r.text[from:to]) <= reach)
	})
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
