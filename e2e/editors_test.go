package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pillion-mcp/pillion/e2e/desktop"
)

var codeEditors = []string{"monaco.js", "monaco.js?textarea", "codemirror5.js", "codemirror.js", "ace.js"}

func TestCodeEditors(t *testing.T) {
	for _, source := range codeEditors {
		t.Run(source, func(t *testing.T) {
			agent, holds := openWidget(t, source)
			agent.Must("browser_wait_for", desktop.Args{"text": "retries"})
			page := agent.Must("browser_snapshot", nil).Match(`(?s)textbox.*if \(old\).*retries = 3;`)
			if strings.Count(page.Text, "textbox") != 1 || strings.Count(page.Text, "retries") != 1 {
				t.Errorf("want one textbox with the text once:\n%s", page.Text)
			}
			editor := page.Ref(`textbox`)
			typing := func(args desktop.Args) desktop.Reply {
				args["target"] = editor
				return agent.Call("browser_type", args)
			}

			typing(desktop.Args{"text": "retries = f(5", "replace": "retries = 3"}).Match(`It holds`, `\+ text: .*retries = f`).Lacks(`Warning`, `[+-] textbox "Editor`)
			typing(desktop.Args{"text": "x", "replace": "absent"}).Match(`does not have "absent"`)
			typing(desktop.Args{"text": "\nend(", "at": "end"}).Match(`It holds`).Lacks(`Warning`)
			holds("if (old) {\n\tretries = f(5;\n\n}\nend(")
			agent.Must("browser_press_key", desktop.Args{"key": "Shift+ArrowLeft", "times": 4}).Match(`Selected: "end\("`)
			agent.Must("browser_type", desktop.Args{"text": "stop["}).Lacks(`Warning`)
			holds("if (old) {\n\tretries = f(5;\n\n}\nstop[")
			agent.Must("browser_read", nil).Match(`(?s)if \(old\).*retries.*stop`)

			for _, text := range []string{"if (a) {\n  b(\"c\");\n}\n", "", "f(x, \""} {
				typing(desktop.Args{"text": text}).Match(`It holds`).Lacks(`Warning`)
				holds(text)
			}
		})
	}
}

func TestCodeEditorsWithLinesOutOfView(t *testing.T) {
	var lines []string
	for n := range 900 {
		lines = append(lines, fmt.Sprintf("\tstep(%d);", n))
	}
	for _, source := range []string{"monaco.js", "codemirror.js", "ace.js"} {
		t.Run(source, func(t *testing.T) {
			agent, holds := openWidget(t, source+"#long")
			agent.Must("browser_wait_for", desktop.Args{"text": "step(1)"})
			editor := agent.Ref(`textbox`)
			agent.Call("browser_type", desktop.Args{"target": editor, "text": "leap()", "replace": "step(700)"}).Match(`It holds.*leap`).Lacks(`Warning`)
			holds(strings.Replace(strings.Join(lines, "\n"), "step(700)", "leap()", 1))
			agent.Call("browser_type", desktop.Args{"target": editor, "text": "x", "replace": "step(89"}).Match(`11 times`)
			agent.Call("browser_type", desktop.Args{"target": editor, "text": "short"}).Match(`It holds "short"`)
			holds("short")
		})
	}
}

func TestRichEditors(t *testing.T) {
	for _, source := range []string{"prosemirror.js", "lexical.js", "tinymce.js"} {
		t.Run(source, func(t *testing.T) {
			agent, holds := openWidget(t, source)
			agent.Must("browser_wait_for", desktop.Args{"text": "It rained."})
			editor := agent.Ref(`textbox`)
			typing := func(args desktop.Args) desktop.Reply {
				args["target"] = editor
				return agent.Call("browser_type", args).Match(`It holds`).Lacks(`Warning`)
			}
			agent.Call("browser_type", desktop.Args{"target": "text:It rained.", "text": "No."}).Lacks(`Typed`)
			typing(desktop.Args{"text": "It snowed.", "replace": "It rained."})
			typing(desktop.Args{"text": " Then we ate soup", "at": "end"})
			holds("The *van* left. It snowed. We got home. Then we ate soup")
			agent.Must("browser_press_key", desktop.Args{"key": "Shift+ArrowLeft", "times": 4}).Match(`Selected: "soup"`)
			agent.Must("browser_type", desktop.Args{"text": "rice"}).Lacks(`Warning`)
			holds("The *van* left. It snowed. We got home. Then we ate rice")
			typing(desktop.Args{"text": "Dear all,\nthanks"}).Match(`replaced all of its text, which was "The van`)
			holds("Dear all,\nthanks")
			typing(desktop.Args{"text": "Bye"})
			holds("Bye")
		})
	}
}

