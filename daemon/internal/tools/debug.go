package tools

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/browser"
	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/redact"
	"github.com/pillion-mcp/pillion/protocol"
)

// maxListingChars bounds a log or a script's result in a reply. A file gets all of it.
const maxListingChars = 20_000

func (d *Deps) debugTools() []dispatch.Tool {
	return []dispatch.Tool{
		acts(dispatch.Tool{
			Name:        "browser_evaluate",
			Description: "Run JavaScript in the page: () => … or, with a target, (element) => …. The user must grant it for the site.",
			InputSchema: PageSchema(Properties{"function": `{"type":"string","minLength":1,"maxLength":100000}`, "target": TargetSchema, "filename": filenameSchema}, "function"),
			Toolset:     dispatch.SetDebug,
			Handler:     InTab(d, currentTab, d.evaluate),
		}),
		reads(dispatch.Tool{
			Name:        "browser_console_messages",
			Description: "The page's console messages, from level up.",
			InputSchema: PageSchema(Properties{
				"level":    `{"type":"string","enum":["error","warning","info","debug"],"default":"info"}`,
				"all":      `{"type":"boolean","description":"Include earlier pages"}`,
				"filename": filenameSchema,
			}),
			Toolset: dispatch.SetDebug,
			Handler: InTab(d, currentTab, d.console),
		}),
		reads(dispatch.Tool{
			Name:        "browser_network_requests",
			Description: "The page's requests, numbered for browser_network_request.",
			InputSchema: PageSchema(Properties{
				"all":      `{"type":"boolean","description":"Include earlier pages"}`,
				"static":   `{"type":"boolean","description":"Include images, fonts, scripts and styles"}`,
				"filter":   `{"type":"string","maxLength":1000,"description":"Regex on the URL"}`,
				"filename": filenameSchema,
			}),
			Toolset: dispatch.SetDebug,
			Handler: InTab(d, currentTab, d.requests),
		}),
		reads(dispatch.Tool{
			Name:        "browser_network_request",
			Description: "One request's headers, or one part of it. Credentials are masked.",
			InputSchema: PageSchema(Properties{
				"index":    `{"type":"integer","minimum":1}`,
				"part":     `{"type":"string","enum":["request-headers","request-body","response-headers","response-body"]}`,
				"filename": filenameSchema,
			}, "index"),
			Toolset: dispatch.SetDebug,
			Handler: InTab(d, currentTab, d.request),
		}),
	}
}

type evaluateArgs struct {
	Function string `json:"function"`
	Target   string `json:"target"`
	Filename string `json:"filename"`
}

