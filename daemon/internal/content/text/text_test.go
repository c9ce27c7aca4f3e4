package text

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
)

type vector struct {
	Text          string
	Words, Prices []string
}

func vectors(t testing.TB, name string) (all []vector) {
	raw, err := os.ReadFile("../../../../protocol/testdata/" + name)
	if err != nil || json.Unmarshal(raw, &all) != nil || len(all) == 0 {
		t.Fatalf("cannot read %s: %v", name, err)
	}
	return all
}

func TestWords(t *testing.T) {
	for _, v := range vectors(t, "words.json") {
		if got := Words(v.Text); !slices.Equal(got, v.Words) {
			t.Errorf("%q: got %q, want %q", v.Text, got, v.Words)
		}
	}
}

func TestPrices(t *testing.T) {
	informal := []vector{
		{Text: "pay usd 20 or 0.5 BTC", Prices: []string{"usd 20", "0.5 BTC"}},
		{Text: "Unlock for 50 Coins", Prices: []string{"50 Coins"}},
		{Text: "1\u202f299\u00a0€ 3万円", Prices: []string{"1\u202f299\u00a0€", "3万円"}},
		{Text: "Try 30 days, credits 5"},
	}
	for _, v := range append(vectors(t, "prices.json"), informal...) {
		var got []string
		for _, at := range Prices(v.Text) {
			got = append(got, v.Text[at[0]:at[1]])
		}
		if !slices.Equal(got, v.Prices) {
			t.Errorf("%q: got %q, want %q", v.Text, got, v.Prices)
		}
	}
}

func TestList(t *testing.T) {
	list := NewList("old, ship*, *caption,\n *price*, Preço Final")
	for name, want := range map[string]bool{
		"isOld": true, "bold": false, "free-shipping": true, "ownership": false, "figcaption": true, "captions": false,
		"ourprices": true, "preco_final": true, "preço": false, "": false,
	} {
		if list.Matches(NameWords(name)...) != want {
			t.Errorf("%q: want %v", name, want)
		}
	}
}

func FuzzText(f *testing.F) {
	for _, v := range append(vectors(f, "prices.json"), vectors(f, "words.json")...) {
		f.Add(v.Text)
	}
	f.Fuzz(func(t *testing.T, s string) {
		NewList(s).Matches(Words(s)...)
		end := 0
		for _, at := range Prices(s) {
			if at[0] < end || !strings.ContainsAny(s[at[0]:at[1]], "0123456789") {
				t.Errorf("%q has a price at %v", s, at)
			}
			end = at[1]
		}
	})
}
