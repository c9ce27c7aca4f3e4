package taskcmd

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/cli/command"
	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/desktop/daemonctl"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/task/console"
	"github.com/pillion-mcp/pillion/daemon/internal/task/mcpclient"
	"github.com/pillion-mcp/pillion/daemon/internal/task/prepare"
	"github.com/pillion-mcp/pillion/daemon/internal/task/runner"
	"github.com/pillion-mcp/pillion/daemon/internal/task/trajectory"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
	"github.com/pillion-mcp/pillion/internal/files"
	"github.com/pillion-mcp/pillion/internal/throwaway"
	"github.com/pillion-mcp/pillion/protocol"
)

// launcher runs one task from the command line.
type launcher struct {
	*taskFlags
	job     runner.Task
	home    config.Home
	console *console.Console
	// daemon is the user's. With --server or --isolated it may not be running.
	daemon *control.Client
	// startedDaemon is true when the daemon was started only to show a question, so that it is stopped afterwards.
	startedDaemon bool
	// scratch holds a private daemon's home, and the screenshots of questions.
	scratch  string
	child    *mcpclient.Child
	watchers sync.WaitGroup
}

func (f *taskFlags) launch(c *command.Context, job runner.Task) error {
	if f.headless && !f.isolated {
		return command.ErrHeadlessAlone
	}
	settings, err := config.Load(c.Home)
	if err != nil {
		return err
	}
	if job, err = prepare.Task(c, job, f.Request, c.Home, settings); err != nil {
		return err
	}
	l := &launcher{taskFlags: f, job: job, home: c.Home, daemon: c.Daemon}
	l.console = &console.Console{Out: os.Stdout, Questions: os.Stderr, Verbose: f.verbose}
	if command.Interactive() {
		l.console.In = os.Stdin
	}
	if l.job.Dir, err = filepath.Abs(cmp.Or(f.out, job.Dir)); err != nil {
		return err
	}
	if l.scratch, err = os.MkdirTemp("", "pillion-task-"); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(l.scratch) }()
	argv, err := l.serverCommand()
	if err != nil {
		return err
	}
	if f.server != "" {
		l.job.Foreign, l.job.HoldRisky = serverName(argv), settings.Policy.Approvals != config.ApprovalsOff
		l.job.Recipe.Checkpoints = slices.Concat(job.Recipe.Checkpoints, settings.Policy.Checkpoints)
	} else {
		// Pillion's own calls may wait this long for the user.
		f.timeout = max(f.timeout, dispatch.CallTimeout+10*time.Second)
	}
	return l.run(c, argv)
}

func (l *launcher) serverCommand() ([]string, error) {
	if l.server != "" {
		return mcpclient.SplitCommand(l.server)
	}
	self, err := os.Executable()
	argv := []string{self, "mcp"}
	switch {
	case l.isolated:
		argv = append(argv, "--isolated", "--private-home", l.scratch)
	case l.profile != "":
		argv = append(argv, "--profile", l.profile)
	}
	if l.headless {
		argv = append(argv, "--headless")
	}
	return argv, err
}

// serverName leaves a command's options out of the record, because they may hold a token.
func serverName(argv []string) string {
	words := argv[:min(len(argv), 2)]
	return strings.Join(slices.DeleteFunc(slices.Clone(words), func(word string) bool { return strings.HasPrefix(word, "-") }), " ")
}

func (l *launcher) run(ctx context.Context, argv []string) error {
	l.job.Unattended = l.isolated && (l.headless || !throwaway.HasDisplay())
	l.job.Ask, l.job.Progress = l.ask, l.console.Step
	l.job.Connect = func(ctx context.Context) (_ runner.Server, err error) {
		launch := mcpclient.Launch{Command: argv, ClientName: l.job.ClientName(), Timeout: l.timeout, Shared: l.server == "" && !l.isolated}
		if launch.Shared {
			if err := daemonctl.Start(ctx, l.home); err != nil {
				return nil, err
			}
		}
		l.child, err = mcpclient.Spawn(ctx, launch)
		return l.child, err
	}
	l.announce()
	watching, stopWatching := context.WithCancel(ctx)
	l.watch(watching, l.daemon, l.console.Ask)
	if private, err := config.HomeAt(l.scratch); l.isolated && err == nil {
		l.watch(watching, control.NewClient(private), l.relay)
	}
	result, err := l.job.Run(ctx)
	stopWatching()
	l.watchers.Wait()
	if result.TaskID != "" {
		l.console.Summary(result, l.job.Dir)
	}
	l.cleanUp(context.WithoutCancel(ctx), err == nil)
	switch {
	case err != nil || result.Success:
		return err
	case result.Reason == trajectory.Error:
		return errors.New(result.Message)
	}
	return command.ExitError{Code: 1}
}

