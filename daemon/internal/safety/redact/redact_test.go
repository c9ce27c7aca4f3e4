package redact

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"math/rand/v2"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/pillion-mcp/pillion/protocol"
)

func TestScrubHidesCardsAndCredentials(t *testing.T) {
	r := New()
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
	r := New()
	texts := []string{
		"4111111111111112", "Order #4111111111111111", "tracking number: 4111 1111 1111 1111", "0.4111111111111111", "/item/4111111111111111",
		"Tracking code: 6011000990139424", "IBAN AT37 4300 0000 1234 5673", `{"orderNumber":"4111111111111111"}`,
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
		r := New()
		r.AddStored("bank", value)
		asJSON, _ := json.Marshal(value)
		basic := base64.StdEncoding.EncodeToString([]byte("sam"[:random.IntN(4)] + ":" + value))
		for _, text := range []string{value, url.QueryEscape(value), url.PathEscape(value), html.EscapeString(value), string(asJSON), basic, fmt.Sprintf("%x", value)} {
			if got := r.secrets.Hide("x " + text + " y"); !strings.Contains(got, "<bank>") || r.secrets.Hide(got) != got {
				t.Fatalf("%q as %q became %q", value, text, got)
			}
		}
	}
	r := New()
	r.AddStored("pin", "123")
	r.AddTyped("password", "password")
	r.AddTyped("password", "hunter2!")
	if got := r.secrets.Hide("123 e123 1234 password hunter2!"); got != "<pin> e123 1234 password <password>" {
		t.Errorf("got %q", got)
	}
}

func TestScrubOutcomeCoversEveryFieldAndKeepsTheOriginal(t *testing.T) {
	r := New()
	value := "s3cret-value"
	r.AddStored("bank", value)
	original := &protocol.Outcome{
		Value: &value, Changes: []string{"fine", value}, Invalid: []protocol.InvalidField{{Element: protocol.Element{Name: value}}},
		Search: protocol.Search{Results: []protocol.Record{{Title: value}}},
		Data:   map[string]any{value: []any{nil, 1.5, value, json.RawMessage(`{"n":4111111111111111}`)}, "none": nil},
		Steps:  []protocol.Outcome{{Data: struct{ Text, hidden string }{Text: value}}},
	}
	before, _ := json.Marshal(original)
	clean, _ := json.Marshal(ScrubAll(r, original))
	if text := string(clean); strings.Contains(text, value) || strings.Contains(text, "41111111") || !strings.Contains(text, `"none":null`) {
		t.Errorf("got %s", clean)
	}
	if after, _ := json.Marshal(original); string(after) != string(before) {
		t.Errorf("the original became %s", after)
	}
}

func TestRequest(t *testing.T) {
	for _, body := range []string{
		"user=kept&user%5Bpassword%5D=LEAK", `{"user":"kept","newPassword":"LEAK \" LEAK","otp":917364}`, `{"user":"kept","refresh_token":"LEAK`,
		`{"v":"{\"user\":\"kept\",\"api_key\":\"LEAK\"}"}`, "Content-Disposition: form-data; name=\"cvv\"\r\n\r\nLEAK\r\n--kept",
		"<user>kept</user><wsse:Password>LEAK</wsse:Password>", `<input name="csrf_token" type="hidden" value="LEAK">kept`,
		`<input value="LEAK" type="password">kept`, `<input autocomplete=one-time-code value=917364>kept`,
		`{"recovery_codes":["LEAK-1","LEAK-2",917364],"user":"kept"}`, `{"user":"kept","tokens":["LEAK-0001", "LEAK-0002`, `{"tokens":["kept"]}`,
		`{"apiKeys":[{"name":"kept","value":"LEAK"},{"value":"LEAK"}]}`, `{"auth":{"scopes":["kept"],"pins":["LEAK","LEAK"]}}`, `{"codes":["US","kept"]}`,
		`kept eyJhbGciOiJIUzI1.eyJzdWIiOiLEAK.sig`, `{"code":"917364","number":"4111 1111 1111 1111","passenger":"kept"}`,
	} {
		request := protocol.RequestDetail{
			Request:         protocol.Request{URL: "https://a.example/?api_key=LEAK"},
			RequestHeaders:  map[string]string{"Authorization": "LEAK", "cookie": "LEAK", "X-Api-Key": "LEAK", "X-CSRFToken": "LEAK", "Referer": "/?token=LEAK", ":authority": "a.example"},
			ResponseHeaders: map[string]string{"Set-Cookie": "LEAK", "Location": "/cb?code=LEAK0123456789abcdef"},
			RequestBody:     body, ResponseBody: body,
		}
		Request(&request)
		all := fmt.Sprint(request)
		if strings.Contains(all, "LEAK") || strings.Contains(all, "917364") || strings.Contains(all, "4111") ||
			!strings.Contains(request.RequestBody, "kept") || request.RequestHeaders[":authority"] != "a.example" {
			t.Errorf("%s became %s", body, all)
		}
	}
}

