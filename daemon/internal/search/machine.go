package search

import (
	"slices"
	"time"
)

// maxTypings bounds how often the query is typed for a page that may not be listening yet.
const maxTypings = 3

// state says how far one box has got with the query. Each is named for what was done last.
type state string

const (
	// stateReady has a box, and nothing typed.
	stateReady state = "ready"
	// stateTyped has the query in the box, and not yet submitted.
	stateTyped state = "typed"
	// stateListening takes the typing itself for the search, and waits for its results.
	stateListening state = "listening"
	stateClicked   state = "clicked"
	stateEntered   state = "entered"
	// stateOffered has clicked the suggestion that searches for the query as typed.
	stateOffered state = "offered"
	// stateAddressed has opened the form's address with the query in it.
	stateAddressed state = "addressed"
	// stateDismissed has pressed Escape to close the suggestions.
	stateDismissed state = "dismissed"
	// stateSent has no box to go back to: the form sent itself, or the site's declared address was opened.
	stateSent state = "sent"
	// stateRechecked has looked at an unchanged page as if it were new.
	stateRechecked state = "rechecked"
	// stateFiltered has set filters on the results page.
	stateFiltered state = "filtered"
)

// move is what the machine wants done next.
type move string

const (
	// moveType types, and does not look at the page. moveTypeAndLook lets the page settle, and looks.
	moveType         move = "type"
	moveTypeAndLook  move = "type and look"
	moveTypeAndEnter move = "type and enter"
	moveClickButton  move = "click the button"
	moveEnter        move = "enter"
	moveClickOffer   move = "click the offer"
	moveOpenAddress  move = "open the address"
	moveEscape       move = "escape"
	moveRecheck      move = "recheck"
	// moveResume lets a move go on whose request was held for approval. moveLook only looks. The machine asks for neither.
	moveResume move = "resume"
	moveLook   move = "look"
	// moveWait lets the page work for up to machine.Pause.
	moveWait move = "wait"

	// These end the machine.
	moveAccept            move = "accept"
	moveAcceptSuggestions move = "accept the suggestions"
	// moveStartOver asks for the first page again, and a run in which the query is only typed.
	moveStartOver move = "start over"
	moveGiveUp    move = "give up"
)

// machine is all that is known about submitting the query through one box. Only step changes it.
type machine struct {
	State state
	// Live and Submits are those of protocol.SearchField. Filters is true if some may belong to the box's form.
	Live, Submits, Filters bool
	// TypeOnly forbids submitting, which has been seen to lead away from the results.
	TypeOnly bool
	// TypingAnswered is true if the typing alone brought hits, or a notice that there are none.
	TypingAnswered bool
	// Made lists the moves so far, waits aside.
	Made []move
	patience
}

// sight is what a move brought.
type sight struct {
	// At is the time since the machine started. Left is what remains of the wait for results.
	At, Left time.Duration
	// Button is true if there is a button to submit with.
	Button bool
	// Refused is true if the page did not take the move; Disabled, if that was because the button is disabled.
	Refused, Disabled bool
	// Navigated is true once the tab has loaded another document, and Reloaded if that is the box's page again.
	Navigated, Reloaded bool
	// Addressed is true if the address carries the query; Holds, if a field does.
	Addressed, Holds bool
	// Busy is true while a request or a timer of the move is open. Loading is true while the page says that it is at work.
	Busy, Loading bool
	// Stopped is true if the site has plainly declined the query, or wants the user. Checking is true during a bot check.
	Stopped, Checking bool

	Verdict verdict
	// Count is the number of results, and Digest tells one list of them from another.
	Count  int
	Digest string
	// Empty is true if the page says that nothing matches; Bare, if it shows little more than a heading.
	Empty, Bare bool
	// Suggestions is nil unless a list hangs from the box.
	Suggestions *suggestions
}

// suggestions describes the list that hangs from the box.
type suggestions struct {
	// Hits counts those that lead to a page, and not to another search.
	Hits int
	// Empty, Selected and Offer are as in protocol.SearchSuggestions.
	Empty, Selected, Offer bool
}

