// Package e2e tests the real binary with the real extension in a real browser. See the desktop package.
package e2e

import (
	"testing"

	"github.com/pillion-mcp/pillion/e2e/desktop"
)

func TestMain(m *testing.M) { desktop.Main(m) }
