package tools

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/browser"
	"github.com/pillion-mcp/pillion/daemon/internal/content/dom"
	"github.com/pillion-mcp/pillion/daemon/internal/content/extract"
	"github.com/pillion-mcp/pillion/daemon/internal/content/metadata"
	"github.com/pillion-mcp/pillion/daemon/internal/content/product"
	"github.com/pillion-mcp/pillion/daemon/internal/content/records"
	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/protocol"
)

// How much extracted JSON goes in a reply's text, and in its outcome.
const (
	shownDataBytes   = 36_000
	outcomeDataBytes = 400_000
)

// The description repeats the fields, because Ollama drops additionalProperties.
const fieldsSchema = `{"description":"e.g. {\"story\":{\"semantic\":\"article\"},\"links\":{\"selector\":\"a\",\"attribute\":\"href\",\"all\":true}}",
	"type":"object","minProperties":1,"maxProperties":50,"additionalProperties":{"type":"object","properties":{
	"semantic":{"type":"string","enum":["article","product","results","table","metadata"]},"selector":{"type":"string"},
	"attribute":{"type":"string"},"all":{"type":"boolean"}},"additionalProperties":false}}`

type extractArguments struct {
	Schema          map[string]dataField
	IncludeMetadata bool
}

type dataField struct {
	Semantic string
	protocol.FieldRequest
}

// extraction is one call of extract_semantic_data.
type extraction struct {
	tab *browser.Tab
	// sources holds what has been read, by selector, so that keys share one reading of the page.
	sources  map[string]*source
	data     map[string]any
	warnings []string
}

func extractData(ctx context.Context, tab *browser.Tab, args extractArguments) (dispatch.Result, error) {
	e := extraction{tab: tab, sources: map[string]*source{}, data: map[string]any{}}
	if args.IncludeMetadata {
		key := "metadata"
		for _, taken := args.Schema[key]; taken; _, taken = args.Schema[key] {
			key = "_" + key
		}
		args.Schema[key] = dataField{Semantic: "metadata"}
	}
	var selected []string
	for _, key := range slices.Sorted(maps.Keys(args.Schema)) {
		var err error
		switch field := args.Schema[key]; {
		case field.Semantic != "":
			e.data[key], err = e.semantic(ctx, key, field)
		case field.Selector != "":
			selected = append(selected, key)
		default:
			err = protocol.Errorf(protocol.CodeBadArgument, `The key %s of schema needs a semantic or a selector, such as {"semantic":"article"} or {"selector":"h1"}.`, quoteKey(key))
		}
		if err != nil {
			return dispatch.Result{}, err
		}
	}
	if err := e.selectors(ctx, selected, args.Schema); err != nil {
		return dispatch.Result{}, err
	}
	kept, _ := extract.Fit(e.data, outcomeDataBytes)
	shown, shortened := extract.Fit(kept, shownDataBytes)
	if shortened {
		e.warnings = append(e.warnings, "long texts and lists were shortened to fit. Narrow the selector, or use browser_read for all of it.")
	}
	result := render.Reply("Extracted from "+render.Address(tab.URL), &render.Report{PageReport: protocol.PageReport{Warnings: e.warnings, Data: kept}})
	result.AddDetail(render.Fence("json", extract.JSON(shown)))
	return result, nil
}

func quoteKey(key string) string { return render.Quote(render.Clip(key, 80)) }

// note warns about one key, and returns the value of a key for which nothing was found.
func (e *extraction) note(key, format string, args ...any) any {
	e.warnings = append(e.warnings, quoteKey(key)+": "+fmt.Sprintf(format, args...))
	return nil
}

