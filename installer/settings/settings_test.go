package settings

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"regexp"
	"strings"
	"testing"
)

var (
	inJSON = Place{JSON{}, "servers", "pillion"}
	inTOML = Place{TOML{}, "servers", "pillion"}
	wanted = Entry{"command": `C:\Zoë's "A&B"\pillion`, "args": []any{"mcp"}, "env": map[string]any{"PILLION_HOME": "/h"}}
)

// roundTrip adds the entry and removes it, and checks that each remark in the file survives both.
func roundTrip(t *testing.T, place Place, original string) (added, removed string) {
	t.Helper()
	step := func(text string, entry Entry) string {
		edited, err := place.Set([]byte(text), entry)
		if err != nil {
			t.Fatalf("%v in %q", err, text)
		}
		if got, err := place.Get(edited); err != nil || !reflect.DeepEqual(got, entry) {
			t.Fatalf("%q became %q, which holds %v (%v)", text, edited, got, err)
		}
		for _, remark := range regexp.MustCompile(`keep\d*`).FindAllString(original, -1) {
			if !strings.Contains(string(edited), remark) {
				t.Fatalf("%q became %q, without %s", text, edited, remark)
			}
		}
		return string(edited)
	}
	added = step(original, wanted)
	if again := step(added, wanted); again != added {
		t.Fatalf("a second edit changed %q to %q", added, again)
	}
	return added, step(added, nil)
}

func TestJSONKeepsItsLayout(t *testing.T) {
	original := "\ufeff// keep1\r\n{\r\n\t\"big\": 12345678901234567890,\r\n\t\"servers\": {\r\n\t\t\"a\": {} // keep2\r\n\t}\r\n}"
	added, removed := roundTrip(t, inJSON, original)
	if !strings.Contains(added, "\"a\": {}, // keep2\r\n\t\t\"pillion\": {\r\n\t\t\t\"args\"") || removed != original {
		t.Errorf("added %q\nremoved %q", added, removed)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for _, text := range []string{
		"", " \n", "// keep", "{}", `{"servers":null}`, `{"keep":1} // keep2`, `{"servers":{"keep":{},},}`,
		`{"servers":{"pillion":{"command":"old","env":{"PILLION_HOME":"x","B":"y"}}, /* keep */ "keep2":{}}}`,
		`{"servers":{"keep":1},"servers":{}}`,
	} {
		roundTrip(t, inJSON, text)
	}
	for _, text := range []string{
		"", "# keep", "keep = 1", "\ufeffkeep = 1\r\n", "[servers]\nkeep = {a = 1}\npillion = {command = 'old'}\n",
		"keep = '''\n[servers.pillion]\nkeep2'''\n", "servers.pillion.command = 'old'\nkeep = 1\n",
		"[ servers . \"pillion\" ] # x\ncommand = 'old' # y\n# keep\nargs = [\n 'a', # z\n]\n[servers.pillion.env]\nA = 'b'\n# keep2\n[[keep3]]\n",
	} {
		roundTrip(t, inTOML, text)
	}
}

func TestWhatCannotBeUnderstoodIsRefused(t *testing.T) {
	for _, c := range []struct {
		place     Place
		text, why string
	}{
		{inJSON, "{\n\"a\": }", "line 2"}, {inJSON, "[]", "JSON object"}, {inJSON, `{"servers":[]}`, "not an object"},
		{inJSON, `{"servers":{"pillion":1}}`, "not an object"}, {inJSON, "\xff\xfe{\x00}\x00", "UTF-8"},
		{inTOML, "a = 1\nb =", "line 2"}, {inTOML, "servers = 1", "not a table"}, {inTOML, "servers = {a = {}}", "inline"},
	} {
		if _, err := c.place.Set([]byte(c.text), wanted); err == nil || !strings.Contains(err.Error(), c.why) {
			t.Errorf("%q: got %v, want %q", c.text, err, c.why)
		}
	}
}

func TestCommentsSurviveWhereverTheyStand(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 500 {
		tokens := []string{
			`{ "a" : 1 , "servers" : { "b" : { } } }`, `{ "servers" : { } , }`, `{ }`,
			`{ "servers" : { "b" : 1 , "pillion":{} , "c" : 2 } }`, `{ "servers" : { "b" : 1 , "pillion":{} } }`,
		}[round%5]
		var text strings.Builder
		for i, token := range strings.Fields(tokens) {
			text.WriteString(token + []string{"", " ", "\n  ", fmt.Sprintf("/* keep%02d */", i), fmt.Sprintf(" // keep%02d\n", i)}[random.IntN(5)])
		}
		roundTrip(t, inJSON, text.String())
	}
}

func FuzzSet(f *testing.F) {
	f.Add(`{"servers":{"a":{}}} // x`)
	f.Add("[servers.pillion]\na = 1 # x\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, place := range []Place{inJSON, inTOML} {
			if edited, err := place.Set([]byte(text), wanted); err == nil {
				if got, err := place.Get(edited); !reflect.DeepEqual(got, wanted) {
					t.Fatalf("%q became %q: %v", text, edited, err)
				}
			}
		}
	})
}
