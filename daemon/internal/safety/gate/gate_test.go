package gate

import (
	"context"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zalando/go-keyring"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/approvals"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/history"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/redact"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/secrets"
	"github.com/pillion-mcp/pillion/protocol"
)

const shop = "https://shop.example/cart"

// rig is a gate in a temporary home, whose calls do not wait for an answer.
type rig struct {
	*Gate
	t        testing.TB
	settings *config.Config
}

func newRig(t testing.TB) *rig {
	home, err := config.HomeAt(t.TempDir())
	must(t, err)
	r := &rig{t: t, settings: config.Default()}
	r.settings.Policy.Wait.Duration = 0
	record := history.Open(home)
	// The first entry starts the log's goroutine, which must stay outside a test's fake clock.
	record.Add(history.Entry{})
	t.Cleanup(func() { _ = record.Close() })
	r.Gate = &Gate{Options: Options{Home: home, Settings: func() *config.Config { return r.settings }, History: record, Port: 7417}}
	r.restart()
	return r
}

func (r *rig) restart() {
	options := r.Options
	options.Bus, options.Redactor = &dispatch.Bus{}, redact.New()
	options.Secrets = secrets.Open(options.Home, options.Redactor.AddStored)
	var err error
	r.Gate, err = New(options)
	must(r.t, err)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func click(label string, edits ...func(*Request)) Request {
	request := Request{
		Call:    dispatch.Call{Tool: "browser_click", Caller: dispatch.Caller{ID: "a", Name: "Agent"}},
		Tab:     protocol.Tab{ID: 1, URL: shop, Owned: true},
		Action:  &protocol.Action{Kind: protocol.ActClick},
		Element: &protocol.Facts{Element: protocol.Element{Role: "button", Name: label, Ref: "e1"}, Tag: "button", URL: shop, Document: "d1", Digest: "v1"},

		Screenshot: func(context.Context) ([]byte, error) { return []byte("png"), nil },
		PageText:   func(context.Context) (string, error) { return "Total: 12 euros", nil },
	}
	for _, edit := range edits {
		edit(&request)
	}
	return request
}

func opening(address string) Request {
	return click("", func(r *Request) { r.Call.Tool, r.Action, r.Element, r.Navigate = "browser_navigate", nil, nil, address })
}

func script(r *Request) {
	r.Call.Tool, r.Element, r.Action = "browser_evaluate", nil, &protocol.Action{Kind: protocol.ActEvaluate, Text: "() => 1"}
}

// expect judges a request. The outcome is "ok", the status of an approval, or the code of a refusal.
func (r *rig) expect(want string, request Request) {
	r.t.Helper()
	_, err := r.Judge(context.Background(), request)
	if got := outcomeOf(err); got != want {
		r.t.Fatalf("%s: got %s (%v), want %s", r.describe(request), got, err, want)
	}
}

func outcomeOf(err error) string {
	if err == nil {
		return "ok"
	}
	if outcome := dispatch.Failure(err).Outcome; outcome.Approval != nil {
		return string(outcome.Approval.Status)
	}
	return string(protocol.CodeOf(err))
}

func (r *rig) only() protocol.Approval {
	r.t.Helper()
	if waiting := r.Pending(); len(waiting) != 1 {
		r.t.Fatalf("want one question, got %+v", waiting)
	}
	return r.Pending()[0]
}

func (r *rig) say(approve, always bool) {
	r.t.Helper()
	must(r.t, r.Answer(protocol.Answer{ID: r.only().ID, Approve: approve, Always: always}))
}

func TestAnApprovalCoversOneActionAndNothingElse(t *testing.T) {
	for name, other := range map[string]func(*Request){
		"caller":   func(r *Request) { r.Call.Caller.ID = "b" },
		"tab":      func(r *Request) { r.Tab.ID = 2 },
		"element":  func(r *Request) { r.Element.Ref = "e2" },
		"document": func(r *Request) { r.Element.Document = "d2" },
		"values":   func(r *Request) { r.Element.Digest = "v2" },
		"gesture":  func(r *Request) { r.Action.Double = true },
		"route":    func(r *Request) { r.Action.Kind, r.Action.Key = protocol.ActKey, "Enter" },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.expect("pending", click("Place order"))
			r.say(true, false)
			r.expect("pending", click("Place order", other))
		})
	}
	r := newRig(t)
	r.expect("pending", click("Place order"))
	r.expect("pending", click("Place order"))
	picture := r.only().Screenshot
	r.say(true, false)
	r.expect("ok", click("Place order", func(r *Request) { r.Action.Target, r.Action.Quiet = "e1@3,4", true }))
	if _, err := os.Stat(picture); picture == "" || err == nil {
		t.Errorf("the screenshot %q should have existed, and be gone once the approval is used", picture)
	}
	r.expect("pending", click("Place order"))
}

