package pdf

import (
	"bytes"
	"compress/zlib"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

// file makes a PDF whose objects are numbered from 1. The first is its catalogue.
func file(objects ...string) []byte {
	out := []byte("%PDF-1.4\n")
	table := fmt.Sprintf("xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, object := range objects {
		table += fmt.Sprintf("%010d 00000 n \n", len(out))
		out = fmt.Appendf(out, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Appendf(out, "%strailer\n<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n", table, len(objects)+1, len(out))
}

func stream(keys, content string) string {
	return fmt.Sprintf("<<%s/Length %d>>\nstream\n%s\nendstream", keys, len(content), content)
}

func onePage(content string) []byte {
	return file("<</Type/Catalog/Pages 2 0 R>>",
		"<</Type/Pages/Kids[3 0 R]/Count 1/Resources<</Font<</A 5 0 R/B#20b 6 0 R>>/XObject<</X 8 0 R>>>>>>",
		"<</Type/Page/Contents 4 0 R>>", content,
		"<</Subtype/Type1/Encoding/WinAnsiEncoding>>",
		"<</Subtype/Type0/Encoding/Identity-H/ToUnicode 7 0 R/DescendantFonts[<</W[1[500 500] 3 6 500]>>]>>",
		stream("", "1 beginbfchar <0001> <FB01> endbfchar 2 beginbfrange <0002> <0003> [<65E5> <672C>] <0004> <0006> <0061> endbfrange"),
		stream("/Subtype/Form/Matrix[1 0 0 1 0 -12]", "BT /A 10 Tf (in a form) Tj ET"))
}

func TestText(t *testing.T) {
	for content, want := range map[string]string{
		`BT /A 10 Tf (caf\351 \(a (b)\)) Tj ET`:                         "café (a (b))",
		`BT /A 10 Tf [(ke) 20 (rned) -300 (words) -3000 (apart)] TJ ET`: "kerned words\tapart",
		`BT /A 10 Tf 12 TL (one) Tj (two) ' 0 -30 Td (three) Tj ET`:     "one\ntwo\n\nthree",
		`BT /B#20b 10 Tf <00010002> Tj 10 0 Td <0003 0004 0006> Tj ET`:  "fi日本ac",
		`0 1 -1 0 0 0 cm BT /A 10 Tf (turned) Tj 34 0 Td (page) Tj ET`:  "turned page",
		`BT /A 10 Tf (page) Tj ET /X Do`:                                "page\nin a form",
		"BI /W 1 ID (\xff<\nEI % (note\nBT /A 10 Tf (after\\033) Tj ET": "after",
	} {
		got, err := Read(t.Context(), onePage(stream("", content)))
		if err != nil || !slices.Equal(got.Pages, []string{want}) || got.Cut || got.Damaged != nil {
			t.Errorf("%s: got %+v, %v", content, got, err)
		}
	}
}

func TestJunkAroundAFileAndVersion2(t *testing.T) {
	newer := bytes.Replace(onePage(stream("", "BT /A 10 Tf (hello) Tj ET")), []byte("1.4"), []byte("2.0"), 1)
	if got, err := Read(t.Context(), slices.Concat([]byte("\r\n"), newer, make([]byte, 500))); err != nil || got.Pages[0] != "hello" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestBadFiles(t *testing.T) {
	locked := bytes.Replace(onePage(stream("", "")), []byte("/Root"), []byte("/Encrypt<</Filter/Standard/V 5/Length 256>>/Root"), 1)
	for name, c := range map[string]struct {
		file []byte
		want error
	}{
		"a web page":        {[]byte("<html>Sign in</html>"), ErrDamaged},
		"half a file":       {onePage("")[:300], ErrDamaged},
		"encrypted":         {locked, ErrEncrypted},
		"a circle of pages": {file("<</Pages 2 0 R>>", "<</Kids[2 0 R 2 0 R]>>"), ErrDamaged},
	} {
		if _, err := Read(t.Context(), c.file); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestHugeStreamIsReportedAsDamage(t *testing.T) {
	var packed strings.Builder
	writer, _ := zlib.NewWriterLevel(&packed, zlib.BestSpeed)
	_, _ = writer.Write(make([]byte, maxStreamBytes+1))
	_ = writer.Close()
	got, err := Read(t.Context(), onePage(stream("/Filter/FlateDecode", packed.String())))
	if err != nil || !slices.Equal(got.Damaged, []int{1}) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestEndlessFormsStopWithTheContext(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	got, err := Read(ctx, file("<</Pages 2 0 R>>", "<</Contents 3 0 R/Resources<</XObject<</X 3 0 R>>>>>>", stream("/Subtype/Form", strings.Repeat("/X Do ", 9))))
	if !errors.Is(err, ErrTooSlow) {
		t.Errorf("got %+v, %v", got, err)
	}
}

var sample = onePage(stream("", `q BT /A 10 Tf [(a\051) -300 (b)] TJ /B#20b 9 Tf <00010002> Tj ET Q /X Do`))

func checkSurvives(t *testing.T, file []byte) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	if got, err := Read(ctx, file); (got == nil) == (err == nil) {
		t.Fatalf("got %+v and %v", got, err)
	}
}

func TestDamageNeverPanics(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 500 {
		damaged := bytes.Clone(sample)
		for range 3 {
			damaged[random.IntN(len(damaged))] = sample[random.IntN(len(sample))]
		}
		checkSurvives(t, damaged)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(sample)
	f.Fuzz(checkSurvives)
}