func FuzzScrub(f *testing.F) {
	for _, seed := range []string{"4111 1111 1111 1111", "a://b@c?token=1", "=@=", "Bearer 1", `{"pin":1}`, `{"pins":[1,{"a":"]"}]]`, "41111111111111114111111111111111"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		maskBody(text)
		Log(text)
		if got := hideCards(hideCredentials(text+"\n4111111111111111"), nil); strings.HasSuffix(got, "4111111111111111") {
			t.Errorf("%q kept the card after it in view: %q", text, got)
		}
	})
}

func BenchmarkScrubSnapshot(b *testing.B) {
	r := New()
	text := strings.Repeat("  - link \"Kettle, 1.7 litres, $29.00\" [ref=e1234]\n", 240)
	for b.Loop() {
		r.Scrub(text)
	}
}

func TestSharedMaskingCases(t *testing.T) {
	var cases []struct {
		Secrets      []string
		Text, Masked string
	}
	raw, err := os.ReadFile("../../../../protocol/testdata/masking.json")
	if err != nil || json.Unmarshal(raw, &cases) != nil || len(cases) == 0 {
		t.Fatalf("cannot read the cases: %v", err)
	}
	for _, c := range cases {
		secrets := NewSecrets(shortSecret)
		for _, value := range c.Secrets {
			secrets.Add(value, protocol.Mask)
		}
		if got := secrets.Hide(c.Text); got != c.Masked {
			t.Errorf("%q became %q, want %q", c.Text, got, c.Masked)
		}
	}
}

func TestShortAndOddSecrets(t *testing.T) {
	secrets := NewSecrets(3)
	for _, value := range []string{"123", "it's", "a[x]b"} {
		secrets.Add(value, "[x]")
	}
	if got := secrets.Hide(`e1234 'it\'s' a[x]b`); got != "e[x]4 '[x]' [x]" {
		t.Errorf("got %q", got)
	}
}

func TestLog(t *testing.T) {
	for line, want := range map[string]string{
		"{user: ann, password: two words, n: 1}": "{user: ann, password: <hidden>, n: 1}",
		`{"access_token":"abc"}`:                 `{"access_token":"<hidden>"}`,
		"got token abc123def":                    "got token <hidden>",
		"apiKey=k-12345 sent":                    "apiKey=<hidden> sent",
		"Password: too short":                    "Password: too short",
		"auth 401, order 12345678":               "auth 401, order 12345678",
	} {
		if got := Log(line); got != want {
			t.Errorf("%q became %q, want %q", line, got, want)
		}
	}
}

func TestNumbersOfOtherKindsAndSitesStay(t *testing.T) {
	r := New()
	r.AddTyped("code", "482913")
	r.AddOtherNumbers([]string{"4532015112830366"})
	got := r.Scrub("482913\n4532 0151 1283 0366\n4111111111111111\ncard 4532015112830366")
	if want := "482913\n4532 0151 1283 0366\n<card ending 1111>\ncard <card ending 0366>"; got != want {
		t.Errorf("got %q", got)
	}
}

func TestEveryItemOfAListOfCredentialsIsHidden(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for range 200 {
		var codes []string
		for range 1 + random.IntN(12) {
			codes = append(codes, "LEAK"+[]string{`"`, "]", `\`, ":", "{"}[random.IntN(5)]+fmt.Sprint(random.IntN(1e6)))
		}
		raw, _ := json.MarshalIndent(map[string]any{"backupCodes": codes, "user": "kept"}, "", " "[:random.IntN(2)])
		whole, cut := maskBody(string(raw)), maskBody(string(raw[:random.IntN(len(raw))]))
		if strings.Contains(whole+cut, "LEAK") || !strings.Contains(whole, "kept") || !json.Valid([]byte(whole)) {
			t.Fatalf("%s became %s, and when cut %s", raw, whole, cut)
		}
	}
}
