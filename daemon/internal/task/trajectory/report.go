package trajectory

import (
	"bytes"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"os"
	"path/filepath"
	"time"

	"github.com/pillion-mcp/pillion/internal/files"
)

//go:embed report.html
var reportSource string

// Headline says in a few words how the run ended.
func (r Result) Headline() string {
	if r.Success && r.Verified {
		return "Done, and verified on the page"
	}
	return map[Reason]string{
		Completed:     "Done, but not verified",
		Failed:        "Failed",
		Unverified:    "Not confirmed by the page",
		HumanRejected: "Stopped: you declined",
		DryRun:        "Dry run stopped",
		MaxTurns:      "Out of turns",
		Stuck:         "Stuck",
		Cancelled:     "Cancelled",
		Error:         "Stopped by an error",
	}[r.Reason]
}

// Seconds writes a number of milliseconds as people read it.
func Seconds(ms int64) string {
	if duration := time.Duration(ms) * time.Millisecond; duration >= time.Minute {
		return duration.Round(time.Second).String()
	}
	return fmt.Sprintf("%.1f s", float64(ms)/1000)
}

// writeReport writes one page that needs no other file and runs no script.
func writeReport(dir string, result Result) error {
	report, err := template.New(ReportFile).Funcs(template.FuncMap{
		"seconds": Seconds,
		"picture": func(name string) template.URL {
			picture, _ := os.ReadFile(filepath.Join(dir, name))
			return template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(picture))
		},
	}).Parse(reportSource)
	if err != nil {
		return err
	}
	var page bytes.Buffer
	if err := report.Execute(&page, result); err != nil {
		return err
	}
	return files.Write(filepath.Join(dir, ReportFile), page.Bytes(), 0o600)
}
