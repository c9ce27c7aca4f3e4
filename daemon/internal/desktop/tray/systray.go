//go:build !darwin || cgo

package tray

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync/atomic"
	"time"

	"fyne.io/systray"
	"github.com/godbus/dbus/v5"

	"github.com/pillion-mcp/pillion/internal/icon"
	"github.com/pillion-mcp/pillion/protocol"
)

// Supported is false in a build that has no tray.
const Supported = true

const iconWait = 10 * time.Second

// Run shows the icon until ctx ends or the user quits. It must be called on the main goroutine.
func (t *Tray) Run(ctx context.Context) error {
	if runtime.GOOS == "linux" && !hasSessionBus() {
		return errors.New("there is no D-Bus session, so there is no tray; the extension's popup and `pillion status` show the same")
	}
	release, err := lockInstance(t.Home)
	if err != nil {
		return err
	}
	defer release()
	// If Windows refuses the icon, the library only logs, and never calls back.
	watchdog := time.AfterFunc(iconWait, loopEnder())
	var shown atomic.Bool
	// The library serves no menu until this callback has returned.
	systray.Run(func() {
		watchdog.Stop()
		shown.Store(true)
		go func() {
			defer systray.Quit()
			t.show(ctx)
		}()
	}, nil)
	if !shown.Load() {
		return ErrNoIcon
	}
	return nil
}

// hasSessionBus asks first, because without a bus the library only logs, or starts a new bus that no desktop is connected to.
func hasSessionBus() bool {
	bus, err := dbus.SessionBusPrivateNoAutoStartup()
	return err == nil && bus.Close() == nil
}

func (t *Tray) show(ctx context.Context) {
	ctx, quit := context.WithCancel(ctx)
	defer quit()
	panels := make(chan protocol.Panel)
	go t.follow(ctx, panels)
	view := view{outcomes: make(chan error), icon: -1}
	if runtime.GOOS == "linux" { // Elsewhere the title takes room beside the icon.
		systray.SetTitle("Pillion")
	}
	var now state
	for {
		select {
		case now.Panel = <-panels:
		case err := <-view.outcomes:
			if now.failure = ""; err != nil {
				now.failure = err.Error()
			}
		case <-ctx.Done():
			return
		}
		view.draw(ctx, now, t.menu(now, quit))
	}
}

// view is what the tray shows now.
type view struct {
	icon     icon.Variant
	drawn    string
	headline *systray.MenuItem
	outcomes chan error
}

// draw rebuilds the menu only when it reads differently, since that closes it under the pointer. Items are
// never reused, so a click cannot land on another approval than the one that was read.
func (v *view) draw(ctx context.Context, now state, items []item) {
	look, status := now.icon()
	drawn := menuText(items)
	for _, approval := range now.Approvals {
		drawn += approval.ID
	}
	if drawn != v.drawn {
		v.drawn = drawn
		systray.ResetMenu()
		v.headline = systray.AddMenuItem(status, "")
		v.headline.Disable()
		v.add(ctx, items, systray.AddMenuItem, systray.AddSeparator)
	}
	v.headline.SetTitle(status)
	systray.SetTooltip(fmt.Sprintf("Pillion: %s", status))
	if look == v.icon {
		return
	}
	if v.icon = look; runtime.GOOS == "windows" {
		systray.SetIcon(icon.ICO(32, look))
	} else {
		systray.SetIcon(icon.PNG(44, look))
	}
}

func (v *view) add(ctx context.Context, items []item, addItem func(title, tooltip string) *systray.MenuItem, addSeparator func()) {
	for _, it := range items {
		if it.title == "" {
			addSeparator()
			continue
		}
		added := addItem(escapeMnemonics(it.title), "")
		v.add(ctx, it.children, added.AddSubMenuItem, added.AddSeparator)
		if it.do != nil {
			go v.listen(ctx, added, it.do)
		} else if len(it.children) == 0 {
			added.Disable()
		}
	}
}

// listen ends when the item is removed, which closes its channel.
func (v *view) listen(ctx context.Context, menuItem *systray.MenuItem, do func(context.Context) error) {
	for range menuItem.ClickedCh {
		select {
		case v.outcomes <- do(ctx):
		case <-ctx.Done():
		}
	}
}

// escapeMnemonics doubles the character that would otherwise mark a keyboard shortcut.
func escapeMnemonics(title string) string {
	switch runtime.GOOS {
	case "windows":
		return strings.ReplaceAll(title, "&", "&&")
	case "darwin":
		return title
	}
	return strings.ReplaceAll(title, "_", "__")
}
