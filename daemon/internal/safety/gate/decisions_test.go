package gate

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/protocol"
)

// approved has the user approve a request, and lets its repeat through.
func (r *rig) approved(request Request) {
	r.t.Helper()
	r.expect("pending", request)
	r.say(true, false)
	r.expect("ok", request)
}

func inNewDialog(text string) func(*Request) {
	return func(r *Request) { r.Element.Ref, r.Element.Dialog, r.Element.Revealed = "e2", text, true }
}

func accepting(message string) Request {
	return click("", func(r *Request) {
		r.Element, r.Action = nil, &protocol.Action{Kind: protocol.ActDialog, Accept: true}
		r.Tab.Dialog = &protocol.Dialog{Type: "confirm", Message: message}
	})
}

func typing(text string, submit bool) func(*Request) {
	return func(r *Request) {
		r.Element.Role, r.Element.Tag, r.Element.Editable = "textbox", "input", true
		r.Action = &protocol.Action{Kind: protocol.ActType, Text: text, Submit: submit}
	}
}

func showing(amounts ...string) func(*Request) {
	return func(r *Request) { r.Element.Amounts = amounts }
}

func TestOneApprovalCoversTheConfirmationThatItOpens(t *testing.T) {
	erase := inNewDialog("Erase project kiosk for good? Type its name.")
	choosing := click("Bulk actions", func(r *Request) {
		r.Action.Kind, r.Element.Tag, r.Element.Role, r.Element.Chosen = protocol.ActSelect, "select", "combobox", []string{"Delete permanently"}
	})
	applying := func(option string) Request {
		return click("Apply", func(r *Request) {
			r.Element.Submits, r.Element.Form = true, &protocol.Form{Fields: []protocol.Field{{Type: "select-one", Filled: true, Changed: true, Chosen: option}}}
		})
	}
	for name, test := range map[string]struct {
		first Request
		then  []Request
		want  string
	}{
		"a native dialog":      {click("Delete"), []Request{accepting("Are you sure?")}, "ok"},
		"a dialog in the page": {click("Delete"), []Request{click("Yes", erase)}, "ok"},
		"a name typed again":   {click("Delete"), []Request{click("Name", erase, typing("kiosk", false)), click("Yes", erase)}, "ok"},
		"the same price":       {click("Buy", showing("Total $10")), []Request{accepting("Pay $10?")}, "ok"},
		"a choice's Apply":     {choosing, []Request{applying("Delete permanently")}, "ok"},

		"another choice's Apply": {choosing, []Request{applying("Delete all")}, "pending"},
		"another price":          {click("Buy", showing("Total $10")), []Request{accepting("Pay $990?")}, "pending"},
		"another effect":         {click("Delete"), []Request{accepting("Send money to Kim?")}, "pending"},
		"other text typed":       {click("Delete"), []Request{click("Name", erase, typing("other", false)), click("Yes", erase)}, "pending"},
		"a second confirmation":  {click("Delete"), []Request{accepting("Delete a?"), accepting("Delete b?")}, "pending"},
		"a click in between":     {click("Delete"), []Request{click("Next"), accepting("Delete b?")}, "pending"},
		"an older dialog":        {click("Delete"), []Request{click("Yes", erase, func(r *Request) { r.Element.Revealed = false })}, "pending"},
		"another caller":         {click("Delete"), []Request{click("Yes", erase, func(r *Request) { r.Call.Caller.ID = "b" })}, "pending"},
		"the next row, redrawn":  {click("Delete"), []Request{click("Delete", inNewDialog(""), func(r *Request) { r.Element.Context, r.Element.Notice = "Mail", "Are you sure?" })}, "pending"},
		"the next dialog":        {click("Yes", erase), []Request{click("Yes", inNewDialog("Erase project shop for good?"))}, "pending"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.approved(test.first)
			last := len(test.then) - 1
			for _, between := range test.then[:last] {
				r.expect("ok", between)
			}
			r.expect(test.want, test.then[last])
		})
	}
}

