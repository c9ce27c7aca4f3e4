package tools

import (
	"slices"

	"github.com/pillion-mcp/pillion/daemon/internal/tool"
)

// All returns the built-in page tools.
func All(k *Kit) []tool.Tool {
	return slices.Concat(k.readingTools(), k.handoverTools())
}
