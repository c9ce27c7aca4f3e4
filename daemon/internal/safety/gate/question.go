package gate

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/pillion-mcp/pillion/daemon/internal/safety/approvals"
	"github.com/pillion-mcp/pillion/protocol"
)

// askAbout gets the user's yes to a request, unless it only confirms what they have just approved.
func (g *Gate) askAbout(ctx context.Context, request Request, concerns []approvals.Concern, decided *decision) (*protocol.ApprovalState, error) {
	seen, err := inspect(ctx, request)
	if err != nil {
		return nil, err
	}
	question := approvals.Question{Action: g.describe(request), Detail: detail(request), URL: g.visibleAddress(request)}
	amounts := amountsOf(request, seen, concerns)
	prices := pricesIn(amounts)
	if earlier, ok := g.inputs.confirms(request, concerns, prices); ok && decided != nil {
		decided.isConfirmed = true
		g.noteForHistory(request.Call, historyNote{action: question.Action, url: question.URL, approval: earlier, by: approvals.ByEarlierAnswer})
		return nil, nil
	}
	if request.isSecondPress() {
		return nil, protocol.Errorf(protocol.CodeRefused, "It would land on %s, which needs approval. If you mean to press that, click it.", describeElement(request.Element))
	}
	question.Details = g.details(request, seen, amounts)
	question.Key, question.State = approvalKey(request, concerns, prices)
	if request.Navigate == "" {
		question.Screenshot, question.Tab = request.Screenshot, request.Tab.ID
	}
	approval, err := g.requireApproval(ctx, request.Call, concerns, question)
	if err != nil || decided == nil {
		return approval, err
	}
	if approval != nil {
		decided.approval = approval.ID
	}
	if decided.prices = prices; !slices.ContainsFunc(concerns, concernsMoney) {
		return approval, nil
	}
	// The user may have answered during this call, long after the prices were read.
	if seen, err = inspect(ctx, request); err == nil && !slices.Equal(prices, pricesIn(amountsOf(request, seen, concerns))) {
		err = protocol.Errorf(protocol.CodeChanged, "A price on the page changed while the user was being asked, so nothing was done. Check it, and repeat the call to ask again.")
	}
	return approval, err
}

// inspect returns the element's facts with their details, or nil for a request that has no element.
func inspect(ctx context.Context, request Request) (*protocol.Facts, error) {
	if request.Element == nil || request.Inspect == nil || request.Call.Caller.DryRun {
		return request.Element, nil
	}
	return request.Inspect(ctx)
}

// changedValues lists what agents have changed anywhere in the document, since a field outside the form can set a quantity.
func changedValues(facts *protocol.Facts) (values []string) {
	for _, field := range facts.Changed {
		values = append(values, field.Label, field.To)
	}
	return values
}

// elementKey is the element's ref, but for a file input: many pages make a new one each time the chooser opens.
func elementKey(facts *protocol.Facts) string {
	if facts.Type == "file" {
		return facts.Name + " " + facts.Hints
	}
	return facts.Ref
}

// approvalKey returns what an approval covers: the key is one kind of action on one element in one
// document, and the state is all that must stay the same. Typing with submit is held before the
// first key, so its repeat meets the same values and must bring the same text.
func approvalKey(request Request, concerns []approvals.Concern, prices []string) (key, state string) {
	key = fmt.Sprint(request.Tab.ID, request.Close, " ", request.Navigate)
	parts := []any{prices}
	if request.Action != nil {
		action := *request.Action
		key += string(action.Kind)
		// A ref, a selector and a point name the same element, and how much is reported changes nothing.
		action.Target, action.Destination, action.Reporting = "", "", protocol.Reporting{}
		parts = append(parts, action, request.Tab.URL)
	}
	for _, facts := range []*protocol.Facts{request.Element, request.Destination} {
		if facts != nil {
			key += " " + facts.Document + " " + elementKey(facts)
			parts = append(parts, facts.Digest, changedValues(facts))
			for _, other := range facts.SetsOff {
				parts = append(parts, other.Digest)
			}
		}
	}
	if request.usesHistory() || request.Close {
		parts = append(parts, request.Tab.URL)
	}
	for _, c := range concerns {
		// A yes to a lasting concern or a tab removes that concern, so the repeated call will not have it.
		if !c.Lasting && c.Kind != approvals.KindTab {
			parts = append(parts, c.Kind)
		}
	}
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(parts)
	return key, string(hash.Sum(nil))
}
