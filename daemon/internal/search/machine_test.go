package search

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

const resultsWait = 10 * time.Second

func ends(next move) bool {
	return slices.Contains([]move{moveAccept, moveAcceptSuggestions, moveStartOver, moveGiveUp}, next)
}

// play runs a machine against a page, which says what each move brings. It returns the moves without the waits, and the time waited.
func play(t *testing.T, m machine, button bool, page func(move) sight) (moves []move, waited time.Duration) {
	t.Helper()
	m.State = stateReady
	m, next := step(m, sight{Button: button})
	for sentAt := waited; !ends(next); {
		if next == moveWait {
			waited += min(m.Pause, waitSlice)
		} else if moves, sentAt = append(moves, next), waited; len(moves) > 10 {
			t.Fatalf("the machine does not end: %q", moves)
		}
		seen := page(next)
		seen.Button, seen.At, seen.Left = button, waited, sentAt+resultsWait-waited
		m, next = step(m, seen)
		if next == moveClickButton && !button || next == moveClickOffer && !seen.Suggestions.Offer {
			t.Fatalf("%q has nothing to click, after %q", next, moves)
		}
		if next == moveAccept && !m.believes(seen) || next == moveAcceptSuggestions && !seen.Suggestions.answers() {
			t.Fatalf("%+v was accepted, after %q", seen, moves)
		}
	}
	return append(moves, next), waited
}

// scripted is a page that shows the next sight after each move, and stays as it is during a wait.
func scripted(sights ...sight) func(move) sight {
	at := -1
	return func(made move) sight {
		if made != moveWait {
			at++
		}
		return sights[min(at, len(sights)-1)]
	}
}

func TestMachine(t *testing.T) {
	var (
		live, form, suggesting = machine{Live: true}, machine{Submits: true}, machine{Live: true, Submits: true}

		nothing  = sight{Holds: true, Bare: true, Verdict: verdict{Outcome: silent}}
		hits     = sight{Holds: true, Count: 3, Verdict: verdict{Outcome: responded}}
		article  = sight{Navigated: true, Verdict: verdict{Outcome: openedPage}}
		reloaded = sight{Navigated: true, Reloaded: true, Bare: true, Verdict: verdict{Outcome: silent}}
		linked   = sight{Holds: true, Suggestions: &suggestions{Hits: 3}}
		palette  = sight{Holds: true, Suggestions: &suggestions{Hits: 3, Selected: true}}
		words    = sight{Holds: true, Suggestions: &suggestions{Selected: true}}
		offer    = sight{Holds: true, Suggestions: &suggestions{Hits: 3, Selected: true, Offer: true}}
	)
	for name, each := range map[string]struct {
		m      machine
		button bool
		page   []sight
		want   []move
		waited time.Duration
	}{
		"a plain form":                   {form, false, []sight{hits}, []move{moveTypeAndEnter, moveAccept}, 0},
		"a form with a button":           {form, true, []sight{{}, hits}, []move{moveType, moveClickButton, moveAccept}, 0},
		"live results":                   {live, false, []sight{hits}, []move{moveTypeAndLook, moveAccept}, 0},
		"a palette":                      {live, false, []sight{palette}, []move{moveTypeAndLook, moveAcceptSuggestions}, 0},
		"an offer to see all":            {live, false, []sight{offer, hits}, []move{moveTypeAndLook, moveClickOffer, moveAccept}, 0},
		"links, then a results page":     {live, false, []sight{linked, hits}, []move{moveTypeAndLook, moveEnter, moveAccept}, 0},
		"Enter opens the first hit":      {live, false, []sight{linked, article}, []move{moveTypeAndLook, moveEnter, moveStartOver}, 0},
		"the second time, only typing":   {machine{Live: true, TypeOnly: true}, true, []sight{linked}, []move{moveTypeAndLook, moveAcceptSuggestions}, 0},
		"Enter reloads the page":         {live, false, []sight{nothing, reloaded}, []move{moveTypeAndLook, moveEnter, moveStartOver}, laterGrace},
		"the button closes the panel":    {live, true, []sight{linked, nothing, linked}, []move{moveTypeAndLook, moveClickButton, moveTypeAndLook, moveAcceptSuggestions}, trickleGrace},
		"a form that opens an article":   {form, false, []sight{article}, []move{moveTypeAndEnter, moveGiveUp}, 0},
		"completions that take Enter":    {suggesting, false, []sight{words, hits}, []move{moveTypeAndLook, moveOpenAddress, moveAccept}, 0},
		"the same, in a form that posts": {suggesting, false, []sight{words, {Refused: true}, nothing, hits}, []move{moveTypeAndLook, moveOpenAddress, moveEscape, moveEnter, moveAccept}, 0},
		"a button that is enabled late":  {form, true, []sight{{}, {Refused: true, Disabled: true}, nothing, hits}, []move{moveType, moveClickButton, moveTypeAndLook, moveClickButton, moveAccept}, 0},
		"a dead button":                  {form, true, []sight{{}, nothing, hits}, []move{moveType, moveClickButton, moveEnter, moveAccept}, firstGrace},
		"a dead box":                     {live, false, []sight{nothing}, []move{moveTypeAndLook, moveEnter, moveTypeAndLook, moveGiveUp}, firstGrace + laterGrace},
		"an index that is built late":    {machine{Live: true, TypeOnly: true}, false, []sight{nothing, hits}, []move{moveTypeAndLook, moveTypeAndLook, moveAccept}, firstGrace},
		"the submit closes the box too":  {live, true, []sight{linked, nothing, {Refused: true}}, []move{moveTypeAndLook, moveClickButton, moveTypeAndLook, moveStartOver}, trickleGrace},
		"a request that never ends":      {form, false, []sight{{Busy: true}}, []move{moveTypeAndEnter, moveGiveUp}, resultsWait},
		"a wall":                         {form, false, []sight{{Stopped: true}}, []move{moveTypeAndEnter, moveGiveUp}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			if moves, waited := play(t, each.m, each.button, scripted(each.page...)); !slices.Equal(moves, each.want) || waited != each.waited {
				t.Errorf("want %q in %v, got %q in %v", each.want, each.waited, moves, waited)
			}
		})
	}
}

