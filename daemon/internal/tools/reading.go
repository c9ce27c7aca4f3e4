package tools

import "github.com/pillion-mcp/pillion/daemon/internal/tool"

func (k *Kit) readingTools() []tool.Tool { return nil }
