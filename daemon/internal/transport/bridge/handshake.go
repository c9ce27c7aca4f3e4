package bridge

import (
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/protocol"
)

const (
	handshakeLimit    = 10 * time.Second
	maxHandshakeBytes = 4 << 10
	ticketTTL         = 30 * time.Second
)

// credentials holds the single-use values that admit a browser.
type credentials struct {
	mu sync.Mutex
	// tickets is keyed by the extension's proof.
	tickets map[string]oneTimeSecret
	code    oneTimeSecret
	// paired is the id of the profile that used the code.
	paired string
}

type oneTimeSecret struct {
	secret  string
	expires time.Time
}

func (p oneTimeSecret) valid() bool { return time.Now().Before(p.expires) }

// Ticket makes the two values that let one connection in. Only the user's own processes can ask for it.
func (h *Hub) Ticket() protocol.Ticket {
	ticket := protocol.Ticket{Port: h.options.Port, ExtensionProof: rand.Text(), DaemonProof: rand.Text()}
	h.credentials.mu.Lock()
	defer h.credentials.mu.Unlock()
	maps.DeleteFunc(h.credentials.tickets, func(_ string, p oneTimeSecret) bool { return !p.valid() })
	h.credentials.tickets[ticket.ExtensionProof] = oneTimeSecret{ticket.DaemonProof, time.Now().Add(ticketTTL)}
	return ticket
}

func (p *credentials) redeem(proof string) (daemonProof string, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	ticket := p.tickets[proof]
	delete(p.tickets, proof)
	if !ticket.valid() {
		return "", errors.New("the ticket is unknown, used or too old")
	}
	return ticket.secret, nil
}

// ServeHTTP upgrades the extension's request, and returns when the link drops.
func (h *Hub) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	upgrader := websocket.Upgrader{CheckOrigin: func(r *http.Request) bool { return r.Header.Get("Origin") == h.options.Origin }}
	conn, err := upgrader.Upgrade(w, request, nil)
	if err != nil {
		return
	}
	l := newLink(conn)
	defer close(l.done)
	defer func() { _ = conn.Close() }()
	conn.SetReadLimit(maxHandshakeBytes)
	proof, err := h.admit(l)
	if err != nil {
		slog.Warn("browser refused", "cause", err)
		l.Notify(protocol.NoticeWelcome, protocol.Welcome{Protocol: protocol.Version, Error: err.Error()})
		return
	}
	conn.SetReadLimit(protocol.MaxMessageBytes)
	h.serve(l, proof)
}

func (h *Hub) admit(l *link) (proof string, err error) {
	if err := l.expect(protocol.NoticeHello, &l.hello); err != nil {
		return "", err
	}
	if !isName(l.hello.ProfileID) || !isName(l.hello.Browser) || !isName(l.hello.Build) {
		return "", errors.New("the hello lacks a profile id, a browser name or a build id")
	}
	switch {
	case l.hello.Key != "":
		err = h.challenge(l)
	case h.options.OnlyKey != "":
		err = errors.New("this daemon serves only its own throwaway browser")
	default:
		proof, err = h.credentials.redeem(l.hello.Proof)
	}
	if err != nil {
		return "", err
	}
	return proof, h.checkVersion(l.hello.Protocol)
}

func (h *Hub) checkVersion(theirs int) error {
	if theirs == protocol.Version {
		return nil
	}
	advice := "Update the extension: run `pillion install`, then reload Pillion on the browser's extensions page."
	if theirs > protocol.Version {
		advice = "Update the pillion program, then run `pillion install`."
	}
	mismatch := fmt.Sprintf("The extension speaks protocol %d and the daemon speaks %d. %s", theirs, protocol.Version, advice)
	h.mu.Lock()
	h.mismatch = mismatch
	h.mu.Unlock()
	h.options.Bus.Emit(dispatch.Event{Name: dispatch.EventStateChanged})
	return errors.New(mismatch)
}
