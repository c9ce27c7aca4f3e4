//go:build !nomodels

// These tests need what Ollama does not report: cached tokens and refusals.

package runner_test

import (
	"testing"

	"github.com/pillion-mcp/pillion/daemon/internal/task/trajectory"
	sm "github.com/pillion-mcp/pillion/internal/scriptedmodel"
)

func TestCachedTokensAreCounted(t *testing.T) {
	result := newRigWith(t, "gpt-test", finish, succeed).ends(trajectory.Completed, 1, "button Finish")
	if tokens := result.Metadata.Tokens; tokens.Cached != 2*sm.CachedTokens {
		t.Errorf("tokens = %+v", tokens)
	}
}

func TestARefusalEndsTheTask(t *testing.T) {
	newRigWith(t, "gpt-test", sm.Turn{Refusal: true, Text: "No."}).ends(trajectory.Failed, 0)
}
