package search

import (
	"encoding/json"
	"log/slog"
	"net/http"

	"github.com/pillion-mcp/pillion/protocol"
)

const (
	// bareChars is less new text than any list of results has.
	bareChars = 200
	// articleChars is more new text than a page has that only says "nothing found".
	articleChars = 2000
	longList     = 8
)

// facts is all that a verdict rests on: what one frame shows, and how the tab got there.
type facts struct {
	Page protocol.SearchObservation
	// Elsewhere is true on another page than the box's; Navigated, in another document.
	Elsewhere, Navigated bool
	// Addressed is true when the address carries the query in any way; Asked, when it does so as a search's parameter.
	Addressed, Asked bool
	// SearchPath is true when the page's path says that it is for searching.
	SearchPath bool
	// AtHit is true on a page that one of the hits, as the typing brought them, linked to.
	AtHit bool
	// HoldsBox is true for the box's frame. Foreign is true for one that may be an advertisement: not the top
	// frame either, nor a search page of the same site.
	HoldsBox, Foreign bool
	Status            int
	// Listed counts the characters of the records' titles and snippets.
	Listed int
	// Titled is true when the tab's new title names the query.
	Titled bool
	// Broken is true when a request or a script failed; Unserved, when that was a request to the site itself.
	Broken, Unserved bool
}

// LogValue gives the facts as testdata has them: counts and flags, and none of the page's text.
func (f facts) LogValue() slog.Value {
	counts := func(list protocol.SearchList) protocol.SearchList {
		return protocol.SearchList{Count: list.Count, Matching: list.Matching, Fresh: list.Fresh}
	}
	f.Page.Results, f.Page.Next, f.Page.Wall = counts(f.Page.Results), nil, nil
	if list := f.Page.Suggestions; list != nil {
		f.Page.Suggestions = &protocol.SearchSuggestions{Hits: counts(list.Hits), Unlinked: counts(list.Unlinked), Empty: list.Empty, Selected: list.Selected}
	}
	encoded, _ := json.Marshal(f)
	return slog.StringValue(string(encoded))
}

// outcome is what a page amounts to, as an answer to the query.
type outcome string

const (
	silent    outcome = "silent"
	responded outcome = "responded"
	// likely is a change that a search might make, with no word of the query. It counts only if it is prompt and then stays.
	likely outcome = "likely"
	// openedPage is one article or product, where a list was wanted.
	openedPage outcome = "opened a page"
)

// verdict is an outcome, with the names of the features that it rests on.
type verdict struct {
	Outcome  outcome
	Evidence []string
}

// feature is one piece of evidence.
type feature struct {
	name   string
	weight int
	holds  func(facts) bool
}

const (
	// threshold is the least sum of weights at which a table's answer is yes.
	threshold = 4
	// veto outweighs all other features together.
	veto = -100
)

// responseFeatures weigh whether a frame shows the answer to the query. "Nothing found" is an answer.
var responseFeatures = []feature{
	{"hits name the query", 6, facts.hasHits},
	{"says that nothing matches", 6, func(f facts) bool { return f.Page.Empty }},
	{"speaks of results", 3, func(f facts) bool { return f.Page.Announces }},
	{"new text names the query", 3, func(f facts) bool { return f.Page.Mentions }},
	{"the new page's title names the query", 3, func(f facts) bool { return f.Elsewhere && f.Titled }},
	{"the new page's box has the query", 3, func(f facts) bool { return f.Elsewhere && f.Page.Holds }},
	{"new text", 1, func(f facts) bool { return f.Page.Fresh > 0 }},
	// The address proves little: a form puts the query there whatever the site makes of it.
	{"the address has the query", 1, func(f facts) bool { return f.Addressed }},
	{"a new list", 1, facts.relisted},
	{"a new list on the same page or a search page", 1, func(f facts) bool { return f.relisted() && (!f.Elsewhere || f.SearchPath) }},

	{"nothing new", veto, func(f facts) bool { return f.Page.Fresh == 0 && !f.hasAnswer() }},
	{"an error status", veto, func(f facts) bool {
		return f.Status >= http.StatusBadRequest && (f.Status != http.StatusNotFound || !f.Page.Empty || !f.Page.Mentions)
	}},
	{"an error message", veto, func(f facts) bool {
		return f.Page.Failed && !f.hasAnswer() && (f.Page.Results.Count == 0 || !f.Page.Announces)
	}},
	{"a failure left it without a list", veto, func(f facts) bool {
		return f.Page.Results.Count == 0 && (f.Unserved || f.Broken && !f.Page.Empty)
	}},
	{"only counts the suggestions", veto, func(f facts) bool {
		return f.Page.Suggestions != nil && !f.Elsewhere && f.Page.Results.Count == 0 && !f.Page.Empty && f.Page.Fresh < bareChars
	}},
	{"still loading", veto, func(f facts) bool {
		isBare := f.Page.Results.Count == 0 && f.Page.Fresh < bareChars
		return f.Page.Loading && !f.hasAnswer() && (isBare || !f.Elsewhere && !f.Page.Announces && !f.Addressed)
	}},
	{"another frame, which does not claim to have results", veto, func(f facts) bool {
		return f.Foreign && !f.Addressed && (!f.Page.Announces || !f.Page.Mentions || !f.hasAnswer())
	}},
}

