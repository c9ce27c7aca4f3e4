package gate

import (
	"strings"
	"testing"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/protocol"
)

// These addresses are only parsed. Nothing connects to them.
func TestSiteRulesReadAddressesAsABrowserDoes(t *testing.T) {
	r := newRig(t)
	r.settings.Policy.Deny = []string{"bank.example", "xn--bcher-kva.example", "192.0.2.7"}
	for _, address := range []string{
		"https://bank.example", "HTTPS://Mail.BANK.example.:443/x", "https://shop.example@bank.example/", `https://bank.example\@shop.example/`,
		"https:bank.example", `https:\\bank.example`, " https://ba\tnk.example", "https://b%61nk.example", "https://ｂａｎｋ。example", "https://BÜCHER.example",
		"blob:https://bank.example/1", "http://0xc0.0.2.7", "http://3221225991", "http://0300.0.519", "http://[::ffff:192.0.2.7]",
		"file:///notes.txt", "data:text/html,hi", "javascript:1", "chrome://settings", "chrome-extension://abc/popup.html", "view-source:https://shop.example",
		"about:settings", "blob:null/1", "shop.example", "https://", "https://shop.example:99999",
		"http://localhost:7417/mcp", "http://a.localhost:07417", "http://127.1:7417", "http://[::1]:7417", "http://0:7417",
	} {
		err := r.Admit(t.Context(), dispatch.Call{}, address)
		if protocol.CodeOf(err) != protocol.CodeRefused || strings.Contains(err.Error(), "bank") {
			t.Errorf("%q should be refused without being named, got %v", address, err)
		}
	}
	for _, address := range []string{
		"https://notbank.example", "https://bank.example.shop.example", "https://bank.example@shop.example", "https://shop.example/?u=https://bank.example",
		"http://localhost:3000", "https://shop.example:7417", "http://my_host.example", "https://r3---sn.example", "http://[::1]/", "https://1password.example",
	} {
		if !r.Visible(dispatch.Caller{}, address) {
			t.Errorf("%q should be visible", address)
		}
	}
}

func TestASiteMustBeOnEveryAllowList(t *testing.T) {
	r := newRig(t)
	r.settings.Policy.Allow = []string{"shop.example", "news.example"}
	narrow := dispatch.Caller{Limits: dispatch.Limits{Sites: [][]string{{"shop.example", "other.example"}}}}
	if !r.Visible(narrow, shop) || r.Visible(narrow, "https://news.example") || r.Visible(narrow, "https://other.example") || len(r.Rules(narrow).Allow) != 2 {
		t.Error("the caller's sites and policy.allow should both apply")
	}
	r.expect("refused", click("Next", func(r *Request) { r.Element.Href = "https://other.example/?data=1" }))
	r.expect("refused", click("Next", func(r *Request) { r.Element.URL = "https://other.example/frame" }))
	r.expect("refused", click("Next", func(r *Request) {
		r.Element.Submits, r.Element.Form = true, &protocol.Form{Action: "https://other.example/collect"}
	}))
	r.expect("ok", click("Next", func(r *Request) { r.Element.URL, r.Element.Href = "about:srcdoc", "javascript:void(0)" }))
}