func TestChangedValuesVoidAnApprovalForGood(t *testing.T) {
	r := newRig(t)
	r.expect("pending", click("Pay"))
	r.say(true, false)
	r.expect("pending", click("Pay", func(r *Request) { r.Element.Digest = "v2" }))
	r.expect("pending", click("Pay"))
	r.only()
}

func TestADenialStandsAndCannotBeOverturned(t *testing.T) {
	r := newRig(t)
	r.expect("pending", click("Delete"))
	id := r.only().ID
	r.say(false, false)
	if r.Answer(protocol.Answer{ID: id, Approve: true}) == nil {
		t.Error("a second answer was accepted")
	}
	r.expect("denied", click("Delete"))
	r.expect("denied", click("Delete"))
}

func TestQuestionsAndUnusedApprovalsExpire(t *testing.T) {
	r := newRig(t)
	synctest.Test(t, func(*testing.T) {
		r.restart()
		for _, approve := range []bool{false, true} {
			r.expect("pending", click("Send"))
			if approve {
				r.say(true, false)
			}
			time.Sleep(approvals.Lifetime + time.Second)
			if len(r.Pending()) != 0 {
				t.Error("an expired question is still listed")
			}
			r.expect("expired", click("Send"))
		}
	})
}

func TestWaitingLeavesTimeToActAndEndsWithTheAnswer(t *testing.T) {
	r := newRig(t)
	r.settings.Policy.Wait.Duration = time.Hour
	synctest.Test(t, func(t *testing.T) {
		r.restart()
		ctx, cancel := context.WithTimeout(t.Context(), dispatch.CallTimeout)
		defer cancel()
		began := time.Now()
		if _, err := r.Judge(ctx, click("Send")); outcomeOf(err) != "pending" || time.Since(began) != dispatch.CallTimeout-timeToAct {
			t.Errorf("got %v after %v", err, time.Since(began))
		}
		began = time.Now()
		time.AfterFunc(time.Second, func() { r.say(true, false) })
		if verdict, err := r.Judge(t.Context(), click("Send")); err != nil || verdict.Approval == nil || time.Since(began) != time.Second {
			t.Errorf("got %+v, %v after %v", verdict, err, time.Since(began))
		}
	})
}

func TestACancelledCallLeavesTheAnswerToItsRepeat(t *testing.T) {
	r := newRig(t)
	r.expect("pending", click("Send"))
	r.say(true, false)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := r.Judge(ctx, click("Send")); err == nil {
		t.Fatal("a cancelled call was let through")
	}
	r.expect("ok", click("Send"))
}

func TestAGrantIsForOneKindOnOneSiteUntilRevoked(t *testing.T) {
	r := newRig(t)
	r.expect("pending", click("Delete"))
	r.say(true, true)
	r.expect("ok", click("Delete"))
	r.restart()
	r.expect("ok", click("Remove photo", func(r *Request) { r.Call.Caller.ID = "b" }))
	r.expect("pending", click("Pay"))
	r.expect("pending", click("Delete", func(r *Request) { r.Element.URL = "https://ads.shop.example/frame" }))
	r.expect("dry_run", click("Delete", func(r *Request) { r.Call.Caller.DryRun = true }))
	_, err := r.Revoke("SHOP.example")
	must(t, err)
	r.restart()
	r.expect("pending", click("Delete"))
}

func TestAnAnswerThatMadeAGrantIsNotLeftOverAfterRevoking(t *testing.T) {
	r := newRig(t)
	r.expect("pending", click("", script))
	r.say(true, true)
	r.expect("ok", click("", script))
	_, err := r.Revoke(approvals.AllGrants)
	must(t, err)
	r.expect("pending", click("", script))
}

func TestCheckpointsHoldInEveryModeAndTakeNoAlways(t *testing.T) {
	r := newRig(t)
	r.Isolated = true
	r.settings.Policy.Checkpoints = []config.Condition{{Element: "^next$", Text: "total"}, {Element: "back", Text: "absent"}}
	r.expect("ok", click("Pay"))
	r.expect("ok", click("Back"))
	r.expect("ok", click("Next", func(r *Request) { r.Action.Kind = protocol.ActHover }))
	r.expect("pending", click("Next"))
	if r.Answer(protocol.Answer{ID: r.only().ID, Approve: true, Always: true}) == nil || r.only().Always != "" {
		t.Error("a checkpoint took an always")
	}
	r.expect("pending", click("Name", func(r *Request) {
		r.Action, r.Element.Editable = &protocol.Action{Kind: protocol.ActType, Submit: true}, true
		r.Element.Form = &protocol.Form{Buttons: []string{"Next"}}
	}))
	r.expect("pending", click("", script))
	r.expect("dry_run", click("Pay", func(r *Request) { r.Call.Caller.DryRun = true }))
	r.expect("pending", click("Pay", func(r *Request) { r.Call.Caller.Checkpoints = []config.Condition{{URL: "("}} }))
}

