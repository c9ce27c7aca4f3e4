package records

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
	"github.com/pillion-mcp/pillion/protocol"
)

// Format is a kind of file for rows, named by its extension.
type Format string

// The formats.
const (
	CSV       Format = ".csv"
	JSON      Format = ".json"
	JSONLines Format = ".jsonl"
)

// FormatOf returns the format that a file's name asks for.
func FormatOf(name string) (format Format, known bool) {
	format = Format(strings.ToLower(filepath.Ext(name)))
	return format, slices.Contains([]Format{CSV, JSON, JSONLines}, format)
}

// Write writes the first rows as a file.
func (s *Spool) Write(to io.Writer, format Format, most int) error {
	// The buffer keeps its first error for Flush.
	out := bufio.NewWriter(to)
	var err error
	switch format {
	case CSV:
		// Without the byte order mark, Excel reads UTF-8 as the system's old code page.
		_, _ = out.WriteString("\ufeff")
		writer := csv.NewWriter(out)
		writer.UseCRLF = true
		err = s.writeCSV(writer, most, asText)
	case JSON:
		_, _ = out.WriteString("[\n")
		err = s.writeJSON(out, most, ",\n")
		_, _ = out.WriteString("]\n")
	default:
		err = s.writeJSON(out, most, "\n")
	}
	if err != nil {
		return err
	}
	return out.Flush()
}

// Preview writes the first rows for a reply. A table is CSV, which does not repeat its headings in every row.
func (s *Spool) Preview(most int) (language, preview string, err error) {
	var out strings.Builder
	if s.hasRecords {
		language, err = "json", s.Write(&out, JSONLines, most)
	} else {
		language, err = "csv", s.writeCSV(csv.NewWriter(&out), most, func(cell string) string { return cell })
	}
	return language, strings.TrimSpace(out.String()), err
}

func (s *Spool) writeJSON(out *bufio.Writer, most int, separator string) error {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	err := s.each(most, func(row protocol.ListRow) error {
		if line.Len() > 0 {
			_, _ = out.WriteString(separator)
		}
		line.Reset()
		var value any = row.Cells
		if row.Record != nil {
			value = row.Record
		}
		err := encoder.Encode(value)
		_, _ = out.Write(bytes.TrimSpace(line.Bytes()))
		return err
	})
	if line.Len() > 0 {
		_ = out.WriteByte('\n')
	}
	return err
}

func (s *Spool) writeCSV(writer *csv.Writer, most int, guard func(string) string) error {
	if len(s.columns) == 0 {
		return nil
	}
	cells, places := make([]string, len(s.columns)), map[string]int{}
	for i, name := range s.columns {
		cells[i], places[name] = guard(name), i
	}
	_ = writer.Write(cells) // The writer keeps its error too.
	err := s.each(most, func(row protocol.ListRow) error {
		clear(cells)
		for _, each := range flatten(row) {
			if i, known := places[each.Name]; known {
				cells[i] = guard(each.Value)
			}
		}
		return writer.Write(cells)
	})
	if writer.Flush(); err != nil {
		return err
	}
	return writer.Error()
}

// flatten returns a row's values by column. A record has only those that are set.
func flatten(row protocol.ListRow) protocol.LabelledValues {
	record := row.Record
	if record == nil {
		return row.Cells
	}
	own := protocol.LabelledValues{
		{Name: "title", Value: record.Title}, {Name: "url", Value: record.URL}, {Name: "snippet", Value: record.Snippet},
		{Name: "price", Value: record.Price}, {Name: "date", Value: record.Date}, {Name: "place", Value: record.Place}, {Name: "sponsored"},
	}
	if record.Sponsored {
		own[len(own)-1].Value = "true"
	}
	values := own
	if record.Fields != nil {
		for _, field := range *record.Fields {
			if slices.ContainsFunc(own, func(each protocol.LabelledValue) bool { return each.Name == field.Name }) {
				field.Name = "fields." + field.Name
			}
			values = append(values, field)
		}
	}
	return slices.DeleteFunc(values, func(each protocol.LabelledValue) bool { return each.Value == "" })
}

var (
	formulaStart = text.Regexp(`^[\s\p{Z}]*[-=+@－＝＋＠]|^[\t\r]`)
	signedNumber = text.Regexp(`^[-+]\d[\d.,]*%?$`)
	// Where the list separator is a semicolon, Excel starts a new cell after one, whatever the quotes.
	innerFormula = text.Regexp(`;([\s"]*(?:=|[-+@][^;]*[(|!]))`)
)

// asText keeps a spreadsheet from reading a cell as a formula. A signed number stays a number.
func asText(cell string) string {
	for innerFormula().MatchString(cell) {
		cell = innerFormula().ReplaceAllString(cell, ";'$1")
	}
	if formulaStart().MatchString(cell) && !signedNumber().MatchString(cell) {
		return "'" + cell
	}
	return cell
}
