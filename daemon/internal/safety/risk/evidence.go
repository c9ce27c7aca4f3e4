package risk

import (
	"cmp"
	"slices"
)

// source is a part of the page that can show an effect by itself. Each is scored on its own, so that
// what excuses one, such as a cart around a label, says nothing about another, such as a link's address.
type source uint16

const (
	fromCommand source = 1 << iota // a label that is a plain "Delete"
	fromLabel
	fromChanges
	fromRow
	fromForm
	fromFormAddress
	fromMarkup
	fromStyle
	fromDialog
	fromNotice
	fromHeading
	fromAddress
	fromKey
	endOfSources

	// surroundings speak for a control whose own words name no effect, such as OK, an icon or an unknown verb.
	surroundings = fromChanges | fromForm | fromFormAddress | fromMarkup | fromStyle | fromDialog | fromNotice | fromHeading
)

const (
	// threshold is the score at which one source holds an action.
	threshold = 2
	// rulesOut is the weight of a feature that outweighs all the others of its sources.
	rulesOut = -20
)

// rule is one row of a table: a feature, and what it adds to the score of each source that it is about.
type rule struct {
	weight  int
	about   source
	feature feature
	// says is the feature in words, for the user.
	says string
}

// feature reports whether a control has it, and the effect that it points to, if any.
type feature func(*control) (kind Kind, found bool)

// names makes a feature of a function that returns an effect or None.
func names(find func(*control) Kind) feature {
	return func(c *control) (Kind, bool) {
		kind := find(c)
		return kind, kind != None
	}
}

// means makes a feature that always points to the same effect.
func means(kind Kind, test func(*control) bool) feature {
	return func(c *control) (Kind, bool) { return kind, test(c) }
}

// when makes a feature that only strengthens or weakens others.
func when(test func(*control) bool) feature { return means(None, test) }

// Finding is a feature that was found.
type Finding struct {
	Says   string
	Weight int
	// Quote is the page's text in which it was found, where there is one such text.
	Quote string
}

// Judgement is an effect that is hard to undo, or None, with the evidence for and against it.
type Judgement struct {
	Kind     Kind
	Evidence []Finding
}

// weigh scores each source by a table. The effect is the first that a source at the threshold points to.
func weigh(c *control, table []rule) (judged Judgement) {
	type found struct {
		rule
		kind Kind
	}
	var all []found
	var accused source
	for _, r := range table {
		// Only a source with something against it needs excusing, so a table lists those rules last.
		if r.weight < 0 && r.about&accused == 0 {
			continue
		}
		if kind, ok := r.feature(c); ok {
			all = append(all, found{r, kind})
			if kind != None {
				accused |= r.about
			}
		}
	}
	var holding source
	for each := source(1); each < endOfSources; each <<= 1 {
		score := 0
		for _, f := range all {
			if f.about&each != 0 {
				score += f.weight
			}
		}
		if score >= threshold {
			holding |= each & accused
		}
	}
	for _, f := range slices.DeleteFunc(all, func(f found) bool { return f.about&holding == 0 }) {
		judged.Kind = cmp.Or(judged.Kind, f.kind)
		judged.Evidence = append(judged.Evidence, Finding{Says: f.says, Weight: f.weight, Quote: c.quote(f.rule, f.kind)})
	}
	return judged
}
