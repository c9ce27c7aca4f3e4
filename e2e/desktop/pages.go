package desktop

import (
	"context"
	"encoding/base64"
	"fmt"
	"regexp"
	"time"
	"unicode/utf8"

	"github.com/pillion-mcp/pillion/extension"
)

// Page is one of the extension's own pages, used with a real mouse and keyboard.
type Page struct {
	User
	url string
}

// Popup opens the toolbar popup over the tab in front.
func (u User) Popup() Page {
	u.t.Helper()
	u.Chrome(`chrome.windows.getAll({windowTypes: ['normal']}).then(async ([{id}]) => {
		await chrome.windows.update(id, {focused: true});
		await chrome.action.openPopup({windowId: id});
	})`)
	return Page{u, extension.Origin + "/popup.html"}
}

// Panel opens the side panel in the first window, as the popup's button does, and waits until it is connected.
func (u User) Panel() Page {
	u.t.Helper()
	popup, panel := u.Popup(), Page{u, extension.Origin + "/panel.html"}
	popup.Click("Open the side panel")
	panel.Shows(`(?i)Task for your own model`)
	popup.Close()
	return panel
}

// ApprovalWindow is the window that the extension opens by itself.
func (u User) ApprovalWindow() Page { return Page{u, extension.Origin + "/approval.html"} }

// Eval awaits an expression in the page.
func (p Page) Eval(expression string, args ...any) Value {
	p.t.Helper()
	return p.User.Eval(p.url, expression, args...)
}

// Text is what the page shows.
func (p Page) Text() string {
	p.t.Helper()
	return p.Eval(`document.body?.innerText ?? ''`).String()
}

// Shows waits until the page's text matches each regular expression.
func (p Page) Shows(patterns ...string) {
	p.t.Helper()
	for _, pattern := range patterns {
		wanted := regexp.MustCompile(pattern)
		for deadline := time.Now().Add(Patience); !wanted.MatchString(p.Text()); time.Sleep(20 * time.Millisecond) {
			if time.Now().After(deadline) {
				p.t.Fatalf("%s never showed %#q, but:\n%s", p.url, pattern, p.Text())
			}
		}
	}
}

// Click waits for an enabled control whose text or label starts with name, and clicks it. If the control moves from under
// the pointer, the click is stopped and made again.
func (p Page) Click(name string) {
	p.t.Helper()
	Eventually(p.t, fmt.Sprintf("the control %q", name), func() bool {
		var at []float64
		p.Eval(`(async () => {
			const control = [...document.querySelectorAll('button:enabled, input, textarea')]
				.find((c) => c.checkVisibility() && [(c.labels[0] ?? c).textContent.trim(), c.ariaLabel].some((text) => text?.startsWith(%v)));
			if (!control) return null;
			const centre = () => { const box = control.getBoundingClientRect(); return [box.x + box.width / 2, box.y + box.height / 2] };
			control.scrollIntoView({block: 'nearest'});
			const before = centre();
			await new Promise((done) => setTimeout(done, 50));
			if (String(before) !== String(centre()) || !control.contains(document.elementFromPoint(...before))) return null;
			const aim = new AbortController();
			let missed = true;
			addEventListener('click', (event) => {
				missed = !control.contains(event.target);
				if (missed) { event.preventDefault(); event.stopImmediatePropagation() }
			}, {capture: true, once: true, signal: aim.signal});
			window.clickMissed = () => { aim.abort(); return missed };
			return before;
		})()`, name).Into(&at)
		if at == nil {
			return false
		}
		send, detach := p.attach(p.url)
		defer detach()
		send.click(at[0], at[1])
		var missed struct{ Result struct{ Value any } }
		// A page that has closed or reloaded took the click.
		_ = send("Runtime.evaluate", Args{"expression": "window.clickMissed?.()"}, &missed)
		return missed.Result.Value != true
	})
}

// ClickAt clicks a point of the viewport.
func (p Page) ClickAt(x, y float64) {
	send, detach := p.attach(p.url)
	defer detach()
	send.click(x, y)
}

func (send sender) click(x, y float64) {
	for _, kind := range []string{"mousePressed", "mouseReleased"} {
		// The click may close the page before it is acknowledged.
		_ = send("Input.dispatchMouseEvent", Args{"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1}, nil)
	}
}

// Press presses keys: single characters, "Tab" or "Enter".
func (p Page) Press(keys ...string) {
	p.t.Helper()
	for _, key := range keys {
		event := Args{"type": "keyDown", "key": key, "windowsVirtualKeyCode": map[string]int{"Tab": 9, "Enter": 13, " ": 32}[key]}
		if utf8.RuneCountInString(key) == 1 {
			event["text"] = key
		} else if key == "Enter" {
			event["text"] = "\r"
		}
		check(p.t, p.SendTo(p.url, "Input.dispatchKeyEvent", event, nil))
		event["type"], event["text"] = "keyUp", ""
		check(p.t, p.SendTo(p.url, "Input.dispatchKeyEvent", event, nil))
	}
}

// Fill replaces the text of the field with that label, and presses Enter.
func (p Page) Fill(label, text string) {
	p.t.Helper()
	p.Click(label)
	p.Eval(`document.activeElement.select()`)
	check(p.t, p.SendTo(p.url, "Input.insertText", Args{"text": text}, nil))
	p.Press("Enter")
}

// Screenshot returns a PNG of the page in the "light" or "dark" theme.
func (p Page) Screenshot(theme string) []byte {
	p.t.Helper()
	p.Eval(`document.documentElement.style.colorScheme = %v`, theme)
	var shot struct{ Data string }
	check(p.t, p.SendTo(p.url, "Page.captureScreenshot", Args{}, &shot))
	picture, err := base64.StdEncoding.DecodeString(shot.Data)
	check(p.t, err)
	return picture
}

// AwaitClosed waits until the page is gone.
func (p Page) AwaitClosed() {
	p.t.Helper()
	Eventually(p.t, p.url+" to close", func() bool { return len(p.Find(p.url)) == 0 })
}

// Close closes the page.
func (p Page) Close() {
	p.t.Helper()
	// A popup may have closed by itself.
	for _, target := range p.Find(p.url) {
		_ = p.Send(context.Background(), "", "Target.closeTarget", Args{"targetId": target.ID}, nil)
	}
	p.AwaitClosed()
}

// Page is the web page whose address has urlPart in it.
func (u User) Page(urlPart string) Page { return Page{u, urlPart} }
