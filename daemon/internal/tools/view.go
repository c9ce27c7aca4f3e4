package tools

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/browser"
	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/protocol"
)

func (d *Deps) viewTools() []dispatch.Tool {
	adjusts := func(t dispatch.Tool) dispatch.Tool {
		t.Toolset, t.Gating, t.Idempotent = dispatch.SetAct, dispatch.GateSites, true
		return t
	}
	return []dispatch.Tool{
		reads(dispatch.Tool{
			Name:        "browser_take_screenshot",
			Description: "A picture of the viewport, an element or the full page. Secret fields are covered.",
			InputSchema: PageSchema(Properties{
				"target":   TargetSchema,
				"type":     `{"type":"string","enum":["png","jpeg","webp"]}`,
				"fullPage": `{"type":"boolean"}`,
				"scale":    `{"type":"string","enum":["css","device"]}`,
				"labels":   `{"type":"boolean","description":"Draw refs on the controls"}`,
				"filename": filenameSchema,
			}),
			Aliases: TargetAliases(),
			Handler: InTab(d, currentTab, d.screenshot),
		}),
		reads(dispatch.Tool{
			Name:        "browser_pdf_save",
			Description: "Save the page as a PDF.",
			InputSchema: PageSchema(Properties{"filename": filenameSchema}),
			Handler:     InTab(d, currentTab, d.savePDF),
		}),
		adjusts(dispatch.Tool{
			Name:        "browser_resize",
			Description: "Set this tab's viewport size. The user's window stays as it is.",
			InputSchema: PageSchema(Properties{
				"width":  `{"type":"integer","minimum":50,"maximum":8000}`,
				"height": `{"type":"integer","minimum":50,"maximum":8000}`,
			}, "width", "height"),
			Handler: InTab(d, protocol.TabRequest{Create: true}, func(ctx context.Context, tab *browser.Tab, size protocol.Emulation) (dispatch.Result, error) {
				return emulate(ctx, tab, size, fmt.Sprintf("The viewport is now %d×%d.", size.Width, size.Height))
			}),
		}),
		adjusts(dispatch.Tool{
			Name:        "browser_emulate_media",
			Description: `Emulate media features in this tab. "default" resets one.`,
			InputSchema: PageSchema(Properties{
				"colorScheme":   `{"type":"string","enum":["light","dark","no-preference","default"]}`,
				"reducedMotion": `{"type":"string","enum":["reduce","no-preference","default"]}`,
				"forcedColors":  `{"type":"string","enum":["active","none","default"]}`,
				"contrast":      `{"type":"string","enum":["more","no-preference","default"]}`,
				"media":         `{"type":"string","enum":["screen","print","default"]}`,
			}),
			NullMeans: "default",
			Handler:   InTab(d, protocol.TabRequest{Create: true}, emulateMedia),
		}),
	}
}

var imageTypes = map[string]string{".jpg": "jpeg", ".jpeg": "jpeg", ".webp": "webp"}

type screenshotArgs struct {
	protocol.ScreenshotRequest
	Scale    string `json:"scale"`
	Filename string `json:"filename"`
}

func (d *Deps) screenshot(ctx context.Context, tab *browser.Tab, args screenshotArgs) (dispatch.Result, error) {
	if args.FullPage && args.Target != "" {
		return dispatch.Result{}, protocol.Errorf(protocol.CodeBadArgument, "Give either target or fullPage, not both.")
	}
	args.Device, args.Unbounded = args.Scale == "device", args.Filename != ""
	if args.Filename != "" {
		if _, err := d.OutputPath(args.Filename); err != nil {
			return dispatch.Result{}, err
		}
		if args.Type == "" {
			args.Type = imageTypes[strings.ToLower(filepath.Ext(args.Filename))]
		}
	}
	picture, err := tab.Screenshot(ctx, args.ScreenshotRequest)
	if err != nil {
		return dispatch.Result{}, err
	}
	result := dispatch.Result{Outcome: &protocol.Outcome{}}
	result.Text = fmt.Sprintf("Screenshot: %d×%d px, scale %.3g (image pixels per CSS pixel).", picture.Width, picture.Height, picture.Scale)
	if picture.Cut {
		result.Outcome.Warnings = []string{"the page goes on below the picture. Scroll, and take another."}
	} else if picture.PaneCut {
		result.Outcome.Warnings = []string{"a pane that scrolls by itself has more than the picture shows. Scroll it, and take another."}
	}
	result.Text = strings.Join(append([]string{result.Text}, render.Problems(result.Outcome)...), "\n")
	if args.Filename == "" {
		result.Images = []dispatch.Image{{Mime: picture.Mime, Bytes: picture.Bytes}}
		return result, nil
	}
	result.Outcome.File, err = d.Save(args.Filename, picture.Bytes)
	result.Text += "\nSaved at " + result.Outcome.File
	return result, err
}

type filenameArgs struct {
	Filename string `json:"filename"`
}

func (d *Deps) savePDF(ctx context.Context, tab *browser.Tab, args filenameArgs) (dispatch.Result, error) {
	report, err := tab.PDF(ctx)
	if err == nil {
		err = d.savePrinted(report, args.Filename)
	}
	if err != nil {
		return dispatch.Result{}, err
	}
	return render.Reply("", report), nil
}

func emulate(ctx context.Context, tab *browser.Tab, emulation protocol.Emulation, lead string) (dispatch.Result, error) {
	report, err := tab.Emulate(ctx, emulation)
	if err != nil {
		return dispatch.Result{}, err
	}
	report.Compared = false // Only the tree is compared, and the look has surely changed.
	return render.Reply(lead, report), nil
}

var mediaFeatures = [][2]string{
	{"colorScheme", "prefers-color-scheme"}, {"reducedMotion", "prefers-reduced-motion"},
	{"forcedColors", "forced-colors"}, {"contrast", "prefers-contrast"}, {"media", "media"},
}

func emulateMedia(ctx context.Context, tab *browser.Tab, args map[string]any) (dispatch.Result, error) {
	media := map[string]string{}
	var told []string
	for _, feature := range mediaFeatures {
		if value, ok := args[feature[0]].(string); ok {
			media[feature[1]] = strings.TrimPrefix(value, "default")
			told = append(told, feature[0]+" "+value)
		}
	}
	if len(media) == 0 {
		return dispatch.Result{}, protocol.Errorf(protocol.CodeBadArgument, "browser_emulate_media needs at least one feature, such as colorScheme.")
	}
	return emulate(ctx, tab, protocol.Emulation{Media: media}, "Emulating "+strings.Join(told, ", ")+".")
}
