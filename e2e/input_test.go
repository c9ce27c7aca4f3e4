package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pillion-mcp/pillion/e2e/desktop"
)

func TestClicksReachAwkwardElements(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	const far = `<div style="height:900px"></div><button onclick="say('%s')">Go</button>`
	framed := func(name, style string) string {
		return fmt.Sprintf(`<iframe style="%s" src="%s"></iframe>`, style, desktop.OnHost("localhost", agent.Site.Page(fmt.Sprintf(far, name))))
	}
	for name, page := range map[string]string{
		"sticky":   `<header style="position:sticky;top:0;height:70vh;background:#eee"></header>` + fmt.Sprintf(far, "sticky") + `<div style="height:2000px"></div>`,
		"pane":     `<div style="height:100px;overflow:auto">` + fmt.Sprintf(far, "pane") + `</div>`,
		"listener": `<div id="d">Go</div><script>$('d').addEventListener('click', () => say('listener'))</script>`,
		"closed":   `<div id="d"></div><script>const r = $('d').attachShadow({ mode: 'closed' }); r.innerHTML = '<p>Go</p>'; r.firstChild.addEventListener('click', () => say('closed'))</script>`,
		"label":    `<label><input type="checkbox" hidden onchange="say('label')">Go</label>`,
		"card":     `<div aria-label="Go" style="cursor:pointer;display:grid;place-items:center;height:90px" onclick="say(event.target === this ? 'card' : 'its button')"><button>Delete</button></div>`,
		"scrolled": `<div style="height:2000px"></div>` + framed("scrolled", "border:9px solid;padding:20px"),
		"turned":   framed("turned", "margin:150px;transform:rotate(25deg) scale(0.7)"),
		"srcdoc":   `<iframe srcdoc="<button onclick=&quot;navigator.sendBeacon('/say', 'srcdoc')&quot;>Go</button>"></iframe>`,
		"shadowed": `<div><template shadowrootmode="closed">` + framed("shadowed", "") + `</template></div>`,
	} {
		t.Log(name)
		agent.Must("browser_click", at(agent.Open(page).Ref(`"Go"`)))
		agent.Site.Heard(name)
	}
}

func TestTargetStrategies(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	inner := desktop.OnHost("localhost", agent.Site.Page(`<button style="position:fixed;inset:0;width:100%" onclick="say('framed')">Framed</button>`))
	agent.Open(`<p>Save your work</p><button onclick="say('save')"><b>Sa</b>ve</button><button onclick="say('draft')">Save draft</button>
		<button hidden>Save</button><iframe style="position:fixed;left:300px;top:300px" src="` + inner + `"></iframe>`)
	for _, target := range []string{"text:save", `role:button[name="Save"]`, "xpath://button[1]", "point:400,350", "text:Framed"} {
		agent.Must("browser_click", at(target))
	}
	agent.Site.HeardOnly("save", "save", "save", "framed", "framed")
}

