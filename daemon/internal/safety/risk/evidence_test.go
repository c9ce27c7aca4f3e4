package risk

import (
	"slices"
	"testing"

	"github.com/pillion-mcp/pillion/protocol"
)

func button(name string, edit func(*protocol.Facts)) *protocol.Facts {
	facts := &protocol.Facts{Element: protocol.Element{Role: "button", Name: name}, Tag: "button", URL: "https://a.example/page"}
	edit(facts)
	return facts
}

func TestTablesListTheirExcusesAfterWhatTheyExcuse(t *testing.T) {
	for _, table := range [][]rule{buttonRules, linkRules, toggleRules, optionRules, choiceRules, dropRules, deleteKeyRules, enterRules, nativeDialogRules} {
		for i, excuse := range table {
			if excuse.weight < 0 && slices.ContainsFunc(table[i:], func(later rule) bool { return later.weight > 0 && later.about&excuse.about != 0 }) {
				t.Errorf("%q would be skipped", excuse.says)
			}
		}
	}
}

func TestAJudgementCarriesItsEvidence(t *testing.T) {
	got := OfPress(button("OK", func(f *protocol.Facts) { f.Dialog = "Delete 14 photos?" }))
	want := []Finding{{Says: "It says yes to a dialog that names the effect", Weight: 2, Quote: "Delete 14 photos?"}}
	if got.Kind != Delete || !slices.Equal(got.Evidence, want) {
		t.Errorf("got %+v", got)
	}
}

func TestMaskedWordsAreJudgedButNeverQuoted(t *testing.T) {
	got := OfPress(button(protocol.Mask, func(f *protocol.Facts) { f.Unmasked = button("Transfer all funds", func(*protocol.Facts) {}) }))
	if got.Kind != Transfer || got.Evidence[0].Quote != protocol.Mask {
		t.Errorf("got %+v", got)
	}
}

func TestNothingInTheMarkupExcusesAPlainDelete(t *testing.T) {
	link := func(path string) func(*protocol.Facts) {
		return func(f *protocol.Facts) { f.Role, f.Href = "link", "https://"+path }
	}
	for i, edit := range []func(*protocol.Facts){
		func(f *protocol.Facts) { f.Opens = "menu" },
		func(f *protocol.Facts) { f.Opens = "section" },
		func(f *protocol.Facts) { f.Opens = "view" },
		func(f *protocol.Facts) { f.Opens = "form" },
		func(f *protocol.Facts) { f.Role = "tab" },
		func(f *protocol.Facts) { f.Tag = "summary" },
		func(f *protocol.Facts) { f.Hints = "tooltip tag-close" },
		func(f *protocol.Facts) { f.Heading = "Tags" },
		link("a.example/docs/12/delete"), link("a.example/blog/my-post/delete"), link("support.a.example/x"),
	} {
		for _, name := range []string{"Delete", "DELETE", "Löschen", "Permanently delete this"} {
			if facts := button(name, edit); OfPress(facts).Kind != Delete && (name != "DELETE" || facts.Href != "https://support.a.example/x") {
				t.Errorf("case %d lets %q through", i, name)
			}
		}
	}
}

func TestAnUploadZoneDropsNothing(t *testing.T) {
	for label, want := range map[string]Kind{"Drag & Drop your files or Browse": None, "Drag and drop your photos": None, "Drop all tables": Delete, "Drag and drop to delete files": Delete} {
		if got := OfPress(button(label, func(*protocol.Facts) {})); got.Kind != want {
			t.Errorf("%s: got %+v, want %q", label, got, want)
		}
	}
}

