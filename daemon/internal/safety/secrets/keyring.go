package secrets

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"time"

	"github.com/zalando/go-keyring"
)

// keyringTimeout bounds each use of the keyring: go-keyring waits for ever on a locked one.
const keyringTimeout = 3 * time.Second

func service(namespace Namespace) string { return "pillion/" + string(namespace) }

func keyringGet(ctx context.Context, namespace Namespace, name string) (string, error) {
	return withTimeout(ctx, name, func() (string, error) { return keyring.Get(service(namespace), name) })
}

func keyringSet(ctx context.Context, namespace Namespace, name, value string) error {
	_, err := withTimeout(ctx, name, func() (string, error) { return "", keyring.Set(service(namespace), name, value) })
	return err
}

func keyringDelete(ctx context.Context, namespace Namespace, name string) error {
	_, err := withTimeout(ctx, name, func() (string, error) { return "", keyring.Delete(service(namespace), name) })
	return err
}

func withTimeout(ctx context.Context, name string, use func() (string, error)) (string, error) {
	if lacksSessionBus() {
		return "", explain(name, errors.New("there is no D-Bus session"))
	}
	type answer struct {
		value string
		err   error
	}
	done := make(chan answer, 1)
	go func() {
		value, err := use()
		done <- answer{value, err}
	}()
	select {
	case got := <-done:
		return got.value, explain(name, got.err)
	case <-time.After(keyringTimeout):
		return "", fmt.Errorf("%w: it did not answer in %v, so it is probably locked; unlock it and try again", ErrUnavailable, keyringTimeout)
	case <-ctx.Done():
		return "", fmt.Errorf("%w: %w", ErrUnavailable, ctx.Err())
	}
}

// lacksSessionBus looks where the D-Bus library does. Finding no bus, that would start one and leave it running.
func lacksSessionBus() bool {
	if runtime.GOOS != "linux" || os.Getenv("DBUS_SESSION_BUS_ADDRESS") != "" {
		return false
	}
	_, err := os.Stat(fmt.Sprintf("/run/user/%d/bus", os.Getuid()))
	return err != nil
}

func explain(name string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, keyring.ErrNotFound):
		return fmt.Errorf("%w: %.100q", ErrNotFound, name)
	case errors.Is(err, keyring.ErrSetDataTooBig):
		return errors.New("the secret is too long for this system's keyring, so nothing was stored")
	case runtime.GOOS == "linux":
		return fmt.Errorf("%w (%w); it is locked or missing, so unlock it, or start GNOME Keyring, KWallet or KeePassXC in your desktop session", ErrUnavailable, err)
	default:
		return fmt.Errorf("%w (%w); unlock it and try again", ErrUnavailable, err)
	}
}
