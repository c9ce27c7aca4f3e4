package extract

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestPartsAddUpToTheText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"word ", "same line\n", "\n\n", "日本語の文章", "🙂", strings.Repeat("x", 300)}
	for range 100 {
		var text, read strings.Builder
		for range random.IntN(400) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		size := 50 + random.IntN(500)
		for cursor := ""; ; {
			part, err := Paginate(text.String(), address, cursor, size)
			if err != nil || len(part.Text) > size || !utf8.ValidString(part.Text) {
				t.Fatalf("part %q, error %v", part.Text, err)
			}
			read.WriteString(part.Text)
			if cursor = part.Next; cursor == "" {
				break
			}
		}
		if read.String() != text.String() {
			t.Fatalf("read %q of %q", read.String(), text.String())
		}
	}
}

func TestCursor(t *testing.T) {
	text := "| No. | Name |\n| --- | --- |\n"
	for i := range 200 {
		text += fmt.Sprintf("| %d | row |\n", i)
	}
	first, _ := Paginate(text, address, "", 1000)
	next := "| No. | Name |\n| --- | --- |\n" + text[first.End:first.End+12]
	for name, changed := range map[string]string{
		"the same":          text,
		"grown above":       "A new banner\n\n" + text,
		"shrunk above":      strings.Replace(text, "| 3 | row |\n", "", 1),
		"edited at the cut": text[:first.End-6] + "changed |\n" + text[first.End:],
	} {
		if part, err := Paginate(changed, address+"#part", first.Next, 1000); err != nil || !strings.HasPrefix(part.Text, next) {
			t.Errorf("%s: got %.60q, %v", name, part.Text, err)
		}
	}
	for want, c := range map[error][3]string{
		ErrBadCursor:  {text, address, "page 2"},
		ErrOtherPage:  {text, address + "s", first.Next},
		ErrTextIsGone: {strings.Repeat("other text\n", 300), address, first.Next},
	} {
		if _, err := Paginate(c[0], c[1], c[2], 1000); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func TestFitKeepsWhatIsShort(t *testing.T) {
	data := map[string]any{"name": "Oak desk", "text": strings.Repeat("é", 9000), "rows": make([][]string, 9000)}
	fitted, shortened := Fit(data, 2000)
	if got := JSON(fitted); !shortened || len(got) > 2000 || len(got) < 1800 || !strings.Contains(got, `"Oak desk"`) || !strings.Contains(got, `é…"`) {
		t.Errorf("got %s", got)
	}
}
