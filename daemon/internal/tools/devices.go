package tools

import (
	"context"
	"fmt"

	"github.com/pillion-mcp/pillion/daemon/internal/browser"
	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/protocol"
)

const (
	pointSchema = `{"type":"object","required":["x","y"],"properties":{"x":{"type":"number"},"y":{"type":"number"}}}`
	// noSettling keeps a press from turning into a long press while its timers are waited for.
	noSettling = -1
)

// deviceTools are the halves of gestures, from which scripts build their mouse and keyboard. They are not listed.
func (d *Deps) deviceTools() []dispatch.Tool {
	return []dispatch.Tool{
		acts(dispatch.Tool{
			Name:        "browser_mouse",
			Description: "Move the mouse to a point, or there press a button, release it or turn the wheel.",
			InputSchema: PageSchema(Properties{
				"phase":     `{"type":"string","enum":["move","down","up","wheel"]}`,
				"point":     pointSchema,
				"path":      `{"type":"array","maxItems":1000,"items":` + pointSchema + `}`,
				"delta":     pointSchema,
				"button":    buttonSchema,
				"clicks":    `{"type":"integer","minimum":1,"maximum":3}`,
				"modifiers": modifiersSchema,
			}, "phase", "point"),
			Unlisted: true, Replaceable: true,
			Handler: InTab(d, currentTab, d.mouse),
		}),
		acts(dispatch.Tool{
			Name:        "browser_key",
			Description: "Hold a key down on the focused element, or release it.",
			InputSchema: PageSchema(Properties{"phase": `{"type":"string","enum":["down","up"]}`, "key": keySchema}, "phase", "key"),
			Unlisted:    true, Replaceable: true,
			Handler: InTab(d, currentTab, d.key),
		}),
		acts(dispatch.Tool{
			Name:        "browser_focus",
			Description: "Focus an element. With a phase, also select its text, or take the focus from it.",
			InputSchema: PageSchema(Properties{"target": TargetSchema, "phase": `{"type":"string","enum":["select","blur"]}`}, "target"),
			Unlisted:    true, Replaceable: true,
			Handler: InTab(d, currentTab, d.focus),
		}),
	}
}

var mouseVerbs = map[protocol.Phase]string{
	protocol.PhaseMove: "Moved the mouse to", protocol.PhaseDown: "Pressed the mouse at",
	protocol.PhaseUp: "Released the mouse at", protocol.PhaseWheel: "Turned the wheel at",
}

func (d *Deps) mouse(ctx context.Context, tab *browser.Tab, action protocol.Action) (dispatch.Result, error) {
	action.Kind = protocol.ActMouse
	place := fmt.Sprintf("%g,%g", action.Point.X, action.Point.Y)
	if action.Phase == protocol.PhaseDown || action.Phase == protocol.PhaseUp {
		action.Target = "point:" + place
	}
	if action.Phase == protocol.PhaseDown || action.Phase == protocol.PhaseMove && action.Button != "" {
		action.SettleMs = noSettling
	}
	report, err := tab.Act(ctx, action)
	if err != nil {
		return dispatch.Result{}, err
	}
	if report.Element != nil {
		place += ", on " + render.Element(report.Element)
	}
	return d.reply(mouseVerbs[action.Phase]+" "+place+".", report), nil
}

func (d *Deps) key(ctx context.Context, tab *browser.Tab, action protocol.Action) (dispatch.Result, error) {
	action.Kind = protocol.ActKey
	if action.Phase == protocol.PhaseUp {
		return d.act(ctx, tab, "Released a key on", action)
	}
	return d.act(ctx, tab, "Held a key down on", action)
}

var focusVerbs = map[protocol.Phase]string{"": "Focused", protocol.PhaseSelect: "Selected the text of", protocol.PhaseBlur: "Took the focus from"}

func (d *Deps) focus(ctx context.Context, tab *browser.Tab, action protocol.Action) (dispatch.Result, error) {
	action.Kind = protocol.ActFocus
	return d.act(ctx, tab, focusVerbs[action.Phase], action)
}
