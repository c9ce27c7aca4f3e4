package tools

import (
	"slices"

	"github.com/pillion-mcp/pillion/daemon/internal/tool"
)

// All returns the built-in page tools.
func All(k *Kit) []tool.Tool {
	return slices.Concat(
		[]tool.Tool{k.navigateTool()},
		k.lookTools(), k.pointerTools(), k.formTools(), k.fileTools(), k.tabTools(),
		k.readingTools(), k.viewTools(), k.debugTools(),
		[]tool.Tool{k.batchTool()}, k.handoverTools(),
	)
}
