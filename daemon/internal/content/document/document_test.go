package document

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"
)

func TestCSVAsProgramsSaveIt(t *testing.T) {
	const want = "| item | amount |\n| --- | --- |\n| café | 33,40 |\n| rent | 1,50 |"
	for name, content := range map[string]string{
		"commas":       "item,amount\ncafé,\"33,40\"\nrent,\"1,50\"\n",
		"semicolons":   "item;amount\r\ncafé;33,40\r\nrent;1,50\r\n",
		"tabs and BOM": "\uFEFFitem\tamount\ncafé\t33,40\n\nrent\t1,50",
		"sep line":     "sep=;\r\nitem; amount\rcafé ;33,40\rrent;1,50",
		"Windows-1252": "item;amount\ncaf\xe9;33,40\nrent;1,50",
		"UTF-16":       "\xff\xfe" + strings.Join(strings.Split("item;amount\ncaf\xe9;33,40\nrent;1,50", ""), "\x00") + "\x00",
	} {
		got, err := Read(t.Context(), "Bill.CSV", []byte(content))
		if err != nil || got.Markdown != want || (len(got.Warnings) > 0) != (name == "Windows-1252") {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestTextThatIsNoTableStaysAsItIs(t *testing.T) {
	for name, content := range map[string]string{"a.csv": "one\ntwo", "b.csv": "a,b\n5\" disk,\"open", "c.json": `{"a": [1, 2]}`} {
		if got, err := Read(t.Context(), name, []byte(content)); err != nil || got.Markdown != content {
			t.Errorf("%s: got %q, %v", name, got.Markdown, err)
		}
	}
}

func TestEachRecordIsOneRow(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "12,5", ";", "|", `\`, `"`, "\n", "字"}
	for range 300 {
		rows := [][]string{{"one", "two", "three"}}
		for range 1 + random.IntN(5) {
			cell := func() string { return "x" + pieces[random.IntN(len(pieces))] + pieces[random.IntN(len(pieces))] }
			rows = append(rows, []string{cell(), cell(), cell()})
		}
		var file bytes.Buffer
		writer := csv.NewWriter(&file)
		writer.Comma = []rune(",;\t")[random.IntN(3)]
		_ = writer.WriteAll(rows)
		if got := csvTable(file.String()); got != markdownTable(rows) || strings.Count(got, "\n") != len(rows) {
			t.Fatalf("%q gave %q", file.String(), got)
		}
	}
}

func workbook(t testing.TB) []byte {
	book := excelize.NewFile()
	date, _ := book.NewStyle(&excelize.Style{NumFmt: 14})
	_ = book.SetSheetRow("Sheet1", "A1", &[]any{"Day", "Total"})
	_ = book.SetSheetRow("Sheet1", "A3", &[]any{time.Date(2027, 1, 5, 0, 0, 0, 0, time.UTC), 12.5, "late"})
	_ = book.SetCellStyle("Sheet1", "A3", "A3", date)
	_, _ = book.NewSheet("Notes")
	_ = book.SetCellValue("Notes", "A1", "a|b")
	_ = book.SetSheetVisible("Notes", false)
	file, err := book.WriteToBuffer()
	if err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestWorkbook(t *testing.T) {
	got, err := Read(t.Context(), "export", workbook(t))
	want := "## Sheet \"Sheet1\"\n\n| Day | Total |  |\n| --- | --- | --- |\n| 2027-01-05 | 12.5 | late |\n\n## Sheet \"Notes\" (hidden)\n\n| a\\|b |\n| --- |"
	if err != nil || got.Markdown != want {
		t.Errorf("got %q, %v", got.Markdown, err)
	}
}

func TestOtherFilesAreRefused(t *testing.T) {
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	_, _ = writer.Create("notes.txt")
	_ = writer.Close()
	for name, content := range map[string][]byte{"a.zip": archive.Bytes(), "b.png": []byte("\x89PNG\r\n\x1a\n\x00\x00"), "c.pdf": []byte("<html>")} {
		if got, err := Read(t.Context(), name, content); err == nil {
			t.Errorf("%s was read as %q", name, got.Markdown)
		}
	}
}

func TestTheCacheGoesByContent(t *testing.T) {
	var cache Cache
	for _, content := range []string{"one", "one", "two", "one"} {
		if got, _ := cache.Read(t.Context(), "a.txt", []byte(content)); got.Markdown != content {
			t.Errorf("got %q for %q", got.Markdown, content)
		}
	}
	if len(cache.kept) != 2 {
		t.Errorf("it parsed %d times", len(cache.kept))
	}
}

func FuzzCSV(f *testing.F) {
	f.Add([]byte("sep=;\na;\"b\nc\"\n1;2,5\xe9"))
	f.Fuzz(func(t *testing.T, content []byte) {
		if got, err := Read(t.Context(), "a.csv", content); err == nil && !utf8.ValidString(got.Markdown) {
			t.Errorf("%q is not Unicode", got.Markdown)
		}
	})
}
