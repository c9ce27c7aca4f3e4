package routine

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/browser"
	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/tools"
	"github.com/pillion-mcp/pillion/protocol"
)

// pageToolName is the unlisted tool to which RunTool passes a name that is no routine's.
const pageToolName = "browser_page_tool"

func (s *Service) pageTool() dispatch.Tool {
	return dispatch.Tool{
		Name: pageToolName, Description: "Call a tool that the page offers through WebMCP.",
		InputSchema: tools.PageSchema(tools.Properties{"name": nameSchema, "arguments": argumentsSchema}, "name"),
		Toolset:     dispatch.SetAct, Gating: dispatch.GateEffect, Destructive: true, Unlisted: true, Replaceable: true,
		Handler: tools.InTab(s.deps, protocol.TabRequest{}, callPageTool),
	}
}

type toolArgs struct {
	Name      string
	Arguments map[string]any
	Tab       int
}

func callPageTool(ctx context.Context, tab *browser.Tab, args toolArgs) (dispatch.Result, error) {
	offered, err := browser.Ask(ctx, tab, protocol.AskPageTools.With(protocol.NoArgs{}))
	if err != nil && tab.URL != browser.Blank {
		return dispatch.Result{}, err
	}
	index := slices.IndexFunc(offered, func(tool protocol.PageTool) bool { return tool.Name == strings.TrimSpace(args.Name) })
	if index < 0 {
		return dispatch.Result{}, protocol.Errorf(protocol.CodeBadArgument, "Neither a routine nor a tool of this page is named %s.%s", render.Quote(render.Clip(args.Name, 80)), describePageTools(offered...))
	}
	tool := offered[index]
	if args.Arguments == nil {
		args.Arguments = map[string]any{}
	}
	// The page is the judge of a schema that cannot be compiled.
	if schema, err := dispatch.CompileSchema(json.RawMessage(tool.Schema)); err == nil {
		if err := schema.Accept(args.Arguments); err != nil {
			return dispatch.Result{}, protocol.Errorf(protocol.CodeBadArgument, "Bad arguments for %s: %s.%s", tool.Name, render.Quote(err.Error()), describePageTools(tool))
		}
	}
	report, err := tab.Act(ctx, protocol.Action{Kind: protocol.ActPageTool, Tool: &tool, Text: jsonText(args.Arguments)})
	if err != nil {
		return dispatch.Result{}, err
	}
	return pageToolReply(tool.Name, report), nil
}

func pageToolReply(name string, report *render.Report) dispatch.Result {
	answer, hasAnswered := report.Data.(map[string]any)
	text, _ := answer["text"].(string)
	report.Compared = false
	switch report.Data = nil; {
	case !hasAnswered:
		return render.Reply("Called the page's tool "+name+". Its result was not seen, so check the page.", report)
	case answer["failed"] == true:
		result := render.Reply("The page's tool "+name+" failed, perhaps after doing part of its work: "+render.Quote(text), report)
		result.IsError, result.Outcome.Code, result.Outcome.Errors = true, protocol.CodeScript, []string{text}
		return result
	}
	report.Data = text
	return render.Reply("The page's tool "+name+" answered, in the page's own words:\n"+render.Fence("text", cmp.Or(text, "(nothing)")), report)
}

func describePageTools(offered ...protocol.PageTool) string {
	var lines []string
	for _, tool := range offered {
		lines = append(lines, fmt.Sprintf("%s: %s %s", tool.Name, tool.Description, tool.Schema))
	}
	if len(lines) == 0 {
		return ""
	}
	return " The page offers, in its own words:\n" + render.Fence("text", render.Clip(strings.Join(lines, "\n"), 8000))
}

// pageToolSignature names only parameters that look like names, because the line that it goes in is not fenced.
func pageToolSignature(tool protocol.PageTool) string {
	const mostParameters = 8
	var schema struct{ Properties map[string]json.RawMessage }
	_ = json.Unmarshal([]byte(tool.Schema), &schema)
	names := slices.DeleteFunc(sortedKeys(schema.Properties), func(name string) bool { return len(name) > 30 || !validParameter().MatchString(name) })
	return render.Line(tool.Name) + "(" + strings.Join(names[:min(len(names), mostParameters)], ", ") + ")"
}