func TestAListThatKeepsChangingIsNoResponse(t *testing.T) {
	digest := ""
	moves, _ := play(t, machine{Live: true}, false, func(move) sight {
		digest += "x"
		return sight{Holds: true, Count: 5, Digest: digest, Verdict: verdict{Outcome: likely}}
	})
	if want := []move{moveTypeAndLook, moveEnter, moveTypeAndLook, moveGiveUp}; !slices.Equal(moves, want) {
		t.Errorf("want %q, got %q", want, moves)
	}
}

// Whatever a page does, the machine ends, accepts only a response, and never submits when it was told only to type.
func TestMachineOnAnyPage(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	oneIn := func(n int) bool { return random.IntN(n) == 0 }
	for range 5000 {
		m := machine{Live: oneIn(2), Submits: oneIn(2), Filters: oneIn(5), TypeOnly: oneIn(5)}
		navigated := false
		moves, _ := play(t, m, oneIn(2), func(made move) sight {
			navigated = navigated || oneIn(20)
			seen := sight{
				Refused: (made == moveClickButton || made == moveOpenAddress) && oneIn(3), Disabled: oneIn(2), Navigated: navigated, Reloaded: navigated && oneIn(2),
				Addressed: oneIn(2), Holds: !oneIn(4), Busy: oneIn(9), Loading: oneIn(9), Stopped: oneIn(30), Count: random.IntN(3), Bare: oneIn(2),
				Verdict: verdict{Outcome: silent},
			}
			if oneIn(8) {
				seen.Verdict.Outcome = []outcome{responded, likely, openedPage}[random.IntN(3)]
			}
			if oneIn(2) {
				seen.Suggestions = &suggestions{Hits: random.IntN(2), Empty: oneIn(4), Selected: oneIn(2), Offer: oneIn(3)}
			}
			return seen
		})
		submits := func(made move) bool { return made == moveEnter || made == moveClickButton || made == moveStartOver }
		if m.TypeOnly && slices.ContainsFunc(moves, submits) {
			t.Fatalf("it submitted: %q", moves)
		}
	}
}
