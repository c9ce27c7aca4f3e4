package tools

import (
	"crypto/rand"
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/internal/files"
	"github.com/pillion-mcp/pillion/protocol"
)

const filenameSchema = `{"type":"string","maxLength":200,"description":"Save to this file in Pillion's output folder"}`

// OutputPath places a file name in the output folder, or refuses it.
func (d *Deps) OutputPath(name string) (string, error) {
	folder := d.Home.Output()
	name = strings.TrimPrefix(strings.TrimSpace(name), folder+string(filepath.Separator))
	refusal := protocol.Errorf(protocol.CodeRefused, "The filename %s is not a plain name inside Pillion's output folder, %s. Use a name such as page.png.", render.Quote(name), folder)
	if !filepath.IsLocal(name) || filepath.Clean(name) == "." || render.Line(name) != name || strings.ContainsAny(name, `\:`) {
		return "", refusal
	}
	for dir := filepath.Dir(name); dir != "."; dir = filepath.Dir(dir) {
		if info, err := os.Lstat(filepath.Join(folder, dir)); err == nil && !info.IsDir() {
			return "", refusal
		}
	}
	return filepath.Join(folder, name), nil
}

// Save writes a file in the output folder.
func (d *Deps) Save(name string, data []byte) (path string, err error) {
	if path, err = d.OutputPath(name); err == nil {
		err = files.Write(path, data, 0o600)
	}
	return path, err
}

// deliver adds text to a reply in a fence or, given a file name, saves it there.
func (d *Deps) deliver(result dispatch.Result, filename, language, text string) (dispatch.Result, error) {
	if result.Outcome == nil {
		result.Outcome = &protocol.Outcome{}
	}
	if filename == "" {
		result.AddDetail(render.Fence(language, text))
		return result, nil
	}
	path, err := d.Save(filename, []byte(d.Gate.Scrub(text)+"\n"))
	result.Outcome.File = path
	result.Text += "\nSaved at " + path
	return result, err
}

// savePrinted stores a report's PDF under the given name, or a fresh one.
func (d *Deps) savePrinted(report *render.Report, name string) error {
	if name == "" {
		name = "page-" + time.Now().Format("20060102-150405-") + strings.ToLower(rand.Text()[:4]) + ".pdf"
	}
	pdf, err := base64.StdEncoding.DecodeString(report.Printed)
	if err != nil {
		return err
	}
	path, err := d.Save(name, pdf)
	if err == nil {
		report.PDF = path
	}
	return err
}

// reply words the report of an action that has been done.
func (d *Deps) reply(lead string, report *render.Report) dispatch.Result {
	if report.Printed != "" {
		if err := d.savePrinted(report, ""); err != nil {
			report.Warnings = append(report.Warnings, "the page asked to be printed, but its PDF was not saved: "+err.Error())
		}
	}
	return render.Reply(lead, report)
}
