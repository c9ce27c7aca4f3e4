package document

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
)

// maxUnzippedBytes stops a small file from swelling. Parts below it stay in memory, and not in temporary files.
const maxUnzippedBytes = 128 << 20

// readWorkbook gives each sheet as a table, with its cells as Excel shows them.
func readWorkbook(ctx context.Context, content []byte) (document Document, err error) {
	book, err := excelize.OpenReader(bytes.NewReader(content), excelize.Options{
		UnzipSizeLimit: maxUnzippedBytes, UnzipXMLSizeLimit: maxUnzippedBytes, ShortDatePattern: "yyyy-mm-dd",
	})
	if err != nil {
		return document, fmt.Errorf("it is an archive, and no .xlsx workbook that can be opened (%w)", err)
	}
	defer func() { _ = book.Close() }()
	var sheets []string
	room := maxTextBytes
	for _, name := range book.GetSheetList() {
		rows, whole, err := sheetRows(ctx, book, name, &room)
		if err != nil {
			document.warn("the sheet %s cannot be read.", render.Quote(name))
			continue
		}
		heading := "## Sheet " + render.Quote(name)
		if visible, _ := book.GetSheetVisible(name); !visible {
			heading += " (hidden)"
		}
		if len(rows) > 0 {
			sheets = append(sheets, heading+"\n\n"+markdownTable(rows))
		}
		if !whole {
			document.warn("the workbook is too large, so nothing after row %d of the sheet %s was read.", len(rows), render.Quote(name))
			break
		}
	}
	if len(book.GetSheetList()) == 0 {
		return document, errors.New("it is an archive, and no .xlsx workbook")
	}
	document.Markdown = strings.Join(sheets, "\n\n")
	return document, nil
}

// sheetRows leaves out empty rows, and takes the size of the others from room.
func sheetRows(ctx context.Context, book *excelize.File, sheet string, room *int) (rows [][]string, whole bool, err error) {
	reader, err := book.Rows(sheet)
	if err != nil {
		return nil, false, err
	}
	defer func() { _ = reader.Close() }()
	for reader.Next() {
		if *room <= 0 || ctx.Err() != nil {
			return rows, false, nil
		}
		row, err := reader.Columns()
		if err != nil {
			return nil, false, err
		}
		if text := strings.Join(row, ""); text != "" {
			rows, *room = append(rows, row), *room-len(text)-3*len(row)
		}
	}
	return rows, true, reader.Error()
}
