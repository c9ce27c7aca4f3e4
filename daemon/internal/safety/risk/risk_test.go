package risk

import (
	"slices"
	"testing"

	"github.com/pillion-mcp/pillion/protocol"
)

func TestEveryPhraseHasAClassAndMatchesItself(t *testing.T) {
	classes := append([]class{
		classAgree, classNext, classDismiss, classView, classHarmless, classTopic, classTrivial, classPane, classDeterminer, classFor, classReserve,
		classRenewal, classPrivileged, classFiller, classNow, classTrash, classIrreversible, classCharge, classNoCharge, classDeclaration, classWantsAccess, classAreYouSure,
		classQuestion, classAlreadyDone, classConsent, classQuery, classMessage, classPrivate, classRetype, classLogin, classRole, classCard,
		classAmount, classPayee, classRecipient, classDanger, classWidget, classTrivialArea, classSortOrFilter, classCompound, classPaymentMethod, classRelay,
	}, kinds...)
	for _, pair := range pairs {
		classes = append(classes, pair.verb, pair.object)
	}
	for _, phrases := range lexicon() {
		for _, p := range phrases {
			if !slices.Contains(classes, p.class) || p.text == "" || !scan(p.text).has(p.class) {
				t.Errorf("%+v is of no known class, or can never match", p)
			}
		}
	}
}

func TestTheKindIsWhatAGrantWouldCover(t *testing.T) {
	for label, want := range map[string]Kind{
		"Send money": Transfer, "Send $30 to Kim": Transfer, "Send": Send, "Delete purchase": Delete, "Cancel order": Cancel, "Confirm order": Pay,
		"Confirm cancellation": Cancel, "Reset password": Credentials, "Allow access": Access, "Remove two-factor": Credentials, "Cancel": None,
	} {
		if got := OfName(label); got != want {
			t.Errorf("%q: got %q, want %q", label, got, want)
		}
	}
}

func TestAddresses(t *testing.T) {
	for address, want := range map[string]Kind{
		"/orders/12/cancel": Cancel, "/w.php?action=delete&title=A": Delete, "/unsubscribe?token=1": Cancel, "/transfer?to=kim&amount=5": Transfer,
		"/account/cancel": None, "/docs/3/delete": None, "/search?q=delete": None, "/cart/12/remove": None, "/2026/05/delete-your-old-tweets": None,
	} {
		if got := OfAddress("https://a.example" + address); got != want {
			t.Errorf("%s: got %q, want %q", address, got, want)
		}
	}
}

func TestDialogs(t *testing.T) {
	for message, want := range map[string]Kind{
		"Really delete 3 files?": Delete, "Are you sure?": Confirm, "This cannot be undone. Continue?": Confirm, "Möchten Sie das Konto wirklich löschen?": Delete,
		"Do you want to cancel your subscription?": Cancel, "Show the tour?": None, "Remove this item from your cart?": None, "Your name?": None,
	} {
		if got := OfDialog(protocol.Dialog{Type: "confirm", Message: message}, nil).Kind; got != want {
			t.Errorf("%q: got %q, want %q", message, got, want)
		}
	}
	if OfDialog(protocol.Dialog{Type: "alert", Message: "Could not delete"}, nil).Kind != None {
		t.Error("an alert has no choice to make")
	}
}

func TestABareQuestionIsLeftToTheRequestOnlyAfterAPlainPost(t *testing.T) {
	for _, each := range []struct {
		label, method, path, message string
		want                         Kind
	}{
		{"Reopen", "POST", "/projects/7/reopen", "Are you sure?", None},
		{"Reopen", "POST", "/projects/7/reopen", "This cannot be undone. Continue?", Confirm},
		{"Reopen", "", "/projects/7/reopen", "Are you sure?", Confirm},
		{"Reopen", "POST", "/projects/7", "Are you sure?", Confirm},
		{"Reset", "POST", "/projects/7/reset", "Are you sure?", Confirm},
		{"Restore", "POST", "/backups/7/restore", "Are you sure?", Confirm},
		{"", "POST", "/", "Are you sure?", Confirm},
	} {
		opener := protocol.Facts{Element: protocol.Element{Role: "link", Name: each.label}, Method: each.method, Href: "https://a.example" + each.path}
		if got := OfDialog(protocol.Dialog{Type: "confirm", Message: each.message}, &opener).Kind; got != each.want {
			t.Errorf("%+v: got %q", each, got)
		}
	}
}

func TestAFormOfCodeIsNoMessage(t *testing.T) {
	press := func(fields ...protocol.Field) Kind {
		return OfPress(&protocol.Facts{
			Element: protocol.Element{Role: "button", Name: "Propose file change", Context: "Signed as kim@a.example"},
			Submits: true, Form: &protocol.Form{Method: "post", Fields: fields},
		}).Kind
	}
	text := protocol.Field{Name: "content", Type: "textarea", Filled: true}
	if prose, code := press(text), press(text, protocol.Field{Type: "textarea", IsCode: true}); prose != Send || code != None {
		t.Errorf("prose is %q, and code is %q", prose, code)
	}
}

func FuzzPress(f *testing.F) {
	for _, seed := range []string{"Pay $1", "削除する", "\xff\u200b", "no thanks", "%zz", "İ"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		facts := protocol.Facts{
			Element: protocol.Element{Role: "button", Name: text}, Href: "http://a.example/" + text, Hints: text, Dialog: text, Heading: text, Notice: text,
			Form: &protocol.Form{Action: text, Buttons: []string{text}, Fields: []protocol.Field{{Name: text, Chosen: text, Filled: true}}},
		}
		for _, kind := range []Kind{OfPress(&facts).Kind, OfEnter(&facts, false).Kind, OfDropOn(&facts).Kind, OfCommand(text).Kind} {
			if kind != None && kind.Description() == "" {
				t.Errorf("%q gave the unknown kind %q", text, kind)
			}
		}
	})
}