func TestTypingIntoEveryKindOfField(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	for _, c := range []struct{ field, text, want string }{
		{`<input value="old">`, "naïve 👋", `It holds "naïve 👋"`},
		{`<input value="old">`, "", `It holds ""`},
		{`<textarea>old</textarea>`, "a\n\tb", `It holds "a\\n b"`},
		{`<input maxlength="3">`, "12345", `Warning: the field holds "123"`},
		{`<input type="number">`, "1.5", `It holds "1.5"`},
		{`<input type="number">`, "many", `takes a number`},
		{`<input type="date">`, "2027-02-30", `takes YYYY-MM-DD`},
		{`<input type="time">`, "18:05", `It holds "18:05"`},
		{`<input type="range" max="10">`, "50", `Warning: the field holds "10"`},
		{`<input type="color">`, "#FF8800", `It holds "#ff8800"`},
		{`<p role="slider" tabindex="0" aria-valuenow="10" onkeydown="this.ariaValueNow -= event.key === 'ArrowLeft' ? 5 : -5">Volume</p>`, "35", `It holds "35"`},
		{`<input readonly>`, "x", `read-only`},
		{`<input onfocus="this.blur()">`, "x", `did not take the focus`},
		{`<input onbeforeinput="return event.data?.length < 2">`, "one by one", `It holds "one by one"`},
		{`<input onbeforeinput="return false" onpaste="value = event.clipboardData.getData('text/plain'); return false">`, "03/14/2027", `It holds "03/14/2027"`},
		{`<div contenteditable onpaste="innerText = textContent + event.clipboardData.getData('text/plain'); return false">old</div>`, "two\nlines", `It holds "two\\nlines"`},
		{`<div contenteditable onpaste="outerHTML = '<p>pasted</p>'; return false"></div>`, "two\nlines", `not verified`},
		{`<input>`, "two\nlines\n", `holds "two lines"`},
		{`<div contenteditable onkeydown="event.key === 'Enter' && say('sent')">old</div>`, "two\nlines", `It holds "two\\nlines"`},
		{`<input type="password">`, "hunter2hunter2", `It holds "••••"`},
	} {
		agent.Open(`<form onsubmit="say('sent'); return false">` + c.field + `</form>`)
		agent.Call("browser_type", desktop.Args{"target": "form > *", "text": c.text}).Match(c.want)
	}
	agent.Open(strings.Repeat(`<input maxlength="1" aria-label="Digit" oninput="nextElementSibling?.focus()">`, 4))
	agent.Type(`"Digit"`, "2468").Match(`It holds "2468"`)
	agent.Open(strings.Repeat(`<input size="1" aria-label="OTP" oninput="nextElementSibling?.focus()">`, 4))
	agent.Type(`"OTP"`, "1357").Match(`It holds "••••"`).Lacks(`Warning`)
	agent.Open(`<input role="spinbutton" aria-label="Seats" aria-valuemax="50">`)
	agent.Type(`"Seats"`, "70").Match(`Invalid: .* no more than 50`)
	agent.Type(`"Seats"`, "50").Lacks(`Invalid`)
	agent.Open(`<p role="gridcell" tabindex="0" onfocus="innerHTML = '<input value=22>'; firstChild.focus()" onkeyup="if (event.key === 'Enter') this.append('Kept')">22</p>`)
	agent.Must("browser_type", desktop.Args{"target": "p", "text": "88", "submit": true}).Match(`It holds "88". Then pressed Enter`, `Kept`)
	agent.Open(`<iframe srcdoc="<body contenteditable>old</body>"></iframe>`)
	agent.Type(`textbox`, "framed editor").Match(`It holds "framed editor"`)
	agent.Open(`<form onsubmit="say('sent'); return false"><input maxlength="3"></form>`)
	agent.Must("browser_type", desktop.Args{"target": "input", "text": "12345", "submit": true}).Match(`Enter was not pressed`)
	agent.Site.HeardOnly()
}

func TestARangeInputEndsWithARealKey(t *testing.T) {
	for _, c := range []struct{ name, attributes, value, heard string }{
		{"up", `step="5" onkeyup="say('kept ' + value)"`, "80", "kept 80"},
		{"down to its end", `min="10" onkeyup="say('kept ' + value)"`, "10", "kept 10"},
		{"right to left", `dir="rtl" max="1" step="0.1" value="0.2" onkeyup="say('kept ' + value)"`, "0.3", "kept 0.3"},
		{"with one change event", `onchange="say(value)"`, "20", "20"},
		{"with no steps", `step="any" onchange="say(value)"`, "20.5", "20.5"},
		{"that refuses keys", `onkeydown="return false" onchange="say(value)"`, "70", "70"},
	} {
		t.Run(c.name, func(t *testing.T) {
			agent := desktop.Shared(t).Agent(t)
			agent.Open(`<input type="range" ` + c.attributes + `>`)
			agent.Must("browser_type", desktop.Args{"target": "input", "text": c.value}).Match(`It holds "` + c.value + `"`)
			agent.Site.HeardOnly(c.heard)
		})
	}
	t.Run("that sends its form", func(t *testing.T) {
		agent := desktop.Shared(t).Agent(t)
		agent.Open(`<form action="` + agent.Site.Page(`<h1>Filtered</h1>`) + `"><input type="range" name="most" onchange="form.submit()"></form>`)
		agent.Must("browser_type", desktop.Args{"target": "input", "text": "20"}).Match(`most=20`, `Filtered`)
	})
}

