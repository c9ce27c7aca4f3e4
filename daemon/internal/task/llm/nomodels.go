//go:build nomodels

// The makers' SDKs take longer to compile than all the rest. A build that will run no task, such as
// the one for the race detector, can leave them out with -tags nomodels.

package llm

import (
	"context"
	"errors"
)

const defaultClaude, defaultGPT = "claude-", "gpt-"

func startClaude(endpoint, string, []Tool) Chat { return leftOut{} }

func startOpenAI(endpoint, string, []Tool) Chat { return leftOut{} }

type leftOut struct{}

func (leftOut) Send(context.Context, Input) (Reply, error) {
	return Reply{}, errors.New("this pillion was built with -tags nomodels; build it again without")
}
