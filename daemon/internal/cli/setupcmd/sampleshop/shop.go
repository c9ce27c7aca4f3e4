// Package sampleshop is a small, invented shop for `pillion demo`.
package sampleshop

import (
	_ "embed"
	"html/template"
	"net/http"
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/internal/loopback"
)

//go:embed shop.html
var layout string

type product struct{ Slug, Icon, Name, Kind, Blurb, Price string }

func catalogue() []product {
	return []product{
		{"meridian", "⛑️", "Meridian open-face helmet", "Helmets", "Light fibreglass shell with a drop-down sun visor.", "$149.00"},
		{"nightjar", "🪖", "Nightjar full-face helmet", "Helmets", "Quiet at speed, with room for an intercom.", "$289.00"},
		{"intercom", "🎧", "Two-up helmet intercom", "Helmets", "Rider and passenger talk for twelve hours on a charge.", "$119.00"},
		{"fellside", "🧥", "Fellside waxed jacket", "Clothing", "Waterproof cotton, armoured at shoulder and elbow.", "$329.00"},
		{"gloves", "🧤", "Hairpin leather gloves", "Clothing", "Unlined goatskin that works a touch screen.", "$69.00"},
		{"boots", "🥾", "Causeway touring boots", "Clothing", "Dry in a downpour, and good for a walk after it.", "$189.00"},
		{"pannier", "🎒", "Roll-top pannier, 28 litres", "Luggage", "Clips to any rack and doubles as a backpack.", "$99.00"},
		{"seat", "🏍️", "Gel pillion seat pad", "Luggage", "Adds an hour to your passenger's patience.", "$45.00"},
		{"lamp", "🔦", "Roadside work lamp", "Luggage", "Magnetic base and a red warning mode.", "$24.00"},
	}
}

// Start serves the shop on loopback until stop is called.
func Start() (address string, stop func(), err error) {
	page, err := template.New("shop").Parse(layout)
	if err != nil {
		return "", nil, err
	}
	show := func(w http.ResponseWriter, heading, query string, wanted func(product) bool) {
		products := slices.DeleteFunc(catalogue(), func(p product) bool { return !wanted(p) })
		_ = page.Execute(w, map[string]any{"Heading": heading, "Query": query, "Products": products})
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		show(w, "Good kit for two", "", func(product) bool { return true })
	})
	mux.HandleFunc("GET /search", func(w http.ResponseWriter, r *http.Request) {
		query := r.FormValue("q")
		show(w, "Results for “"+query+"”", query, func(p product) bool { return p.matches(query) })
	})
	mux.HandleFunc("GET /product/{slug}", func(w http.ResponseWriter, r *http.Request) {
		show(w, "In the shop", "", func(p product) bool { return p.Slug == r.PathValue("slug") })
	})
	origin, stop, err := loopback.Serve(mux)
	return origin + "/", stop, err
}

func (p product) matches(query string) bool {
	text := strings.ToLower(p.Name + " " + p.Kind + " " + p.Blurb)
	return !slices.ContainsFunc(strings.Fields(strings.ToLower(query)), func(word string) bool { return !strings.Contains(text, word) })
}
