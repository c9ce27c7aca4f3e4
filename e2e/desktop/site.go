package desktop

import (
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// head gives every page say(text), which reports to the test what really happened, and $(id).
const head = `<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,">
<script>const say = (what) => navigator.sendBeacon('/say', what), $ = (id) => document.getElementById(id)</script>`

// silence is how long HeardOnly listens for a report that should not come.
const silence = 200 * time.Millisecond

// Site is a web site on loopback. Besides its pages it has /results?q=WORD, which lists "WORD hit 1" to 3;
// /slow?ms=N, which answers after that time; and /never, which does not answer.
type Site struct {
	// URL is http://127.0.0.1:PORT.
	URL, Port string
	// Mux takes more routes.
	Mux   *http.ServeMux
	t     testing.TB
	pages atomic.Int32
	mu    sync.Mutex
	said  []string
}

// NewSite starts a site that lasts until the end of the test.
func NewSite(t testing.TB) *Site {
	s := &Site{Mux: http.NewServeMux(), t: t}
	s.Mux.HandleFunc("/say", func(_ http.ResponseWriter, r *http.Request) {
		what, _ := io.ReadAll(r.Body)
		s.Say(string(what))
	})
	s.Mux.HandleFunc("/results", results)
	s.Mux.HandleFunc("/slow", func(w http.ResponseWriter, r *http.Request) {
		ms, _ := strconv.Atoi(r.URL.Query().Get("ms"))
		select {
		case <-time.After(time.Duration(ms) * time.Millisecond):
			fmt.Fprint(w, "slow answer")
		case <-r.Context().Done():
		}
	})
	s.Mux.HandleFunc("/never", func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	})
	server := httptest.NewServer(s.Mux)
	// The inner server's Close does not wait for handlers, as the outer one's does.
	t.Cleanup(func() { _ = server.Config.Close() })
	s.URL, s.Port = server.URL, server.URL[strings.LastIndex(server.URL, ":")+1:]
	return s
}

func results(w http.ResponseWriter, r *http.Request) {
	query := html.EscapeString(r.FormValue("q"))
	var rows strings.Builder
	for n := 1; n <= 3; n++ {
		fmt.Fprintf(&rows, `<li><a href="/item/%d">%s hit %[1]d</a> <span>$%[1]d9.00</span></li>`, n, query)
	}
	SendPage(w, fmt.Sprintf(`<title>Results</title><main><h1>Results for %s</h1><ol>%s</ol></main>`, query, &rows))
}

// SendPage answers with an HTML page that has say and $.
func SendPage(w http.ResponseWriter, body string) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	fmt.Fprint(w, head, body)
}

// Page serves HTML at a new address, and returns the address.
func (s *Site) Page(body string) string {
	return s.Handle(func(w http.ResponseWriter, _ *http.Request) { SendPage(w, body) })
}

// Handle serves a handler at a new address, and returns the address. No address is a prefix of another.
func (s *Site) Handle(handler http.HandlerFunc) string {
	path := fmt.Sprintf("/page/%05d", s.pages.Add(1))
	s.Mux.Handle(path, handler)
	return s.URL + path
}

// Redirect serves a redirect to an address at a new one, and returns the new one.
func (s *Site) Redirect(to string) string {
	return s.Handle(http.RedirectHandler(to, http.StatusFound).ServeHTTP)
}

// OnHost gives an address another host. To the browser, "localhost" and each "NAME.localhost" are other sites.
func OnHost(host, address string) string { return strings.Replace(address, "127.0.0.1", host, 1) }

// Say is say for a handler, to report what reached the server.
func (s *Site) Say(what string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.said = append(s.said, what)
}

// Said returns what the pages have said so far, in order of arrival.
func (s *Site) Said() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.said)
}

// Heard waits until the pages have said each of these.
func (s *Site) Heard(wanted ...string) {
	s.t.Helper()
	for deadline := time.Now().Add(Patience); len(wanted) > 0; {
		switch {
		case slices.Contains(s.Said(), wanted[0]):
			wanted = wanted[1:]
		case time.Now().After(deadline):
			s.t.Fatalf("the page never said %q; it said %q", wanted[0], s.Said())
		default:
			time.Sleep(5 * time.Millisecond)
		}
	}
}

// HeardOnly fails the test unless the pages have said exactly these, in any order. With none, it checks for silence.
func (s *Site) HeardOnly(wanted ...string) {
	s.t.Helper()
	s.Heard(wanted...)
	time.Sleep(silence)
	if said := s.Said(); !slices.Equal(slices.Sorted(slices.Values(said)), slices.Sorted(slices.Values(wanted))) {
		s.t.Fatalf("the page said %q; want only %q", said, wanted)
	}
}