// articleFeatures weigh whether a page that seems to respond is one article, to which the site has jumped.
var articleFeatures = []feature{
	{"a hit linked here", 20, func(f facts) bool { return f.AtHit && (!f.Asked || !f.SearchPath) }},
	{"another page", 4, func(f facts) bool { return f.Elsewhere }},
	{"no list", 1, func(f facts) bool { return f.Page.Results.Count == 0 }},
	{"the address asks for the query", -5, func(f facts) bool { return f.Asked }},
	// An article may have a line such as "No comments found".
	{"says that nothing matches", -1, func(f facts) bool { return f.Page.Empty }},
	{"says so, and little else", -4, func(f facts) bool { return f.Page.Empty && f.Page.Fresh < articleChars }},
	{"the box has the query", -2, func(f facts) bool { return f.Page.Holds }},
	{"a search page's path", -2, func(f facts) bool { return f.SearchPath }},
	{"speaks of results", -1, func(f facts) bool { return f.Page.Announces }},
	// An article has lists too, such as the constructors of a class, but they are a small part of it.
	{"mainly a list that names the query", -1, func(f facts) bool {
		list := f.Page.Results
		return list.Matching*2 > list.Count && (list.Count >= longList || f.Listed*2 > f.Page.Fresh)
	}},
	{"too short for an article", -2, func(f facts) bool { return f.Page.Fresh < bareChars && !f.Titled }},
}

// likelihoodFeatures weigh a change in place that never names the query. A feed may do the same.
var likelihoodFeatures = []feature{
	{"the box has the query", 2, func(f facts) bool { return f.Page.Holds }},
	{"a new list", 2, facts.relisted},
	{"the list lost all its rows", 2, facts.emptied},
	{"not the box's document", veto, func(f facts) bool { return !f.HoldsBox || f.Navigated }},
	{"a failure", veto, func(f facts) bool { return f.Page.Failed || f.Broken }},
}

func (f facts) hasHits() bool {
	return f.Page.Results.Matching > 0 && (f.Page.Mentions || f.HoldsBox && f.Page.Lost > 0 || f.Elsewhere && f.Addressed)
}

func (f facts) hasAnswer() bool { return f.hasHits() || f.Page.Empty }

func (f facts) relisted() bool {
	return f.Page.Results.Fresh > 1 && f.Page.Results.Fresh*2 > f.Page.Results.Count
}

// emptied reports whether a list that narrows as one types has lost all its rows.
func (f facts) emptied() bool {
	page := f.Page
	return page.Lost > 1 && page.Fresh == 0 && page.Results.Count == 0 && !page.Loading && page.Suggestions == nil
}

// weigh reports whether the features that hold reach the threshold, and names them.
func weigh(features []feature, f facts) (reached bool, evidence []string) {
	sum := 0
	for _, each := range features {
		if each.holds(f) {
			sum, evidence = sum+each.weight, append(evidence, each.name)
		}
	}
	return sum >= threshold, evidence
}

// judge decides what a frame amounts to.
func judge(f facts) verdict {
	responds, evidence := weigh(responseFeatures, f)
	if isArticle, signs := weigh(articleFeatures, f); isArticle && (responds || f.AtHit) {
		return verdict{openedPage, signs}
	}
	if responds {
		return verdict{responded, evidence}
	}
	if isLikely, signs := weigh(likelihoodFeatures, f); isLikely {
		return verdict{likely, signs}
	}
	return verdict{silent, evidence}
}
