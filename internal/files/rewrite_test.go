package files

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/pillion-mcp/pillion/internal/testenv"
)

func addB(text string) (string, error) { return text + "b", nil }

func fileWith(t *testing.T, content string, mode os.FileMode) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := Write(path, []byte(content), mode); err != nil {
		t.Fatal(err)
	}
	return path
}

func expectContent(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); string(got) != want {
		t.Errorf("the file has %.60q (%v), want %.60q", got, err, want)
	}
	if left, _ := filepath.Glob(filepath.Join(filepath.Dir(path), "*.tmp")); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestRewriteKeepsTheEncoding(t *testing.T) {
	for before, after := range map[string]string{
		"a\r\n": "a\r\nb", "\ufeffé": "\ufefféb", "\xff\xfea\x00": "\xff\xfea\x00b\x00", "\xfe\xff\x00a": "\xfe\xff\x00a\x00b", "\xff\xfe": "\xff\xfeb\x00",
	} {
		path := fileWith(t, before, 0o600)
		if err := Rewrite(path, addB); err != nil {
			t.Errorf("%q: %v", before, err)
		}
		expectContent(t, path, after)
	}
}

func TestRewriteRefusesWhatItWouldDamage(t *testing.T) {
	for cause, file := range map[string]struct {
		content string
		mode    os.FileMode
	}{"not text": {"\xff\xfe\x00\xd8a\x00", 0o600}, "read-only": {"a", 0o400}, "over the limit": {strings.Repeat("a", MaxTextBytes), 0o600}} {
		path := fileWith(t, file.content, file.mode)
		if err := Rewrite(path, addB); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %s", err, cause)
		}
		expectContent(t, path, file.content)
	}
}

func TestRewriteLosesNoSaveThatCameMeanwhile(t *testing.T) {
	for saves, want := range map[int]string{1: "a+b", 99: "a+++"} {
		path, left := fileWith(t, "a", 0o600), saves
		err := Rewrite(path, func(text string) (string, error) {
			if left--; left >= 0 {
				return text + "b", os.WriteFile(path, []byte(text+"+"), 0o600)
			}
			return addB(text)
		})
		if (err == nil) != (saves == 1) {
			t.Errorf("with %d saves: %v", saves, err)
		}
		expectContent(t, path, want)
	}
}

func TestRewriteKeepsALinkAndThePermissions(t *testing.T) {
	if runtime.GOOS == "windows" {
		testenv.Skip(t, "Windows has no such permissions")
	}
	target, link := fileWith(t, "a", 0o640), filepath.Join(t.TempDir(), "link")
	testenv.Symlink(t, target, link)
	if err := Rewrite(link, addB); err != nil {
		t.Fatal(err)
	}
	expectContent(t, target, "ab")
	if info, _ := os.Stat(target); info.Mode() != 0o640 {
		t.Errorf("the mode is %v", info.Mode())
	}
	_ = os.Remove(target)
	if err := Rewrite(link, addB); err == nil {
		t.Error("a link to nothing was replaced")
	}
}
