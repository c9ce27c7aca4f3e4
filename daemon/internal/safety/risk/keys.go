package risk

// The features of Enter and Delete, and of terminals.

import (
	"path"
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
	"github.com/pillion-mcp/pillion/protocol"
)

var (
	itemRoles = []string{"row", "gridcell", "cell", "grid", "option", "listbox", "listitem", "treeitem", "tree", "article", "checkbox"}
	// destructivePrograms lose data or stop a machine whatever their arguments.
	destructivePrograms = []string{"rm", "rmdir", "shred", "dd", "mkfs", "truncate", "del", "rd", "remove-item", "shutdown", "reboot", "poweroff"}
)

func isItem(c *control) bool {
	inRow := c.Context != c.Heading && c.Tag != "select"
	return inRow || slices.Contains(itemRoles, c.Role)
}

func isModified(c *control) bool { return c.modified }

func takesTyping(c *control) bool { return c.Editable }

func isSearchBox(c *control) bool {
	return c.Role == "searchbox" || c.Type == "search" || c.Form != nil && searches(c.Form)
}

func isMessageBox(c *control) bool { return !isSearchBox(c) && isMessage(scan(c.Name)) }

func isChatBox(c *control) bool {
	return isMessageBox(c) && (c.Form == nil || c.Form.Implied || len(c.Form.Buttons) == 0)
}

func isSendShortcut(c *control) bool { return c.modified && c.Multiline }

// ofDefaultButton judges the button that Enter presses. Without a form element, that may be any of the group's.
func ofDefaultButton(field *control) Judgement {
	if field.Form == nil || field.Form.Implied && isSearchBox(field) {
		return Judgement{}
	}
	form := *field.Form
	// In a real form's text area, Enter only starts a new line.
	if field.Tag == "textarea" && !field.modified && !form.Implied && !isMessageBox(field) {
		return Judgement{}
	}
	// The field that has the focus is about to be filled, if it is not yet.
	typed := protocol.Field{Name: field.Name, Type: "typed", Filled: true, Changed: true}
	if field.Multiline {
		typed.Type = "editor"
	}
	form.Fields = append(slices.Clone(form.Fields), typed)
	button := protocol.Facts{
		Element: protocol.Element{Role: "button"}, URL: field.URL, Title: field.Title, Method: field.Method, Changed: field.Changed,
		Dialog: field.Dialog, Heading: field.Heading, Notice: field.Notice, Submits: !form.Implied, Form: &form,
	}
	// What may be quoted comes from the masked facts.
	shown := protocol.Facts{Dialog: field.shown.Dialog, Heading: field.shown.Heading, Notice: field.shown.Notice, Unmasked: &button}
	if len(form.Buttons) == 0 {
		button.Submits = true
		return weigh(newControl(&shown), slices.Concat(changeRules, formRules))
	}
	for i, name := range form.Buttons {
		if button.Name = name; field.shown.Form != nil && i < len(field.shown.Form.Buttons) {
			shown.Name = field.shown.Form.Buttons[i]
		}
		// Enter in a row's field saves the row: it does not press the Delete beside it.
		if pressed := OfPress(&shown); !form.Implied || pressed.Kind != None && (pressed.Kind != Delete || i == 0 && field.Dialog != "") {
			return pressed
		}
	}
	return Judgement{}
}

// IsTerminal reports an element whose keys go to a shell. A terminal sends them over a WebSocket, so no request shows its commands.
func IsTerminal(shown *protocol.Facts) bool {
	facts := shown.ToJudge()
	own := facts.Name + " " + facts.Hints
	if hasWord(facts.Hints+" "+facts.Group, "xterm", "hterm") {
		return true
	}
	// A form may ask for an airport's terminal, and a button may open one.
	takesKeys := facts.Editable || slices.Contains([]string{"application", "generic", "log", "textbox"}, facts.Role) && facts.Tag != "body"
	inForm := facts.Form != nil && len(facts.Form.Fields) > 1
	return takesKeys && !inForm && facts.Role != "searchbox" && facts.Role != "combobox" &&
		(hasWord(own+" "+facts.Group, "terminal", "tty") || facts.Editable && hasWord(own, "shell", "repl", "console"))
}

// RunsCells reports a button or a menu's item that runs a notebook's code.
func RunsCells(shown *protocol.Facts) bool {
	facts := shown.ToJudge()
	own := strings.Join(append([]string{facts.Name, facts.Hints}, facts.Labels...), " ")
	return !leadsElsewhere(facts.Href) && hasWord(own, "run", "execute") && hasWord(own, "cell", "cells", "notebook")
}

func hasWord(s string, words ...string) bool {
	return slices.ContainsFunc(strings.Fields(normalize(text.SplitCamel(s))), func(word string) bool { return slices.Contains(words, word) })
}

// OfCommand judges a line for a shell by the programs that it starts.
func OfCommand(line string) Judgement {
	for command := range strings.FieldsFuncSeq(strings.ToLower(line), func(r rune) bool { return strings.ContainsRune(";|&(`\n\r", r) }) {
		words := slices.DeleteFunc(strings.Fields(command), func(word string) bool {
			return word == "sudo" || word == "xargs" || strings.HasPrefix(word, "-") || strings.Contains(word, "=")
		})
		if len(words) == 0 {
			continue
		}
		if program, _, _ := strings.Cut(path.Base(words[0]), "."); slices.Contains(destructivePrograms, program) {
			return Judgement{Kind: Delete, Evidence: []Finding{{Says: "The command starts a program that destroys or stops something", Weight: threshold, Quote: program}}}
		}
	}
	return Judgement{}
}
