package files

import (
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

func TestFilesOpenInEachEncodingThatEditorsSave(t *testing.T) {
	for name, saved := range map[string]encoding.Encoding{
		"UTF-8":            unicode.UTF8,
		"UTF-8 with a BOM": unicode.UTF8BOM,
		"UTF-16 LE":        unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16 BE":        unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		path := filepath.Join(t.TempDir(), "stored.json")
		raw, err := saved.NewEncoder().Bytes([]byte("{\"version\": 1,\r\n\"data\": \"Zoë\"}"))
		if err == nil {
			err = os.WriteFile(path, raw, 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
		if text, err := ReadText(path); string(text) != "{\"version\": 1,\n\"data\": \"Zoë\"}" {
			t.Errorf("%s: ReadText gave %q, %v", name, text, err)
		}
		var data string
		if err := Load(path, 1, &data); data != "Zoë" {
			t.Errorf("%s: Load gave %q, %v", name, data, err)
		}
	}
}