func TestKeys(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	agent.Open(`<form onsubmit="say('sent ' + $('a').value); return false"><input id="a" aria-label="First"><button>Next</button></form>`)
	agent.Type(`"First"`, "words")
	press := func(key string) desktop.Reply { return agent.Call("browser_press_key", desktop.Args{"key": key}) }
	press("ControlOrMeta+a")
	press("Shift+x").Match(`\+ textbox "First".*: X`)
	press("Tab").Match(`The focus is now on button "Next"`)
	press("Enter")
	agent.Site.Heard("sent X")
	press("Hyper+Q").Match(`"Hyper" is no modifier`)
}

func TestFillFormSaysHowFarItGot(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	agent.Open(`<input id="n" aria-label="Name"><input id="c" type="checkbox" aria-label="Locked" onclick="return false">
		<select id="s" multiple aria-label="Tags"><option>a<option>b<option disabled>c</select>`)
	agent.Refused("browser_fill_form", desktop.Args{"fields": []desktop.Args{
		{"target": "#n", "value": 120}, {"target": "#c", "value": true}, {"target": "#s", "value": "c"}, {"target": "#n", "value": "never"},
	}}).Match(`Filled textbox "Name".* holds "120"`, `Warning: checkbox "Locked".*holds "false"`, `Stopped at field 3 of 4.*"c" is disabled`)
	choose(agent, `"Tags"`, "a", "b").Match(`It holds "a, b"`)
}

func TestFillFormTellsWhatThePageChangedAfterwards(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	agent.Open(`<input id="a" aria-label="Amount" onblur="value = Math.min(10, value)"><input id="n" aria-label="Note">
		<input id="z" aria-label="Zip"><input id="c" type="checkbox" aria-label="Express"><p id="r"><input aria-label="Region"></p>
		<select aria-label="Country" onchange="$('z').value = ''; $('c').checked = false; $('r').innerHTML += ''"><option>US<option>DE</select>`)
	agent.Must("browser_fill_form", desktop.Args{"fields": []desktop.Args{
		{"target": "#a", "value": 50}, {"target": "#n", "value": "kept"}, {"target": "#z", "value": "123"},
		{"target": "#c", "value": true}, {"target": "#r input", "value": "North"}, {"target": "select", "value": "DE"},
	}}).Match(`"Note".* It holds "kept"`, `"Country".* It holds "DE"`, `Warning: textbox "Amount".*afterwards.*holds "10"`,
		`Warning: textbox "Zip".*holds ""`, `Warning: checkbox "Express".*holds "false"`, `Warning: textbox "Region".*replaced`,
	).Lacks(`It holds "(50|123|true|North)"`)
}

func TestAFieldWithTheBrowsersOwnSuggestionsIsTypedInto(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	agent.Open(`<input list="cities" aria-label="City"><datalist id="cities"><option>Paris</datalist>`)
	choose(agent, `"City"`, "Paris").Match(`It holds "Paris"`)
}

func TestShapesThatAreNoBoxesCanBeClicked(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	agent.Open(`<svg width="200" height="200"><circle cx="100" cy="100" r="60" fill="none" stroke="red" stroke-width="12" onclick="say('ring')"/>
		<path d="M0 0H200V200H0Z M8 8V192H192V8Z" onclick="say('frame')"/></svg>
		<div style="height: 2000px"></div><img usemap="#m" width="200" height="200" alt="Map" src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>">
		<map name="m"><area shape="circle" coords="40,40,20" href="#n" alt="North" onclick="say('north')">
		<area shape="poly" coords="100,100,190,100,100,190" href="#s" alt="South" onclick="say('south')"></map>
		<label role="option"><input type="radio" hidden onchange="say('newest')">Newest</label>
		<div inert><button>Save</button></div>`)
	agent.Must("browser_snapshot", desktop.Args{}).Match(`link "North" \[ref=`, `link "South" \[ref=`)
	for _, target := range []string{"circle", "path", "[alt=North]", "[alt=South]", "[type=radio]"} {
		agent.Must("browser_click", at(target))
	}
	agent.Site.HeardOnly("ring", "frame", "north", "south", "newest")
	agent.Refused("browser_click", at("button")).Match(`"Save".* switched off`)
}

