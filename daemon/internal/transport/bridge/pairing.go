package bridge

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/pillion-mcp/pillion/protocol"
)

// CodeTTL is how long a pairing code can be used.
const CodeTTL = 5 * time.Minute

// Keys keeps the keys of the profiles that were paired by code.
type Keys interface {
	Key(profileID string) (string, error)
	SetKey(profileID, key string) error
}

// PairingCode makes a one-time code, in place of any earlier one. It starts with the port. The rest is
// 80 random bits, because whoever connects sees a proof made from it and can try guesses offline.
func (h *Hub) PairingCode() string {
	secret := rand.Text()[:16]
	h.credentials.mu.Lock()
	defer h.credentials.mu.Unlock()
	h.credentials.code, h.credentials.paired = oneTimeSecret{secret, time.Now().Add(CodeTTL)}, ""
	return fmt.Sprintf("%d-%s-%s-%s-%s", h.options.Port, secret[:4], secret[4:8], secret[8:12], secret[12:])
}

// challenge has both sides prove that they know the key, which never crosses the wire. The proofs cover
// the port, so a program that listens on another one cannot pass them along.
func (h *Hub) challenge(l *link) error {
	key, err := h.keyFor(l.hello)
	if err != nil {
		return err
	}
	nonce := rand.Text()
	sign := func(purpose string) string {
		mac := hmac.New(sha256.New, []byte(key))
		mac.Write([]byte(strings.Join([]string{purpose, fmt.Sprint(h.options.Port), l.ID(), l.hello.Nonce, nonce}, "\n")))
		return hex.EncodeToString(mac.Sum(nil))
	}
	l.Notify(protocol.NoticeChallenge, protocol.Challenge{Nonce: nonce, Proof: sign("daemon")})
	var proof string
	if err := l.expect(protocol.NoticeProof, &proof); err != nil || !hmac.Equal([]byte(proof), []byte(sign("extension"))) {
		return errors.New("the code or key does not match; run `pillion pair` for a new code")
	}
	if l.hello.Key != protocol.KeyFromCode {
		return nil
	}
	if !h.credentials.spendCode(key) {
		return errNoCode
	}
	if err := h.options.Keys.SetKey(l.ID(), sign("key")); err != nil {
		return err
	}
	h.credentials.mu.Lock()
	defer h.credentials.mu.Unlock()
	h.credentials.paired = l.ID()
	return nil
}

// Paired names the connected profile that used the latest code, or is empty.
func (h *Hub) Paired() string {
	browsers := h.Browsers()
	h.credentials.mu.Lock()
	defer h.credentials.mu.Unlock()
	for _, browser := range browsers {
		if browser.ID == h.credentials.paired {
			return browser.Name
		}
	}
	return ""
}

// DropPaired closes the links that were let in by a key.
func (h *Hub) DropPaired() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, l := range h.links {
		if l.ByKey() {
			_ = l.conn.Close()
		}
	}
}

var errNoCode = errors.New("that code is used or too old; run `pillion pair` for a new one")

func (h *Hub) keyFor(hello protocol.Hello) (string, error) {
	if h.options.OnlyKey != "" {
		return h.options.OnlyKey, nil
	}
	if hello.Key != protocol.KeyFromCode {
		return h.options.Keys.Key(hello.ProfileID)
	}
	h.credentials.mu.Lock()
	defer h.credentials.mu.Unlock()
	if !h.credentials.code.valid() {
		return "", errNoCode
	}
	return h.credentials.code.secret, nil
}

func (p *credentials) spendCode(secret string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.code.secret != secret {
		return false
	}
	p.code = oneTimeSecret{}
	return true
}
