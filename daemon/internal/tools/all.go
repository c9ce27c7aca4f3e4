package tools

import (
	"slices"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
)

// All returns the built-in page tools.
func All(k *Kit) []dispatch.Tool {
	return slices.Concat(
		[]dispatch.Tool{k.navigateTool()},
		k.lookTools(), k.pointerTools(), k.formTools(), k.fileTools(), k.tabTools(),
		k.readingTools(), k.viewTools(), k.debugTools(),
		[]dispatch.Tool{k.batchTool()}, k.handoverTools(),
	)
}
