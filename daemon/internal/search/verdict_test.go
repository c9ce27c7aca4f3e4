package search

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
)

func TestVerdicts(t *testing.T) {
	files, _ := filepath.Glob("testdata/*verdicts.json")
	if len(files) == 0 {
		t.Fatal("there are no verdicts to check")
	}
	for _, file := range files {
		var cases []struct {
			Name    string
			Outcome outcome
			Facts   facts
		}
		raw, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		if err := json.Unmarshal(raw, &cases); err != nil || len(cases) == 0 {
			t.Fatal(file, err)
		}
		for _, c := range cases {
			if got := judge(c.Facts); got.Outcome != c.Outcome {
				t.Errorf("%s: want %q, got %q from %q", c.Name, c.Outcome, got.Outcome, got.Evidence)
			}
		}
	}
}
