package mcp

import (
	"log/slog"
	"net/http"
	"net/url"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
)

// LocalOnly keeps web pages away from every route: a page's request has a foreign Origin, or after
// DNS rebinding a foreign Host. welcome maps a path to the one other Origin that it accepts.
func LocalOnly(next http.Handler, allowedOrigins map[string]string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		origin := r.Header.Get("Origin")
		switch {
		case !isLoopback(r.Host):
			http.Error(w, "Pillion answers only to the host 127.0.0.1 or localhost.", http.StatusForbidden)
		case origin != "" && origin != "http://"+r.Host && origin != allowedOrigins[r.URL.Path]:
			http.Error(w, "Pillion does not answer web pages. Send no Origin header.", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func isLoopback(hostPort string) bool {
	host := strings.ToLower((&url.URL{Host: hostPort}).Hostname())
	return host == "127.0.0.1" || host == "localhost" || host == "::1"
}

// Authenticated lets in requests with a bearer token of the home, and tells next whose it is.
// It reads the tokens each time, so creating and revoking take effect at once.
func Authenticated(home config.Home, next func(http.ResponseWriter, *http.Request, dispatch.Caller)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		tokens, err := ListTokens(home)
		if err != nil {
			slog.Error("cannot read the tokens", "error", err)
			http.Error(w, "Pillion cannot read its tokens. See `pillion logs`.", http.StatusInternalServerError)
			return
		}
		if scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
			for _, token := range tokens {
				if token.matches(strings.TrimSpace(secret)) {
					next(w, r, dispatch.Caller{ID: "http-" + token.ID, Name: token.Name})
					return
				}
			}
		}
		w.Header().Set("WWW-Authenticate", `Bearer realm="pillion"`)
		http.Error(w, "Send the header `Authorization: Bearer TOKEN`, with a token from `pillion token create NAME`.", http.StatusUnauthorized)
	})
}
