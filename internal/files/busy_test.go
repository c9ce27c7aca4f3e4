package files

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

func TestAFileIsReplacedOnceItsReaderLetsGo(t *testing.T) {
	path := filepath.Join(t.TempDir(), "tokens.json")
	if err := Save(path, 1, "old"); err != nil {
		t.Fatal(err)
	}
	if err := Save(path+".new", 1, "new"); err != nil {
		t.Fatal(err)
	}
	reader, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	tries := 0
	err = whileBusy(func() error {
		defer func() { _ = reader.Close() }()
		tries++
		return os.Rename(path+".new", path)
	})
	var stored string
	if err != nil || Load(path, 1, &stored) != nil || stored != "new" {
		t.Errorf("got %v, and the file holds %q", err, stored)
	}
	if refused := tries > 1; refused != (runtime.GOOS == "windows") {
		t.Errorf("it took %d tries", tries)
	}
}