func (s *suggestions) answers() bool { return s != nil && (s.Hits > 0 || s.Empty) }

// step decides the next move from what the last one brought. It is pure: it reads no clock and no page.
func step(m machine, seen sight) (machine, move) {
	switch m.State {
	case stateReady:
		return m.start(seen)
	case stateTyped:
		return m.afterTyping(seen)
	case stateListening:
		return m.listen(seen)
	case stateDismissed:
		if seen.Holds {
			return m.to(stateEntered, moveEnter, seen, firstGrace)
		}
		return m, moveGiveUp
	case stateRechecked:
		if seen.Verdict.Outcome == responded {
			return m, moveAccept
		}
		return m.afterLeaving(seen)
	default:
		return m.afterSubmitting(seen)
	}
}

// to makes a move that enters a state, and gives an idle page so much grace to respond to it.
func (m machine) to(next state, made move, seen sight, grace time.Duration) (machine, move) {
	m.State, m.Made = next, append(slices.Clip(m.Made), made)
	m.patience = m.restarted(seen.At, grace)
	return m, made
}

func (m machine) made(wanted move) bool { return m.times(wanted) > 0 }

func (m machine) times(wanted move) int {
	return len(slices.DeleteFunc(slices.Clone(m.Made), func(made move) bool { return made != wanted }))
}

func (m machine) start(seen sight) (machine, move) {
	switch {
	case m.TypeOnly:
		return m.to(stateListening, moveTypeAndLook, seen, firstGrace)
	case m.Live && (!seen.Button || !m.Submits):
		// The typing may be the whole search, and submitting may then open the first hit or reload the page.
		return m.to(stateTyped, moveTypeAndLook, seen, 0)
	case seen.Button || m.Filters:
		return m.to(stateTyped, moveType, seen, 0)
	default:
		return m.to(stateEntered, moveTypeAndEnter, seen, firstGrace)
	}
}

func (m machine) afterTyping(seen sight) (machine, move) {
	list := seen.Suggestions
	listed := m.believes(seen) && (seen.Count > 0 || seen.Empty)
	m.TypingAnswered = listed || list.answers()
	switch {
	case seen.Navigated:
		m.State, m.patience = stateSent, m.restarted(seen.At, firstGrace)
		return m.afterSubmitting(seen)
	case listed && !seen.Button:
		m.State, m.patience = stateListening, m.restarted(seen.At, laterGrace)
		return m.listen(seen)
	case list != nil && list.Selected && list.Offer && !seen.Button:
		return m.to(stateOffered, moveClickOffer, seen, firstGrace)
	case list != nil && list.Selected && list.Hits > 0 && !list.Offer && !m.Submits:
		return m, moveAcceptSuggestions
	case list != nil && list.Selected && !seen.Button:
		return m.pastSuggestions(seen)
	default:
		return m.submit(seen)
	}
}

func (m machine) submit(seen sight) (machine, move) {
	if seen.Button {
		return m.to(stateClicked, moveClickButton, seen, m.graceAfterSubmit())
	}
	return m.to(stateEntered, moveEnter, seen, m.graceAfterSubmit())
}

// graceAfterSubmit is short where the typing has answered, since a submit that sets no work going then does nothing more.
func (m machine) graceAfterSubmit() time.Duration {
	if m.TypingAnswered && !m.Submits {
		return trickleGrace
	}
	return firstGrace
}

func (m machine) listen(seen sight) (machine, move) {
	if seen.Refused {
		// The submit closed the box along with its panel.
		return m, moveStartOver
	}
	list := seen.Suggestions
	if !m.believes(seen) && list != nil && !seen.Busy {
		switch {
		case list.Offer && !m.made(moveClickOffer):
			return m.to(stateOffered, moveClickOffer, seen, firstGrace)
		case list.Hits > 0, list.Empty && !m.Submits && !seen.Loading:
			return m, moveAcceptSuggestions
		}
	}
	m.patience = m.after(seen)
	switch {
	case m.Pause > 0:
		return m, moveWait
	case m.believes(seen) && (seen.Count > 0 || seen.Empty):
		return m, moveAccept
	case m.TypeOnly && list == nil && seen.Holds && !seen.Stopped && seen.Left > 0 && m.times(moveTypeAndLook) < maxTypings:
		// A page that builds its index in a worker shows no sign of it, and hears no typing until it is done.
		return m.to(stateListening, moveTypeAndLook, seen, bareGrace)
	case m.TypeOnly || len(m.Made) > 1:
		return m, moveGiveUp
	default:
		// The list that seemed to answer kept changing, as a feed does.
		m.TypingAnswered = false
		return m.submit(seen)
	}
}

