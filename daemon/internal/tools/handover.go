package tools

import "github.com/pillion-mcp/pillion/daemon/internal/tool"

func (k *Kit) handoverTools() []tool.Tool { return nil }
