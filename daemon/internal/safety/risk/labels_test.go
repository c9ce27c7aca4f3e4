package risk

import (
	"os"
	"strings"
	"testing"
)

// A button with nothing around it needs no browser, so most wording is checked here.
func TestButtonLabels(t *testing.T) {
	raw, err := os.ReadFile("testdata/labels.txt")
	if err != nil {
		t.Fatal(err)
	}
	total := map[string]int{}
	for line := range strings.Lines(string(raw)) {
		want, labels, _ := strings.Cut(strings.TrimSpace(line), " ")
		if want == "#" {
			continue
		}
		for label := range strings.SplitSeq(labels, " | ") {
			total[want]++
			if kind := OfName(label); (kind != None) != (want == "hold") {
				t.Errorf("should %s %q, which reads as %q", want, label, kind)
			}
		}
	}
	t.Logf("%d risky labels and %d harmless ones", total["hold"], total["pass"])
}