func TestADecisionCoversOnlyWhatItsOwnInputSends(t *testing.T) {
	r := newRig(t)
	synctest.Test(t, func(t *testing.T) {
		r.restart()
		request := click("Delete")
		covers := func() bool { return r.CoversRequest(request.Call.Caller, request.Tab) }
		r.approved(request)
		if !covers() || r.CoversRequest(request.Call.Caller, protocol.Tab{ID: 1, URL: "https://other.example/"}) {
			t.Error("the cover should hold on its own site alone")
		}
		r.expect("pending", accepting("Delete the next one too?"))
		r.say(false, false)
		r.expect("ok", click("Next"))
		if covers() {
			t.Error("the cover outlasted the next click")
		}
		r.approved(request)
		time.Sleep(confirmationWindow + time.Second)
		if covers() {
			t.Error("the cover outlasted its time")
		}
		r.expect("pending", click("Yes", inNewDialog("Delete it?")))
	})
}

func TestAChangedPriceVoidsAnApproval(t *testing.T) {
	r := newRig(t)
	r.expect("pending", click("Place order", showing("Total $10, held for 9:59")))
	r.say(true, false)
	r.expect("ok", click("Place order", showing("Total $10, held for 9:41")))
	r.expect("pending", click("Place order", showing("Total $10")))
	r.say(true, false)
	r.expect("pending", click("Place order", showing("Total $990")))
	r.say(true, false)
	totals := []string{"Total $990", "Total $995"}
	r.expect("changed", click("Place order", func(r *Request) {
		r.Inspect = func(context.Context) (*protocol.Facts, error) {
			defer func() { totals = totals[1:] }()
			return &protocol.Facts{Amounts: totals[:1]}, nil
		}
	}))
}

func TestAQuestionSaysWhatWillHappen(t *testing.T) {
	r := newRig(t)
	r.expect("pending", click("OK", inNewDialog("Send $40 now?"), showing("Total $40"), func(r *Request) {
		r.Element.Form = &protocol.Form{Fields: []protocol.Field{{Name: "_to", Label: "To", Value: "kim@a.test"}, {Name: "id", Value: "7"}}}
		r.Element.Changed = []protocol.ChangedField{{Label: "Speed", From: "Slow", To: "Fast", InForm: true}, {Label: "PIN", Sensitive: "code", InForm: true}}
	}))
	asked := r.only()
	if got := fmt.Sprint(asked.Details); got != "[{Dialog Send $40 now?} {To kim@a.test} {Amount Total $40} {Speed Slow → Fast} {PIN ••••}]" {
		t.Errorf("the details are %s", got)
	}
	if asked.Action != `Click button "OK" to answer "Send $40 now?"` || !slices.ContainsFunc(asked.Evidence, func(line string) bool { return strings.Contains(line, "Send $40") }) {
		t.Errorf("got %+v", asked)
	}
}

func TestAnAnswerForAWhileIsForOneKindSiteAndCaller(t *testing.T) {
	r := newRig(t)
	synctest.Test(t, func(t *testing.T) {
		r.restart()
		r.expect("pending", click("Delete"))
		must(t, r.Answer(protocol.Answer{ID: r.only().ID, Approve: true, ForSeconds: 60}))
		for range 30 {
			r.expect("ok", click("Delete"))
		}
		if grants := r.Grants(); len(grants) != 1 || grants[0].Expires.IsZero() {
			t.Errorf("the grants are %+v", grants)
		}
		r.expect("pending", click("Pay", func(r *Request) { r.Element.Ref = "e2" }))
		r.expect("pending", click("Delete", func(r *Request) { r.Call.Caller.ID = "b" }))
		r.expect("pending", click("Delete", func(r *Request) { r.Element.Ref, r.Element.URL = "e3", "https://other.example/" }))
		time.Sleep(61 * time.Second)
		r.expect("pending", click("Delete"))
	})
	r.restart()
	r.settings.Policy.Checkpoints = []config.Condition{{Element: "next"}}
	r.expect("pending", click("Next"))
	if r.Answer(protocol.Answer{ID: r.only().ID, Approve: true, ForSeconds: 60}) == nil {
		t.Error("a checkpoint took an answer for a while")
	}
}

