package risk

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/pillion-mcp/pillion/protocol"
)

// control is an element's facts, with their texts scanned once for all the features.
type control struct {
	*protocol.Facts
	// shown is the masked facts, the only ones that may be quoted.
	shown *protocol.Facts
	// label is the first of labels.
	label                          scanned
	labels                         []scanned
	dialog, notice, heading, hints scanned
	// named is the first effect that a label names, and naming is that label.
	named  Kind
	naming scanned
	// sendsForm is true when pressing the control sends its form, and held is then what that form holds.
	sendsForm bool
	held      contents
	// modified is true for a key that is pressed with a modifier.
	modified bool
	// opener is the control that opened one of the browser's own dialogs.
	opener *protocol.Facts
}

func newControl(shown *protocol.Facts) *control {
	facts := shown.ToJudge()
	c := &control{
		Facts: facts, shown: shown, labels: labelsOf(facts),
		dialog: scan(facts.Dialog), notice: scan(facts.Notice), heading: scan(facts.Heading), hints: scanHints(facts.Hints),
	}
	if len(c.labels) > 0 {
		c.label = c.labels[0]
	}
	inDialogOrFilledForm := !c.isLink() && (facts.Dialog != "" || submits(facts) && filledIn(facts.Form))
	for _, label := range c.labels {
		if kind := label.asLabel(inDialogOrFilledForm); kind != None && c.named == None {
			c.named, c.naming = kind, label
		}
	}
	c.sendsForm = submits(facts) && (facts.Submits || c.label.has(classAgree) || c.label.has(classNext) || c.label.has(verbFinish))
	if c.sendsForm {
		c.held = contentsOf(savedPart(c))
	}
	return c
}

func labelsOf(facts *protocol.Facts) (labels []scanned) {
	seen := []string{""}
	for _, text := range append([]string{facts.Name}, facts.Labels...) {
		if !slices.Contains(seen, text) {
			seen, labels = append(seen, text), append(labels, scan(text))
		}
	}
	return labels
}

func (c *control) isLink() bool {
	return leadsElsewhere(c.Href) && c.Role != "button" && (c.Method == "" || c.Method == http.MethodGet)
}

func (c *control) anyLabel(test func(scanned) bool) bool { return slices.ContainsFunc(c.labels, test) }

// firstOfLabels returns the first effect that find gives for a label.
func (c *control) firstOfLabels(find func(scanned) Kind) (kind Kind) {
	for _, label := range c.labels {
		kind = cmp.Or(kind, find(label))
	}
	return kind
}

// quote returns the text in which a rule found an effect.
func (c *control) quote(r rule, kind Kind) string {
	if kind == None {
		return ""
	}
	return map[source]string{
		fromCommand: c.shownLabel(), fromLabel: c.shownLabel(), fromRow: c.shown.Context,
		fromDialog: c.shown.Dialog, fromNotice: c.shown.Notice, fromHeading: c.shown.Heading,
	}[r.about]
}

// shownLabel is the label that names the effect, or else the first.
func (c *control) shownLabel() string {
	all := slices.Concat(c.shown.Chosen, []string{c.shown.Name}, c.shown.Labels)
	if at := slices.IndexFunc(all, func(label string) bool { return scan(label).asLabel(true) != None }); at >= 0 {
		return all[at]
	}
	return cmp.Or(all...)
}