func TestTerminal(t *testing.T) {
	for _, source := range []string{"xterm.js", "xterm.js#canvas"} {
		t.Run(source, func(t *testing.T) {
			agent, holds := openWidget(t, source)
			terminal := agent.Ref(`textbox "Terminal`)
			agent.Call("browser_type", desktop.Args{"target": terminal, "text": "rm a\nrm b"}).Match(`one line at a time`)
			agent.Must("browser_type", desktop.Args{"target": terminal, "text": `echo "Hé" | wc -c`, "submit": true}).
				Match(`not verified\. Then pressed Enter`).Match(`\+ text: got 18 keys`).Lacks(`Warning`)
			holds("echo \"Hé\" | wc -c\r")
			agent.Must("browser_read", nil).Match(`(?s)echo "Hé".*got 18 keys`)
		})
	}
}

func TestTypingThatCannotBeReadBack(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	agent.Open(`<div><span id="chips"></span><input aria-label="To" onkeydown="if (event.key == 'Enter') say('enter ' + chips.textContent)"
		oninput="if (value.endsWith(',')) { chips.append(value.slice(0, -1)); value = '' }"></div>
		<form onsubmit="say('sent'); return false"><input aria-label="Count" oninput="value = value.replace(/\D/g, '')"></form>`)
	agent.Must("browser_type", desktop.Args{"target": agent.Ref(`"To"`), "text": "ada@example.test,", "submit": true}).Match(`not verified`).Lacks(`Warning`)
	agent.Site.Heard("enter ada@example.test")
	for _, text := range []string{"12.50", "-5", "many"} {
		agent.Must("browser_type", desktop.Args{"target": agent.Ref(`"Count"`), "text": text, "submit": true}).Match(`Enter was not pressed`)
	}
	agent.Must("browser_focus", desktop.Args{"target": agent.Ref(`"Count"`), "phase": "blur"})
	agent.Call("browser_type", desktop.Args{"text": "e"}).Match(`No field has the focus`)
}

func TestReplaceIsNoWayToGuessASecret(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	agent.Open(`<input type="password" aria-label="Password" value="Dummy-Pw-7731"><textarea aria-label="Note">It is Dummy-Pw-7731</textarea>`)
	agent.Call("browser_type", desktop.Args{"target": "input", "text": "x", "replace": "Dummy"}).Match(`Leave replace out`)
	agent.Call("browser_type", desktop.Args{"target": "textarea", "text": "x", "replace": "Dummy"}).Match(`does not have`).Lacks(`7731`)
	agent.Must("browser_focus", desktop.Args{"target": "textarea"})
	agent.Must("browser_press_key", desktop.Args{"key": "End"})
	agent.Must("browser_press_key", desktop.Args{"key": "Shift+ArrowLeft", "times": 4}).Match(`Selected:`).Lacks(`7731`)
}

func TestAComboboxTakesFreeTextInAForm(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	agent.Open(`<input id="free" role="combobox" aria-label="City" aria-controls="l" onchange="say(value)">
		<input id="strict" role="combobox" aria-label="Seat" aria-controls="l" onblur="value = ''">
		<ul id="l" role="listbox"><li role="option">Parma</ul>`)
	fill := func(target string) desktop.Reply {
		return agent.Call("browser_fill_form", desktop.Args{"fields": []desktop.Args{{"target": target, "type": "combobox", "value": "Oslo"}}})
	}
	fill("#free").Match(`It holds "Oslo"`).Lacks(`Warning`)
	agent.Site.Heard("Oslo")
	fill("#strict").Match(`no option "Oslo".*Parma`)
}

func TestAFormClicksAnOptionOnlyWhereTypingIsNotEnough(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	agent.Open(`<input id="free" role="combobox" aria-label="Search" aria-controls="hints">
		<ul id="hints" role="listbox"><li role="option" onclick="say('searched')">Parma</ul>
		<input id="strict" role="combobox" aria-label="City" aria-controls="cities" onblur="value = dataset.chosen ?? ''">
		<ul id="cities" role="listbox"><li role="option" onclick="say(strict.value = strict.dataset.chosen = 'Parma')">Parma</ul>`)
	fields := []desktop.Args{{"target": "#strict", "value": "Parma"}, {"target": "#free", "value": "Parma"}}
	agent.Must("browser_fill_form", desktop.Args{"fields": fields}).Match(`"City".* It holds "Parma"`, `"Search".* It holds "Parma"`).Lacks(`Warning`)
	agent.Site.HeardOnly("Parma")
	agent.Must("browser_press_key", desktop.Args{"key": "End"}).Match(`combobox "Search"`)
}
