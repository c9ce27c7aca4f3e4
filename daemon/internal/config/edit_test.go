package config

import (
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	denyC   = Edit{Key: "policy.deny", Value: " https://C.example/ "}
	dropB   = Edit{Key: "policy.deny", Value: "b.example", Remove: true}
	askMore = Edit{Key: "policy.approvals", Value: "sites"}
)

func TestEditsKeepTheLayout(t *testing.T) {
	for _, c := range []struct {
		edit          Edit
		before, after string
	}{
		{askMore, "", "[policy]\napprovals = \"sites\"\n"},
		{askMore, "port = 1 # mine", "port = 1 # mine\n\n[policy]\napprovals = \"sites\"\n"},
		{askMore, "[Policy] # a\n  APPROVALS='off'  # b\n", "[Policy] # a\n  APPROVALS=\"sites\"  # b\n"},
		{askMore, "[policy]\napprovals = 'Sites'", "[policy]\napprovals = 'Sites'"},
		{askMore, "[policy]\n\twait = '1s' # a\n\n# b\n[tasks]\n", "[policy]\n\twait = '1s' # a\n\tapprovals = \"sites\"\n\n# b\n[tasks]\n"},
		{askMore, "[policy]\n# approvals = 'off'\n", "[policy]\napprovals = \"sites\"\n# approvals = 'off'\n"},
		{askMore, "\"Policy\" . wait = '1s'\n[tasks]\n", "\"Policy\" . wait = '1s'\n\"Policy\".approvals = \"sites\"\n[tasks]\n"},
		{askMore, "policy = { wait = '1s' } # a\n", "policy = { wait = '1s', approvals = \"sites\" } # a\n"},
		{askMore, "policy = {}\n", "policy = {approvals = \"sites\"}\n"},
		{askMore, "[[Policy.checkpoint]]\nurl = 'x'\n", "[[Policy.checkpoint]]\nurl = 'x'\n\n[Policy]\napprovals = \"sites\"\n"},
		{askMore, "profile = '''\n[policy]\napprovals = 1'''\n", "profile = '''\n[policy]\napprovals = 1'''\n\n[policy]\napprovals = \"sites\"\n"},
		{askMore, "```toml\n[policy]\nwait = “1s”\n```", "```toml\n[policy]\nwait = “1s”\napprovals = \"sites\"\n```"},
		{askMore, "```toml\nport = 1\n```", "```toml\nport = 1\n```\n\n[policy]\napprovals = \"sites\"\n"},
		{Edit{Key: "policy.leak_check", Value: "false"}, "[policy]\nleak-check = True # a\n", "[policy]\nleak-check = false # a\n"},
		{Edit{Key: "tasks.model", Value: `a" # \ ]`}, "tasks.model = ''\n", `tasks.model = "a\" # \\ ]"` + "\n"},
		{denyC, "policy.deny = [] # a\n", "policy.deny = [\"c.example\"] # a\n"},
		{denyC, "policy.deny = 'A.example'\n", "policy.deny = ['A.example', \"c.example\"]\n"},
		{denyC, "policy.deny = ['*.C.example']\n", "policy.deny = ['*.C.example']\n"},
		{denyC, "policy.deny = [\n    'a' # ], x\n]\n", "policy.deny = [\n    'a', # ], x\n    \"c.example\"\n]\n"},
		{denyC, "policy.deny = [\n\t'a',\n\t# 'z',\n]\n", "policy.deny = [\n\t'a',\n\t\"c.example\",\n\t# 'z',\n]\n"},
		{denyC, "policy.deny = [ # a\n]\n", "policy.deny = [ # a\n  \"c.example\",\n]\n"},
		{dropB, "policy.deny = 'B.example' # a\n", "policy.deny = [] # a\n"},
		{dropB, "policy.deny = ['b.example', 'a', '*.b.example']\n", "policy.deny = ['a']\n"},
		{dropB, "policy.deny = [\n  'a',\n  'b.example',\n  'z', 'b.example',\n]\n", "policy.deny = [\n  'a',\n  'z',\n]\n"},
		{dropB, "policy.deny = [\n  'b.example', # why\n  'z'\n]\n", "policy.deny = [\n  # why\n  'z'\n]\n"},
		{dropB, "port = 1\n", "port = 1\n"},
	} {
		for _, newline := range []string{"\n", "\r\n", "\r"} {
			if !strings.Contains(c.before, "\n") && newline != "\n" {
				continue
			}
			before, after := strings.ReplaceAll(c.before, "\n", newline), strings.ReplaceAll(c.after, "\n", newline)
			if got, err := editText(Home{}, before, []Edit{c.edit}); got != after {
				t.Errorf("%+v in %q\n gives %q (%v)\n  want %q", c.edit, before, got, err, after)
			}
		}
	}
}

