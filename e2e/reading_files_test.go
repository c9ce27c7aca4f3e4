package e2e

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pillion-mcp/pillion/e2e/desktop"
)

func TestOnlyAReportedFileCanBeRead(t *testing.T) {
	d := desktop.Shared(t)
	agent, other := d.Agent(t), d.Agent(t)
	file := agent.Site.Handle(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Disposition", "attachment; filename=year.csv")
		fmt.Fprint(w, "item;amount\r\n"+strings.Repeat("hosting;33,40\r\n", 1500)+"last caf\xe9;1,00\r\n")
	})
	agent.Open(`<a href="` + file + `">Bills</a>`)
	path := agent.Click(`link "Bills"`).Outcome.Downloads[0].Path

	first := agent.Must("browser_read", desktop.Args{"file": path}).Match(`\| hosting \| 33,40 \|`, "Windows-1252", "More follows")
	cursor := first.Outcome.Data.(map[string]any)["cursor"]
	agent.Must("browser_read", desktop.Args{"file": filepath.Base(path), "cursor": cursor}).Match(`\| item \| amount \|`, "last café").Lacks("More follows")

	other.Refused("browser_read", desktop.Args{"file": path}).Match("only a download or an output")
	agent.Refused("browser_read", desktop.Args{"file": desktop.WriteFile(t, filepath.Join(d.Files, "diary.txt"), "dear diary")}).Lacks("dear diary")
	desktop.WriteFile(t, path, "the user's own notes")
	agent.Refused("browser_read", desktop.Args{"file": path}).Match("changed").Lacks("own notes")
}
