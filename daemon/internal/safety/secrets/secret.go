// Package secrets keeps secrets in the system's keyring. Nothing touches the keyring until a value is needed.
package secrets

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/sites"
)

// Namespace keeps the kinds of secret apart, so that a model's key can never be typed into a page.
type Namespace string

// The namespaces.
const (
	// Site holds what `{{secret:NAME}}` types and what plugins may read.
	Site Namespace = "site"
	// Model holds API keys, each under the name of its environment variable.
	Model Namespace = "model"
	// Pairing holds the keys of browsers that were paired by code.
	Pairing Namespace = "pairing"
)

// MaxBytes is the longest value. The keyrings of Windows and macOS hold little more.
const MaxBytes = 2000

// ErrNotFound means that the keyring works and has no such secret.
var ErrNotFound = errors.New("no such secret")

// ErrUnavailable means that the keyring is missing or locked.
var ErrUnavailable = errors.New("the system keyring is not available")

var validName = text.Regexp(`^[\pL\pN_][\pL\pN_.-]{0,99}$`)

// Entry describes a secret without its value.
type Entry struct {
	Namespace Namespace `json:"namespace"`
	Name      string    `json:"name"`
	// Site is the host on which the secret may be typed. Without one it is typed nowhere.
	Site string `json:"site,omitempty"`
}

// ModelKeyNames go in the Model namespace without being told to.
var ModelKeyNames = []string{"ANTHROPIC_API_KEY", "OPENAI_API_KEY"}

// NewEntry describes a secret from its name and its site, if any, as the user wrote them. It reports whether the site is a host.
func NewEntry(name, site string, isModelKey bool) (_ Entry, ok bool) {
	switch {
	case site != "":
		host, ok := sites.Host(site)
		return Entry{Namespace: Site, Name: name, Site: host}, ok
	case isModelKey || slices.Contains(ModelKeyNames, strings.ToUpper(name)):
		return Entry{Namespace: Model, Name: strings.ToUpper(name)}, true
	}
	return Entry{Namespace: Site, Name: name}, true
}

// Use says what the secret is for.
func (e Entry) Use() string {
	switch {
	case e.Namespace == Model:
		return "a model's key"
	case e.Namespace == Pairing:
		return "a paired browser's key"
	case e.Site == "":
		return "bound to no site, so only a plugin can be given it"
	}
	return "typed on " + e.Site + " as {{secret:" + e.Name + "}}"
}

// Secret is a value and the site that it is bound to. The keyring holds both, so no edit to a file can rebind it.
type Secret struct {
	Version int    `json:"version"`
	Value   string `json:"value"`
	Site    string `json:"site,omitempty"`
}

// Store is the keyring, and the list of names that the keyring itself cannot list.
type Store struct {
	index  string
	onRead []func(name, value string)
}

// Open returns the store of a home, and does no I/O. Each onRead is told of every value read from the Site namespace.
func Open(home config.Home, onRead ...func(name, value string)) *Store {
	return &Store{index: home.Path("secrets.json"), onRead: onRead}
}

// Get returns a value. The error wraps ErrNotFound or ErrUnavailable.
func (s *Store) Get(ctx context.Context, namespace Namespace, name string) (string, error) {
	found, err := s.Lookup(ctx, namespace, name)
	return found.Value, err
}

// Lookup is Get with the site that the secret is bound to.
func (s *Store) Lookup(ctx context.Context, namespace Namespace, name string) (Secret, error) {
	raw, err := keyringGet(ctx, namespace, name)
	if err != nil {
		return Secret{}, err
	}
	var found Secret
	if json.Unmarshal([]byte(raw), &found) != nil || found.Version != 1 {
		return Secret{}, fmt.Errorf("the keyring's entry for %q is not one that this Pillion wrote; store it again with `pillion secret set`", name)
	}
	if namespace == Site {
		for _, notify := range s.onRead {
			notify(name, found.Value)
		}
	}
	return found, nil
}

// Set stores a value that is bound to no site.
func (s *Store) Set(ctx context.Context, namespace Namespace, name, value string) error {
	return s.Put(ctx, Entry{Namespace: namespace, Name: name}, value)
}

// CheckName reports a name that cannot be stored.
func CheckName(name string) error {
	if !validName().MatchString(name) {
		return fmt.Errorf("%.40q cannot name a secret; use up to 100 letters, digits, dots, dashes and underscores", name)
	}
	return nil
}

// Put stores a value as the entry describes, in place of any with that name.
func (s *Store) Put(ctx context.Context, entry Entry, value string) error {
	if err := CheckName(entry.Name); err != nil {
		return err
	}
	if value == "" {
		return errors.New("the secret is empty, so nothing was stored")
	}
	if len(value) > MaxBytes {
		return fmt.Errorf("the secret is over the limit of %d bytes, so nothing was stored", MaxBytes)
	}
	raw, err := json.Marshal(Secret{Version: 1, Value: value, Site: entry.Site})
	if err != nil {
		return err
	}
	if err := keyringSet(ctx, entry.Namespace, entry.Name, string(raw)); err != nil {
		return err
	}
	return s.reindex(entry, true)
}

// Delete removes a secret. The error wraps ErrNotFound if there was none.
func (s *Store) Delete(ctx context.Context, namespace Namespace, name string) error {
	err := keyringDelete(ctx, namespace, name)
	if err != nil && !errors.Is(err, ErrNotFound) {
		return err
	}
	return errors.Join(err, s.reindex(Entry{Namespace: namespace, Name: name}, false))
}

// Check reports a keyring that is missing or locked.
func (s *Store) Check(ctx context.Context) error {
	if _, err := keyringGet(ctx, Pairing, "-"); !errors.Is(err, ErrNotFound) {
		return err
	}
	return nil
}
