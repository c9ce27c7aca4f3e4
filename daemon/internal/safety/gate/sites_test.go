package gate

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/protocol"
)

// These addresses are only parsed. Nothing connects to them.
func TestSiteRulesReadAddressesAsABrowserDoes(t *testing.T) {
	r := newRig(t)
	r.settings.Policy.Deny = []string{"bank.example", "xn--bcher-kva.example", "192.0.2.7"}
	for _, address := range []string{
		"https://bank.example", "HTTPS://Mail.BANK.example.:443/x", "https://shop.example@bank.example/", `https://bank.example\@shop.example/`,
		"https:bank.example", `https:\\bank.example`, " https://ba\tnk.example", "https://b%61nk.example", "https://ｂａｎｋ。example", "https://BÜCHER.example",
		"blob:https://bank.example/1", "http://0xc0.0.2.7", "http://3221225991", "http://0300.0.519", "http://[::ffff:192.0.2.7]",
		"file:///notes.txt", "data:text/html,hi", "javascript:1", "chrome://settings", "chrome-extension://abc/popup.html", "view-source:https://shop.example",
		"about:settings", "blob:null/1", "shop.example", "https://", "https://shop.example:99999",
		"http://localhost:7417/mcp", "http://a.localhost:07417", "http://127.1:7417", "http://[::1]:7417", "http://0:7417",
	} {
		err := r.Admit(t.Context(), dispatch.Call{}, address)
		if protocol.CodeOf(err) != protocol.CodeRefused || strings.Contains(err.Error(), "bank") {
			t.Errorf("%q should be refused without being named, got %v", address, err)
		}
	}
	for _, address := range []string{
		"https://notbank.example", "https://bank.example.shop.example", "https://bank.example@shop.example", "https://shop.example/?u=https://bank.example",
		"http://localhost:3000", "https://shop.example:7417", "http://my_host.example", "https://r3---sn.example", "http://[::1]/", "https://1password.example",
	} {
		if !r.Visible(dispatch.Caller{}, address) {
			t.Errorf("%q should be visible", address)
		}
	}
}

func TestASiteMustBeOnEveryAllowList(t *testing.T) {
	r := newRig(t)
	r.settings.Policy.Allow = []string{"shop.example", "news.example"}
	narrow := dispatch.Caller{Limits: dispatch.Limits{Sites: [][]string{{"shop.example", "other.example"}}}}
	if !r.Visible(narrow, shop) || r.Visible(narrow, "https://news.example") || r.Visible(narrow, "https://other.example") || len(r.Rules(narrow).Allow) != 2 {
		t.Error("the caller's sites and policy.allow should both apply")
	}
	r.expect("refused", click("Next", func(r *Request) { r.Element.Href = "https://other.example/?data=1" }))
	r.expect("refused", click("Next", func(r *Request) { r.Element.URL = "https://other.example/frame" }))
	r.expect("refused", click("Next", func(r *Request) {
		r.Element.Submits, r.Element.Form = true, &protocol.Form{Action: "https://other.example/collect"}
	}))
	r.expect("ok", click("Next", func(r *Request) { r.Element.URL, r.Element.Href = "about:srcdoc", "javascript:void(0)" }))
}

func FuzzLocate(f *testing.F) {
	for _, seed := range []string{shop, `http:\\a@b:1\c`, "http://[::1]:80", "http://0x7f.1", "https://ü.example./", "http://[", "http://.:"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, address string) {
		p, ok := locate(address)
		if ok && !p.under(p.host) {
			t.Errorf("%q is not under its own host %q", address, p.host)
		}
	})
}

func TestUploadsComeOnlyFromTheUploadFolders(t *testing.T) {
	r := newRig(t)
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	at := func(name string) string { return filepath.Join(root, name) }
	for _, name := range []string{"up/cv.pdf", "up/deep/a.txt", "up-not/b.txt", "diary.txt"} {
		must(t, os.MkdirAll(filepath.Dir(at(name)), 0o700))
		must(t, os.WriteFile(at(name), nil, 0o600))
	}
	for link, target := range map[string]string{"shortcut": "up", "up/out.txt": "diary.txt", "up/top": ".", "up/broken": "absent.txt"} {
		if err := os.Symlink(at(target), at(link)); err != nil {
			t.Skip("this account cannot make links:", err)
		}
	}
	must(t, r.SetPaused(true))
	r.settings.Policy.UploadDirs = []string{at("shortcut")}
	for path, want := range map[string]protocol.Code{
		at("up/cv.pdf"): "", "cv.pdf": "", at("shortcut/deep/a.txt"): "", at("up/absent"): protocol.CodeNotFound, at("up/deep"): protocol.CodeBadArgument,
		at("diary.txt"): protocol.CodeRefused, at("absent.txt"): protocol.CodeRefused, at("up-not/b.txt"): protocol.CodeRefused, "../diary.txt": protocol.CodeRefused,
		at("up/out.txt"): protocol.CodeRefused, at("up/top/diary.txt"): protocol.CodeRefused, at("up/top/absent"): protocol.CodeRefused, at("up/broken"): protocol.CodeRefused,
	} {
		if got, err := r.Upload(path); protocol.CodeOf(err) != want || err == nil && !strings.HasPrefix(got, at("up")) {
			t.Errorf("%s: got %q, %v; want %q", path, got, err, want)
		}
	}
	r.settings.Policy.UploadDirs = []string{filepath.Dir(r.Home.Data)}
	if _, err := r.Upload(r.pauseFile()); err == nil || !strings.Contains(err.Error(), "own files") {
		t.Errorf("Pillion's own file: got %v", err)
	}
}
