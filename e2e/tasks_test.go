package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pillion-mcp/pillion/e2e/desktop"
	"github.com/pillion-mcp/pillion/internal/mockstream"
	"github.com/pillion-mcp/pillion/internal/scriptedmodel"
)

func cancelLantern(t *testing.T, d *desktop.Desktop, site lantern, model *scriptedmodel.Server, flags ...string) *taskRun {
	run := newTaskRun(t, d, model, append([]string{"cancel", "netflix", "--url", site.origin + "/account", "--model", "claude-test"}, flags...)...)
	run.answer = site.member(t, d)
	return run
}

func TestTaskEveryVariantWithEveryProvider(t *testing.T) {
	type ending struct {
		reason    string
		questions int
		account   string
	}
	const cancelled = "cancelled: true, presses: 1"
	endings := map[mockstream.Variant]ending{
		mockstream.Plain:            {"completed", 1, cancelled},
		mockstream.RetentionOffer:   {"completed", 1, cancelled},
		mockstream.Survey:           {"completed", 1, cancelled},
		mockstream.ExpiredLogin:     {"completed", 2, cancelled},
		mockstream.SecondFactor:     {"completed", 3, cancelled},
		mockstream.AlreadyCancelled: {"completed", 0, "cancelled: true, presses: 0"},
		mockstream.ThirdParty:       {"failed", 0, "cancelled: false, presses: 0"},
		mockstream.ServerError:      {"failed", 1, "cancelled: false, presses: 1"},
	}
	for _, variant := range mockstream.Variants() {
		for _, model := range []string{"claude-test", "gpt-test", "ollama:test"} {
			t.Run(string(variant)+"/"+model, func(t *testing.T) {
				d, want := desktop.Shared(t), endings[variant]
				site := startLantern(t, d, variant, false)
				record := cancelLantern(t, d, site, startPilot(t, nil), "--model", model).ends(want.reason, want.questions)
				account := site.Account()
				if got := fmt.Sprintf("cancelled: %v, presses: %d", account.Cancelled, account.Attempts); got != want.account || account.TookOffer || record.Verified != record.Success {
					t.Errorf("%+v after %+v", account, record)
				}
			})
		}
	}
}

func TestTaskReplaysAfterARedesign(t *testing.T) {
	d, model := desktop.Shared(t), startPilot(t, nil)
	first := cancelLantern(t, d, startLantern(t, d, mockstream.Survey, false), model)
	recorded, turns := first.ends("completed", 1), len(model.Requests())
	if !strings.Contains(first.questions[0], "Finish Cancellation") || !strings.Contains(first.questions[0], "/cancelplan/finish") || !strings.Contains(first.questions[0], ".png") {
		t.Errorf("the question was:%s", first.questions[0])
	}
	if len(recorded.Screenshots) <= len(recorded.Actions) || len(recorded.Thoughts) != recorded.Turns {
		t.Errorf("%+v", recorded)
	}
	replay := func(variant mockstream.Variant, flags ...string) (*taskRun, lantern) {
		site := startLantern(t, d, variant, true)
		run := newTaskRun(t, d, model, append([]string{"replay", first.dir, "--url", site.origin + "/account"}, flags...)...)
		run.answer = site.member(t, d)
		return run, site
	}

	run, site := replay(mockstream.Survey)
	if again := run.ends("completed", 1); !again.Verified || !slices.Equal(again.Actions, recorded.Actions) || site.Account().Reason != "other" {
		t.Errorf("%+v on %+v", again, site.Account())
	}

	run, site = replay(mockstream.RetentionOffer)
	if stopped := run.ends("failed", 0); !strings.Contains(stopped.Message, `no radio "Something else"`) || site.Account().TookOffer || len(model.Requests()) != turns {
		t.Errorf("%+v on %+v", stopped, site.Account())
	}

	// The replay hands the login to the user, and the missing survey to the model.
	run, site = replay(mockstream.ExpiredLogin, "--model", "openai:compatible")
	if helped := run.ends("completed", 2); helped.Turns != 2 || !site.Account().Cancelled {
		t.Errorf("%+v on %+v", helped, site.Account())
	}

	d.Run("recipes", "check", "netflix", filepath.Join(first.dir, "snapshot.txt"), "--expect", "failure").Match("would count", "expected failure, but found success")
}

