package e2e

import (
	"regexp"
	"strings"
	"testing"

	"github.com/pillion-mcp/pillion/e2e/desktop"
)

func TestADragFollowsItsPathAndSaysWhereItEnded(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	agent.Open(`<p id="stuck">Stuck</p><canvas style="position:fixed;left:0;top:100px" width="400" height="300"
			onpointermove="event.buttons && event.x == 100 && event.y == 300 && say('corner')" onpointerup="say('end ' + event.x)"></canvas>
		<div id="box" style="position:fixed;left:500px;top:10px;width:40px;height:40px;background:blue" onpointerdown="this.setPointerCapture(event.pointerId)"
			onpointermove="if (event.buttons) style.top = event.y - 20 + 'px'"></div>`)
	agent.Must("browser_drag", desktop.Args{"startTarget": "point:20,120", "through": []string{"point:100,300"}, "endTarget": "point:300,120"}).Lacks(`Warning`)
	agent.Site.Heard("corner")
	agent.Site.Heard("end 300")
	agent.Must("browser_drag", desktop.Args{"startTarget": "#box", "endTarget": "point:520,200"}).Match(`It is now at 520,200`).Lacks(`No change`)
	agent.Must("browser_drag", desktop.Args{"startTarget": "#stuck", "endTarget": "point:520,400"}).Match(`Warning: .*"Stuck".* did not move`)
}

func TestScrollingOverAMapTurnsTheWheel(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	agent.Open(`<div id="map"><canvas width="600" height="300" onwheel="event.preventDefault(); say('zoom ' + event.deltaY)"></canvas></div>
		<p style="height:3000px">Places</p>`)
	agent.Must("browser_scroll", desktop.Args{"target": "#map", "direction": "up", "amount": 200}).Match(`Turned the wheel up`)
	agent.Site.Heard("zoom -200")
	agent.Must("browser_scroll", desktop.Args{"target": "p", "amount": 100}).Match(`to y=100 of`)
}

// Only a browser with a window holds input back until the first paint.
func TestAPageThatHasPaintedNothingGetsItsClick(t *testing.T) {
	agent := desktop.New(t, desktop.Options{Screen: desktop.NewScreen(t)}).Agent(t)
	agent.Open(`<canvas width="600" height="300" onclick="say('clicked')"></canvas>`)
	agent.Must("browser_click", at("canvas"))
	agent.Site.Heard("clicked")
}

func TestAControlForScreenReadersCanBeClicked(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	agent.Open(`<div role="button" aria-label="Describe" style="position:absolute;left:-1px;top:-1px;width:1px;height:1px" onclick="say('on')"></div>`)
	agent.Click(`"Describe"`).Match(`Clicked`)
	agent.Site.Heard("on")
}

func TestAnEditableElementThatWasMovedIntoAFrameTakesText(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	agent.Open(`<div id="sheet" contenteditable aria-label="Letter">Dear all,</div><iframe></iframe>
		<button onclick="sheet.oninput = ({ target }) => say(target.innerText); frames[0].document.body.append(sheet)">Move</button>`)
	agent.Click(`"Move"`)
	agent.Type(`textbox "Letter"`, "Thanks").Match(`It holds "Thanks"`)
	agent.Site.Heard("Thanks")
}

func TestARunOfNamelessShapesIsFolded(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	shapes := strings.Repeat(`<g><rect width="9" height="9" style="cursor:pointer"/></g>`, 600)
	page := agent.Open(`<svg>`+shapes+`</svg><button><i class="icon-trash"></i></button>`).Match(`597 more items`, `button \[icon=trash\]`)
	cursor := regexp.MustCompile(`cursor=(\w+)`).FindStringSubmatch(page.Text)[1]
	agent.Must("browser_snapshot", desktop.Args{"cursor": cursor}).Match(`(- generic \[clickable\].*\n){100}`)
}

func TestADragFromAPaletteNamesItsCopy(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	agent.Open(`<p id="tool" style="width:80px;user-select:none">Timer</p><div id="sheet" style="position:fixed;left:200px;top:0;width:400px;height:300px"></div>
		<div id="tip" hidden style="position:fixed;left:100px;top:0;width:600px;height:400px">Fires at intervals</div>
		<script>
			tool.onmouseenter = () => { tip.hidden = false }
			tool.onmouseleave = () => { tip.hidden = true }
			sheet.onmouseup = (event) => {
				say('dropped')
				sheet.innerHTML = '<button style="position:fixed;left:' + event.x + 'px;top:' + event.y + 'px">Timer 1</button>'
			}
		</script>`)
	drag := desktop.Args{"startTarget": "#tool", "endTarget": "#sheet"}
	agent.Must("browser_drag", drag).Match(`stayed in its place, but button "Timer 1" .* appeared`).Lacks(`did not move`)
	agent.Site.Heard("dropped")
	// The sheet is drawn anew with nothing added.
	agent.Must("browser_drag", drag).Match(`did not move`)
}