func TestARefusedEditChangesNothing(t *testing.T) {
	for cause, edit := range map[string]Edit{
		`use "off", "risky"`:     {Key: "policy.approvals", Value: "never"},
		"write one site":         {Key: "policy.deny", Value: "a.example, b.example"},
		"has a path":             {Key: "policy.deny", Value: "a.example/admin"},
		"write one line":         {Key: "tasks.model", Value: "a\n[policy]"},
		"up to 500":              {Key: "tasks.model", Value: strings.Repeat("a", 501)},
		"true or false":          {Key: "policy.leak_check", Value: "maybe"},
		"cannot be changed here": {Key: "plugins.directory", Value: "/"},
	} {
		home := homeWith(t, sample)
		live, _ := NewLive(home, func(*Config) {})
		err := live.Edit(denyC, edit)
		if saved, _ := os.ReadFile(home.ConfigFile()); err == nil || !strings.Contains(err.Error(), cause) || string(saved) != sample {
			t.Errorf("%+v gives %v, want %s, and the file has\n%s", edit, err, cause, saved)
		}
	}
}

func TestAnEditStartsFromTheFileAndIsInForceAtOnce(t *testing.T) {
	home, _ := HomeAt(t.TempDir())
	live, _ := NewLive(home, func(*Config) {})
	if err := live.Edit(askMore); err != nil || live.Current().Policy.Approvals != ApprovalsSites {
		t.Fatalf("with no file: %v, %+v", err, live.Current().Policy)
	}
	const broken = "[policy]\ndenny = ['a.example']\n"
	_ = os.WriteFile(home.ConfigFile(), []byte(broken), 0o600)
	err := live.Edit(denyC)
	if saved, _ := os.ReadFile(home.ConfigFile()); err == nil || !strings.Contains(err.Error(), "line 2") || string(saved) != broken {
		t.Errorf("with a broken file: %v, and it has %q", err, saved)
	}
	_ = os.WriteFile(home.ConfigFile(), []byte("policy.deny = 'a.example'"), 0o600)
	if err := live.Edit(denyC); err != nil || !slices.Equal(live.Current().Policy.Deny, []string{"a.example", "c.example"}) {
		t.Errorf("after a save that was not loaded: %v, %+v", err, live.Current().Policy)
	}
}

// randomConfig writes settings in one of TOML's many ways, with numbered comments wherever they may stand.
func randomConfig(random *rand.Rand) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	comments := 0
	lineEnd := func() string {
		comments++
		comment := fmt.Sprintf(`#%d, ] } "x" = [policy]`, comments)
		return pick("\n", "\n\n", " "+comment+"\n", "\n"+comment+"\n  ")
	}
	gap := func() string { return pick("", " ", "\t", lineEnd()) }
	site := func() string {
		return pick(`"a.example"`, `'B.example'`, `"*.b.example"`, `"""c.example"""`, "'''\nd.example'''")
	}
	list := func() string {
		text := "[" + gap()
		for left := random.IntN(4); left > 0; left-- {
			if text += site() + gap(); left > 1 || random.IntN(2) == 0 {
				text += "," + gap()
			}
		}
		return pick(text+"]", text+"]", site())
	}
	var dotted, tables string
	for _, table := range [][]string{
		{pick("policy", "Policy", `"policy"`), "deny=" + list(), pick("read_only", "'Read-Only'") + " = " + list(), "approvals\t= 'off'", "leak_check = TRUE", "wait = “1s”"},
		{"tasks", `model = "gpt"`, "max_turns = 3"},
	} {
		name, lines := table[0], slices.DeleteFunc(table[1:], func(string) bool { return random.IntN(3) == 0 })
		switch random.IntN(4) {
		case 0:
			dotted += name + " = {" + gap() + strings.Join(lines, ","+pick(" ", "\n")) + gap() + "}" + lineEnd()
			continue
		case 1:
			for _, line := range lines {
				dotted += name + "." + line + lineEnd()
			}
		default:
			tables += "[" + name + "]" + lineEnd()
			for _, line := range lines {
				tables += line + lineEnd()
			}
		}
		if name != "tasks" {
			tables += pick("", "[["+name+".checkpoint]]\nurl = 'deny'"+lineEnd())
		}
	}
	text := dotted + tables + pick("", "[plugins.policy]\noptions = { deny = ['b.example'] }")
	return strings.ReplaceAll(text, "\n", pick("\n", "\r\n"))
}