func TestUploadsAndDrops(t *testing.T) {
	d := desktop.Shared(t)
	agent := d.Agent(t)
	paths := []string{desktop.WriteFile(t, filepath.Join(d.Files, "notes é.txt"), "bytes")}
	agent.Open(`<script>const tell = async (how, [file]) => say([how, file.name, file.type, await file.text()].join())</script>
		<label id="styled">Pick<input type="file" hidden onchange="tell('label', files)"></label>
		<button onclick="const i = document.createElement('input'); i.type = 'file'; i.onchange = () => tell('script', i.files); i.click()">Attach</button>
		<p id="zone" ondragover="return false" ondrop="tell('drop', event.dataTransfer.files); return false">Zone</p><p id="plain">Plain</p>`)
	agent.Refused("browser_file_upload", desktop.Args{"paths": paths}).Match(`No file chooser is open`)
	agent.Must("browser_file_upload", desktop.Args{"paths": paths, "target": "#styled"})
	agent.Must("browser_file_upload", desktop.Args{"paths": paths, "target": "button"})
	agent.Must("browser_drop", desktop.Args{"paths": paths, "target": "#zone"})
	agent.Refused("browser_drop", desktop.Args{"paths": paths, "target": "#plain"}).Match(`does not accept drops`)
	const file = ",notes é.txt,text/plain,bytes"
	agent.Site.HeardOnly("label"+file, "script"+file, "drop"+file)
}

func TestScrollingAndWaiting(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	agent.Open(`<div style="height:5000px"></div>` + statusLine + `<script>onscroll = () => setTimeout(show, 50, 'Loaded more')</script>`)
	agent.Must("browser_scroll", desktop.Args{"direction": "bottom"}).Match(`Scrolled bottom to y=(\d+)`, `\+ text: Loaded more`)
	agent.Must("browser_scroll", nil).Match(`Nothing moved`)

	waiting := agent.Go("browser_wait_for", desktop.Args{"text": "after hit 1", "textGone": "Loaded more"})
	desktop.Shared(t).User().Eval(agent.Site.URL, `void setTimeout(() => { location = '/results?q=after' }, 200)`)
	waiting().Match(`"after hit 1" is on the page`)
	agent.Must("browser_navigate_back", nil).Match(`Went back to \S+/page`)
}

func TestFoldersAndFilePickers(t *testing.T) {
	d := desktop.Shared(t)
	agent := d.Agent(t)
	file := desktop.WriteFile(t, filepath.Join(d.Files, "album", "june", "a.txt"), "bytes")
	folder := []string{filepath.Join(d.Files, "album")}
	agent.Open(`<input id="many" type="file" webkitdirectory onchange="say(files[0].webkitRelativePath)"><input id="one" type="file">
		<button id="open" onclick="showOpenFilePicker().then(async ([handle]) => say(await (await handle.getFile()).text() + ' ' + await handle.createWritable().catch((e) => e.name)), (e) => say(e.name))">Open</button>
		<button id="browse" onclick="showDirectoryPicker().then(async (top) => say(top.name + ' ' + await Array.fromAsync((await top.getDirectoryHandle('june')).keys())))">Browse</button>`)
	agent.Refused("browser_file_upload", desktop.Args{"paths": folder, "target": "#one"}).Match(`not a folder`)
	agent.Must("browser_file_upload", desktop.Args{"paths": folder, "target": "#many"}).Match(`"album" \(1 file`)
	agent.Site.Heard("album/june/a.txt")
	agent.Must("browser_file_upload", desktop.Args{"paths": folder, "target": "#browse"})
	agent.Site.Heard("album a.txt")
	agent.Must("browser_file_upload", desktop.Args{"paths": []string{file}, "target": "#open"})
	agent.Site.Heard("bytes NotAllowedError")
	agent.Must("browser_file_upload", desktop.Args{"target": "#open"})
	agent.Site.Heard("AbortError")
}
