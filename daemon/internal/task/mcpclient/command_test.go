package mcpclient_test

import (
	"slices"
	"testing"

	"github.com/pillion-mcp/pillion/daemon/internal/task/mcpclient"
)

func TestSplitCommand(t *testing.T) {
	for line, want := range map[string][]string{
		` npx  a\ b "c d"'e' "" $HOME;x`: {"npx", "a b", "c de", "", "$HOME;x"},
		`"C:\Program Files\x.exe" C:\a\`: {`C:\Program Files\x.exe`, `C:\a\`},
		`a "b`:                           nil,
		" ":                              nil,
	} {
		if got, err := mcpclient.SplitCommand(line); !slices.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("%s: %q, %v", line, got, err)
		}
	}
}