func (m machine) afterSubmitting(seen sight) (machine, move) {
	if seen.Refused {
		return m.afterRefusal(seen)
	}
	m.patience = m.after(seen)
	switch {
	case m.Pause > 0:
		return m, moveWait
	case m.believes(seen), m.NoWait && !seen.Checking && !seen.Stopped:
		return m, moveAccept
	case m.State == stateFiltered && seen.Suggestions.answers():
		return m, moveAcceptSuggestions
	case seen.Stopped, seen.Checking, seen.Loading, seen.Busy && seen.Left <= 0, m.State == stateFiltered:
		return m, moveGiveUp
	case seen.Navigated && seen.Holds && seen.Addressed && seen.Verdict.Outcome == silent:
		// The page may have said "no results", or listed the one match, before the search too.
		return m.to(stateRechecked, moveRecheck, seen, 0)
	case seen.Navigated, seen.Verdict.Outcome == openedPage:
		return m.afterLeaving(seen)
	default:
		return m.afterSilence(seen)
	}
}

func (m machine) afterRefusal(seen sight) (machine, move) {
	switch {
	case seen.Navigated:
		return m, moveGiveUp
	case m.State == stateClicked && seen.Disabled && !m.made(moveTypeAndLook):
		// The page may enable the button a moment after the typing, which was not waited for.
		return m.to(stateTyped, moveTypeAndLook, seen, 0)
	case m.State == stateClicked:
		return m.to(stateEntered, moveEnter, seen, m.graceAfterSubmit())
	case m.State == stateAddressed:
		return m.pastSuggestions(seen)
	default:
		return m, moveGiveUp
	}
}

// afterLeaving follows a submit that led to a page without results. The typing alone may still bring them.
func (m machine) afterLeaving(seen sight) (machine, move) {
	lostThem := m.TypingAnswered || seen.Verdict.Outcome == openedPage || seen.Reloaded && !m.Submits
	if m.Live && !m.TypeOnly && lostThem {
		return m, moveStartOver
	}
	return m, moveGiveUp
}

// afterSilence follows a submit that left the page in place, and brought no results.
func (m machine) afterSilence(seen sight) (machine, move) {
	switch {
	case m.State == stateSent, m.made(moveEscape), m.TypeOnly:
		return m, moveGiveUp
	case m.TypingAnswered && !m.Submits && seen.Suggestions == nil:
		// The submit closed the panel that had the results.
		return m.to(stateListening, moveTypeAndLook, seen, firstGrace)
	case m.State == stateClicked && !seen.Suggestions.answers():
		return m.to(stateEntered, moveEnter, seen, laterGrace)
	case seen.Suggestions != nil, m.Live && m.Submits:
		return m.pastSuggestions(seen)
	case m.Live && seen.Holds && m.times(moveTypeAndLook) == 1:
		// The page may not have been listening yet.
		return m.to(stateListening, moveTypeAndLook, seen, laterGrace)
	default:
		return m, moveGiveUp
	}
}

// pastSuggestions submits the query as typed although suggestions are in the way. Failing that, they are the results.
func (m machine) pastSuggestions(seen sight) (machine, move) {
	list := seen.Suggestions
	switch {
	case list != nil && list.Offer && !m.made(moveClickOffer):
		return m.to(stateOffered, moveClickOffer, seen, firstGrace)
	case m.Submits && !m.made(moveOpenAddress):
		return m.to(stateAddressed, moveOpenAddress, seen, firstGrace)
	case list.answers() && !m.Submits:
		return m, moveAcceptSuggestions
	default:
		return m.to(stateDismissed, moveEscape, seen, 0)
	}
}
