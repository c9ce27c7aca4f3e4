package e2e

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pillion-mcp/pillion/e2e/desktop"
	"github.com/pillion-mcp/pillion/protocol"
)

// Sphinx builds its results by script, one at a time, after the page has loaded.
func TestOneCallSearchesThePythonManual(t *testing.T) {
	const manual = "/usr/share/doc/python3.11/html"
	desktop.Need(t, manual, "python3.11-doc")
	agent := desktop.Shared(t).Agent(t)
	agent.Site.Mux.Handle("/", http.FileServer(http.Dir(manual)))
	reply := agent.Must("browser_navigate", desktop.Args{"url": agent.Site.URL + "/", "searchQuery": "namedtuple"}).
		Match(`performed search for 'namedtuple'`, `link "collections\.namedtuple"`)
	t.Logf("%d bytes in %s", len(reply.Text), reply.Took)
	if !slices.ContainsFunc(reply.Outcome.Results, func(r protocol.Record) bool { return strings.HasSuffix(r.URL, "#collections.namedtuple") }) {
		t.Errorf("the results lack the link: %+v", reply.Outcome.Results)
	}
}

func TestOneCallFindsAWikiPageThatOnlyTheUserMayRead(t *testing.T) {
	d := desktop.Shared(t)
	wiki := startPrivateWiki(t)
	agent := d.Agent(t)
	t.Cleanup(func() { _ = d.User().CloseTabs(wiki) })
	search := desktop.Args{"url": wiki + "/doku.php", "searchQuery": "quince"}
	agent.Must("browser_navigate", search).Match(`performed search`).Lacks(`(?i)orchard`)

	login := wiki + "/doku.php?do=login"
	tab := d.User().OpenTab(login)
	d.User().Eval(login, `{ const form = document.forms.dw__login; form.u.value = 'member'; form.p.value = 'open sesame'; form.requestSubmit() }`)
	desktop.Eventually(t, "the user to be signed in", func() bool {
		return !strings.Contains(d.User().Chrome(`chrome.tabs.get(%v).then((tab) => tab.url)`, tab).String(), "do=login")
	})

	reply := agent.Must("browser_navigate", search).Match(`performed search for 'quince'`, `link "[^"]*orchard`, `ripens in October`)
	t.Logf("%d bytes in %s", len(reply.Text), reply.Took)
}

// startPrivateWiki runs Debian's DokuWiki on settings and pages of its own, and returns its address.
func startPrivateWiki(t *testing.T) string {
	const code = "/usr/share/dokuwiki"
	desktop.Need(t, code, "dokuwiki php-cli")
	desktop.Need(t, "php", "php-cli")
	root := t.TempDir()
	for _, folder := range strings.Fields("attic cache index locks log media media_attic media_meta meta tmp") {
		desktop.WriteFile(t, filepath.Join(root, "data", folder, "_dummy"), "")
	}
	php := func(args ...string) *exec.Cmd {
		return exec.Command("php", append([]string{"-d", "auto_prepend_file=" + root + "/prepend.php", "-d", "session.save_path=" + root}, args...)...)
	}
	hash, err := exec.Command("php", "-r", `echo password_hash('open sesame', PASSWORD_BCRYPT);`).Output()
	if err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{
		"prepend.php":                    fmt.Sprintf("<?php define('DOKU_CONF', '%s/conf/');", root),
		"conf/local.php":                 fmt.Sprintf("<?php $conf['savedir'] = '%s/data'; $conf['useacl'] = 1; $conf['updatecheck'] = 0; $conf['dnslookups'] = 0;", root),
		"conf/users.auth.php":            fmt.Sprintf("member:%s:Member:member@example.test:user\n", hash),
		"conf/acl.auth.php":              "* @ALL 1\nprivate:* @ALL 0\nprivate:* member 1\n",
		"data/pages/start.txt":           "====== Welcome ======\nNotes from the garden.\n",
		"data/pages/private/orchard.txt": "====== Orchard ======\nThe quince by the gate ripens in October.\n",
	} {
		desktop.WriteFile(t, filepath.Join(root, name), content)
	}
	if output, err := php(code + "/bin/indexer.php").CombinedOutput(); err != nil {
		t.Fatalf("cannot index the wiki: %v\n%s", err, output)
	}
	return servePHP(t, php("-S", "127.0.0.1:0", "-t", code))
}

// servePHP runs a `php -S 127.0.0.1:0` command until the end of the test, and returns its address.
func servePHP(t *testing.T, server *exec.Cmd) string {
	log, err := os.Create(filepath.Join(t.TempDir(), "php.log"))
	if err != nil {
		t.Fatal(err)
	}
	server.Stderr = log
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _, _ = server.Process.Kill(), server.Wait(), log.Close() })
	var address []byte
	desktop.Eventually(t, "PHP to listen", func() bool {
		said, _ := os.ReadFile(log.Name())
		address = regexp.MustCompile(`http://127\.0\.0\.1:\d+`).Find(said)
		return address != nil
	})
	return string(address)
}
