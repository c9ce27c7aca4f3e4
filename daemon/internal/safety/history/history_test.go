package history

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
)

func everything(Entry) bool { return true }

func TestReadSpansRotatedFilesInOrder(t *testing.T) {
	home := config.Home{Data: t.TempDir()}
	log := Open(home)
	defer func() { _ = log.Close() }()
	const count = 14
	for i := range count {
		log.Add(Entry{Client: strconv.Itoa(i), Action: strings.Repeat("x", fileMegabytes<<20/10)})
	}
	if files, _ := os.ReadDir(home.Path("history")); len(files) != 2 {
		t.Fatalf("want two files, got %v", files)
	}
	entries, err := Read(home, count-1, everything)
	if err != nil || len(entries) != count-1 {
		t.Fatalf("got %d entries, %v", len(entries), err)
	}
	for i, entry := range entries {
		if entry.Client != strconv.Itoa(i+1) {
			t.Errorf("entry %d is %s", i, entry.Client)
		}
	}
}

func TestALineCutShortCostsOnlyItself(t *testing.T) {
	home := config.Home{Data: t.TempDir()}
	add := func(client string) {
		log := Open(home)
		log.Add(Entry{Client: client, Action: "two\nlines"})
		_ = log.Close()
	}
	add("first")
	whole, _ := os.ReadFile(path(home))
	if err := os.WriteFile(path(home), append(whole, whole[:20]...), 0o600); err != nil {
		t.Fatal(err)
	}
	add("second")
	if entries, err := Read(home, 0, everything); err != nil || len(entries) != 2 || entries[1].Client != "second" {
		t.Errorf("got %+v, %v", entries, err)
	}
}