func (l *launcher) announce() {
	l.console.Printf("Task: %s\n", l.job.Recipe.Goal)
	if l.job.Replay != nil {
		l.console.Printf("Replaying %s\n", l.job.Replay.TaskID)
	}
	if l.job.Model != nil {
		l.console.Printf("Model: %s\n", l.job.Model.Name)
	}
	l.console.Printf("\n")
}

func (l *launcher) cleanUp(ctx context.Context, recorded bool) {
	if l.child != nil {
		l.child.Close()
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	if recorded {
		// With no daemon there is no plugin to tell.
		_, _ = control.TrajectorySaved.Call(ctx, l.daemon, l.job.Dir)
	}
	if status, err := control.GetStatus.Call(ctx, l.daemon, control.None{}); l.startedDaemon && err == nil && len(status.Browsers) == 0 &&
		!slices.ContainsFunc(status.Clients, func(client control.Session) bool { return client.Name != l.job.ClientName() }) {
		_ = l.daemon.Shutdown(ctx)
	}
}

// watch offers a daemon's questions for this task to one more place, and passes on an answer from there.
func (l *launcher) watch(ctx context.Context, daemon *control.Client, offer func(context.Context, protocol.Approval) (yes, answered bool)) {
	l.watchers.Go(func() {
		runner.Watch(ctx, daemon, l.job.ClientName(), func(asking context.Context, question protocol.Approval) {
			if yes, answered := offer(asking, question); answered {
				if _, err := control.Answer.Call(ctx, daemon, protocol.Answer{ID: question.ID, Approve: yes, By: "cli"}); err != nil && ctx.Err() == nil {
					l.console.Printf("Your answer was not taken: %s.\n", err.Error())
				}
			}
		})
	})
}

// relay takes a private daemon's question to the places where the user looks.
func (l *launcher) relay(ctx context.Context, question protocol.Approval) (yes, answered bool) {
	picture, _ := os.ReadFile(question.Screenshot)
	status, err := l.ask(ctx, control.Question{
		Kind: question.Kind, Action: question.Action, Reason: strings.TrimSpace(question.Reason + "\n" + question.Detail), URL: question.URL, Screenshot: picture,
		Evidence: question.Evidence, Details: question.Details, Request: question.Request,
	})
	if err != nil && ctx.Err() == nil {
		l.console.Printf("The question cannot be put to you (%s), so the answer is no.\n", err.Error())
	}
	return status == protocol.ApprovalApproved, ctx.Err() == nil && status != protocol.ApprovalExpired
}

// ask goes through the user's daemon, so that the question appears everywhere. If none runs, a terminal is enough.
func (l *launcher) ask(ctx context.Context, question control.Question) (protocol.ApprovalStatus, error) {
	if !l.daemon.Running(ctx) {
		if l.console.In != nil {
			return l.askTerminal(ctx, question)
		}
		if err := daemonctl.Start(ctx, l.home); err != nil {
			return "", err
		}
		l.startedDaemon = true
	}
	return runner.AskThrough(l.daemon, l.job.ClientName())(ctx, question)
}

func (l *launcher) askTerminal(ctx context.Context, question control.Question) (protocol.ApprovalStatus, error) {
	shown := protocol.Approval{
		Kind: question.Kind, Action: question.Action, Reason: question.Reason, URL: question.URL,
		Evidence: question.Evidence, Details: question.Details, Request: question.Request,
	}
	if path := filepath.Join(l.scratch, "question.png"); len(question.Screenshot) > 0 && files.Write(path, question.Screenshot, 0o600) == nil {
		shown.Screenshot = path
	}
	if yes, _ := l.console.Ask(ctx, shown); yes {
		return protocol.ApprovalApproved, nil
	}
	return protocol.ApprovalDenied, ctx.Err()
}
