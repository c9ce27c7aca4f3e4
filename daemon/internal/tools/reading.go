package tools

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/browser"
	"github.com/pillion-mcp/pillion/daemon/internal/content/document"
	"github.com/pillion-mcp/pillion/daemon/internal/content/dom"
	"github.com/pillion-mcp/pillion/daemon/internal/content/extract"
	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/protocol"
)

const (
	// partBytes is the size of one part of a page: about 6,000 tokens of English.
	partBytes = 24_000
	pdfMime   = "application/pdf"
)

func (d *Deps) readingTools() []dispatch.Tool {
	return []dispatch.Tool{{
		Name:        "browser_read",
		Description: "Read the page, one element, a PDF or a downloaded file (CSV, xlsx, PDF, text) as Markdown. Long text comes in parts: pass the reply's cursor for the next.",
		InputSchema: PageSchema(Properties{"target": TargetSchema, "cursor": `{"type":"string"}`, "file": `{"type":"string","description":"A path from a Download or Saved line"}`}),
		Aliases:     TargetAliases(),
		Toolset:     dispatch.SetRead, Gating: dispatch.GateSites, ReadOnly: true, Idempotent: true,
		Handler: func(ctx context.Context, call dispatch.Call) dispatch.Result {
			if file, _ := call.Arguments["file"].(string); strings.TrimSpace(file) != "" {
				return d.readFile(ctx, call, strings.TrimSpace(file))
			}
			return InTab(d, currentTab, readPage)(ctx, call)
		},
	}, {
		Name:        "extract_semantic_data",
		Description: "Get the page's data as JSON. Give each key of schema a semantic (article, product, results, table or metadata), a CSS selector, or both to look inside one element. all: every match or table.",
		InputSchema: PageSchema(Properties{"schema": fieldsSchema, "includeMetadata": `{"type":"boolean"}`}, "schema"),
		Toolset:     dispatch.SetRead, Gating: dispatch.GateSites, ReadOnly: true, Idempotent: true,
		Handler: InTab(d, currentTab, extractData),
	}}
}

// documents is shared by all callers: it goes by content, which each must have fetched for itself.
var documents document.Cache

type readArguments struct{ Target, Cursor string }

// readPart is the data of a browser_read outcome.
type readPart struct {
	Markdown string `json:"markdown"`
	Cursor   string `json:"cursor,omitempty"`
}

func readPage(ctx context.Context, tab *browser.Tab, args readArguments) (dispatch.Result, error) {
	// A cursor carries the ref of its target, so that it is enough by itself.
	place := strings.TrimSpace(args.Cursor)
	if ref, rest, scoped := strings.Cut(place, "/"); scoped {
		args.Target, place = ref, rest
	}
	source, err := openSource(ctx, tab, args.Target, false)
	if err != nil {
		return dispatch.Result{}, err
	}
	text, err := source.markdown(ctx)
	if err != nil {
		return dispatch.Result{}, err
	}
	report := &render.Report{PageReport: protocol.PageReport{Element: source.element, Warnings: source.warnings}}
	return partOf(text, tab.URL, place, pageName(tab), report)
}

func (d *Deps) readFile(ctx context.Context, call dispatch.Call, name string) dispatch.Result {
	content, page, err := d.Gate.ReadReported(call.Caller, name, document.MaxBytes)
	if err != nil {
		return dispatch.Failure(err)
	}
	read, err := documents.Read(ctx, filepath.Base(name), content)
	if err != nil {
		return dispatch.Failure(protocol.Errorf(protocol.CodeUnreadable, "%s cannot be read: %v. Ask the user to open it.", render.Quote(name), err))
	}
	cursor, _ := call.Arguments["cursor"].(string)
	// The whole text is masked first, since a secret may lie across the end of a part.
	report := &render.Report{PageReport: protocol.PageReport{URL: page, Warnings: read.Warnings}}
	result, err := partOf(d.Gate.Scrub(read.Markdown), filepath.Base(name), strings.TrimSpace(cursor), render.Quote(filepath.Base(name)), report)
	if err != nil {
		return dispatch.Failure(err)
	}
	if result.Outcome.Data.(readPart).Cursor != "" {
		result.Text += " Pass the same file with it."
	}
	return result
}

