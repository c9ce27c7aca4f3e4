package e2e

import (
	"bufio"
	"encoding/json"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/pillion-mcp/pillion/e2e/desktop"
	"github.com/pillion-mcp/pillion/internal/mockstream"
	"github.com/pillion-mcp/pillion/internal/scriptedmodel"
)

// taskRecord is result.json.
type taskRecord struct {
	Success, Verified     bool
	Reason                string
	Message               string `json:"final_result_response"`
	Turns                 int
	Actions               []string `json:"action_history"`
	Thoughts, Screenshots []string
	Metadata              struct {
		FinalURL string `json:"final_url"`
	}
}

func readTaskRecord(t *testing.T, dir string) (record taskRecord) {
	t.Helper()
	raw, err := os.ReadFile(filepath.Join(dir, "result.json"))
	if err == nil {
		err = json.Unmarshal(raw, &record)
	}
	if err != nil {
		t.Fatal(err)
	}
	return record
}

// taskRun is a task's command, with a user who watches its output.
type taskRun struct {
	t       *testing.T
	desktop *desktop.Desktop
	cmd     *exec.Cmd
	dir     string
	// answer hears each question, and returns "approve", "deny" or "" for no answer.
	answer    func(question string) string
	questions []string
	output    string
}

func newTaskRun(t *testing.T, d *desktop.Desktop, model *scriptedmodel.Server, args ...string) *taskRun {
	run := &taskRun{t: t, desktop: d, dir: t.TempDir(), answer: func(string) string { return "approve" }}
	run.cmd = d.Command(append(args, "--out", run.dir)...)
	for name, value := range model.Env() {
		run.cmd.Env = append(run.cmd.Env, name+"="+value)
	}
	return run
}

// ends runs the command, and checks how the task ended and how many questions it had.
func (r *taskRun) ends(reason string, questions int) taskRecord {
	r.t.Helper()
	pipe, err := r.cmd.StdoutPipe()
	if r.cmd.Stderr = r.cmd.Stdout; err == nil {
		err = r.cmd.Start()
	}
	if err != nil {
		r.t.Fatal(err)
	}
	defer time.AfterFunc(2*time.Minute, func() { _ = r.cmd.Process.Kill() }).Stop()
	defer func() { _ = r.cmd.Process.Signal(os.Interrupt) }()
	for lines := bufio.NewScanner(pipe); lines.Scan(); {
		r.output += lines.Text() + "\n"
		if id := regexp.MustCompile("`pillion approve (\\w+)`").FindStringSubmatch(lines.Text()); id != nil {
			question := r.output[strings.LastIndex(r.output, "\n\n"):]
			r.questions = append(r.questions, question)
			if verb := r.answer(question); verb != "" {
				r.desktop.MustRun(verb, id[1])
			}
		}
	}
	exitedWell := r.cmd.Wait() == nil
	record := readTaskRecord(r.t, r.dir)
	if record.Reason != reason || len(r.questions) != questions || exitedWell != (reason == "completed") || record.Success != exitedWell {
		r.t.Fatalf("want %s after %d questions; got %s and exit code %d:\n%s", reason, questions, record.Reason, r.cmd.ProcessState.ExitCode(), r.output)
	}
	return record
}

// lantern is the mock streaming site, being served.
type lantern struct {
	*mockstream.Site
	origin string
}

func startLantern(t *testing.T, d *desktop.Desktop, variant mockstream.Variant, redesigned bool) lantern {
	site := mockstream.New(variant, redesigned)
	server := httptest.NewServer(site)
	t.Cleanup(server.Close)
	if status, _ := d.TryStatus(); len(status.Browsers) > 0 {
		t.Cleanup(func() { _ = d.User().CloseTabs(server.URL + "/") })
	}
	return lantern{site, server.URL}
}

// member is the user of a run on the site: they sign in when it is handed over, and approve what is still undone.
func (l lantern) member(t *testing.T, d *desktop.Desktop) func(string) string {
	return func(question string) string {
		if l.Account().Attempts > 0 {
			t.Error("the last button was pressed before the user was asked")
		}
		if strings.Contains(question, "Over to you") {
			page := regexp.MustCompile(`Page: +(\S+)`).FindStringSubmatch(question)[1]
			d.User().Eval(page, `document.querySelector('[required]').value = '246810'; setTimeout(() => document.forms[0].requestSubmit()); 0`)
			desktop.Eventually(t, "the next page", func() bool {
				return d.User().Chrome(`chrome.tabs.query({status: 'complete'}).then((tabs) => tabs.filter((tab) => tab.url.startsWith(%v) && tab.url !== %v).length)`, l.origin+"/", page).Int() > 0
			})
		}
		return "approve"
	}
}

// startPilot serves the site's script as a model. adapt may put each move in another server's terms.
func startPilot(t *testing.T, adapt func(*mockstream.Move)) *scriptedmodel.Server {
	var pilot mockstream.Pilot
	return scriptedmodel.Start(t, func(request scriptedmodel.Request) scriptedmodel.Turn {
		move := pilot.Next(request.Latest)
		if adapt != nil {
			adapt(&move)
		}
		return scriptedmodel.Turn{Text: move.Thought, Calls: []scriptedmodel.Call{{Tool: move.Tool, Arguments: move.Arguments}}}
	})
}

func startScript(t *testing.T, turns ...scriptedmodel.Turn) *scriptedmodel.Server {
	return scriptedmodel.Start(t, scriptedmodel.InOrder(turns...))
}

var claimSuccess = scriptedmodel.Use("complete_task", "status", "success", "reason", "It is done.")