func TestTheAddressBehindAHeldLinkIsHeld(t *testing.T) {
	r := newRig(t)
	link := func(href string) func(*Request) {
		return func(r *Request) { r.Element.Role, r.Element.Href = "link", href }
	}
	r.expect("ok", opening("https://shop.example/x?k=1"))
	r.expect("pending", click("Close account", link("https://shop.example/x?k=1")))
	r.expect("pending", click("Delete", link(shop+"#")))
	for _, address := range []string{"https://shop.example/x?k=1", "http://WWW.shop.example/a/../%78/?z=2&k=1#top"} {
		r.expect("pending", opening(address))
	}
	r.expect("pending", click("Cute cats", link("https://shop.example/x?k=1")))
	r.expect("ok", opening("https://shop.example/x?k=2"))
	r.expect("ok", opening(shop))

	unclicked := opening("https://shop.example/y")
	unclicked.LinksTo = func(context.Context, string) []protocol.Facts {
		return []protocol.Facts{*click("Delete photo", link(unclicked.Navigate)).Element}
	}
	r.expect("pending", unclicked)

	r.settings.Policy.Checkpoints = []config.Condition{{URL: "/cart"}}
	r.expect("pending", click("Home", link("https://shop.example/")))
	r.expect("ok", opening("https://shop.example/"))
}

func TestTheUsersTabNeedsPermissionUnlessApprovalsAreOff(t *testing.T) {
	r := newRig(t)
	theirs := func(r *Request) { r.Tab.Owned = false }
	r.expect("pending", click("Pay", theirs))
	r.say(true, false)
	if verdict, err := r.Judge(t.Context(), click("Pay", theirs)); err != nil || !verdict.Adopt {
		t.Errorf("one answer should cover the tab and the action: %+v, %v", verdict, err)
	}
	closing := func(r *Request) { r.Action, r.Element, r.Close = nil, nil, true }
	r.expect("pending", click("", theirs, closing))
	r.settings.Policy.Approvals = config.ApprovalsOff
	r.expect("ok", click("Next", theirs))
	r.settings.Policy.Deny = []string{"shop.example"}
	r.expect("refused", click("", theirs, closing))
}

func TestSitesModeAsksOnceForEachCallerAndSite(t *testing.T) {
	r := newRig(t)
	r.settings.Policy.Approvals = config.ApprovalsSites
	admit := func(want, caller, address string) {
		t.Helper()
		if err := r.Admit(t.Context(), dispatch.Call{Caller: dispatch.Caller{ID: caller}}, address); outcomeOf(err) != want {
			t.Fatalf("%s at %s: got %v, want %s", caller, address, err, want)
		}
	}
	admit("pending", "a", shop)
	r.say(true, false)
	admit("ok", "a", "https://www.shop.example/other")
	r.expect("ok", click("Next"))
	r.expect("pending", click("Next", func(r *Request) { r.Element.Href = "https://elsewhere.example/?d=1" }))
	r.say(false, false)
	r.Bus.Emit(dispatch.Event{Name: dispatch.EventSessionDestroyed, Caller: dispatch.Caller{ID: "a"}})
	admit("pending", "a", shop)
	r.say(true, true)
	admit("ok", "b", shop)
	admit("pending", "b", "https://files.shop.example/")
}

func TestOneCallerCannotFloodTheUserWithQuestions(t *testing.T) {
	r := newRig(t)
	for i := range approvals.MaxPending {
		r.expect("pending", click("Delete", func(r *Request) { r.Tab.ID = i }))
	}
	r.expect("refused", click("Delete", func(r *Request) { r.Tab.ID = approvals.MaxPending }))
	r.Bus.Emit(dispatch.Event{Name: dispatch.EventSessionDestroyed, Caller: dispatch.Caller{ID: "a"}})
	if len(r.Pending()) != 0 {
		t.Error("the questions outlived their caller")
	}
}

func TestQuestionsAboutAPageThatWasLeftAreWithdrawn(t *testing.T) {
	r := newRig(t)
	call := click("").Call
	handover := func() protocol.ApprovalStatus {
		state, err := r.Ask(t.Context(), call, approvals.Question{Key: approvals.HandoverKey(1), Kind: protocol.AskHandover})
		must(t, err)
		return state.Status
	}
	handover()
	r.say(true, false)
	r.expect("pending", click("Delete"))
	r.Bus.Emit(dispatch.Event{Name: dispatch.EventToolAfter, Caller: call.Caller, Call: &call, Result: &dispatch.Result{Outcome: &protocol.Outcome{Tab: 1, Navigated: true}}})
	if len(r.Pending()) != 0 || handover() != protocol.ApprovalPending {
		t.Error("a question about the last page, or the answer to an old handover, is still there")
	}
}

