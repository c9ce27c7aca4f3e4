package uploads

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/internal/files"
	"github.com/pillion-mcp/pillion/internal/testenv"
	"github.com/pillion-mcp/pillion/protocol"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestUploadsComeOnlyFromTheUploadFolders(t *testing.T) {
	home, err := config.HomeAt(t.TempDir())
	must(t, err)
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	at := func(name string) string { return filepath.Join(root, name) }
	for _, name := range []string{"up/cv.pdf", "up/deep/a.txt", "up-not/b.txt", "diary.txt"} {
		must(t, os.MkdirAll(filepath.Dir(at(name)), 0o700))
		must(t, os.WriteFile(at(name), nil, 0o600))
	}
	for link, target := range map[string]string{"shortcut": "up", "up/out.txt": "diary.txt", "up/top": ".", "up/broken": "absent.txt"} {
		testenv.Symlink(t, at(target), at(link))
	}
	own := home.Path("paused.json")
	must(t, files.Write(own, nil, 0o600))
	folders := []string{at("shortcut")}
	for path, want := range map[string]protocol.Code{
		at("up/cv.pdf"): "", "cv.pdf": "", at("shortcut/deep/a.txt"): "", at("up/absent"): protocol.CodeNotFound, at("up/deep"): protocol.CodeBadArgument,
		at("diary.txt"): protocol.CodeRefused, at("absent.txt"): protocol.CodeRefused, at("up-not/b.txt"): protocol.CodeRefused, "../diary.txt": protocol.CodeRefused,
		at("up/out.txt"): protocol.CodeRefused, at("up/top/diary.txt"): protocol.CodeRefused, at("up/top/absent"): protocol.CodeRefused, at("up/broken"): protocol.CodeRefused,
	} {
		if got, err := Resolve(path, folders, home); protocol.CodeOf(err) != want || err == nil && !strings.HasPrefix(got, at("up")) {
			t.Errorf("%s: got %q, %v; want %q", path, got, err, want)
		}
	}
	folders = []string{filepath.Dir(home.Data)}
	if _, err := Resolve(own, folders, home); err == nil || !strings.Contains(err.Error(), "own files") {
		t.Errorf("Pillion's own file: got %v", err)
	}
}

func TestPillionsOwnFilesAreRefusedInAnyLetterCase(t *testing.T) {
	root := t.TempDir()
	home, err := config.HomeAt(filepath.Join(root, "Pillion"))
	must(t, err)
	must(t, files.Write(home.Path("tokens.json"), nil, 0o600))
	path, want := filepath.Join(root, "pILLION", "tokens.json"), protocol.CodeRefused
	if _, err := os.Stat(path); err != nil {
		want = protocol.CodeNotFound // This disk minds letter case.
	}
	if got, err := Resolve(path, []string{root}, home); protocol.CodeOf(err) != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestAReadThatTheSystemHoldsDoesNotHoldTheCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		allowed := make(chan error)
		read := func() error { return <-allowed }
		if err := AwaitRead(t.Context(), read); protocol.CodeOf(err) != protocol.CodeTimeout || !strings.Contains(err.Error(), "nothing was uploaded") {
			t.Errorf("got %v", err)
		}
		close(allowed)
		must(t, AwaitRead(t.Context(), read))
	})
}

func TestEachFileOfAFolderMustBeAllowed(t *testing.T) {
	home, err := config.HomeAt(t.TempDir())
	must(t, err)
	root := t.TempDir()
	at := func(name string) string { return filepath.Join(root, name) }
	for _, name := range []string{"up/album/june/a.txt", "up/album/b.txt", "private/diary.txt"} {
		must(t, os.MkdirAll(filepath.Dir(at(name)), 0o700))
		must(t, os.WriteFile(at(name), nil, 0o600))
	}
	folders := []string{at("up")}
	found, err := Expand("album", folders, home)
	if err != nil || len(found) != 2 || found[0].Relative != "album/b.txt" || found[1].Relative != "album/june/a.txt" {
		t.Errorf("got %v, %v", found, err)
	}
	testenv.Symlink(t, at("private/diary.txt"), at("up/album/link.txt"))
	for _, path := range []string{"album", at("private"), root} {
		if found, err := Expand(path, folders, home); protocol.CodeOf(err) != protocol.CodeRefused {
			t.Errorf("%s gave %v, %v", path, found, err)
		}
	}
}
