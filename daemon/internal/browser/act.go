package browser

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/gate"
	"github.com/pillion-mcp/pillion/protocol"
)

// Navigate opens an address, moves in the tab's history, or reloads.
func (t *Tab) Navigate(ctx context.Context, navigation protocol.Navigation) (*render.Report, error) {
	request := gate.Request{Navigate: navigation.URL}
	switch {
	case navigation.Back:
		request.Navigate = gate.NavigateBack
	case navigation.Forward:
		request.Navigate = gate.NavigateForward
	case navigation.Reload:
		request.Navigate = gate.NavigateReload
	case navigation.URL != Blank:
		if err := t.service.gate.Admit(ctx, t.call, navigation.URL); err != nil {
			return nil, err
		}
	}
	navigation.Quiet = navigation.Quiet || t.call.Step.Quiet
	verdict, err := t.judge(ctx, request)
	if err != nil {
		return nil, err
	}
	return t.perform(ctx, protocol.MethodNavigate, navigation, verdict)
}

// Close closes the tab.
func (t *Tab) Close(ctx context.Context) (*render.Report, error) {
	verdict, err := t.judge(ctx, gate.Request{Close: true})
	if err != nil {
		return nil, err
	}
	return t.perform(ctx, protocol.MethodClose, nil, verdict)
}

func (t *Tab) act(ctx context.Context, action protocol.Action) (*render.Report, error) {
	if err := t.Admit(ctx); err != nil {
		return nil, err
	}
	if err := t.requireSeen(); err != nil {
		return nil, err
	}
	request := gate.Request{Action: &action}
	var err error
	action.Quiet = action.Quiet || t.call.Step.Quiet
	if action.Target != "" || slices.Contains([]protocol.ActionKind{protocol.ActKey, protocol.ActType, protocol.ActUpload}, action.Kind) {
		wanted := protocol.ResolveRequest{Target: action.Target, Kind: action.Kind, Values: action.Values, KeepsText: action.At != "" || action.Replace != "", Ready: t.call.Step.Wait > 0, ForGate: true, Keys: gate.KeysOf(action)}
		request.Element, err = t.Resolve(ctx, wanted)
		request.Inspect = t.inspector(wanted)
		if err != nil {
			return nil, err
		}
		action.Target, action.Digest = pinned(action.Target, request.Element), request.Element.Digest
	}
	if action.Destination != "" {
		if request.Destination, err = t.Resolve(ctx, protocol.ResolveRequest{Target: action.Destination, Kind: action.Kind, ForGate: true}); err != nil {
			return nil, err
		}
		action.Destination = pinned(action.Destination, request.Destination)
	}
	if tool := action.Tool; tool != nil {
		// A page's tool is judged as a button with its name would be.
		words := strings.Join(text.NameWords(tool.Name), " ")
		request.Element = &protocol.Facts{Element: protocol.Element{Role: "tool", Name: tool.Name}, Labels: []string{words}, URL: t.URL, Document: t.URL, Tag: "button"}
	}
	action.Through = slices.Clone(action.Through)
	for i, target := range action.Through {
		facts, err := t.Resolve(ctx, protocol.ResolveRequest{Target: target, Kind: action.Kind})
		if err != nil {
			return nil, err
		}
		action.Through[i], request.Through = pinned(target, facts), append(request.Through, facts)
	}
	if action.Kind == protocol.ActDialog {
		if t.Dialog == nil {
			return nil, protocol.Errorf(protocol.CodeNotFound, "No dialog is open in this tab. For a dialog that is part of the page, click its button.")
		}
		action.Digest = t.Dialog.ID
	}
	request.EndsPress = t.endsPress(request)
	verdict, err := t.judge(ctx, request)
	if err != nil {
		return nil, err
	}
	t.notePress(request)
	action.Approved = verdict.Decided
	if verdict.Secret {
		action.Text, action.Secret = verdict.Text, true
	}
	report, err := t.perform(ctx, protocol.MethodAct, action, verdict)
	if err == nil {
		report, err = t.afterInput(ctx, &action, report)
	}
	if err != nil {
		return nil, err
	}
	if request.Element != nil {
		report.Element = &request.Element.Element
		report.Sensitive = report.Sensitive || request.Element.Sensitive != ""
		if action.Kind == protocol.ActClick {
			report.Warnings = append(report.Warnings, outsideThePage(request.Element)...)
		}
	}
	if verdict.Secret && !report.Differs && !report.Unverified {
		report.Value = &verdict.Shown
	}
	if request.Destination != nil {
		report.Destination = &request.Destination.Element
	}
	if report.SecondPressStopped {
		report = t.pressAgain(ctx, action, report)
	}
	return report, nil
}

// outsideThePage warns of a click whose effect is the browser's own, and so in no diff.
func outsideThePage(clicked *protocol.Facts) []string {
	scheme, _, _ := strings.Cut(clicked.Href, ":")
	switch {
	case clicked.Tag == "select" && clicked.Role == "combobox":
		return []string{"a native list opens outside the page. Use browser_select_option."}
	case scheme != "" && !slices.Contains(strings.Fields(protocol.BrowserSchemes), scheme):
		return []string{fmt.Sprintf("this %.20s: link is for another program, which the browser may ask the user to open.", scheme)}
	}
	return nil
}

// pinned replaces a target with the ref that it resolved to. A point keeps its place, after an "@".
func pinned(target string, facts *protocol.Facts) string {
	if place, isPoint := strings.CutPrefix(target, "point:"); isPoint {
		return facts.Ref + "@" + place
	}
	return facts.Ref
}

func (t *Tab) judge(ctx context.Context, request gate.Request) (gate.Verdict, error) {
	if err := t.call.MayAct(); err != nil {
		return gate.Verdict{}, err
	}
	request.Call, request.Tab, request.PageText = t.call, t.Tab, t.unmaskedText
	request.LinksTo = t.linksTo
	request.Screenshot = func(ctx context.Context) ([]byte, error) {
		wanted := protocol.ScreenshotRequest{Type: "png"}
		if request.Element != nil {
			wanted.Outline = request.Element.Ref
		}
		var picture protocol.Screenshot
		err := t.request(ctx, protocol.MethodScreenshot, wanted, &picture)
		return picture.Bytes, err
	}
	verdict, err := t.service.gate.Judge(ctx, request)
	if err == nil && verdict.Adopt {
		err = t.describe(ctx, protocol.TabRequest{Adopt: true})
	}
	if err == nil {
		t.noteCause(request)
	}
	return verdict, err
}

func (t *Tab) perform(ctx context.Context, method protocol.Method, in any, verdict gate.Verdict) (*render.Report, error) {
	report, err := t.report(ctx, method, in)
	if err == nil {
		report.Approval = verdict.Approval
	}
	t.hasActed = t.hasActed || verdict.Approval != nil || !isNotReady(err)
	return report, err
}