func TestATerminalAsksBeforeItsFirstCommandAndAnyThatDestroys(t *testing.T) {
	r := newRig(t)
	terminal := func(r *Request) { r.Element.Hints = "xterm-helper-textarea" }
	enter := func(r *Request) { r.Action = &protocol.Action{Kind: protocol.ActKey, Key: "Enter"} }
	r.expect("ok", click("", terminal, typing("ls", false)))
	r.expect("pending", click("", terminal, typing(" -l\n", false)))
	if got := fmt.Sprint(r.only().Details); got != "[{Command ls -l}]" || !strings.HasSuffix(r.only().Action, "runs a command") {
		t.Errorf("the details are %s", got)
	}
	r.say(true, false)
	r.expect("ok", click("", terminal, typing(" -l\n", false)))
	r.expect("ok", click("", terminal, typing("pwd", true)))
	r.expect("ok", click("", terminal, typing("rm a.txt", false)))
	r.expect("pending", click("", terminal, typing("", false), enter))
	r.expect("pending", click("", terminal, typing("ls", true), func(r *Request) { r.Tab.ID, r.Element.Document = 2, "d2" }))
}

func TestANotebookAsksBeforeItsFirstCellIsRun(t *testing.T) {
	r := newRig(t)
	press := func(key string, hasSocket bool) Request {
		return click("", typing("", false), func(r *Request) {
			r.Action = &protocol.Action{Kind: protocol.ActKey, Key: key}
			r.Element.Multiline, r.Element.IsCode, r.Element.HasSocket = true, true, hasSocket
		})
	}
	r.expect("ok", press("Enter", true))
	r.expect("ok", press("Shift+Enter", false))
	r.approved(press("Shift+Enter", true))
	r.expect("ok", press("Shift+Enter", true))
}

func TestANotebooksRunButtonAsksLikeItsShortcut(t *testing.T) {
	r := newRig(t)
	withSocket := func(r *Request) { r.Element.HasSocket = true }
	r.expect("ok", click("Run this cell"))
	r.expect("ok", click("Run", withSocket))
	r.expect("ok", click("Insert a cell below", withSocket))
	r.approved(click("Run this cell", withSocket))
	r.expect("ok", click("Run All Cells", withSocket))
}

func TestALeakAsksOnceForAPairOfSites(t *testing.T) {
	r := newRig(t)
	caller := click("").Call.Caller
	r.NoteRead(caller, "https://mail.example/", nil, "Your key is K7Q2-99XD-41ZP")
	r.NoteRead(caller, "https://bank.example/", nil, []any{map[string]any{"account": "83920174"}})
	r.expect("ok", opening("https://mail.example/?q=K7Q2-99XD-41ZP"))
	r.expect("ok", click("Note", typing("K7Q2-99XD-41ZP", false), func(r *Request) { r.Call.Caller.ID = "b" }))
	r.approved(click("Note", typing("K7Q2-99XD-41ZP", false)))
	r.expect("ok", opening(shop+"?d=K7Q2-99XD-41ZP"))
	r.expect("pending", opening(shop+"?d=83920174"))
	r.expect("pending", opening("https://k7q299xd41zp.other.example/"))
	r.expect("pending", click("Note", typing("174", false), func(r *Request) {
		r.Action.At, r.Element.AsField = "caret", &protocol.ChangedField{Ref: "e1", To: "83920"}
		r.Element.Changed = []protocol.ChangedField{*r.Element.AsField}
	}))
	r.settings.Policy.LeakCheck = false
	r.expect("ok", opening(shop+"?d=83920174"))
}
