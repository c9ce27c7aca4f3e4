package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/pillion-mcp/pillion/e2e/desktop"
)

func clickByLook(agent *desktop.Agent, target string) desktop.Reply {
	return agent.Call("browser_click", desktop.Args{"target": target})
}

func TestTargetByColour(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	agent.Open(`<button style="background:#f00;color:#fff;font-size:60px" onclick="say('red')">BOO</button>
		<button style="background:#00f;border:0" onclick="say('left')">Left</button> <button style="background:#00f;border:0" onclick="say('right')">Right</button>
		<p><span style="color:#080;font:bold 16px sans-serif" onclick="say('green')">Green words</span></p>
		<canvas id="c" onclick="say(event.offsetX > 200 ? 'blob' : 'miss')"></canvas>
		<script>const pen = $('c').getContext('2d'); pen.fillStyle = '#fa0'; pen.fillRect(240, 90, 30, 30)</script>`)
	clickByLook(agent, "color:#FF0000").Match(`Clicked button "BOO"`)
	clickByLook(agent, "color:#008800").Match(`Clicked`)
	clickByLook(agent, "color:#fa0").Match(`Clicked`)
	clickByLook(agent, "color:#0000FF").Match(`Several places match the colour #0000FF`, `button "Left" \[ref=e\d+\] at point:`, `button "Right"`)
	clickByLook(agent, "color:#FF00FF").Match(`Nothing on the screen has the colour #FF00FF`)
	clickByLook(agent, "color:red").Match(`not a colour`)
	agent.Site.Heard("red", "green", "blob")
	agent.Site.HeardOnly("red", "green", "blob")
}

func toolbarOf(labels ...string) string {
	page := `<style>button { font: 14px sans-serif; width: 90px; height: 32px; margin: 3.3px; border: 0; border-radius: 6px; background: #25c; color: #fff }</style>`
	for _, label := range labels {
		page += `<button id="` + label + `" onclick="say(id)">` + label + `</button>`
	}
	return page
}

func TestTargetByPictureAtBothPixelRatios(t *testing.T) {
	desktops := map[string]*desktop.Desktop{
		"1": desktop.Shared(t),
		"2": desktop.New(t, desktop.Options{BrowserFlags: []string{"--force-device-scale-factor=2"}}),
	}
	agents, pictures := map[string]*desktop.Agent{}, map[string]string{}
	for ratio, d := range desktops {
		agents[ratio] = d.Agent(t)
		agents[ratio].Open(toolbarOf("Save"))
		saved := agents[ratio].Must("browser_take_screenshot", desktop.Args{"target": "#Save", "scale": "device", "filename": "save.png"})
		picture, err := os.ReadFile(saved.Outcome.File)
		if err != nil {
			t.Fatal(err)
		}
		pictures[ratio] = string(picture)
	}
	for ratio, agent := range agents {
		for taken, picture := range pictures {
			t.Logf("a screen at ratio %s, a picture taken at %s", ratio, taken)
			target := "visual:" + desktop.WriteFile(t, filepath.Join(desktops[ratio].Files, "save-"+taken+".png"), picture)
			agent.Open(`<div style="height:2000px"></div>` + toolbarOf("Send", "Sale", "Save", "Delete") + `<script>scrollTo(0, 9999)</script>`)
			clickByLook(agent, target).Match(`Clicked button "Save"`)
			agent.Open(toolbarOf("Send", "Delete"))
			clickByLook(agent, target).Match(`Nothing on the screen matches`)
			agent.Open(toolbarOf("Save", "Send", "Save"))
			clickByLook(agent, target).Match(`Several places match`).Lacks(`Send`)
		}
		agent.Site.HeardOnly("Save", "Save")
	}
}

func TestPictureComesOnlyFromAllowedFolders(t *testing.T) {
	d := desktop.Shared(t)
	agent := d.Agent(t)
	agent.Open(toolbarOf("Go") + `<div id="plain" style="height:40px"></div>`)
	saved := agent.Must("browser_take_screenshot", desktop.Args{"target": "#Go", "filename": "go.png"}).Outcome.File
	agent.Must("browser_take_screenshot", desktop.Args{"target": "#plain", "filename": "plain.png"})
	picture, err := os.ReadFile(saved)
	if err != nil {
		t.Fatal(err)
	}
	outside := desktop.WriteFile(t, filepath.Join(t.TempDir(), "go.png"), string(picture))
	link := filepath.Join(filepath.Dir(saved), "link.png")
	if err := os.Symlink(outside, link); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.Remove(link) })
	upward, _ := filepath.Rel(filepath.Dir(saved), outside)
	for name, why := range map[string]string{
		outside: `upload_dirs`, upward: `upload_dirs`, "link.png": `cannot be read`, "missing.png": `There is no picture`, "plain.png": `no pattern`, "": `Name a picture`,
		desktop.WriteFile(t, filepath.Join(d.Files, "notes.png"), "not a picture"): `not a whole PNG or JPEG`,
	} {
		clickByLook(agent, "visual:"+name).Match(why)
	}
	agent.Site.HeardOnly()
	clickByLook(agent, "visual:go.png").Match(`Clicked button "Go"`)
	clickByLook(agent, "visual:"+saved).Match(`Clicked button "Go"`)
}