func TestTaskReplayFindsEachKindOfElementAgain(t *testing.T) {
	d := desktop.Shared(t)
	site := d.Agent(t).Site
	page := func(rows []int, cards ...string) string {
		html := `<title>Orders</title><h1>Orders</h1><select aria-label="Size" oninput="say(this.value)"><option>S<option>L</select>
			<input placeholder="Note" onkeydown="event.key === 'Enter' && say(this.value)">
			<h2 onclick="confirm('Sure?') && say('sure')">Archive</h2><p onmouseover="say('over'); this.onmouseover = null">Details</p><section>`
		for _, card := range cards {
			html += fmt.Sprintf(`<div class="card"><span>%s</span><button onclick="say('%[1]s')">Pick</button></div>`, card)
		}
		html += "</section><ul>"
		for _, row := range rows {
			html += fmt.Sprintf(`<li>Order %d <button id="r%[1]d" onclick="say('row %[1]d')">Open</button>`, row)
		}
		return site.Page(html)
	}
	var rows []int
	for row := range 1200 {
		rows = append(rows, 1000+row)
	}
	use := scriptedmodel.Use
	model := startScript(t, use("browser_select_option", "target", "select", "values", []string{"L"}), use("browser_type", "target", "input", "text", "soon"),
		use("browser_press_key", "key", "Enter"), use("browser_click", "target", "h2"), use("browser_handle_dialog", "accept", true), use("browser_hover", "target", "p"),
		use("browser_click", "target", "#r1001"), use("browser_click", "target", ".card:first-child button"), claimSuccess)
	first := newTaskRun(t, d, model, "run", "Pick.", "--model", "claude-test", "--url", page(rows[:3], "Basic", "Basic Plus", "Gold"))
	first.ends("completed", 0)
	said := []string{"L", "soon", "sure", "over", "row 1001", "Basic"}
	site.HeardOnly(said...)

	slices.Reverse(rows)
	again := newTaskRun(t, d, model, "replay", first.dir, "--url", page(rows, "Gold", "Basic Plus", "Basic"))
	again.ends("completed", 0)
	site.HeardOnly(slices.Concat(said, said)...)

	stopped := newTaskRun(t, d, model, "replay", first.dir, "--url", page([]int{1000, 1001}, "Basic Plus", "Gold")).ends("failed", 0)
	if !strings.Contains(stopped.Message, `no button "Pick" that belongs to "Basic"`) {
		t.Error(stopped.Message)
	}
	site.HeardOnly(slices.Concat(said, said, said[:5])...)
}

func TestTaskStopsShortOfTheCheckpoint(t *testing.T) {
	for reason, questions := range map[string]int{"human_rejected": 1, "dry_run": 0, "cancelled": 1} {
		t.Run(reason, func(t *testing.T) {
			d := desktop.Shared(t)
			site := startLantern(t, d, mockstream.Plain, false)
			run := cancelLantern(t, d, site, startPilot(t, nil), fmt.Sprint("--dry-run=", reason == "dry_run"))
			run.answer = func(string) string {
				if reason == "cancelled" {
					_ = run.cmd.Process.Signal(os.Interrupt)
					return ""
				}
				return "deny"
			}
			record := run.ends(reason, questions)
			if _, err := os.Stat(filepath.Join(run.dir, "report.html")); err != nil || len(record.Actions) == 0 || site.Account().Attempts != 0 {
				t.Errorf("%+v on %+v: %v", record, site.Account(), err)
			}
			desktop.Eventually(t, "the question to go", func() bool { return !strings.Contains(d.MustRun("approvals", "--json").Stdout, site.origin) })
		})
	}
}

func TestTaskProofComesFromTheWholeLivePage(t *testing.T) {
	d := desktop.Shared(t)
	site := d.Agent(t).Site
	long := strings.Repeat("<p>Some words that fill a page far past the size of any one snapshot.</p>", 1500)
	typeProof := scriptedmodel.Use("browser_type", "target", "textarea", "text", "Membership cancelled")
	for page, reason := range map[string]string{
		"<textarea aria-label=Notes></textarea>" + long:                                                              "unverified",
		"<textarea aria-label=Notes></textarea>" + long + "<p>Your membership has been cancelled.</p>":               "completed",
		"<textarea aria-label=Notes></textarea><h1>Membership cancelled</h1>" + long + "<p>Something went wrong</p>": "unverified",
	} {
		newTaskRun(t, d, startScript(t, typeProof, claimSuccess), "cancel", "--service", "netflix", "--url", site.Page(page), "--model", "claude-test", "--max-turns", "2").ends(reason, 0)
	}
}

