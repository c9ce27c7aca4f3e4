package settingspage

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/safety/secrets"
	"github.com/pillion-mcp/pillion/protocol"
)

// listSecrets reads the list of names, and never the keyring.
func (p *Page) listSecrets() (all []protocol.SettingsSecret, err error) {
	entries, err := p.Secrets.List()
	for _, entry := range entries {
		if entry.Namespace != secrets.Pairing {
			all = append(all, protocol.SettingsSecret{SecretName: protocol.SecretName{Name: entry.Name, IsModelKey: entry.Namespace == secrets.Model}, Use: entry.Use()})
		}
	}
	return all, err
}

func (p *Page) storeSecret(ctx context.Context, secret protocol.NewSecret) (string, error) {
	entry, ok := secrets.NewEntry(strings.TrimSpace(secret.Name), strings.TrimSpace(secret.Site), secret.IsModelKey)
	if !ok {
		return "", fmt.Errorf("%.80q is not a site; write it like bank.example", secret.Site)
	}
	// A pasted key often brings a space, but a password may really have one.
	if entry.Namespace == secrets.Model {
		secret.Value = strings.TrimSpace(secret.Value)
	}
	if err := p.Secrets.Put(ctx, entry, secret.Value); err != nil {
		return "", err
	}
	p.record("Store the secret %s", entry.Name)
	return fmt.Sprintf("Stored %s: %s.", entry.Name, entry.Use()), nil
}

func (p *Page) deleteSecret(ctx context.Context, secret protocol.SecretName) (string, error) {
	namespace := secrets.Site
	if secret.IsModelKey {
		namespace = secrets.Model
	}
	// A secret that has left the keyring by other means is still taken off the list.
	if err := p.Secrets.Delete(ctx, namespace, secret.Name); errors.Is(err, secrets.ErrNotFound) {
		return "It was not in the keyring any more.", nil
	} else if err != nil {
		return "", err
	}
	p.record("Delete the secret %s", secret.Name)
	return "Deleted " + secret.Name + ".", nil
}
