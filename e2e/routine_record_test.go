package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/pillion-mcp/pillion/e2e/desktop"
)

// person gives a page trusted input, key by key and at an element's place, as the browser's own window does.
type person struct {
	t    *testing.T
	user desktop.User
	site string
}

func (p person) send(method string, params desktop.Args) {
	p.t.Helper()
	if err := p.user.SendTo(p.site, method, params, nil); err != nil {
		p.t.Fatal(err)
	}
}

// click takes an expression for an element of the top document, and clicks near its top left corner.
func (p person) click(element string) {
	var at struct{ X, Y float64 }
	desktop.Eventually(p.t, element+" on a recorded page", func() bool {
		return p.user.Eval(p.site, `!!document.querySelector('pillion-recording') && document.readyState == 'complete' && !!`+element).String() == "true"
	})
	p.user.Eval(p.site, element+`.getBoundingClientRect().toJSON()`).Into(&at)
	for _, kind := range []string{"mouseMoved", "mousePressed", "mouseReleased"} {
		p.send("Input.dispatchMouseEvent", desktop.Args{"type": kind, "x": at.X + 8, "y": at.Y + 8, "button": "left", "clickCount": 1})
	}
}

func (p person) press(key, text string, code int) {
	p.send("Input.dispatchKeyEvent", desktop.Args{"type": "keyDown", "key": key, "text": text, "windowsVirtualKeyCode": code})
	p.send("Input.dispatchKeyEvent", desktop.Args{"type": "keyUp", "key": key, "windowsVirtualKeyCode": code})
}

func (p person) write(text string) {
	for _, letter := range strings.Split(text, "") {
		p.press(letter, letter, 0)
	}
}

func TestARoutineIsTaughtByShowingIt(t *testing.T) {
	d := desktop.New(t, desktop.Options{})
	site := desktop.NewSite(t)
	var redesigned atomic.Bool
	var entries atomic.Int32
	page := func(parts ...string) string {
		return site.Handle(func(w http.ResponseWriter, _ *http.Request) {
			html := strings.Join(parts, "")
			if redesigned.Load() {
				html = `<nav><a href="/">Home</a> <button>Help</button></nav><main style="margin:99px"><div>` + strings.ReplaceAll(html, "id=", "data-x=") + `</div></main>`
			}
			desktop.SendPage(w, html)
		})
	}
	saved := site.Handle(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			http.Redirect(w, r, fmt.Sprint(r.URL.Path, "?entry=", entries.Add(1)), http.StatusSeeOther)
			return
		}
		desktop.SendPage(w, "<h1>Saved</h1>")
	})
	editor := desktop.OnHost("localhost", site.Page(`<body style="margin:0"><textarea aria-label="Body" oninput="parent.postMessage(this.value, '*')"></textarea>`))
	form := page(`<script>onmessage = (event) => window.body = event.data</script><form method=post action="`+saved+`"
		onsubmit="say([subject.value, mood.value, star.checked, window.body].join('/'))">`,
		`<label>Subject <input id=s name=subject></label><label>Mood <select id=m name=mood><option>Fine<option>Glad<option>Tired</select></label>`,
		`<label><input type=checkbox id=c name=star> Starred</label><iframe title="Editor" src="`+editor+`"></iframe><button id=b>Add entry</button></form>`)
	list := page(`<ul><li><b>Work</b> <a href="/">Write</a><li><b>Home</b> <a id=w href="` + form + `">Write</a></ul>`)
	user := d.User()
	user.OpenTab(list)
	me := person{t, user, site.URL}

	panel := user.Panel()
	panel.Fill("Name", "add-entry")
	panel.Shows("Recording")
	me.click("$('w')")
	me.click("$('s')")
	me.write("Monx")
	me.press("Backspace", "", 8)
	me.press("Tab", "", 9)
	me.press("ArrowDown", "", 40)
	me.press("ArrowDown", "", 40)
	me.click("$('c').parentElement")
	me.click("document.querySelector('iframe')")
	me.write("Rain")
	me.click("$('b')")
	site.Heard("Mon/Tired/true/Rain")
	desktop.Eventually(t, "the saved entry", func() bool { return len(user.Find("entry=1")) > 0 })
	panel.Click("Stop recording")
	panel.Shows(`Saved add-entry\(body\?, mood\?, subject\?\)`, `body\s+mood\s+subject\s+Run`)
	keepPictures(t, panel, "recorded")
	panel.Close()
	desktop.Eventually(t, "the tab's mark to go", func() bool {
		return user.Eval(site.URL, `!document.querySelector('pillion-recording')`).String() == "true"
	})

	redesigned.Store(true)
	d.MustRun("routine", "run", "add-entry", "--set", "subject=Tue", "--set", "mood=Glad", "--set", "body=Sun").Match("entry=2")
	site.Heard("Tue/Glad/true/Sun")

	t.Run("a password is never stored, and the command line records too", func(t *testing.T) {
		_ = user.CloseTabs(site.URL)
		user.OpenTab(site.Page(`<form action="/results"><label>Password <input id=p name=q type=password></label></form>`))
		record := d.Command("routine", "record", "sign-in")
		var printed strings.Builder
		record.Stdout = &printed
		if err := record.Start(); err != nil {
			t.Fatal(err)
		}
		me.click("$('p')")
		me.write("Dummy-Pw-7731")
		me.press("Enter", "\r", 13)
		desktop.Eventually(t, "the next page", func() bool { return len(user.Find("/results")) > 0 })
		_ = user.CloseTabs(site.URL)
		if err := record.Wait(); err != nil || !strings.Contains(printed.String(), "pillion secret set 127-0-0-1-password --site 127.0.0.1") {
			t.Fatalf("%v: %s", err, printed.String())
		}
		d.For(t).MustRun("routine", "show", "sign-in").Match(`\{\{secret:127-0-0-1-password\}\}`, `press\('Enter'\)`)
		if code := d.ReadFile("routines/sign-in.js"); strings.Contains(code, "7731") {
			t.Errorf("the password is in:\n%s", code)
		}
	})
}
