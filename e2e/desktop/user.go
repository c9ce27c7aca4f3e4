package desktop

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/pillion-mcp/pillion/extension"
	"github.com/pillion-mcp/pillion/internal/throwaway"
)

// Worker is the address of the extension's worker.
const Worker = extension.Origin + "/worker.js"

// LoopbackOnly are the browser flags that keep a test off the network.
func LoopbackOnly() []string {
	return []string{"--disable-quic", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1 , EXCLUDE localhost , EXCLUDE *.localhost"}
}

// User is the person at one browser. It works over the browser's own DevTools pipe, not through Pillion.
type User struct {
	*throwaway.Browser
	t testing.TB
}

// UserOf returns the person at a browser that the test has launched by itself.
func UserOf(t testing.TB, browser *throwaway.Browser) User { return User{browser, t} }

// StartBrowser starts the first browser, or starts it again on the same profile, and waits until it is connected.
func (d *Desktop) StartBrowser() User {
	d.t.Helper()
	user := d.StartProfile(d.Profile)
	last := len(d.browsers) - 1
	d.browsers[0], d.browsers[last] = d.browsers[last], d.browsers[0]
	return user
}

// StartProfile installs Pillion for a user data folder, starts a browser on it and waits until it is connected.
func (d *Desktop) StartProfile(folder string) User {
	d.t.Helper()
	if !slices.Contains(d.installed, folder) {
		d.MustRun("install", "--user-data-dir", folder, "--no-service", "--no-clients")
		d.installed = append(d.installed, folder)
	}
	// As on a real desktop, the browser does not inherit the shell's variables.
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "PILLION_HOME=") })
	if screen := d.options.Screen; screen != nil {
		env = append(env, screen.env...)
	}
	browser, err := throwaway.Launch(context.Background(), throwaway.Options{
		Profile: folder, Downloads: d.Files, Headless: os.Getenv("HEADED") == "" && d.options.Screen == nil, DeveloperMode: true,
		Extensions: append([]string{d.Home + "/extension"}, d.options.Extensions...),
		Flags:      append(LoopbackOnly(), d.options.BrowserFlags...),
		Env:        env,
	})
	check(d.t, err)
	d.browsers = append(slices.DeleteFunc(d.browsers, hasExited), browser)
	d.AwaitBrowsers(len(d.browsers))
	return User{browser, d.t}
}

func hasExited(browser *throwaway.Browser) bool {
	select {
	case <-browser.Exited():
		return true
	default:
		return false
	}
}

// User returns the person at the first browser.
func (d *Desktop) User() User {
	d.t.Helper()
	if len(d.browsers) == 0 {
		d.t.Fatal("this desktop has no browser")
	}
	return User{d.browsers[0], d.t}
}

// Value is the JSON of a script's result.
type Value struct {
	raw json.RawMessage
	t   testing.TB
}

// Into decodes the value.
func (v Value) Into(into any) {
	v.t.Helper()
	check(v.t, json.Unmarshal(v.raw, into))
}

// String returns a string as it is, and any other value as JSON.
func (v Value) String() string {
	var text string
	if json.Unmarshal(v.raw, &text) != nil || string(v.raw) == "null" {
		return string(v.raw)
	}
	return text
}

// Int returns a number.
func (v Value) Int() (number int) {
	v.t.Helper()
	v.Into(&number)
	return number
}

// Chrome awaits an expression in the extension's worker, where the chrome.* APIs are:
// Chrome(`chrome.tabs.get(%v)`, id). Each argument is put in as JSON.
func (u User) Chrome(expression string, args ...any) Value {
	u.t.Helper()
	return u.Eval(Worker, expression, args...)
}