func (e *extraction) semantic(ctx context.Context, key string, field dataField) (any, error) {
	if field.Semantic == "results" {
		return e.results(ctx, key, field.Selector)
	}
	if e.sources[field.Selector] == nil {
		opened, err := openSource(ctx, e.tab, field.Selector, true)
		if err != nil {
			return nil, err
		}
		e.sources[field.Selector], e.warnings = opened, append(e.warnings, opened.warnings...)
	}
	s := e.sources[field.Selector]
	switch {
	case s.pdf != nil && field.Semantic == "article":
		return extract.Article{Title: e.tab.Title, Content: strings.TrimSpace(strings.Join(s.pdf.Pages, "\n\n"))}, nil
	case s.pdf != nil && field.Semantic == "metadata":
		return metadata.Metadata{Title: e.tab.Title, URL: e.tab.URL}, nil
	case s.pdf != nil:
		return e.note(key, "a PDF has no %s to extract. Use browser_read.", field.Semantic), nil
	case field.Semantic == "metadata":
		return metadata.Read(s.page), nil
	case field.Semantic == "table":
		return e.tables(key, records.Tables(s.page), field.All), e.notePartialTables(ctx, key, field.Selector)
	case field.Semantic == "article":
		if article := extract.ReadArticle(s.page); article != nil {
			return article, nil
		}
	default:
		if found := product.Read(s.page); found != nil {
			return found, nil
		}
	}
	return e.note(key, "no %s was found.", field.Semantic), nil
}

func (e *extraction) tables(key string, tables []records.Table, all bool) any {
	switch {
	case len(tables) == 0:
		return e.note(key, "no table was found.")
	case all:
		return tables
	case len(tables) > 1:
		e.note(key, "this is the largest of %d tables. Add a selector, or all.", len(tables))
	}
	return slices.MaxFunc(tables, func(a, b records.Table) int { return a.Cells() - b.Cells() })
}

// selectors fills the keys that have only a selector, with one question to every frame.
func (e *extraction) selectors(ctx context.Context, keys []string, schema map[string]dataField) error {
	if len(keys) == 0 {
		return nil
	}
	requests := make([]protocol.FieldRequest, len(keys))
	for i, key := range keys {
		requests[i] = schema[key].FieldRequest
	}
	frames, err := browser.AskFrames(ctx, e.tab, protocol.AskFields.With(requests).InAllFrames())
	if err != nil {
		return err
	}
	found := make([]protocol.FieldMatches, len(keys))
	for _, frame := range frames {
		for i, matches := range frame.Answer[:min(len(frame.Answer), len(keys))] {
			if matches.Invalid {
				return protocol.Errorf(protocol.CodeBadArgument, "The selector %s of %s is not valid CSS. Write a CSS selector, a ref, or a locator that enters no frame.", quoteKey(requests[i].Selector), quoteKey(keys[i]))
			}
			found[i] = mergeMatches(found[i], matches)
		}
	}
	for i, key := range keys {
		e.data[key] = e.fieldValue(key, found[i], requests[i].All)
	}
	return nil
}

// mergeMatches joins two frames' matches. Visible ones displace hidden ones.
func mergeMatches(a, b protocol.FieldMatches) protocol.FieldMatches {
	switch {
	case a.Count == 0 || a.Hidden && !b.Hidden:
		return b
	case a.Hidden == b.Hidden:
		a.Values, a.Count = append(a.Values, b.Values...), a.Count+b.Count
	}
	return a
}

func (e *extraction) fieldValue(key string, matches protocol.FieldMatches, all bool) any {
	texts := make([]string, len(matches.Values))
	for i, markup := range matches.Values {
		texts[i] = dom.Text(markup)
	}
	switch {
	case len(texts) == 0:
		e.note(key, "nothing matches the selector.")
	case !all && matches.Count > 1:
		e.note(key, "this is the first of %d matches. Add all for a list.", matches.Count)
	case matches.Count > len(texts):
		e.note(key, "these are the first %d of %d matches.", len(texts), matches.Count)
	}
	if all {
		return texts
	}
	if len(texts) == 0 {
		return nil
	}
	return texts[0]
}
