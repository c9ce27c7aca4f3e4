// Package isolated runs a private daemon inside this process, with a throwaway browser. It serves
// `pillion demo`, `pillion plugin test` and --isolated.
package isolated

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/server"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
	"github.com/pillion-mcp/pillion/extension"
	"github.com/pillion-mcp/pillion/internal/throwaway"
)

// connectTimeout is how long the extension of a new browser may take to connect.
const connectTimeout = 30 * time.Second

// Options describe a private daemon.
type Options struct {
	// Data is the daemon's folder, which the caller removes. With "" it is a temporary one.
	Data string
	// Settings is the folder of config.toml. With "" it is Data.
	Settings string
	Headless bool
}

// Daemon is a private daemon and its browser.
type Daemon struct {
	Home   config.Home
	Client *control.Client
	// Headless is true when the browser has no window, by choice or for lack of a display.
	Headless bool
	// AwaitStart returns once the daemon answers, or says why it never will.
	AwaitStart func() error

	ctx        context.Context
	cancel     context.CancelFunc
	stopped    chan struct{}
	removeData func()
	browserKey string
	mu         sync.Mutex
	browser    *throwaway.Browser
}

// Start starts the daemon, without waiting for it. The browser opens when it is first asked for.
func Start(ctx context.Context, options Options) (_ *Daemon, err error) {
	removeData := func() {}
	if options.Data == "" {
		if options.Data, removeData, err = throwaway.Folder(); err != nil {
			return nil, err
		}
	}
	home, err := config.HomeAt(options.Data)
	if err != nil {
		return nil, err
	}
	home.Settings = cmp.Or(options.Settings, home.Settings)
	ctx, cancel := context.WithCancel(ctx)
	started, stopped := make(chan error, 1), make(chan struct{})
	browserKey := rand.Text()
	go func() {
		defer close(stopped)
		daemon, err := server.New(ctx, server.Config{Home: home, Isolated: true, BrowserKey: browserKey})
		if started <- err; err == nil {
			daemon.Run()
		}
	}()
	return &Daemon{
		Home: home, Client: control.NewClient(home), Headless: options.Headless || !throwaway.HasDisplay(),
		AwaitStart: sync.OnceValue(func() error { return <-started }), ctx: ctx, cancel: cancel, stopped: stopped, removeData: removeData,
		browserKey: browserKey,
	}, nil
}

// Browser returns the browser once its extension is connected. It opens it again if it has crashed or was closed.
func (d *Daemon) Browser() (*throwaway.Browser, error) {
	if err := d.AwaitStart(); err != nil {
		return nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.browser != nil {
		select {
		case <-d.browser.Exited():
		default:
			return d.browser, nil
		}
	}
	if err := d.ctx.Err(); err != nil {
		return nil, err
	}
	status, err := control.GetStatus.Call(d.ctx, d.Client, control.None{})
	if err != nil {
		return nil, err
	}
	// A native host cannot introduce this browser: on Windows, all profiles share one registration with the user's own.
	folder := d.Home.Path("throwaway-extension")
	if err := extension.WriteBound(folder, extension.Daemon{Port: status.Port, Key: d.browserKey}); err != nil {
		return nil, err
	}
	browser, err := throwaway.Launch(d.ctx, throwaway.Options{
		Profile: d.Home.Path("profile"), Downloads: d.Home.Output(), Headless: d.Headless, Extensions: []string{folder},
	})
	if err != nil {
		return nil, err
	}
	if _, err := d.Client.AwaitBrowser(d.ctx, connectTimeout); err != nil {
		browser.Kill()
		if errors.Is(err, context.DeadlineExceeded) {
			err = fmt.Errorf("the throwaway browser's extension did not connect within %s; set PILLION_BROWSER to a Chrome or Chromium whose policies allow unpacked extensions", connectTimeout)
		}
		return nil, err
	}
	d.browser = browser
	return browser, nil
}

// Close ends the browser and the daemon, and removes their temporary folder.
func (d *Daemon) Close() {
	d.cancel()
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.browser != nil {
		d.browser.Kill()
	}
	<-d.stopped
	d.removeData()
}
