package gate

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/approvals"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/risk"
	"github.com/pillion-mcp/pillion/protocol"
)

const (
	maxDetails      = 16
	maxDetailLength = 500
	maxAmountsShown = 5
)

// concernsMoney is true where a price may be what the user is deciding on. A mail about a sale says nothing about deleting it.
func concernsMoney(c approvals.Concern) bool {
	return slices.Contains([]risk.Kind{risk.Pay, risk.Transfer, risk.Confirm, risk.Sign, risk.Cancel, risk.Send, approvals.KindCheckpoint}, c.Kind)
}

// amountsOf returns the lines with a price that an answer depends on.
func amountsOf(request Request, seen *protocol.Facts, concerns []approvals.Concern) []string {
	switch {
	case !slices.ContainsFunc(concerns, concernsMoney):
	case seen != nil:
		return seen.Amounts
	case request.Action != nil && request.Tab.Dialog != nil:
		return []string{request.Tab.Dialog.Message}
	}
	return nil
}

// pricesIn returns the sums in some lines, sorted, without the words around them, which may hold a countdown.
func pricesIn(lines []string) (prices []string) {
	for _, line := range lines {
		for _, at := range text.Prices(line) {
			prices = append(prices, strings.Join(strings.FieldsFunc(line[at[0]:at[1]], unicode.IsSpace), ""))
		}
	}
	slices.Sort(prices)
	return prices
}

// details says what a request will do, most important first. seen is its element's facts with their details.
func (g *Gate) details(request Request, seen *protocol.Facts, amounts []string) (all []protocol.ApprovalDetail) {
	add := func(label, value string) {
		found := protocol.ApprovalDetail{Label: render.Clip(text.Squeeze(label), maxName), Value: render.Clip(g.Scrub(text.Squeeze(value)), maxDetailLength)}
		if found.Value != "" && len(all) < maxDetails && !slices.Contains(all, found) {
			all = append(all, found)
		}
	}
	if seen == nil {
		if dialog := request.Tab.Dialog; dialog != nil && request.Action != nil {
			add("Dialog", dialog.Message)
			add("Previous step", g.inputs.latest(request).element)
		}
		return all
	}
	if risk.IsTerminal(seen) {
		add("Command", g.commandLine(request))
		return all
	}
	add("Dialog", seen.Dialog)
	changed := changedFields(request)
	for _, field := range fieldsOf(seen) {
		isShownAsChange := slices.ContainsFunc(changed, func(other protocol.ChangedField) bool { return other.From != "" && other.To == field.Value })
		switch addresses := risk.MailAddresses(field.Value); {
		case isShownAsChange:
		case risk.NamesRecipient(field.Name), risk.NamesAmount(field.Name):
			add(cmp.Or(field.Label, field.Name), field.Value)
		case len(addresses) > 0 && field.Changed && len(strings.Fields(field.Value)) <= 4*len(addresses):
			add(cmp.Or(field.Label, field.Name), field.Value)
		}
	}
	for _, line := range amounts[:min(len(amounts), maxAmountsShown)] {
		add("Amount", line)
	}
	for _, field := range changed {
		if field.InForm || seen.Form == nil || seen.Form.Implied {
			add(describeChange(field))
		}
	}
	if seen.Context != seen.Heading {
		add("Item", seen.Context)
	} else if seen.Dialog != "" {
		add("Previous step", g.inputs.latest(request).element)
	}
	return all
}

func fieldsOf(facts *protocol.Facts) []protocol.Field {
	if facts.Form == nil {
		return nil
	}
	return facts.Form.Fields
}

func describeChange(field protocol.ChangedField) (label, value string) {
	label = cmp.Or(risk.NameOf(field), "Field")
	switch {
	case field.Sensitive != "":
		return label, protocol.Mask
	case field.Type == "radio":
		return cmp.Or(field.Section, field.Name, "Chosen"), label
	case field.From == "":
		return label, field.To
	}
	return label, render.Clip(field.From, maxName) + " → " + cmp.Or(field.To, "(empty)")
}
