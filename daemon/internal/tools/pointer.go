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
	buttonSchema    = `{"type":"string","enum":["left","right","middle"]}`
	modifiersSchema = `{"type":"array","items":{"type":"string","enum":["Alt","Control","ControlOrMeta","Meta","Shift"]}}`
)

type targetArgs struct {
	Target string `json:"target"`
}

func (d *Deps) pointerTools() []dispatch.Tool {
	hover := acts(dispatch.Tool{
		Name:        "browser_hover",
		Description: "Move the pointer over an element, and report what that shows.",
		InputSchema: PageSchema(Properties{"target": TargetSchema}, "target"),
		Handler: InTab(d, currentTab, func(ctx context.Context, tab *browser.Tab, args targetArgs) (dispatch.Result, error) {
			return d.act(ctx, tab, "Hovered over", protocol.Action{Kind: protocol.ActHover, Target: args.Target})
		}),
	})
	hover.Destructive, hover.Idempotent = false, true
	return []dispatch.Tool{
		acts(dispatch.Tool{
			Name:        "browser_click",
			Description: `Click an element, wait for what that causes, and report it. A target is a ref (e12), a CSS selector, text:Save, role:button[name="Save"], xpath:…, point:X,Y, color:#RRGGBB or visual:FILE.`,
			InputSchema: PageSchema(Properties{
				"target":      TargetSchema,
				"doubleClick": `{"type":"boolean"}`,
				"button":      buttonSchema,
				"modifiers":   modifiersSchema,
			}, "target"),
			Handler: InTab(d, currentTab, d.click),
		}),
		hover,
		acts(dispatch.Tool{
			Name:        "browser_drag",
			Description: "Drag one element onto another, and say where it ended.",
			InputSchema: PageSchema(Properties{"startTarget": TargetSchema, "endTarget": TargetSchema, "through": `{"type":"array","maxItems":50,"items":{"type":"string","minLength":1},"description":"Targets on the way"}`}, "startTarget", "endTarget"),
			Aliases:     map[string]string{"startRef": "startTarget", "endRef": "endTarget", "startElement": "", "endElement": "", "element": ""},
			Handler:     InTab(d, currentTab, d.drag),
		}),
		{
			Name:        "browser_scroll",
			Description: "Scroll the page, or the pane around target, by a screen or by amount pixels. A target with no direction is brought into view.",
			InputSchema: PageSchema(Properties{
				"target":    TargetSchema,
				"direction": `{"type":"string","enum":["up","down","left","right","top","bottom"]}`,
				"amount":    `{"type":"integer","minimum":1}`,
			}),
			Aliases: TargetAliases(),
			Toolset: dispatch.SetRead,
			Gating:  dispatch.GateEffect,
			Handler: InTab(d, currentTab, d.scroll),
		},
	}
}

// act does an action and words it as the verb and the element.
func (d *Deps) act(ctx context.Context, tab *browser.Tab, verb string, action protocol.Action) (dispatch.Result, error) {
	report, err := tab.Act(ctx, action)
	if err != nil {
		return dispatch.Result{}, err
	}
	return d.reply(verb+" "+render.Element(report.Element)+".", report), nil
}

type clickArgs struct {
	Target      string   `json:"target"`
	DoubleClick bool     `json:"doubleClick"`
	Button      string   `json:"button"`
	Modifiers   []string `json:"modifiers"`
}

func (d *Deps) click(ctx context.Context, tab *browser.Tab, args clickArgs) (dispatch.Result, error) {
	verb := "Clicked"
	switch {
	case args.DoubleClick:
		verb = "Double-clicked"
	case args.Button == "right":
		verb = "Right-clicked"
	case args.Button == "middle":
		verb = "Middle-clicked"
	}
	return d.act(ctx, tab, verb, protocol.Action{Kind: protocol.ActClick, Target: args.Target, Double: args.DoubleClick, Button: args.Button, Modifiers: args.Modifiers})
}

type dragArgs struct {
	Start   string   `json:"startTarget"`
	End     string   `json:"endTarget"`
	Through []string `json:"through"`
}

// whereItEnded words the place of a dragged element that has moved.
func whereItEnded(at *protocol.Dragged) string {
	if at.Gone {
		return " The page no longer shows it."
	}
	place := fmt.Sprintf("at %g,%g", at.Point.X, at.Point.Y)
	if at.Position > 0 {
		place = fmt.Sprintf("item %d of %d", at.Position, at.Of)
	}
	if at.Heading != "" {
		place += " under " + render.Quote(at.Heading)
	}
	return " It is now " + place + "."
}

func (d *Deps) drag(ctx context.Context, tab *browser.Tab, args dragArgs) (dispatch.Result, error) {
	report, err := tab.Act(ctx, protocol.Action{Kind: protocol.ActDrag, Target: args.Start, Destination: args.End, Through: args.Through})
	if err != nil {
		return dispatch.Result{}, err
	}
	lead := fmt.Sprintf("Dragged %s to %s.", render.Element(report.Element), render.Element(report.Destination))
	switch at := report.Dragged; {
	case at == nil:
	case at.Moved:
		lead += whereItEnded(at)
	case at.Added != nil:
		report.Warnings = append(report.Warnings, fmt.Sprintf("%s stayed in its place, but %s appeared at the destination. Check that before you drag again.",
			render.Element(report.Element), render.Element(at.Added)))
	default:
		report.Warnings = append(report.Warnings, render.Element(report.Element)+" did not move.")
	}
	return d.reply(lead, report), nil
}

type scrollArgs struct {
	Target    string `json:"target"`
	Direction string `json:"direction"`
	Amount    int    `json:"amount"`
}

func (d *Deps) scroll(ctx context.Context, tab *browser.Tab, args scrollArgs) (dispatch.Result, error) {
	if args.Direction == "" && (args.Target == "" || args.Amount > 0) {
		args.Direction = "down"
	}
	report, err := tab.Act(ctx, protocol.Action{Kind: protocol.ActScroll, Target: args.Target, Direction: args.Direction, Amount: args.Amount})
	if err != nil {
		return dispatch.Result{}, err
	}
	lead := "Scrolled " + args.Direction + "."
	switch at := report.Scrolled; {
	case args.Direction == "":
		lead = "Brought " + render.Element(report.Element) + " into view."
	case at == nil && report.Point != nil:
		lead = "Turned the wheel " + args.Direction + " over " + render.Element(report.Element) + "."
	case at == nil:
	case !at.Moved:
		lead = "Nothing moved: there is no more to scroll (" + args.Direction + ")."
	case args.Direction == "left" || args.Direction == "right":
		lead = fmt.Sprintf("Scrolled %s to x=%d of %d.", args.Direction, at.X, at.MaxX)
	default:
		lead = fmt.Sprintf("Scrolled %s to y=%d of %d.", args.Direction, at.Y, at.MaxY)
	}
	return d.reply(lead, report), nil
}