func (d *Deps) evaluate(ctx context.Context, tab *browser.Tab, args evaluateArgs) (dispatch.Result, error) {
	if _, err := d.OutputPath(args.Filename); err != nil && args.Filename != "" {
		return dispatch.Result{}, err
	}
	report, err := tab.Act(ctx, protocol.Action{Kind: protocol.ActEvaluate, Target: args.Target, Text: args.Function})
	if err != nil {
		return dispatch.Result{}, err
	}
	if report.Data == nil && (report.Dialog != nil || report.Navigated) {
		return d.reply("Ran the script. It returned nothing before the page moved on.", report), nil
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(report.Data); err != nil {
		return dispatch.Result{}, err
	}
	value := strings.TrimSpace(text.String())
	if report.Compared = false; len(value) > maxListingChars {
		report.Data = nil
	}
	lead, err := d.listing("Ran the script. Result:", args.Filename, "json", []string{value})
	if err != nil {
		return dispatch.Result{}, fmt.Errorf("the script ran, but its result was not saved: %w", err)
	}
	report.File = lead.Outcome.File
	return d.reply(lead.Text, report), nil
}

// listing delivers lines under a heading. In a reply, the latest ones that fit are kept.
func (d *Deps) listing(heading, filename, language string, lines []string) (dispatch.Result, error) {
	if filename == "" && len(lines) == 0 {
		return dispatch.Result{Text: heading + " none."}, nil
	}
	if filename == "" && len(strings.Join(lines, "\n")) > maxListingChars {
		first := len(lines) - 1
		for size := len(lines[first]); first > 0 && size+len(lines[first-1]) < maxListingChars; first-- {
			size += len(lines[first-1]) + 1
		}
		lines = []string{render.Clip(strings.Join(lines[first:], "\n"), maxListingChars)}
		heading += " (cut to fit; a filename gets all of it)"
	}
	return d.deliver(dispatch.Result{Text: heading}, filename, language, strings.Join(lines, "\n"))
}

type consoleArgs struct {
	Level    string `json:"level"`
	All      bool   `json:"all"`
	Filename string `json:"filename"`
}

var levels = map[string]int{"error": 2, "warning": 1, "debug": -1}

func (d *Deps) console(ctx context.Context, tab *browser.Tab, args consoleArgs) (dispatch.Result, error) {
	messages, err := tab.Console(ctx, protocol.LogRequest{All: args.All})
	if err != nil {
		return dispatch.Result{}, err
	}
	var lines []string
	for _, message := range messages {
		if levels[message.Level] < levels[args.Level] {
			continue
		}
		line := "[" + strings.ToUpper(message.Level) + "] " + redact.Log(message.Text)
		if message.Source != "" {
			line += " @ " + render.Clip(redact.URL(message.Source), 200)
		}
		lines = append(lines, render.Line(line))
	}
	return d.listing("Console messages:", args.Filename, "text", lines)
}

type requestsArgs struct {
	All      bool   `json:"all"`
	Static   bool   `json:"static"`
	Filter   string `json:"filter"`
	Filename string `json:"filename"`
}

func requestLine(request protocol.Request) string {
	end := "pending"
	if request.Failure != "" {
		end = "FAILED " + request.Failure
	} else if request.Status > 0 {
		end = fmt.Sprint(request.Status)
	}
	return render.Line(fmt.Sprintf("%d. [%s] %s => [%s]", request.Index, request.Method, render.Address(redact.URL(request.URL)), end))
}

func (d *Deps) requests(ctx context.Context, tab *browser.Tab, args requestsArgs) (dispatch.Result, error) {
	filter, err := regexp.Compile(args.Filter)
	if err != nil {
		return dispatch.Result{}, protocol.Errorf(protocol.CodeBadArgument, "filter is not a regular expression (%v). Put \\ before a literal ( [ + * or ?.", err)
	}
	requests, err := tab.Requests(ctx, protocol.LogRequest{All: args.All})
	if err != nil {
		return dispatch.Result{}, err
	}
	var lines []string
	for _, request := range requests {
		isStatic := slices.Contains([]string{"Image", "Font", "Script", "Stylesheet", "Media", "Manifest"}, request.Type)
		hasFailed := request.Failure != "" || request.Status >= 400
		// The filter sees the masked address, or it could be used to guess a token.
		if (args.Static || !isStatic || hasFailed) && filter.MatchString(redact.URL(request.URL)) {
			lines = append(lines, requestLine(request))
		}
	}
	return d.listing("Requests:", args.Filename, "text", lines)
}

type requestArgs struct {
	Index    int    `json:"index"`
	Part     string `json:"part"`
	Filename string `json:"filename"`
}

func headerLines(headers map[string]string) (lines []string) {
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		lines = append(lines, render.Line(name+": "+headers[name]))
	}
	return lines
}

func (d *Deps) request(ctx context.Context, tab *browser.Tab, args requestArgs) (dispatch.Result, error) {
	detail, err := tab.Request(ctx, protocol.LogRequest{Index: args.Index, Body: args.Part == "response-body"})
	if err != nil {
		return dispatch.Result{}, err
	}
	redact.Request(&detail)
	sent, received := headerLines(detail.RequestHeaders), headerLines(detail.ResponseHeaders)
	parts := map[string][]string{
		"":                 slices.Concat([]string{"Request headers:"}, sent, []string{"", "Response headers:"}, received),
		"request-headers":  sent,
		"response-headers": received,
		"request-body":     {detail.RequestBody},
		"response-body":    {detail.ResponseBody},
	}
	return d.listing(requestLine(detail.Request), args.Filename, "text", parts[args.Part])
}