// checkEdit requires that an edit of any valid file works, is read back, and changes nothing when it is made again.
func checkEdit(t *testing.T, text string, edit Edit) string {
	t.Helper()
	load := func(text string) (*Config, error) {
		loaded, _, err := loadText(Home{}, newDraft(text).plain())
		return loaded, err
	}
	before, invalid := load(text)
	_, refused := editText(Home{}, "", []Edit{edit})
	edited, err := editText(Home{}, text, []Edit{edit})
	if twin, _ := load(text); !reflect.DeepEqual(before, twin) {
		return text // It has a NaN.
	}
	if (err != nil) != (invalid != nil || refused != nil) {
		t.Fatalf("%+v in %q gives %v", edit, text, err)
	}
	if err != nil {
		return text
	}
	after, err := load(edited)
	if err != nil {
		t.Fatal(err)
	}
	if hosts, isList := after.Editable()[edit.Key].(*[]string); isList {
		if host, _ := NormalHost(edit.Value); slices.Contains(*hosts, host) == edit.Remove {
			t.Fatalf("%+v in %q gives %q", edit, text, edited)
		}
	}
	if again, _ := editText(Home{}, edited, []Edit{edit}); again != edited && edit.Value == strings.ToLower(edit.Value) {
		t.Fatalf("%+v again turns %q into %q", edit, edited, again)
	}
	return edited
}

var someEdits = []Edit{
	denyC, dropB, askMore, {Key: "policy.deny", Value: "a.example", Remove: true}, {Key: "policy.read_only", Value: "bücher.example"},
	{Key: "policy.read_only", Value: "d.example", Remove: true}, {Key: "policy.allow", Value: "::1"}, {Key: "policy.leak_check", Value: "false"},
	{Key: "tasks.model", Value: "“x” \u2028 '''\\"}, {Key: "tasks.base_url", Value: "http://localhost:1/v1"},
}

func TestEditsOfRandomFiles(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	comment, bareLF := regexp.MustCompile(`#\d+.*`), regexp.MustCompile(`[^\r]\n`)
	valid := 0
	for range 600 {
		original := randomConfig(random)
		if _, err := editText(Home{}, original, nil); err == nil {
			valid++
		}
		text := original
		for range 4 {
			text = checkEdit(t, text, someEdits[random.IntN(len(someEdits))])
		}
		if !slices.Equal(comment.FindAllString(text, -1), comment.FindAllString(original, -1)) || strings.Contains(original, "\r") && bareLF.MatchString(text) {
			t.Fatalf("a comment or a line end changed from\n%q to\n%q", original, text)
		}
	}
	if valid < 500 {
		t.Errorf("only %d files were valid", valid)
	}
}

func FuzzEdit(f *testing.F) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, edit := range someEdits {
		f.Add(sample, edit.Key, edit.Value, edit.Remove)
		f.Add(randomConfig(random), edit.Key, edit.Value, edit.Remove)
	}
	f.Fuzz(func(t *testing.T, text, key, value string, remove bool) { checkEdit(t, text, Edit{key, value, remove}) })
}