func TestTaskKeepsPasswordsOutOfItsRecord(t *testing.T) {
	d := desktop.Shared(t)
	site := d.Agent(t).Site
	page := site.Page(`<input aria-label="Name" id="n"><input aria-label="Key" type="password" id="k" oninput="say(this.value)">`)
	fields := []desktop.Args{{"target": "#n", "name": "Name", "type": "textbox", "value": "Ada"}, {"target": "#k", "name": "Key", "type": "textbox", "value": "tulip-42"}}
	steps := []desktop.Args{{"tool": "browser_fill_form", "arguments": desktop.Args{"fields": fields}}}
	run := newTaskRun(t, d, startScript(t, scriptedmodel.Use("browser_batch", "steps", steps), claimSuccess), "run", "Sign in with tulip-42.", "--url", page, "--model", "claude-test")
	record := run.ends("completed", 0)
	site.Heard("tulip-42")
	if want := []string{"<Name textbox> -> TYPE: Ada", "<Key textbox> -> TYPE: [masked]"}; record.Verified || !slices.Equal(record.Actions, want) || !strings.Contains(run.output, "not verified") {
		t.Errorf("%+v\n%s", record, run.output)
	}
	for _, name := range []string{"result.json", "report.html"} {
		if text, err := os.ReadFile(filepath.Join(run.dir, name)); err != nil || strings.Contains(string(text), "tulip-42") {
			t.Errorf("%s holds the password, or is missing: %v", name, err)
		}
	}
}

func TestTaskOverMCPAndARecordedClient(t *testing.T) {
	var env []string
	for name, value := range startPilot(t, nil).Env() {
		env = append(env, name+"="+value)
	}
	d := desktop.New(t, desktop.Options{Policy: "approvals = \"off\"\n[tasks]\nmodel = \"claude-test\"\nrecord = true", Env: env})
	client, other := d.Client("--toolsets", "tasks"), d.Client()
	start := func(site lantern) (id, question string) {
		started := client.Must("task_start", desktop.Args{"recipe": "netflix", "url": site.origin + "/account"})
		id = fmt.Sprint(started.Outcome.Data.(map[string]any)["id"])
		desktop.Eventually(t, "the checkpoint", func() bool {
			_, rest, waits := strings.Cut(client.Must("task_status", desktop.Args{"id": id, "wait": 0.05}).Text, "who has request ")
			question, _, _ = strings.Cut(rest, " ")
			return waits
		})
		return id, question
	}
	if other.Tools()["task_start"] != nil {
		t.Error("the tasks toolset is on by default")
	}

	site := startLantern(t, d, mockstream.Plain, false)
	id, _ := start(site)
	d.Client("--toolsets", "tasks").Refused("task_cancel", desktop.Args{"id": id}).Match("You started no task")
	client.Must("task_cancel", desktop.Args{"id": id}).Match("ended as cancelled")
	id, question := start(site)
	d.MustRun("approve", question)
	client.Must("task_status", desktop.Args{"id": id, "wait": 40}).Match("ended as completed", "verified on the page", "<Finish Cancellation button> -> CLICK")
	if account := site.Account(); !account.Cancelled || account.Attempts != 1 {
		t.Errorf("%+v", account)
	}

	agent := d.Agent(t)
	agent.Open(`<button onclick="say('saved')">Save</button>`)
	agent.Must("browser_batch", desktop.Args{"steps": []desktop.Args{{"tool": "browser_click", "arguments": desktop.Args{"target": "button"}}}})
	agent.Close()
	var reports []string
	desktop.Eventually(t, "the client's record", func() bool {
		reports, _ = filepath.Glob(filepath.Join(d.Home, "tasks", "*", "report.html"))
		return len(reports) == 3
	})
	index := slices.IndexFunc(reports, func(report string) bool {
		record := readTaskRecord(t, filepath.Dir(report))
		return slices.Contains(record.Actions, "<Save button> -> CLICK") && len(record.Actions) == 2 && len(record.Screenshots) == 2
	})
	if index < 0 {
		t.Fatalf("none of %q is the client's", reports)
	}
	d.MustRun("replay", reports[index])
	agent.Site.HeardOnly("saved", "saved")
}

func TestTaskExplainsAMissingKeyBeforeAnythingOpens(t *testing.T) {
	d := desktop.New(t, desktop.Options{NoDaemon: true, Env: []string{"ANTHROPIC_API_KEY=", "ANTHROPIC_BASE_URL=" + startScript(t, claimSuccess).URL}})
	refused := d.Run("cancel", "netflix", "--model", "claude-test").Match("set ANTHROPIC_API_KEY", "pillion secret set")
	if _, running := d.TryStatus(); refused.OK() || running {
		t.Errorf("exit code %d, daemon running: %v", refused.Code, running)
	}
}
