package e2e

import (
	"testing"

	"github.com/pillion-mcp/pillion/e2e/desktop"
)

func TestAListWithASearchBoxInItsPopup(t *testing.T) {
	for name, shownAtFirst := range map[string]string{"that loads its first page": "3", "that is empty until searched": "0"} {
		t.Run(name, func(t *testing.T) {
			agent := desktop.Shared(t).Agent(t)
			agent.Open(`<input aria-label="Title"><div id="owner" role="combobox" aria-label="Owner" aria-owns="people" aria-expanded="false" tabindex="0">Nobody</div>
				<div id="popup" hidden style="position:absolute"><input id="query" type="search"><ul id="people" role="listbox"></ul></div>
				<script>
					const names = ['Ames', 'Berg', 'Cole', 'Dunn', 'Eck']
					const list = (found) => { people.innerHTML = found.map((each) => '<li role=option>' + each).join('') }
					const setOpen = (isOpen) => { popup.hidden = !isOpen; owner.ariaExpanded = isOpen }
					owner.onclick = () => { setOpen(popup.hidden); query.value = ''; list(names.slice(0, ` + shownAtFirst + `)) }
					query.oninput = () => setTimeout(() => list(names.filter((each) => each.includes(query.value))), 50)
					people.onclick = ({ target }) => { say(owner.textContent = target.textContent); setOpen(false) }
				</script>`)
			choose(agent, `combobox "Owner"`, "Eck").Match(`It holds "Eck"`)
			choose(agent, `combobox "Owner"`, "Zorn").Match(`no option "Zorn"`)
			agent.Site.HeardOnly("Eck")
		})
	}
}

// Its rows have no role, the choice lies over its input, and screen readers get a stand-in for the list.
func TestAVirtualListWithNoSearch(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	agent.Open(`<div style="position:relative;width:200px;border:1px solid" onclick="popup.hidden = false; draw()">
			<input role="combobox" aria-label="City" aria-controls="standIn" readonly style="border:0">
			<span id="shown" style="position:absolute;inset:0">Choose</span></div>
		<div id="popup" hidden style="position:absolute;width:200px">
			<div id="standIn" role="listbox" style="width:0;height:0;overflow:hidden"><div role="option" aria-label="City 0">c0</div></div>
			<div id="pane" style="height:200px;overflow:hidden" onscroll="draw()"><div id="rows" style="height:1200px;position:relative"></div></div></div>
		<script>
			function draw() {
				const first = Math.floor(pane.scrollTop / 20)
				rows.innerHTML = Array.from({ length: 10 }, (_, at) => first + at)
					.map((row) => '<div style="cursor:pointer;position:absolute;top:' + row * 20 + 'px">City ' + row + '</div>').join('')
			}
			rows.onclick = ({ target }) => { say(shown.textContent = target.textContent); popup.hidden = true }
		</script>`)
	choose(agent, `combobox "City"`, "City 47").Match(`It holds "City 47"`)
	choose(agent, `combobox "City"`, "City 3").Match(`It holds "City 3"`)
	choose(agent, `combobox "City"`, "Rome").Match(`no option "Rome". The choices are: "City 0", "City 1", .* more`)
	agent.Site.HeardOnly("City 47", "City 3")
}

func TestChoosingDoesNotMakeAFieldAnotherRecord(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	row := func(name string) string {
		return `<li><b>` + name + `</b><div style="border:1px solid"><span>Choose…</span>
			<input role="combobox" aria-label="Tags of ` + name + `" aria-controls="tags" style="border:0" onclick="window.field = this; tags.hidden = false"></div>`
	}
	agent.Open(`<ul>` + row("Lamp") + row("Desk") + `</ul>
		<div id="tags" role="listbox" hidden><p role="option">Gift<p role="option">Bulk</div>
		<script>
			const chosen = []
			tags.onclick = ({ target }) => {
				chosen.push(target.textContent)
				field.previousElementSibling.textContent = chosen.join(', ')
				tags.hidden = true
			}
		</script>`)
	ref := agent.Ref(`combobox "Tags of Lamp"`)
	choice := desktop.Args{"target": ref, "values": []string{"Gift", "Bulk"}}
	agent.Must("browser_select_option", choice).Match(`It holds "Gift, Bulk"`)
	agent.Must("browser_evaluate", desktop.Args{"function": `() => { document.querySelector('b').textContent = 'Rug' }`})
	agent.Call("browser_select_option", choice).Match(`now stands for something else`)
}

