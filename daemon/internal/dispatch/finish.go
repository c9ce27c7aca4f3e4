package dispatch

import (
	"strings"
	"unicode/utf8"

	"github.com/pillion-mcp/pillion/protocol"
)

// MaxReplyChars is under the size at which clients spill a result to a file.
const MaxReplyChars = 45_000

const cutNote = "\nWarning: the reply was cut at its size limit. Ask for less, with a target, a cursor or a filename."

// finish gives every result the same guarantees: valid Unicode, a bounded size and an outcome.
func finish(result Result) Result {
	result.Text = strings.ToValidUTF8(result.Text, "\uFFFD")
	if utf8.RuneCountInString(result.Text) > MaxReplyChars {
		const fence = "\n```"
		result.Text = string([]rune(result.Text)[:MaxReplyChars-len(cutNote)-len(fence)])
		if strings.Count(result.Text, fence)%2 == 1 {
			result.Text += fence
		}
		result.Text += cutNote
	}
	var outcome protocol.Outcome
	if result.Outcome != nil {
		outcome = *result.Outcome
	}
	outcome.Success = !result.IsError && outcome.Code != protocol.CodeRunning
	if outcome.Warnings == nil {
		outcome.Warnings = []string{}
	}
	if outcome.Errors == nil {
		outcome.Errors = []string{}
	}
	result.Outcome = &outcome
	return result
}
