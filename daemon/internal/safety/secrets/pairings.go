package secrets

import (
	"context"
	"errors"
	"slices"
)

// Pairings keeps the keys of the browser profiles that were connected with `pillion pair`.
type Pairings struct{ store *Store }

// Pairings returns the store's pairing keys.
func (s *Store) Pairings() Pairings { return Pairings{s} }

// Profiles lists the ids of the paired profiles, without opening the keyring.
func (p Pairings) Profiles() (ids []string) {
	entries, _ := p.store.List()
	for _, entry := range entries {
		if entry.Namespace == Pairing {
			ids = append(ids, entry.Name)
		}
	}
	return ids
}

// Key checks the list first, so that an unknown profile cannot make the keyring ask for its password.
func (p Pairings) Key(profileID string) (string, error) {
	if !slices.Contains(p.Profiles(), profileID) {
		return "", errors.New("this profile is not paired; run `pillion pair`")
	}
	return p.store.Get(context.Background(), Pairing, profileID)
}

// SetKey stores a profile's key.
func (p Pairings) SetKey(profileID, key string) error {
	return p.store.Set(context.Background(), Pairing, profileID, key)
}

// DeleteAll forgets every pairing, and returns how many it deleted.
func (p Pairings) DeleteAll(ctx context.Context) (count int, err error) {
	for _, id := range p.Profiles() {
		if err := p.store.Delete(ctx, Pairing, id); err != nil {
			return count, err
		}
		count++
	}
	return count, nil
}
