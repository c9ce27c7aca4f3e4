package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/pillion-mcp/pillion/e2e/desktop"
	"github.com/pillion-mcp/pillion/internal/testenv"
	"github.com/pillion-mcp/pillion/internal/throwaway"
)

// comparedScript is one script of testdata/scripts. In those files, a line "== page NAME" starts a page, and any
// other "== NAME" starts the body of a script, which begins on the page above it. "== fails: NAME" must fail.
// Pages call log(…) to record what they see. {{here}} is the folder of a script's pages, {{other}} is the same on
// another site, and {{files}} is a folder with a.txt and b.txt.
type comparedScript struct {
	name, body, start string
	pages             map[string]string
}

func readComparedScripts(t *testing.T) (scripts []comparedScript) {
	paths, _ := filepath.Glob("testdata/scripts/*.txt")
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages, latest := map[string]string{}, ""
		for _, section := range regexp.MustCompile(`(?m)^== `).Split(string(text), -1)[1:] {
			title, body, _ := strings.Cut(section, "\n")
			if name, isPage := strings.CutPrefix(strings.TrimSpace(title), "page "); isPage {
				pages[name], latest = body, name
			} else {
				scripts = append(scripts, comparedScript{strings.TrimSuffix(filepath.Base(path), ".txt") + "/" + strings.TrimSpace(title), body, latest, pages})
			}
		}
	}
	return scripts
}

// scriptSite serves each script's pages under the script's number.
type scriptSite struct {
	*desktop.Site
	scripts []comparedScript
	files   string
}

func newScriptSite(t *testing.T, scripts []comparedScript, files string) scriptSite {
	s := scriptSite{desktop.NewSite(t), scripts, files}
	s.Mux.HandleFunc("/case/{n}/{page}", func(w http.ResponseWriter, r *http.Request) {
		n, _ := strconv.Atoi(r.PathValue("n"))
		page, found := scripts[n].pages[r.PathValue("page")]
		if !found {
			w.WriteHeader(http.StatusNotFound)
			page = "<h1>Not here</h1>"
		}
		// Beacons arrive in any order, so each has its time.
		desktop.SendPage(w, fmt.Sprintf(`<script>let logged = 1e5; const log = (...what) => void say('%d ' + Date.now() + logged++ + ' ' + what.join(' '))</script>`, n)+s.expand(page, n))
	})
	s.Mux.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		desktop.SendPage(w, "<title>Echo</title><pre>"+html.EscapeString(r.Method+" "+r.URL.RawQuery+" "+string(body))+"</pre>")
	})
	s.Mux.HandleFunc("/api", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(desktop.Args{"method": r.Method, "items": []int{1, 2, 3}})
	})
	s.Mux.HandleFunc("/file/{name}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Disposition", "attachment; filename="+r.PathValue("name"))
		fmt.Fprint(w, "a,b\n")
	})
	s.Mux.Handle("/moved", http.RedirectHandler("/echo?moved", http.StatusFound))
	return s
}

func (s scriptSite) expand(text string, n int) string {
	here := fmt.Sprintf("%s/case/%d", s.URL, n)
	return strings.NewReplacer("{{here}}", here, "{{other}}", desktop.OnHost("localhost", here), "{{files}}", filepath.ToSlash(s.files)).Replace(text)
}

func (s scriptSite) code(n int) string {
	return s.expand(`async (page) => { page.setDefaultTimeout(20000); for (const other of page.context().pages()) if (other !== page) await other.close(); `+
		`await page.goto('{{here}}/`+s.scripts[n].start+`'); return JSON.stringify({ value: await (async () => {`+"\n"+s.scripts[n].body+"})() }); }", n)
}

func (s scriptSite) logged(n int) (lines []string) {
	for _, said := range slices.Sorted(slices.Values(s.Said())) {
		if parts := strings.SplitN(said, " ", 3); parts[0] == strconv.Itoa(n) {
			lines = append(lines, parts[2])
		}
	}
	return lines
}

// playwrightResult is a script's value, or else its error.
type playwrightResult struct{ Value, Error string }

// startPlaywright returns a function that starts a script on the real Playwright.
func startPlaywright(t *testing.T) func(*testing.T, string) (wait func() playwrightResult) {
	desktop.Need(t, "node", "nodejs")
	if _, err := os.Stat(filepath.Join(desktop.Root(), "node_modules", "playwright-core")); err != nil {
		testenv.Skip(t, "Playwright is missing; install it with: npm ci")
	}
	browser, err := throwaway.Find()
	cmd := exec.Command("node", append([]string{"testdata/scripts/playwright.mjs", browser}, desktop.LoopbackOnly()...)...)
	cmd.Stderr = os.Stderr
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = in.Close()
		defer time.AfterFunc(desktop.Patience, func() { _ = cmd.Process.Kill() }).Stop()
		_ = cmd.Wait()
	})
	results := json.NewDecoder(bufio.NewReader(out))
	return func(t *testing.T, code string) func() playwrightResult {
		plain := api.Transform("("+code+")", api.TransformOptions{Loader: api.LoaderTS})
		if len(plain.Errors) > 0 {
			t.Fatal(plain.Errors[0].Text)
		}
		_ = json.NewEncoder(in).Encode(string(plain.Code))
		return func() (result playwrightResult) {
			if err := results.Decode(&result); err != nil {
				t.Fatal("Playwright gave no result: ", err)
			}
			return result
		}
	}
}

// Each script must return the same value on Pillion as on Playwright, and its pages must record the same events.
func TestScriptsRunAsOnPlaywright(t *testing.T) {
	scripts, onPlaywright := readComparedScripts(t), startPlaywright(t)
	if len(scripts) < 100 {
		t.Fatalf("only %d scripts were found", len(scripts))
	}
	d := desktop.New(t, desktop.Options{})
	client := d.Client()
	desktop.WriteFile(t, filepath.Join(d.Files, "a.txt"), "first")
	desktop.WriteFile(t, filepath.Join(d.Files, "b.txt"), "the second")
	ours, theirs := newScriptSite(t, scripts, d.Files), newScriptSite(t, scripts, d.Files)
	for n, script := range scripts {
		t.Run(script.name, func(t *testing.T) {
			wait := onPlaywright(t, theirs.code(n))
			reply, err := client.Try(t.Context(), "browser_run_code", desktop.Args{"code": ours.code(n)})
			want := wait()
			got, _ := reply.Outcome.Data.(string)
			mustFail := strings.Contains(script.name, "/fails: ")
			if err != nil || reply.Failed != mustFail || (want.Error != "") != mustFail || strings.ReplaceAll(got, ":"+ours.Port, ":"+theirs.Port) != want.Value {
				t.Errorf("Pillion said (%v):\n%.1500s\nPlaywright said:\n%.1500s%.200s", err, reply.Text, want.Value, want.Error)
			}
		})
	}
	// The last beacons may still be on their way.
	deadline := time.Now().Add(3 * time.Second)
	for n, script := range slices.Backward(scripts) {
		for !slices.Equal(ours.logged(n), theirs.logged(n)) && time.Now().Before(deadline) {
			time.Sleep(20 * time.Millisecond)
		}
		if got, want := ours.logged(n), theirs.logged(n); !slices.Equal(got, want) {
			t.Errorf("%s: the page recorded\n%q under Pillion, and\n%q under Playwright", script.name, got, want)
		}
	}
}