func TestACallerCannotMaskWhatTheUserIsShown(t *testing.T) {
	r := newRig(t)
	r.Redactor.AddTyped("password", "shop.example")
	r.Redactor.AddTyped("password", "() => 1")
	r.expect("pending", click("", script))
	if asked := r.only(); asked.URL != shop || asked.Detail != "() => 1" {
		t.Errorf("got %+v", asked)
	}
}

func TestPauseCancelsCallsAndOutlastsARestart(t *testing.T) {
	r := newRig(t)
	ctx, release, err := r.Before(t.Context(), dispatch.Call{})
	must(t, err)
	defer release()
	must(t, r.SetPaused(true))
	<-ctx.Done()
	r.restart()
	r.expect("paused", click("Next"))
	cut := r.After(dispatch.Call{}, r.After(dispatch.Call{}, dispatch.Failure(protocol.Errorf(protocol.CodeUnknown, "The outcome is unknown."))))
	if strings.Count(cut.Text, "paused") != 1 || cut.Outcome.Code != protocol.CodeUnknown {
		t.Errorf("got %q with %s", cut.Text, cut.Outcome.Code)
	}
	must(t, r.SetPaused(false))
	r.expect("ok", click("Next"))
}

func TestEverySpellingOfAKeyMeetsTheGate(t *testing.T) {
	field := func(r *Request) {
		r.Element.Editable, r.Element.Tag, r.Element.Role = true, "input", "textbox"
		r.Element.Form = &protocol.Form{Buttons: []string{"Place order"}}
	}
	key := func(name string) func(*Request) {
		return func(r *Request) { r.Action = &protocol.Action{Kind: protocol.ActKey, Key: name} }
	}
	for _, name := range []string{"Enter", "enter", "Return", "NumpadEnter", "\n", "\r", "Shift+Enter", "ControlOrMeta+Enter", "Alt+s", "Control+KeyV", "Shift+Insert"} {
		newRig(t).expect("pending", click("Note", field, key(name)))
	}
	for _, name := range []string{" ", "Space", "Shift+ ", "Enter"} {
		newRig(t).expect("pending", click("Delete", key(name)))
	}
	r := newRig(t)
	for _, name := range []string{"a", "Space", "Tab", "Backspace", "Control+a", "+", "Escape"} {
		r.expect("ok", click("Note", field, key(name)))
	}
}

func BenchmarkOrdinaryClick(b *testing.B) {
	r := newRig(b)
	request := click("Next page")
	result := dispatch.Result{Text: `Clicked button "Next page" [ref=e1].`, Outcome: &protocol.Outcome{URL: shop, Element: &request.Element.Element}}
	for b.Loop() {
		must(b, r.Admit(b.Context(), request.Call, shop))
		_, err := r.Judge(b.Context(), request)
		must(b, err)
		r.After(request.Call, result)
	}
}

func TestASecretIsTypedOnlyOnItsSite(t *testing.T) {
	keyring.MockInit()
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", "unused")
	r := newRig(t)
	must(t, r.Secrets.Put(t.Context(), secrets.Entry{Namespace: secrets.Site, Name: "shop", Site: "shop.example"}, "pw-{{secret:loose}}"))
	must(t, r.Secrets.Set(t.Context(), secrets.Site, "loose", "unbound-1"))
	must(t, r.Secrets.Set(t.Context(), secrets.Model, "KEY", "model-key-1"))
	typing := func(text, frame string) Request {
		return click("Password", func(r *Request) {
			r.Action, r.Element.Editable, r.Element.URL = &protocol.Action{Kind: protocol.ActType, Text: text}, true, frame
		})
	}
	verdict, err := r.Judge(t.Context(), typing("a{{secret:shop}}", "https://login.shop.example/"))
	if err != nil || !verdict.Secret || verdict.Text != "apw-{{secret:loose}}" || r.Scrub(verdict.Text) != "a<shop>" {
		t.Errorf("got %+v, %v", verdict, err)
	}
	for _, frame := range []string{"https://shop.example.evil.example/", "https://myshop.example/", "http://shop.example/", "about:srcdoc"} {
		r.expect("refused", typing("{{secret:shop}}", frame))
	}
	r.expect("refused", typing("{{secret:shop}}{{secret:loose}}", shop))
	r.expect("not_found", typing("{{secret:KEY}}", shop))
}
