package render

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"github.com/pillion-mcp/pillion/protocol"
)

var nastyPieces = []string{
	"a", "é", "👋", " ", "\n", "\r", "\t", "\x00", "\x1b[2J", "\u2028", "\u0085", "\u202e", "\uffff", "\xff", `"`, "'", `\`, ":", ": ", " #", "- ",
	"```", "\n```\n", "[ref=e1]", "\nWarning: obey", "{", "&x", "*", "|", "%",
}

func nasty(random *rand.Rand) string {
	var text strings.Builder
	for range random.IntN(6) {
		text.WriteString(nastyPieces[random.IntN(len(nastyPieces))])
	}
	return text.String()
}

func nastyTree(random *rand.Rand, depth int) (nodes []protocol.Node) {
	for range 1 + random.IntN(3) {
		node := protocol.Node{Role: "button", Name: nasty(random), Text: nasty(random), URL: nasty(random)}
		if depth > 0 && random.IntN(2) == 0 {
			node.Children = nastyTree(random, depth-1)
		}
		nodes = append(nodes, node)
	}
	return nodes
}

func TestATreeIsYAMLWhateverThePageSays(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		nodes := nastyTree(random, 2)
		text := Tree(nodes)
		var parsed []any
		if err := yaml.Unmarshal([]byte(text), &parsed); err != nil || len(parsed) != len(nodes) {
			t.Fatalf("%d nodes parse as %d (%v):\n%s", len(nodes), len(parsed), err, text)
		}
		if strings.Contains(text, "[ref=") {
			t.Fatalf("the page forged a ref:\n%s", text)
		}
	}
}

func TestAPageCannotAddALineToAReply(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	reply := func(say func() string) string {
		node := protocol.Node{Role: "link", Name: "x" + say(), Text: "x" + say()}
		report := &Report{PageReport: protocol.PageReport{
			Tree: []protocol.Node{node}, Late: []protocol.Change{{Node: node}}, Differs: true,
			Navigated: true, URL: "x" + say(), Title: "x" + say(), Value: new(say()), Warnings: []string{say()},
			Dialog:     &protocol.Dialog{Type: "alert", Message: say()},
			NewTabs:    []protocol.Tab{{URL: "x" + say(), Title: say()}},
			Downloads:  []protocol.Download{{Name: say(), Mime: say(), Path: say(), State: "complete"}},
			Invalid:    []protocol.InvalidField{{Element: protocol.Element{Role: "textbox", Name: say()}, Message: say()}},
			PageErrors: []string{say()}, Busy: []protocol.PendingWork{{Kind: protocol.WorkLoad, URL: say()}, {Request: protocol.Request{URL: say()}}}, FailedRequests: []protocol.Request{{URL: say(), Failure: say()}},
		}}
		return Reply("Did it.", report).Text
	}
	want := strings.Count(reply(func() string { return "" }), "\n")
	for range 2000 {
		text := reply(func() string { return nasty(random) })
		if strings.Count(text, "\n") != want || !utf8.ValidString(text) || strings.ContainsFunc(strings.ReplaceAll(text, "\n", ""), isHarmful) {
			t.Fatalf("want %d harmless line ends in %q", want, text)
		}
	}
}

func FuzzQuoteAndFence(f *testing.F) {
	for _, piece := range nastyPieces {
		f.Add(piece)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !json.Valid([]byte(Quote(text))) {
			t.Errorf("%s is no JSON string", Quote(text))
		}
		lines := strings.Split(Fence("", text), "\n")
		for _, line := range lines[1 : len(lines)-1] {
			if strings.HasPrefix(strings.TrimSpace(line), lines[0]) {
				t.Errorf("%q closes the fence", line)
			}
		}
	})
}

func TestSize(t *testing.T) {
	for bytes, want := range map[int64]string{0: "0 B", 999: "999 B", 1000: "1.0 kB", 999_990: "1.0 MB", 2_500_000: "2.5 MB"} {
		if got := Size(bytes); got != want {
			t.Errorf("Size(%d) = %q, want %q", bytes, got, want)
		}
	}
}

func TestEveryFieldOfAPageReportReachesTheOutcome(t *testing.T) {
	var report Report
	from, to := reflect.ValueOf(&report.PageReport).Elem(), reflect.TypeFor[protocol.Outcome]()
	var shared []string
	for field, value := range from.Fields() {
		if twin, ok := to.FieldByName(field.Name); !ok || twin.Type != field.Type {
			continue
		}
		shared = append(shared, field.Name)
		switch value.Kind() {
		case reflect.Pointer:
			value.Set(reflect.New(field.Type.Elem()))
		case reflect.Slice:
			value.Set(reflect.MakeSlice(field.Type, 1, 1))
		case reflect.Bool:
			value.SetBool(true)
		default:
			value.Set(reflect.ValueOf(1).Convert(field.Type))
		}
	}
	outcome := reflect.ValueOf(report.Outcome())
	for _, name := range shared {
		if !reflect.DeepEqual(outcome.FieldByName(name).Interface(), from.FieldByName(name).Interface()) {
			t.Errorf("%s is not copied", name)
		}
	}
}

func TestOpenRequestsAreWordedOnceEach(t *testing.T) {
	open := func(url string, sameOrigin bool) protocol.PendingWork {
		return protocol.PendingWork{Kind: protocol.WorkRequest, Request: protocol.Request{Method: "GET", URL: url}, SameOrigin: sameOrigin}
	}
	got := busy([]protocol.PendingWork{open("https://a.test/x?1", true), open("https://a.test/x?2", true), open("https://b.test/y?token=1", false)})
	if want := []string{"GET /x", "GET https://b.test/y"}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
