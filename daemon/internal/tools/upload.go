package tools

import (
	"context"
	"mime"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/browser"
	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/protocol"
)

// maxUploadBytes keeps one call's files, as base64, inside one message.
const maxUploadBytes = 32 << 20

const pathsSchema = `{"type":"array","maxItems":50,"items":{"type":"string"},"description":"Absolute paths inside upload_dirs"}`

func (d *Deps) fileTools() []dispatch.Tool {
	return []dispatch.Tool{
		acts(dispatch.Tool{
			Name:        "browser_file_upload",
			Description: "Give files to the open file chooser, or to a target that is a file input or opens one. No paths cancels the chooser.",
			InputSchema: PageSchema(Properties{"paths": pathsSchema, "target": TargetSchema}),
			Handler:     InTab(d, currentTab, d.upload),
		}),
		acts(dispatch.Tool{
			Name:        "browser_drop",
			Description: "Drop files or data on an element, as if from outside the page.",
			InputSchema: PageSchema(Properties{
				"target": TargetSchema,
				"paths":  pathsSchema,
				"data":   `{"type":"object","additionalProperties":{"type":"string"},"description":"MIME type to text"}`,
			}, "target"),
			Handler: InTab(d, currentTab, d.drop),
		}),
	}
}

type filesArgs struct {
	Target string            `json:"target"`
	Paths  []string          `json:"paths"`
	Data   map[string]string `json:"data"`
}

// load reads the files that the gate lets out, and names them for the reply.
func (d *Deps) load(paths []string) (files []protocol.File, names []string, err error) {
	var total int64
	for _, path := range paths {
		real, err := d.Gate.Upload(path)
		if err != nil {
			return nil, nil, err
		}
		info, err := os.Stat(real)
		if err != nil || !info.Mode().IsRegular() {
			return nil, nil, protocol.Errorf(protocol.CodeBadArgument, "%s is not a file that can be read. Check the path.", render.Quote(path))
		}
		if total += info.Size(); total > maxUploadBytes {
			return nil, nil, protocol.Errorf(protocol.CodeBadArgument, "The files are over the limit of 32 MiB for one call. Send fewer, or use browser_handover.")
		}
		content, err := os.ReadFile(real)
		if err != nil {
			return nil, nil, protocol.Errorf(protocol.CodeBadArgument, "Cannot read %s: %v.", render.Quote(path), err)
		}
		kind := mime.TypeByExtension(filepath.Ext(path))
		if kind == "" {
			kind = http.DetectContentType(content)
		}
		kind, _, _ = strings.Cut(kind, ";")
		files = append(files, protocol.File{Name: filepath.Base(path), Mime: kind, Bytes: content})
		names = append(names, render.Quote(filepath.Base(path))+" ("+render.Size(info.Size())+")")
	}
	return files, names, nil
}

func (d *Deps) upload(ctx context.Context, tab *browser.Tab, args filesArgs) (dispatch.Result, error) {
	files, names, err := d.load(args.Paths)
	if err != nil {
		return dispatch.Result{}, err
	}
	if args.Target != "" {
		if args.Target, err = fileInputOf(ctx, tab, args.Target); err != nil {
			return dispatch.Result{}, err
		}
	}
	action := protocol.Action{Kind: protocol.ActUpload, Target: args.Target, Files: files}
	if len(files) == 0 {
		return d.act(ctx, tab, "Cancelled the file chooser, or with none open cleared the files, of", action)
	}
	return d.act(ctx, tab, "Gave "+strings.Join(names, ", ")+" to", action)
}

// fileInputOf returns the target's file input or, having clicked the target, "" for the chooser that this opened.
func fileInputOf(ctx context.Context, tab *browser.Tab, target string) (string, error) {
	facts, err := tab.Resolve(ctx, protocol.ResolveRequest{Target: target, Kind: protocol.ActUpload})
	if err != nil {
		return "", err
	}
	if facts.Type == "file" {
		return facts.Ref, nil
	}
	clicked, err := tab.Act(ctx, protocol.Action{Kind: protocol.ActClick, Target: facts.Ref, Reporting: protocol.Reporting{Quiet: true}})
	if err == nil && !clicked.FileChooser {
		err = protocol.Errorf(protocol.CodeNotFound, "Clicked %s, but no file chooser opened, so nothing was uploaded. Target the file input, or use browser_drop.", render.Element(&facts.Element))
	}
	return "", err
}

func (d *Deps) drop(ctx context.Context, tab *browser.Tab, args filesArgs) (dispatch.Result, error) {
	if len(args.Paths)+len(args.Data) == 0 {
		return dispatch.Result{}, protocol.Errorf(protocol.CodeBadArgument, "browser_drop needs paths or data.")
	}
	files, names, err := d.load(args.Paths)
	if err != nil {
		return dispatch.Result{}, err
	}
	if len(args.Data) > 0 {
		names = append(names, "data")
	}
	return d.act(ctx, tab, "Dropped "+strings.Join(names, ", ")+" on", protocol.Action{Kind: protocol.ActDrop, Target: args.Target, Files: files, Data: args.Data})
}
