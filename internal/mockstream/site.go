// Package mockstream is Lantern, a made-up streaming service whose membership can be cancelled. It has
// the obstacles that real ones have, for tests and for `pillion recipes demo`.
package mockstream

import (
	_ "embed"
	"html/template"
	"net/http"
	"strings"
	"sync"
)

// Variant chooses what stands between a member and the cancellation.
type Variant string

// The variants.
const (
	Plain            Variant = "plain"
	RetentionOffer   Variant = "offer"
	Survey           Variant = "survey"
	ExpiredLogin     Variant = "expired-login"
	SecondFactor     Variant = "second-factor"
	AlreadyCancelled Variant = "already-cancelled"
	ThirdParty       Variant = "third-party"
	ServerError      Variant = "server-error"
)

// Variants lists them all.
func Variants() []Variant {
	return []Variant{Plain, RetentionOffer, Survey, ExpiredLogin, SecondFactor, AlreadyCancelled, ThirdParty, ServerError}
}

//go:embed pages.html
var pagesSource string

var pages = sync.OnceValue(func() *template.Template { return template.Must(template.New("").Parse(pagesSource)) })

// Account is the state of the site's one member.
type Account struct {
	Cancelled, TookOffer bool
	// Attempts counts the presses of the last button.
	Attempts int
	// Reason is the survey's answer.
	Reason             string
	signedIn, verified bool
}

// Site serves the account pages, from /account.
type Site struct {
	variant Variant
	// redesigned serves the same words in another layout, with other ids and classes.
	redesigned bool
	mu         sync.Mutex
	account    Account
}

// New makes a site.
func New(variant Variant, redesigned bool) *Site {
	return &Site{variant: variant, redesigned: redesigned, account: Account{
		Cancelled: variant == AlreadyCancelled,
		signedIn:  variant != ExpiredLogin && variant != SecondFactor,
		verified:  variant != SecondFactor,
	}}
}

// Account returns the member's state.
func (s *Site) Account() Account {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.account
}

func (s *Site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	page := r.URL.Path
	if r.Method == http.MethodPost {
		http.Redirect(w, r, s.submit(r), http.StatusSeeOther)
		return
	}
	if elsewhere := s.divert(page); elsewhere != "" {
		http.Redirect(w, r, elsewhere, http.StatusSeeOther)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	if page == "/error" {
		w.WriteHeader(http.StatusInternalServerError)
	} else if pages().Lookup(page) == nil {
		page = "missing"
		w.WriteHeader(http.StatusNotFound)
	}
	_ = pages().ExecuteTemplate(w, page, map[string]any{"New": s.redesigned, "Account": s.account, "ThirdParty": s.variant == ThirdParty})
}

// divert returns where a visitor is sent in place of a page. The session is found to have expired only
// once the cancellation begins.
func (s *Site) divert(page string) string {
	cancelling := strings.HasPrefix(page, "/cancelplan")
	switch {
	case page == "/", cancelling && s.variant == ThirdParty, page == "/cancelplan/confirmed" && !s.account.Cancelled:
		return "/account"
	case cancelling && !s.account.signedIn:
		return "/login"
	case cancelling && !s.account.verified:
		return "/login/code"
	case cancelling && s.account.Cancelled && page != "/cancelplan/confirmed":
		return "/cancelplan/confirmed"
	case page == "/cancelplan" && s.variant == RetentionOffer:
		return "/cancelplan/offer"
	case page == "/cancelplan" && s.variant == Survey:
		return "/cancelplan/survey"
	case page == "/cancelplan":
		return "/cancelplan/finish"
	}
	return ""
}

// submit takes a form, and returns the next page.
func (s *Site) submit(r *http.Request) string {
	if elsewhere := s.divert(r.URL.Path); elsewhere != "" {
		return elsewhere
	}
	switch r.URL.Path {
	case "/login":
		s.account.signedIn = r.FormValue("password") != ""
		return "/cancelplan"
	case "/login/code":
		s.account.verified = len(r.FormValue("code")) == 6
		return "/cancelplan"
	case "/cancelplan/offer":
		s.account.TookOffer = true
	case "/cancelplan/survey":
		s.account.Reason = r.FormValue("reason")
		return "/cancelplan/finish"
	case "/cancelplan/finish":
		if s.account.Attempts++; s.variant == ServerError {
			return "/error"
		}
		s.account.Cancelled = true
		return "/cancelplan/confirmed"
	case "/account/restart":
		s.account.Cancelled = false
	}
	return "/account"
}