func TestASaveIsJudgedByTheChangedFields(t *testing.T) {
	const on, off = protocol.FieldOn, protocol.FieldOff
	type field = protocol.ChangedField
	for _, test := range []struct {
		page    string
		changed field
		want    Kind
	}{
		{"/my/account", field{Label: "Email", From: "a@a.test", To: "b@b.test"}, Credentials},
		{"/contacts/7", field{Label: "Email", From: "a@a.test", To: "b@b.test"}, None},
		{"/my/account", field{Label: "Nickname", From: "Al", To: "Bo"}, None},
		{"/x", field{Label: "Require two-factor authentication", From: on, To: off}, Credentials},
		{"/x", field{Label: "Show password", From: off, To: on}, None},
		{"/x", field{Label: "Forward a copy to", To: "b@b.test"}, Access},
		{"/x", field{Label: "Target URL", Section: "Add Webhook", To: "https://b.test/in"}, Access},
		{"/x", field{Label: "Homepage", To: "https://b.test/"}, None},
		{"/x", field{Label: "Öffentlich", Name: "project[is_public]", From: off, To: on}, Access},
		{"/x", field{Label: "Public", From: on, To: off}, None},
		{"/x", field{Label: "Make repository private", From: on, To: off}, Access},
		{"/x", field{Label: "Visibility", Type: "select-one", From: "Team", To: "Everyone"}, Access},
		{"/x", field{Label: "Editor line numbers", From: off, To: on}, None},
		{"/x", field{Label: "Auto-renew", From: on, To: off}, Cancel},
	} {
		test.changed.InForm = true
		got := OfPress(button("Save", func(f *protocol.Facts) {
			f.URL, f.Submits, f.Changed = "https://a.example"+test.page, true, []field{test.changed}
			// The page filled these in, so they say nothing about this Save.
			f.Form = &protocol.Form{Fields: []protocol.Field{{Name: "New password", Type: "password", Autocomplete: "new-password", Filled: true}}}
		}))
		if got.Kind != test.want {
			t.Errorf("%+v on %s: got %+v", test.changed, test.page, got)
		}
	}
}

func TestTheLastHeadingOfAFormSpeaksOnlyForItsOwnFields(t *testing.T) {
	for section, want := range map[string]Kind{"Name": None, "Access tokens": Credentials} {
		got := OfPress(button("Update profile", func(f *protocol.Facts) {
			f.Submits, f.Heading = true, "Access tokens"
			f.Changed = []protocol.ChangedField{{Label: "Title", Section: section, To: "Bo", InForm: true}}
			f.Form = &protocol.Form{Fields: []protocol.Field{{Name: "Title", Type: "text", Filled: true, Changed: true}}}
		}))
		if got.Kind != want {
			t.Errorf("a change under %q: got %+v", section, got)
		}
	}
}

func TestATextAmongARecordsDataIsNoMessage(t *testing.T) {
	type fields = []protocol.Field
	text := func(name, kind string) protocol.Field { return protocol.Field{Name: name, Type: kind, Filled: true} }
	data := fields{{Name: "Priority", Type: "select-one"}, {Name: "Due", Type: "date"}}
	description := text("Description", "textarea")
	for _, test := range []struct {
		label  string
		fields fields
		want   Kind
	}{
		{"Create", append(fields{description}, data...), None},
		{"Add", append(fields{text("Comment", "text")}, data...), None},
		{"Create", fields{description, text("Title", "text")}, Send},
		{"Submit", append(fields{description}, data...), Send},
		{"Create", append(fields{text("Message", "textarea")}, data...), Send},
		{"Create", append(fields{description, text("To", "email")}, data...), Send},
		{"Create", append(fields{description, text("Invite by e-mail", "email")}, data...), Access},
	} {
		got := OfPress(button(test.label, func(f *protocol.Facts) { f.Submits, f.Form = true, &protocol.Form{Fields: test.fields} }))
		if got.Kind != test.want {
			t.Errorf("%s with %+v: got %+v", test.label, test.fields, got)
		}
	}
}

func TestTerminalsAndTheirCommands(t *testing.T) {
	field := func(name, hints string, fields int) *protocol.Facts {
		return &protocol.Facts{Element: protocol.Element{Role: "textbox", Name: name}, Editable: true, Hints: hints, Form: &protocol.Form{Fields: make([]protocol.Field, fields)}}
	}
	if !IsTerminal(field("", "xterm-helper-textarea", 3)) || !IsTerminal(field("Terminal input", "", 1)) || IsTerminal(field("Terminal", "", 4)) {
		t.Error("a terminal was taken for an airport's, or the other way round")
	}
	for line, want := range map[string]Kind{"ls -l": None, "echo rm": None, "cd a && sudo /bin/rm -r b": Delete, "find . | xargs -0 rm": Delete, "mkfs.ext4 x": Delete} {
		if got := OfCommand(line).Kind; got != want {
			t.Errorf("%q: got %q", line, got)
		}
	}
}
