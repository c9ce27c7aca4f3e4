package records

import (
	"encoding/csv"
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/pillion-mcp/pillion/protocol"
)

func tableRow(namesAndValues ...string) (row protocol.ListRow) {
	for i := 0; i < len(namesAndValues); i += 2 {
		row.Cells = append(row.Cells, protocol.LabelledValue{Name: namesAndValues[i], Value: namesAndValues[i+1]})
	}
	return row
}

func written(t *testing.T, format Format, readings ...[]protocol.ListRow) string {
	t.Helper()
	spool := NewSpool()
	defer spool.Close()
	for _, rows := range readings {
		if _, _, err := spool.Add(rows, 1000); err != nil {
			t.Fatal(err)
		}
	}
	var out strings.Builder
	if err := spool.Write(&out, format, 1000); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestFormats(t *testing.T) {
	rows := []protocol.ListRow{tableRow("Name", `Åsa, "<cook>"`, "=Sum", "-4.50"), tableRow("Name", "=1+2", "Note", "a;=b", "=Sum", "+x")}
	for format, want := range map[Format]string{
		CSV:       "\ufeffName,Note,'=Sum\r\n\"Åsa, \"\"<cook>\"\"\",,-4.50\r\n'=1+2,a;'=b,'+x\r\n",
		JSONLines: `{"Name":"Åsa, \"<cook>\"","=Sum":"-4.50"}` + "\n" + `{"Name":"=1+2","Note":"a;=b","=Sum":"+x"}` + "\n",
	} {
		if got := written(t, format, rows); got != want {
			t.Errorf("got\n%q\nwant\n%q", got, want)
		}
	}
	if got := written(t, JSON); got != "[\n]\n" {
		t.Errorf("no rows: %q", got)
	}
}

func TestRecordsGetTheColumnsThatAreUsed(t *testing.T) {
	got := written(t, CSV, []protocol.ListRow{
		{Record: &protocol.Record{Title: "Jam", Price: "$2", Fields: &protocol.LabelledValues{{Name: "title", Value: "Dr"}}}},
		{Record: &protocol.Record{Title: "Tart", URL: "https://a.test/", Sponsored: true}},
	})
	if want := "\ufefftitle,url,sponsored,price,fields.title\r\nJam,,,$2,Dr\r\nTart,https://a.test/,true,,\r\n"; got != want {
		t.Errorf("got %q", got)
	}
}

func TestDuplicatesAreDroppedAndTwinsKept(t *testing.T) {
	payment := tableRow("Paid", "5")
	other := tableRow("Paid", "5")
	other.Key = "another link"
	if got := written(t, JSONLines, []protocol.ListRow{payment, payment}, []protocol.ListRow{payment, other}); strings.Count(got, "\n") != 3 {
		t.Errorf("got %s", got)
	}
	post := func(age string) []protocol.ListRow {
		return []protocol.ListRow{{Record: &protocol.Record{Title: "Jam", URL: "https://a.test/1", Date: age}}}
	}
	if got := written(t, JSONLines, post("now"), post("a minute ago")); strings.Count(got, "\n") != 1 {
		t.Errorf("got %s", got)
	}
}

func checkCell(t *testing.T, cell string) {
	t.Helper()
	rows := []protocol.ListRow{tableRow("Id", "1", "Cell", cell)}
	var back []protocol.LabelledValues
	if err := json.Unmarshal([]byte(written(t, JSON, rows)), &back); err != nil || !reflect.DeepEqual(back, []protocol.LabelledValues{rows[0].Cells}) {
		t.Fatalf("%q came back from JSON as %q: %v", cell, back, err)
	}
	table, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(written(t, CSV, rows), "\ufeff"))).ReadAll()
	bare := strings.NewReplacer("'", "", "\r", "").Replace
	if err != nil || len(table) != 2 || bare(table[1][1]) != bare(cell) {
		t.Fatalf("%q came back from CSV as %q: %v", cell, table, err)
	}
	read := strings.TrimLeft(table[1][1], " \t\n")
	_, notNumber := strconv.ParseFloat(strings.NewReplacer(",", "", ".", "", "%", "").Replace(read), 64)
	if strings.IndexAny(read, "=+-@") == 0 && notNumber != nil || strings.Contains(read, ";=") {
		t.Fatalf("%q would be a formula: %q", cell, read)
	}
}

func TestAnyCellComesBackAsText(t *testing.T) {
	random, alphabet := rand.New(rand.NewPCG(3, 4)), []rune("=+-@;,\"' \t\r\n1.(|é字")
	for range 500 {
		cell := make([]rune, random.IntN(7))
		for i := range cell {
			cell[i] = alphabet[random.IntN(len(alphabet))]
		}
		checkCell(t, string(cell))
	}
}

func FuzzCell(f *testing.F) {
	f.Add(`=cmd|' /C calc'!A0;=1`)
	f.Fuzz(func(t *testing.T, cell string) { checkCell(t, strings.ToValidUTF8(cell[:min(len(cell), 200)], "")) })
}