// partOf words the part of a text that starts at a cursor. Address ties the next cursor to its source.
func partOf(text, address, cursor, what string, report *render.Report) (dispatch.Result, error) {
	part, err := extract.Paginate(text, address, cursor, partBytes)
	if err != nil {
		return dispatch.Result{}, protocol.Errorf(protocol.CodeBadArgument, "The cursor cannot be followed: %v. Call browser_read without one to start again.", err)
	}
	if report.Element != nil {
		if what = render.Element(report.Element); part.Next != "" {
			part.Next = report.Element.Ref + "/" + part.Next
		}
	}
	report.Data = readPart{part.Text, part.Next}
	if text == "" {
		return render.Reply(fmt.Sprintf("There is no visible text in %s. browser_take_screenshot shows what is there.", what), report), nil
	}
	result := render.Reply("Read "+what+shareOf(part, len(text)), report)
	result.AddDetail(render.Fence("markdown", part.Text))
	if part.Next != "" {
		result.Text += fmt.Sprintf("\nMore follows: call browser_read with cursor %q.", part.Next)
	}
	return result, nil
}

// pageName leaves out the title of a page that has none, for which the browser gives its address.
func pageName(tab *browser.Tab) string {
	if strings.HasSuffix(strings.TrimSuffix(tab.URL, "/"), tab.Title) {
		return render.Address(tab.URL)
	}
	return render.Quote(render.Clip(tab.Title, 200)) + " at " + render.Address(tab.URL)
}

func shareOf(part extract.Part, size int) string {
	switch {
	case part.Next != "":
		return fmt.Sprintf(" (%d%% to %d%%)", 100*part.Start/size, 100*part.End/size)
	case part.Start > 0:
		return fmt.Sprintf(" (%d%% to the end)", 100*part.Start/size)
	}
	return ""
}

// source is what there is to read in a tab: a page, one of its elements, or a PDF.
type source struct {
	page     *dom.Page
	element  *protocol.Element
	pdf      *document.Document
	warnings []string
}

func (s *source) warn(format string, args ...any) {
	s.warnings = append(s.warnings, fmt.Sprintf(format, args...))
}

func openSource(ctx context.Context, tab *browser.Tab, target string, forData bool) (*source, error) {
	s := &source{}
	request := protocol.MarkupRequest{Data: forData}
	if target != "" {
		facts, err := tab.Resolve(ctx, protocol.ResolveRequest{Target: target})
		if err != nil {
			return nil, err
		}
		s.element, request.Ref = &facts.Element, facts.Ref
	}
	answers, err := browser.AskFrames(ctx, tab, protocol.AskMarkup.With(request).InAllFrames())
	if err != nil {
		return nil, err
	}
	var frames []dom.Frame
	root, cut := -1, false
	for _, answer := range answers {
		markup := answer.Answer
		if markup.Mime == pdfMime && answer.Host == "" {
			return s, s.readPDF(ctx, tab)
		}
		if markup.Mime == pdfMime {
			continue
		}
		if markup.Scoped || target == "" && answer.Host == "" && root < 0 {
			root = len(frames)
		}
		frames, cut = append(frames, dom.Frame{Host: answer.Host, HTML: markup.HTML}), cut || markup.Cut
	}
	if root < 0 {
		return nil, protocol.Errorf(protocol.CodeUnreadable, "The page changed or did not answer while it was being read. Try again.")
	}
	frames[0], frames[root] = frames[root], frames[0]
	if s.page = dom.NewPage(tab.URL, frames); s.page.Unread > 0 {
		s.warn("%s left out: blocked by the site rules, still loading, or a PDF.", render.Count(s.page.Unread, "frame"))
	}
	if cut {
		s.warn("the page is too large to read whole, so some of it is missing. Read a part of it with a target.")
	}
	return s, nil
}

func (s *source) readPDF(ctx context.Context, tab *browser.Tab) error {
	file, err := browser.Ask(ctx, tab, protocol.AskFile.With(protocol.NoArgs{}))
	if err != nil {
		return err
	}
	read, err := documents.Read(ctx, "tab.pdf", file.Bytes)
	if err != nil {
		return protocol.Errorf(protocol.CodeUnreadable, "The PDF cannot be read: %v. Use browser_take_screenshot.", err)
	}
	s.pdf, s.warnings = &read, append(s.warnings, read.Warnings...)
	return nil
}

func (s *source) markdown(ctx context.Context) (string, error) {
	if s.pdf == nil {
		return extract.Markdown(ctx, s.page)
	}
	return s.pdf.Markdown, nil
}
