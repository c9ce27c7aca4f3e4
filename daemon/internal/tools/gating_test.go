package tools

import (
	"context"
	"errors"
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

type openGuard struct{}

func (openGuard) Before(ctx context.Context, _ dispatch.Call) (context.Context, context.CancelFunc, error) {
	return ctx, func() {}, nil
}

func (openGuard) After(_ dispatch.Call, result dispatch.Result) dispatch.Result { return result }

func TestOnlyAToolThatDeclaresEffectsMayAct(t *testing.T) {
	for gating, allowed := range map[dispatch.Gating]bool{dispatch.GateEffect: true, dispatch.GateSites: false, dispatch.GateNested: false} {
		dispatcher := dispatch.New(&dispatch.Bus{}, openGuard{})
		handler := func(_ context.Context, call dispatch.Call) dispatch.Result {
			if call.Nested("other", nil).MayAct() == nil {
				t.Error("a nested call inherited the right to act")
			}
			return dispatch.Result{IsError: call.MayAct() != nil}
		}
		middleware := func(ctx context.Context, call dispatch.Call, next dispatch.Handler) dispatch.Result {
			if call.MayAct() == nil {
				t.Error("middleware may act")
			}
			return next(ctx, call)
		}
		err := dispatcher.Registry.Set("test", dispatch.Group{
			Tools:      []dispatch.Tool{{Name: "probe", Gating: gating, InputSchema: PageSchema(nil), Handler: handler}},
			Middleware: []dispatch.Middleware{{Wrap: middleware}},
		})
		if result := dispatcher.Call(t.Context(), dispatch.Call{Tool: "probe"}); err != nil || result.IsError == allowed {
			t.Errorf("%s: refused is %v (%v)", gating, result.IsError, err)
		}
	}
}

func TestAPluginKeepsANameThatALaterToolTook(t *testing.T) {
	registry := dispatch.NewRegistry(&dispatch.Bus{})
	plugin := func(name string) error {
		return registry.Set("plugin", dispatch.Group{Tools: []dispatch.Tool{{Name: name, Gating: dispatch.GateNested}}})
	}
	if err := errors.Join(registry.Set("Pillion", dispatch.Group{Tools: All(&Deps{})}), plugin("browser_reload")); err != nil {
		t.Fatal(err)
	}
	for _, each := range registry.Current().Tools {
		if each.Name == "browser_reload" && each.Gating != dispatch.GateNested {
			t.Error("the built-in tool is still there")
		}
	}
	if plugin("browser_click") == nil {
		t.Error("a plugin replaced a tool of the first release")
	}
}
