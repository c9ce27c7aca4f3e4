package command

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/internal/files"
	"github.com/pillion-mcp/pillion/internal/printable"
)

// PrintJSON prints a value as indented JSON.
func PrintJSON(value any) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// PrintLine prints one line that may hold text from a page or a file, without its control characters.
func PrintLine(format string, args ...any) { fmt.Println(printable.Line(fmt.Sprintf(format, args...))) }

// Table prints rows in aligned columns, once it is flushed.
type Table struct{ *tabwriter.Writer }

// NewTable makes a table on standard output.
func NewTable() Table { return Table{tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)} }

// Row adds one line.
func (t Table) Row(cells ...string) {
	for i, cell := range cells {
		cells[i] = printable.Line(cell)
	}
	fmt.Fprintln(t, strings.Join(cells, "\t"))
}

// List makes a command that prints a list: as JSON with --json, and otherwise as a table.
func List[Item any](use, short, whenEmpty string, fetch func(*Context) ([]Item, error), show func(Table, Item)) *cobra.Command {
	var asJSON bool
	cmd := New(use, short, cobra.NoArgs, func(c *Context) error {
		items, err := fetch(c)
		switch {
		case err != nil:
			return err
		case asJSON:
			return PrintJSON(append([]Item{}, items...))
		case len(items) == 0:
			fmt.Fprintln(os.Stderr, whenEmpty)
		}
		table := NewTable()
		for _, item := range items {
			show(table, item)
		}
		return table.Flush()
	})
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON list")
	return cmd
}

// PrintResult shows a reply in a terminal, where an image has to be a file.
func PrintResult(home config.Home, result dispatch.Result) error {
	fmt.Println(printable.Text(result.Text))
	for _, image := range result.Images {
		kind := "png"
		if image.Mime == "image/jpeg" {
			kind = "jpg"
		}
		path := filepath.Join(home.Output(), fmt.Sprintf("image-%s.%s", strings.ToLower(rand.Text()[:8]), kind))
		if err := files.Write(path, image.Bytes, 0o600); err != nil {
			return err
		}
		fmt.Println("Image:", path)
	}
	return nil
}
