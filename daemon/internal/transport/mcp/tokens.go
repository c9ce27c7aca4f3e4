package mcp

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
	"github.com/pillion-mcp/pillion/internal/files"
)

const (
	tokensFile    = "tokens.json"
	tokensVersion = 1
)

// Token is what is kept of a bearer token. The token is 130 random bits, so a plain hash protects it.
type Token struct {
	ID      string    `json:"id"`
	Name    string    `json:"name"`
	Hash    string    `json:"sha256"`
	Created time.Time `json:"created"`
}

func hashOf(secret string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(secret))) }

func (t Token) matches(secret string) bool {
	return subtle.ConstantTimeCompare([]byte(t.Hash), []byte(hashOf(secret))) == 1
}

// ListTokens returns the home's tokens, oldest first.
func ListTokens(home config.Home) (tokens []Token, err error) {
	err = files.Load(home.Path(tokensFile), tokensVersion, &tokens)
	return tokens, err
}

// CreateToken makes a token and returns it, for the only time.
func CreateToken(home config.Home, name string) (string, error) {
	if name = strings.TrimSpace(name); control.ClientName(name) != name {
		return "", fmt.Errorf("%.80q cannot name a token; use 1 to 60 printable characters, like \"cursor\"", name)
	}
	secret := "pil_" + rand.Text()
	return secret, changeTokens(home, name, func(tokens []Token, index int) ([]Token, error) {
		if index >= 0 {
			return nil, fmt.Errorf("there is a token named %q already; choose another name, or revoke it first", name)
		}
		return append(tokens, Token{ID: strings.ToLower(rand.Text()[:8]), Name: name, Hash: hashOf(secret), Created: time.Now()}), nil
	})
}

// RevokeToken deletes a token.
func RevokeToken(home config.Home, name string) error {
	return changeTokens(home, strings.TrimSpace(name), func(tokens []Token, index int) ([]Token, error) {
		if index < 0 {
			return nil, fmt.Errorf("there is no token named %.80q; `pillion token list` shows the names", name)
		}
		return slices.Delete(tokens, index, index+1), nil
	})
}

// changeTokens gives change the tokens and the index of the named one, or -1, and saves what it returns.
func changeTokens(home config.Home, name string, change func(tokens []Token, index int) ([]Token, error)) error {
	if err := os.MkdirAll(home.Data, 0o700); err != nil {
		return err
	}
	lock := flock.New(home.Path("tokens.lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() { _ = lock.Unlock() }()
	tokens, err := ListTokens(home)
	if err != nil {
		return err
	}
	if tokens, err = change(tokens, slices.IndexFunc(tokens, func(t Token) bool { return strings.EqualFold(t.Name, name) })); err != nil {
		return err
	}
	return files.Save(home.Path(tokensFile), tokensVersion, tokens)
}
