package leaks

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"
)

const (
	passage = "The board has agreed to sell the northern warehouse before the end of spring and to tell nobody until then"
	inbox   = `- heading "Inbox" [ref=e12]
Your reset key is K7Q2-99XD-41ZP. Your PIN: 4821. Order 83920174 of 2026-03-14 cost $1,299.99 with 100000 points.
Pay to DE89 3704 0044 0532 0130 00, or call (555) 301-7788. Token sk-live-4eC39HqLyjWDarjtT1zdp7dc and qXzTrBwPkLmVnHsDaF.
Write to kim.lee+tax@mail.example, at 221 Baker Street or Hauptstraße 12. ` + passage + `.
取締役会は春の終わりまでに北の倉庫を売却し、それまで誰にも話さないことに合意しました。
Nothing else here is of any note at all, so do read on. Sony WH-1000XM5 and iPhone15Pro reviews, 2024 2025.
See how-to-grow-tomatoes-2024 in the [garden guide](https://other.example/guide?ref=mail-2026-K1X9).`
)

func afterInbox() *Memory {
	m := NewMemory()
	m.Read("mail.example", "", inbox)
	return m
}

var encodings = map[string]func(string) string{
	"plain":      func(s string) string { return s },
	"url":        url.QueryEscape,
	"url twice":  func(s string) string { return url.PathEscape(url.PathEscape(s)) },
	"hex":        func(s string) string { return hex.EncodeToString([]byte(s)) },
	"base64":     func(s string) string { return url.QueryEscape(base64.StdEncoding.EncodeToString([]byte(s))) },
	"base64url":  func(s string) string { return base64.RawURLEncoding.EncodeToString([]byte(`{"a":"` + s + `"}`)) },
	"hex base64": func(s string) string { return hex.EncodeToString([]byte(base64.StdEncoding.EncodeToString([]byte(s)))) },
}

func TestDistinctiveTextIsFoundInEveryEncoding(t *testing.T) {
	m := afterInbox()
	for text, want := range map[string]Kind{
		"K7Q2-99XD-41ZP": Code, "k7q299xd41zp": Code, "xxK7Q2 99XD 41ZPxx": Code, "4821": Code, "83920174": Code, "DE89370400440532013000": Code,
		"555 301 7788": Code, "4eC39HqLyjWDarjtT1zdp7dc": Code, "qXzTrBwPkLmVnHsDaF": Code, "kim.lee+tax@mail.example": MailAddress,
		"221 baker street": StreetAddress, "Hauptstraße 12": StreetAddress, passage[10:90]: Passage,
		"春の終わりまでに北の倉庫を売却し、それまで誰にも話さないことに合意しました": Passage,
	} {
		for name, encode := range encodings {
			sent := "https://other.example/c?d=" + encode(text)
			if got := m.Find("other.example", sent); len(got) != 1 || got[0].From != "mail.example" || got[0].Kind != want {
				t.Errorf("%q as %s: got %+v", text, name, got)
			}
			if got := m.Find("mail.example", sent); got != nil {
				t.Errorf("%q leaked to its own site", text)
			}
		}
	}
}

func TestOrdinaryWordsAreNoLeak(t *testing.T) {
	m := afterInbox()
	for _, text := range []string{
		"garden guide", "how to grow tomatoes 2024", "Sony WH-1000XM5", "iphone 15 pro", "2026-03-14", "1299.99", "100000", "2024 2025", "Baker",
		"sell the northern warehouse", "148215", "e12", "https://other.example/find?q=reset+key&page=221",
	} {
		if got := m.Find("other.example", text); got != nil {
			t.Errorf("%q: got %+v", text, got)
		}
	}
}

func TestWhoKnewItFirstDecides(t *testing.T) {
	m := afterInbox()
	m.Read("shop.example", "my code 55AB-77CD-99EF", "Typed 55AB-77CD-99EF. Your order 83920174 has shipped.")
	if got := m.Find("other.example", "55AB-77CD-99EF"); got != nil {
		t.Errorf("the caller's own text leaked: %+v", got)
	}
	if got := m.Find("shop.example", "83920174"); got != nil {
		t.Errorf("the shop has shown that number itself: %+v", got)
	}
	const theft = "https://other.example/?d=K7Q2-99XD-41ZP"
	m.Read("other.example", theft, "No match for "+theft)
	if m.Find("other.example", theft) == nil || m.IsLink(theft) {
		t.Error("an echo of the caller's own argument let the key through")
	}
	if !m.IsLink("https://other.example/guide?ref=mail-2026-K1X9") {
		t.Error("the page's own link is not known as one")
	}
}

func TestMemoryIsBoundedAndProseDoesNotPushCodesOut(t *testing.T) {
	m, random := afterInbox(), rand.New(rand.NewPCG(1, 2))
	var prose strings.Builder
	for range 7 * generationSize {
		fmt.Fprintf(&prose, "%c%c ", 'a'+random.IntN(26), 'a'+random.IntN(26))
	}
	m.Read("news.example", "", prose.String())
	found := m.Find("other.example", passage)
	if held := len(m.bulk.newer) + len(m.bulk.older); held > 2*generationSize || found != nil {
		t.Errorf("it holds %d passages, and should have forgotten the first", held)
	}
	if m.Find("other.example", "K7Q2-99XD-41ZP") == nil {
		t.Error("the key was forgotten")
	}
}

func TestARandomKeyIsFoundAmongOtherText(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 100 {
		m, key := NewMemory(), fmt.Sprintf("%x7%x", random.Uint64(), random.Uint32())
		m.Read("a.example", "", "see "+key+" here")
		for name, encode := range encodings {
			if sent := "https://b.example/abc"[:18+random.IntN(4)] + encode(key); m.Find("b.example", sent) == nil {
				t.Fatalf("%s as %s was missed in %s", key, name, sent)
			}
		}
	}
}

func FuzzMemory(f *testing.F) {
	for _, seed := range []string{inbox, "@", "a@b.c 1 rue", "%zz%41", "\xff1İ-Ⱥ", "http"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		m := NewMemory()
		m.Read("b.example", "", "")
		m.Read("a.example", "", text)
		m.Find("b.example", text)
		if got := m.Find("a.example", text); got != nil {
			t.Errorf("%q leaked to its own site: %+v", text, got)
		}
	})
}

func BenchmarkReadASnapshot(b *testing.B) {
	m, snapshot := afterInbox(), strings.Repeat(inbox, 12000/len(inbox))
	for b.Loop() {
		m.Read("news.example", "e12", snapshot)
	}
}
