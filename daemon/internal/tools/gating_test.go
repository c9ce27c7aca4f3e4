package tools

import (
	"testing"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
)

// The hostile pages in e2e then try each tool that is not read-only.
func TestEveryToolDeclaresHowItIsGated(t *testing.T) {
	register := func(tools ...dispatch.Tool) error {
		return dispatch.NewRegistry(&dispatch.Bus{}).Set("test", dispatch.Group{Tools: tools})
	}
	for _, each := range All(&Deps{}) {
		if err := register(each); err != nil {
			t.Error(err)
		}
		if each.Destructive && each.Gating == dispatch.GateSites {
			t.Errorf("%s can destroy, so the site rules alone cannot gate it", each.Name)
		}
	}
	if register(dispatch.Tool{Name: "undeclared"}) == nil {
		t.Error("the registry took a tool that does not declare how it is gated")
	}
}
