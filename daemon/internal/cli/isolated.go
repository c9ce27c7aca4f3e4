package cli

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
	"github.com/pillion-mcp/pillion/internal/throwaway"
)

// linkWait is how long the extension of a new browser may take to connect.
const linkWait = 30 * time.Second

// isolation is a private daemon inside this process, with a throwaway browser.
type isolation struct {
	home     config.Home
	client   *control.Client
	headless bool
	life     context.Context
	end      func()
	// awaitDaemon returns once the daemon answers, or says why it never will.
	awaitDaemon func() error
	stopped     chan struct{}
	remove      func()
	mu          sync.Mutex
	browser     *throwaway.Browser
}

// isolate starts the daemon, without waiting for it. Its data goes in dir, or with "" in a temporary folder.
// It takes its settings from the folder named, or with "" has the default ones.
func isolate(ctx context.Context, dir, settings string, headless bool) (_ *isolation, err error) {
	i := &isolation{headless: headless || !throwaway.HasDisplay(), stopped: make(chan struct{}), remove: func() {}}
	if dir == "" {
		if dir, i.remove, err = throwaway.Folder(); err != nil {
			return nil, err
		}
	}
	if i.home, err = config.HomeAt(dir); err != nil {
		return nil, err
	}
	if settings != "" {
		i.home.Settings = settings
	}
	i.client = control.NewClient(i.home)
	i.life, i.end = context.WithCancel(ctx)
	started := make(chan error, 2)
	i.awaitDaemon = sync.OnceValue(func() error { return <-started })
	go func() {
		defer close(i.stopped)
		started <- (&daemon{home: i.home, isolated: true}).run(i.life, func() { started <- nil })
	}()
	return i, nil
}

// ready returns once the browser is connected. It opens the browser again if it has crashed or was closed.
func (i *isolation) ready(context.Context) error {
	if err := i.awaitDaemon(); err != nil {
		return err
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.browser != nil {
		select {
		case <-i.browser.Exited():
		default:
			return nil
		}
	}
	if err := i.life.Err(); err != nil {
		return err
	}
	profile := i.home.Path("profile")
	if err := prepareBrowser(i.home, profile); err != nil {
		return err
	}
	browser, err := throwaway.Launch(i.life, throwaway.Options{
		Profile: profile, Downloads: i.home.Output(), Headless: i.headless, Extensions: []string{i.home.Extension()},
	})
	if err != nil {
		return err
	}
	if err := i.awaitLink(); err != nil {
		browser.Kill()
		return err
	}
	i.browser = browser
	return nil
}

func (i *isolation) awaitLink() (err error) {
	ctx, cancel := context.WithTimeout(i.life, linkWait)
	defer cancel()
	for status := (control.Status{}); len(status.Browsers) == 0 && err == nil; {
		status, err = control.Watch.Call(ctx, i.client, status.Revision)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("the throwaway browser's extension did not connect within %s; set PILLION_BROWSER to a Chrome or Chromium that allows native messaging (Snap and Flatpak ones do not)", linkWait)
	}
	return err
}

// close ends the browser and the daemon, and removes their files.
func (i *isolation) close() {
	i.end()
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.browser != nil {
		i.browser.Kill()
	}
	<-i.stopped
	i.remove()
}
