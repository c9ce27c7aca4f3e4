package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/pillion-mcp/pillion/e2e/desktop"
	"github.com/pillion-mcp/pillion/protocol"
)

// MediaWiki's newer skin replaces its box with a combobox as soon as the box has the focus.
func TestSearchOnMediaWiki(t *testing.T) {
	const code = "/usr/share/mediawiki"
	desktop.Need(t, code, "mediawiki php-cli php-sqlite3")
	desktop.Need(t, "php", "php-cli")
	root := t.TempDir()
	php := func(args ...string) *exec.Cmd {
		command := exec.Command("php", args...)
		command.Env = append(os.Environ(), "MW_CONFIG_FILE="+filepath.Join(root, "LocalSettings.php"))
		return command
	}
	wiki := servePHP(t, php("-S", "127.0.0.1:0", "-t", code))
	importing := []string{code + "/maintenance/importTextFiles.php"}
	for n := 1; n <= 25; n++ {
		importing = append(importing, desktop.WriteFile(t, filepath.Join(root, fmt.Sprintf("Sonata %d.txt", n)), "A piece for cello and piano."))
	}
	for _, step := range [][]string{
		{code + "/maintenance/install.php", "--dbtype", "sqlite", "--dbpath", root, "--confpath", root,
			"--server", wiki, "--scriptpath", "", "--pass", "a password for this test", "Music", "Admin"},
		importing,
	} {
		if output, err := php(step...).CombinedOutput(); err != nil {
			t.Fatalf("cannot set up the wiki: %v\n%s", err, output)
		}
	}

	agent := desktop.Shared(t).Agent(t)
	call := desktop.Args{"url": wiki + "/index.php?useskin=vector-2022", "searchQuery": "cello", "waitTimeout": 30000}
	reply := agent.Must("browser_navigate", call).Match(`Results on this page: 20`, `Next page: link "next 20"`, `link "Sonata \d+"`)
	wantSearched(t, reply, protocol.SearchByBox)
	call["searchQuery"] = "tuba"
	agent.Must("browser_navigate", call).Match(`No results:`)
}
