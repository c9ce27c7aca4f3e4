package tools

import (
	"context"
	"mime"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/browser"
	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/uploads"
	"github.com/pillion-mcp/pillion/protocol"
)

// maxUploadBytes keeps one call's files, as base64, inside one message.
const maxUploadBytes = 32 << 20

const pathsSchema = `{"type":"array","maxItems":50,"items":{"type":"string"},"description":"Absolute paths inside upload_dirs"}`

func (d *Deps) fileTools() []dispatch.Tool {
	return []dispatch.Tool{
		acts(dispatch.Tool{
			Name:        "browser_file_upload",
			Description: "Give files or a folder to the open file chooser, or to a target that is a file input or opens one. No paths cancels the chooser.",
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

// load reads the files that the gate lets out, and names them for the reply. A folder stands for all its files.
func (d *Deps) load(ctx context.Context, paths []string) ([]protocol.File, []string, error) {
	var files []protocol.File
	var names []string
	err := uploads.AwaitRead(ctx, func() (err error) {
		files, names, err = d.readAll(paths)
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	return files, names, nil
}

func (d *Deps) readAll(paths []string) (files []protocol.File, names []string, err error) {
	var total int64
	for _, path := range paths {
		found, err := d.Gate.UploadAll(path)
		if err != nil {
			return nil, nil, err
		}
		before := total
		for _, each := range found {
			file, err := readUpload(each, maxUploadBytes-total)
			if err != nil {
				return nil, nil, err
			}
			total += int64(len(file.Bytes))
			files = append(files, file)
		}
		size := render.Size(total - before)
		if found[0].Relative != "" {
			size = render.Count(len(found), "file") + ", " + size
		}
		names = append(names, render.Quote(filepath.Base(path))+" ("+size+")")
	}
	return files, names, nil
}

func readUpload(file uploads.File, room int64) (protocol.File, error) {
	if info, err := os.Stat(file.Real); err == nil && info.Size() > room {
		return protocol.File{}, protocol.Errorf(protocol.CodeBadArgument, "The files are over the limit of 32 MiB for one call. Send fewer, or use browser_handover.")
	}
	content, err := os.ReadFile(file.Real)
	if err != nil {
		return protocol.File{}, protocol.Errorf(protocol.CodeBadArgument, "Cannot read %s: %v.%s", render.Quote(file.Name), err, uploads.Advice(err))
	}
	kind := mime.TypeByExtension(filepath.Ext(file.Name))
	if kind == "" {
		kind = http.DetectContentType(content)
	}
	kind, _, _ = strings.Cut(kind, ";")
	return protocol.File{Name: file.Name, Mime: kind, Bytes: content, Path: file.Relative}, nil
}

func (d *Deps) upload(ctx context.Context, tab *browser.Tab, args filesArgs) (dispatch.Result, error) {
	files, names, err := d.load(ctx, args.Paths)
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
	files, names, err := d.load(ctx, args.Paths)
	if err != nil {
		return dispatch.Result{}, err
	}
	if slices.ContainsFunc(files, func(file protocol.File) bool { return file.Path != "" }) {
		return dispatch.Result{}, protocol.Errorf(protocol.CodeBadArgument, "A folder cannot be dropped. Name its files, or use browser_file_upload.")
	}
	if len(args.Data) > 0 {
		names = append(names, "data")
	}
	return d.act(ctx, tab, "Dropped "+strings.Join(names, ", ")+" on", protocol.Action{Kind: protocol.ActDrop, Target: args.Target, Files: files, Data: args.Data})
}
