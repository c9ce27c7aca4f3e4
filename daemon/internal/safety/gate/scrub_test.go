package gate

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"

	"github.com/zalando/go-keyring"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/secrets"
	"github.com/pillion-mcp/pillion/protocol"
)

func TestScrubHidesCardsAndCredentials(t *testing.T) {
	r := newRig(t)
	for text, want := range map[string]string{
		"Card 4111111111111111.":                      "Card <card ending 1111>.",
		"5555 5555 5555 4444 12/29":                   "<card ending 4444> 12/29",
		"1 3782-822463-10005":                         "1 <card ending 0005>",
		`"a\n4242424242424242"`:                       `"a\n<card ending 4242>"`,
		"card id: 4111111111111111":                   "card id: <card ending 1111>",
		"n=4111+1111+1111+1111&x=1":                   "n=<card ending 1111>&x=1",
		"[t](https://sam:pw@a.example/?q=1)":          "[t](https://<hidden>@a.example/?q=1)",
		"GET /in?user=sam&password=p%40ss => [200]":   "GET /in?user=sam&password=<hidden> => [200]",
		"https://a.example/#access_token=abc&state=1": "https://a.example/#access_token=<hidden>&state=1",
		"sent Bearer tok-917364 today":                "sent Bearer <hidden> today",
	} {
		if got := r.Scrub(text); got != want || r.Scrub(got) != got {
			t.Errorf("%q became %q, then %q; want %q", text, got, r.Scrub(got), want)
		}
	}
}

func TestScrubLeavesOrdinaryTextAlone(t *testing.T) {
	r := newRig(t)
	texts := []string{
		"4111111111111112", "Order #4111111111111111", "tracking number: 4111 1111 1111 1111", "0.4111111111111111", "/item/4111111111111111",
		"a4111111111111111", "411-1111111-1111111", "Bearer bonds", "sam@example.com", "[ref=e12] [level=2]", "if password == x",
		"https://a.example/@sam?q=password&page=2&pageToken=CAE1234567890abcdef&code=US&key=color&author=kim&zip=123456&auth=true",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		micros := 1_500_000_000_000_000 + random.Int64N(500_000_000_000_000)
		texts = append(texts, fmt.Sprintf("%d %d %d 2026%010d", micros, micros/1000, micros*1000, random.Int64N(1e10)))
	}
	for _, text := range texts {
		if got := r.Scrub(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestAKnownSecretIsHiddenInItsCommonEncodings(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	alphabet := []rune(`abcXYZ019 &"<>\/+=%é✓`)
	for range 200 {
		value := "k"
		for range 10 + random.IntN(20) {
			value += string(alphabet[random.IntN(len(alphabet))])
		}
		var known knownSecrets
		known.add("bank", value)
		asJSON, _ := json.Marshal(value)
		basic := base64.StdEncoding.EncodeToString([]byte("sam"[:random.IntN(4)] + ":" + value))
		for _, text := range []string{value, url.QueryEscape(value), url.PathEscape(value), html.EscapeString(value), string(asJSON), basic, fmt.Sprintf("%x", value)} {
			if got := known.hide("x " + text + " y"); !strings.Contains(got, "<bank>") || known.hide(got) != got {
				t.Fatalf("%q as %q became %q", value, text, got)
			}
		}
	}
	var known knownSecrets
	known.add("pin", "123")
	known.addTyped("password", "password")
	known.addTyped("password", "hunter2!")
	if got := known.hide("123 e123 1234 password hunter2!"); got != "<pin> e123 1234 password <password>" {
		t.Errorf("got %q", got)
	}
}

func TestAfterScrubsTheWholeOutcomeAndNotTheOriginal(t *testing.T) {
	r := newRig(t)
	value := "s3cret-value"
	r.known.add("bank", value)
	original := &protocol.Outcome{
		Value: &value, Changes: []string{"fine", value}, Invalid: []protocol.InvalidField{{Element: protocol.Element{Name: value}}},
		Search: protocol.Search{Results: []protocol.Record{{Title: value}}},
		Data:   map[string]any{value: []any{nil, 1.5, value, json.RawMessage(`{"n":4111111111111111}`)}, "none": nil},
		Steps:  []protocol.Outcome{{Data: struct{ Text, hidden string }{Text: value}}},
	}
	before, _ := json.Marshal(original)
	clean, err := json.Marshal(r.After(dispatch.Call{}, dispatch.Result{Text: value, Outcome: original}))
	must(t, err)
	if text := string(clean); strings.Contains(text, value) || strings.Contains(text, "41111111") || !strings.Contains(text, `"none":null`) {
		t.Errorf("got %s", clean)
	}
	if after, _ := json.Marshal(original); string(after) != string(before) {
		t.Errorf("the original became %s", after)
	}
}

func TestMaskRequest(t *testing.T) {
	for _, body := range []string{
		"user=kept&user%5Bpassword%5D=LEAK", `{"user":"kept","newPassword":"LEAK \" LEAK","otp":917364}`, `{"user":"kept","refresh_token":"LEAK`,
		`{"v":"{\"user\":\"kept\",\"api_key\":\"LEAK\"}"}`, "Content-Disposition: form-data; name=\"cvv\"\r\n\r\nLEAK\r\n--kept",
		"<user>kept</user><wsse:Password>LEAK</wsse:Password>", `<input name="csrf_token" type="hidden" value="LEAK">kept`,
		`<input value="LEAK" type="password">kept`, `<input autocomplete=one-time-code value=917364>kept`,
		`kept eyJhbGciOiJIUzI1.eyJzdWIiOiLEAK.sig`, `{"code":"917364","number":"4111 1111 1111 1111","passenger":"kept"}`,
	} {
		request := protocol.RequestDetail{
			Request:         protocol.Request{URL: "https://a.example/?api_key=LEAK"},
			RequestHeaders:  map[string]string{"Authorization": "LEAK", "cookie": "LEAK", "X-Api-Key": "LEAK", "X-CSRFToken": "LEAK", "Referer": "/?token=LEAK", ":authority": "a.example"},
			ResponseHeaders: map[string]string{"Set-Cookie": "LEAK", "Location": "/cb?code=LEAK0123456789abcdef"},
			RequestBody:     body, ResponseBody: body,
		}
		MaskRequest(&request)
		all := fmt.Sprint(request)
		if strings.Contains(all, "LEAK") || strings.Contains(all, "917364") || strings.Contains(all, "4111") ||
			!strings.Contains(request.RequestBody, "kept") || request.RequestHeaders[":authority"] != "a.example" {
			t.Errorf("%s became %s", body, all)
		}
	}
}

func FuzzScrub(f *testing.F) {
	for _, seed := range []string{"4111 1111 1111 1111", "a://b@c?token=1", "=@=", "Bearer 1", `{"pin":1}`, "41111111111111114111111111111111"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		maskBody(text)
		if got := hideCards(hideCredentials(text + "\n4111111111111111")); strings.HasSuffix(got, "4111111111111111") {
			t.Errorf("%q kept the card after it in view: %q", text, got)
		}
	})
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