// Eval awaits an expression in the page, frame or worker whose address contains urlPart, once there is one.
// It counts as a user's gesture. Each argument is put in for a %v as JSON.
func (u User) Eval(urlPart, expression string, args ...any) Value {
	u.t.Helper()
	if len(args) > 0 {
		quoted := make([]any, len(args))
		for i, arg := range args {
			raw, err := json.Marshal(arg)
			check(u.t, err)
			quoted[i] = string(raw)
		}
		expression = fmt.Sprintf(expression, quoted...)
	}
	var answer struct {
		Result           struct{ Value json.RawMessage }
		ExceptionDetails *struct{ Exception struct{ Description string } }
	}
	check(u.t, u.SendTo(urlPart, "Runtime.evaluate", Args{"expression": expression, "awaitPromise": true, "returnByValue": true, "userGesture": true}, &answer))
	if answer.ExceptionDetails != nil {
		u.t.Fatalf("%s threw %s", expression, answer.ExceptionDetails.Exception.Description)
	}
	if answer.Result.Value == nil {
		return Value{json.RawMessage("null"), u.t}
	}
	return Value{answer.Result.Value, u.t}
}

// SendTo sends one DevTools command to the target whose address contains urlPart, once there is one.
// It detaches afterwards, because an attached worker never goes idle.
func (u User) SendTo(urlPart, method string, params Args, out any) error {
	u.t.Helper()
	send, detach := u.attach(urlPart)
	defer detach()
	return send(method, params, out)
}

// sender sends commands to one target.
type sender func(method string, params Args, out any) error

func (u User) attach(urlPart string) (send sender, detach func()) {
	u.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), 2*Patience)
	var session struct{ SessionID string }
	Eventually(u.t, "a target at "+urlPart, func() bool {
		found := u.Find(urlPart)
		return len(found) > 0 && u.Send(ctx, "", "Target.attachToTarget", Args{"targetId": found[0].ID, "flatten": true}, &session) == nil
	})
	send = func(method string, params Args, out any) error {
		return u.Send(ctx, session.SessionID, method, params, out)
	}
	return send, func() {
		_ = u.Send(ctx, "", "Target.detachFromTarget", Args{"sessionId": session.SessionID}, nil)
		cancel()
	}
}

// Find lists the pages, frames and workers whose address contains urlPart.
func (u User) Find(urlPart string) []throwaway.Target {
	u.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	targets, err := u.Targets(ctx)
	check(u.t, err)
	return slices.DeleteFunc(targets, func(target throwaway.Target) bool { return !strings.Contains(target.URL, urlPart) })
}

// OpenTab opens a page in front, as the user would, waits until it has loaded and returns the tab's id.
func (u User) OpenTab(address string) int {
	u.t.Helper()
	id := u.Chrome(`chrome.tabs.create({url: %v}).then((tab) => tab.id)`, address).Int()
	Eventually(u.t, address+" to load", func() bool {
		return u.Chrome(`chrome.tabs.get(%v).then((tab) => tab.status)`, id).String() == "complete"
	})
	return id
}

// CloseTabs closes every tab whose address contains urlPart.
func (u User) CloseTabs(urlPart string) error {
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	targets, err := u.Targets(ctx)
	for _, target := range targets {
		if target.Type == "page" && strings.Contains(target.URL, urlPart) {
			err = errors.Join(err, u.Send(ctx, "", "Target.closeTarget", Args{"targetId": target.ID}, nil))
		}
	}
	return err
}

// RestartWorker stops the extension's worker, and waits for a new one. An open page of the extension starts it at once.
func (u User) RestartWorker() {
	u.t.Helper()
	worker := u.Find(Worker)[0].ID
	u.Chrome(`globalThis.isOld = true`)
	_ = u.Send(u.t.Context(), "", "Target.closeTarget", Args{"targetId": worker}, nil)
	Eventually(u.t, "a new worker", func() bool {
		var answer struct{ Result struct{ Type string } }
		return u.SendTo(Worker, "Runtime.evaluate", Args{"expression": "globalThis.isOld"}, &answer) == nil && answer.Result.Type == "undefined"
	})
}