func TestAnEmptyListDoesNotBorrowAnothersOptions(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	agent.Open(`<p role="combobox" aria-label="City" aria-controls="cities" aria-expanded="true">Choose</p><p id="cities" role="listbox">No options</p>
		<div role="listbox" aria-label="Teams"><p role="option" onclick="say('team')">Parma</div>`)
	choose(agent, `combobox "City"`, "Parma").Match(`no option "Parma"`)
	agent.Site.HeardOnly()
}

func TestAFormLeavesAFieldWhosePopupCoversTheNext(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	agent.Open(`<input id="day" onfocus="calendar.hidden = false" onblur="calendar.hidden = true"><p><input id="late" type="checkbox" onchange="say(checked)">
		<div id="calendar" hidden style="position:fixed;inset:40px 0 0 0">March</div>`)
	fields := []desktop.Args{{"target": "#day", "value": "2027-03-04"}, {"target": "#late", "value": true}}
	agent.Must("browser_fill_form", desktop.Args{"fields": fields}).Lacks(`Warning`)
	agent.Site.HeardOnly("true")
}

func TestAClosedSelectDoesNotUseAnothersOpenList(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	agent.Open(`<div id="to" onclick="lastChild.ariaExpanded = true; list.dataset.owner = 'to'">To
			<select tabindex="-1" style="width:0;opacity:0"><option></select><span role="button" aria-haspopup="listbox" aria-expanded="false">Open</span></div>
		<div id="list" role="listbox" data-owner="from" style="position:absolute;top:200px" onclick="say(dataset.owner); to.firstChild.data = 'Parma'"><p role="option">Parma</div>`)
	agent.Must("browser_select_option", desktop.Args{"target": "#to", "values": []string{"Parma"}}).Match(`It holds "Parma`)
	agent.Site.HeardOnly("to")
}

func TestASelectThatDoesNotFilterGetsNoText(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	agent.Open(`<div style="box-shadow:0 0 0 1px;width:200px" onclick="list.hidden = false">
			<input role="combobox" aria-label="City" aria-controls="list" inputmode="none" style="border:0;pointer-events:none" oninput="say('typed')"></div>
		<div id="list" role="listbox" hidden><p role="option">Parma</div>`)
	choose(agent, `combobox "City"`, "Rome").Match(`no option "Rome". The choices are: "Parma"`)
	agent.Site.HeardOnly()
}

func TestASwitchWithNoSizeIsClickedThroughItsPicture(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	agent.Open(`<div style="width:40px" onclick="say(firstChild.checked = !firstChild.checked)"><input type="checkbox" role="switch" aria-label="Pets"
		style="position:absolute;width:0;height:0;margin:0;opacity:0"><div style="height:20px;background:grey"></div></div>`)
	agent.Must("browser_fill_form", desktop.Args{"fields": []desktop.Args{{"target": "input", "value": true}}}).Match(`It holds "true"`)
	agent.Site.HeardOnly("true")
}

func TestTheButtonsAroundAFoldedListAreNotItsOptions(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	agent.Open(`<p role="combobox" aria-label="State" aria-controls="list" aria-expanded="false" onclick="list.style.height = 'auto'">New</p>
		<div id="list" role="listbox" style="height:0;overflow:hidden"><p role="option" onclick="say('option')">Done</div>
		<p style="cursor:pointer" onclick="say('button')">Done</p>`)
	choose(agent, `combobox "State"`, "Done")
	agent.Site.HeardOnly("option")
}
