// Package doctor checks each link between an MCP client and the browser, and names the fix for a broken one.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"slices"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/desktop/daemonctl"
	"github.com/pillion-mcp/pillion/daemon/internal/plugin"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/secrets"
	"github.com/pillion-mcp/pillion/daemon/internal/task/trajectory"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/mcp"
	"github.com/pillion-mcp/pillion/installer"
	"github.com/pillion-mcp/pillion/protocol"
)

const (
	checkTimeout = 3 * time.Second
	install      = "Run `pillion install`."
)

// Healthy is the body of /healthz.
const Healthy = "ok\n"

// Doctor examines one home.
type Doctor struct {
	Home   config.Home
	Client *control.Client
	Setup  *installer.Installer
	// Thorough adds the checks that should not run in the background: a locked keyring may ask for its password,
	// and the service manager and a large folder may be slow.
	Thorough bool
}

// checkRun is one run of the checks.
type checkRun struct {
	Doctor
	findings []protocol.Finding
	settings *config.Config
	record   installer.Record
	// status is nil when the daemon does not answer.
	status  *control.Status
	links   control.Links
	secrets []secrets.Entry
}

// Examine runs every check. It changes nothing, and does not start the daemon.
func (d Doctor) Examine(ctx context.Context) []protocol.Finding {
	e := &checkRun{Doctor: d}
	e.secrets, _ = secrets.Open(d.Home).List()
	e.config()
	e.stateFiles()
	e.socket(ctx)
	e.service()
	e.port(ctx)
	e.nativeHosts()
	e.extension()
	e.policies()
	e.versions()
	e.keyring(ctx)
	e.clients()
	e.plugins(ctx)
	e.records()
	return e.findings
}

// Problems runs the quick checks and returns what is broken, for the tray and the popup.
func Problems(ctx context.Context, home config.Home) []protocol.Finding {
	client := control.NewClient(home)
	defer client.Close()
	return Broken(Doctor{Home: home, Client: client, Setup: daemonctl.Installer(home)}.Examine(ctx))
}

// Broken keeps the findings that need fixing.
func Broken(findings []protocol.Finding) []protocol.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f protocol.Finding) bool { return f.Health != protocol.HealthBroken })
}

func (e *checkRun) report(health protocol.Health, check, message, fix string) {
	e.findings = append(e.findings, protocol.Finding{Check: check, Health: health, Message: message, Fix: fix})
}

func (e *checkRun) ok(check, message string) { e.report(protocol.HealthOK, check, message, "") }

func (e *checkRun) note(check, message, fix string) {
	e.report(protocol.HealthNote, check, message, fix)
}

func (e *checkRun) broken(check, message, fix string) {
	e.report(protocol.HealthBroken, check, message, fix)
}

// brokenIf reports a finding as broken if it matters, and otherwise as a note.
func (e *checkRun) brokenIf(matters bool, check, message, fix string) {
	if matters {
		e.broken(check, message, fix)
	} else {
		e.note(check, message, fix)
	}
}

func (e *checkRun) config() {
	var err error
	if e.settings, err = config.Load(e.Home); err != nil {
		e.settings = config.Default()
		e.broken("Config", err.Error(), "Fix "+e.Home.ConfigFile()+". A running daemon reloads it when you save.")
	} else if _, err := os.Stat(e.Home.ConfigFile()); err != nil {
		e.ok("Config", "the defaults, since there is no "+e.Home.ConfigFile())
	} else {
		e.ok("Config", e.Home.ConfigFile())
	}
	if e.record, err = e.Setup.Record(); err != nil {
		e.broken("Install", err.Error(), "Move that file away, then run `pillion install`.")
	}
}

func (e *checkRun) socket(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	status, err := control.GetStatus.Call(ctx, e.Client, control.None{})
	switch {
	case errors.Is(err, control.ErrNotRunning):
		e.broken("Socket", "the daemon is not running, so the connection to the browser cannot be checked", "Run `pillion service start` or `pillion serve`. A client starts it too.")
	case err != nil:
		e.broken("Socket", "the daemon does not answer: "+err.Error(), "Run `pillion service restart`; `pillion logs` may say why.")
	default:
		e.status = &status
		e.links, _ = control.GetLinks.Call(ctx, e.Client, control.None{})
		e.ok("Socket", fmt.Sprintf("the daemon answers (process %d)", status.PID))
		if status.Paused {
			e.note("Pause", "every call is refused", "Run `pillion resume`, or press Resume in the tray or the popup.")
		}
	}
}

func (e *checkRun) service() {
	switch {
	case !e.Setup.HasServiceManager():
		e.note("Service", "there is no service manager for this user, so clients start the daemon on demand", "")
	case !e.Setup.HasService():
		e.brokenIf(e.record.Service, "Service", "not installed, so clients start the daemon on demand", install)
	case !e.Setup.ServiceIsIntact():
		e.broken("Service", "its file was altered, or its program is gone", install)
	case (e.Thorough || e.status == nil) && !e.Setup.ServiceRuns():
		e.brokenIf(e.status == nil, "Service", "installed, but not running", "Run `pillion service restart`.")
	default:
		e.ok("Service", "running, and starts at login")
	}
}

func (e *checkRun) port(ctx context.Context) {
	wanted := e.settings.Port
	move := fmt.Sprintf("Stop the program that has port %d or set another `port` in %s, then run `pillion service restart`.", wanted, e.Home.ConfigFile())
	switch {
	case e.status == nil && wanted == 0:
		e.ok("Port", "a free one will be picked")
	case e.status == nil && isFree(wanted):
		e.ok("Port", fmt.Sprintf("%d is free", wanted))
	case e.status == nil:
		tokens, _ := mcp.ListTokens(e.Home)
		e.brokenIf(len(tokens) > 0 || e.paired(), "Port", fmt.Sprintf("%d is taken by another program", wanted), move)
	case !answers(ctx, e.status.Port):
		e.broken("Port", fmt.Sprintf("the daemon cannot be reached on 127.0.0.1:%d", e.status.Port), "Allow loopback connections to pillion in your firewall.")
	case wanted != 0 && wanted != e.status.Port:
		e.note("Port", fmt.Sprintf("the daemon listens on %d, not on %d", e.status.Port, wanted), move)
	default:
		e.ok("Port", fmt.Sprintf("127.0.0.1:%d answers", e.status.Port))
	}
}

func isFree(port int) bool {
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port))
	return err == nil && listener.Close() == nil
}

func answers(ctx context.Context, port int) bool {
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, fmt.Sprintf("http://127.0.0.1:%d/healthz", port), nil)
	response, err := (&http.Client{Timeout: checkTimeout, Transport: &http.Transport{DisableKeepAlives: true}}).Do(request)
	if err != nil {
		return false
	}
	defer func() { _ = response.Body.Close() }()
	body, _ := io.ReadAll(io.LimitReader(response.Body, 64))
	return string(body) == Healthy
}

func (e *checkRun) paired() bool { return len(secrets.Open(e.Home).Pairings().Profiles()) > 0 }

func (e *checkRun) keyring(ctx context.Context) {
	if !e.Thorough {
		return
	}
	if err := secrets.Open(e.Home).Check(ctx); err != nil {
		e.brokenIf(len(e.secrets) > 0, "Keyring", err.Error(), "Unlock or install a keyring. Only stored secrets, model keys and `pillion pair` need one.")
		return
	}
	e.ok("Keyring", "available")
}

func (e *checkRun) plugins(ctx context.Context) {
	if e.status == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	all, _ := plugin.RouteList.Call(ctx, e.Client, control.None{})
	for _, one := range all {
		if one.Error != "" {
			e.broken("Plugin", one.Name+": "+one.Error, fmt.Sprintf("Fix it, or run `pillion plugin disable %s`.", one.Name))
		}
	}
}

// records warns when the task records are large, since Pillion never deletes them.
func (e *checkRun) records() {
	const large = 2e9
	if !e.Thorough {
		return
	}
	folder := e.Home.Path(trajectory.Folder)
	if size := trajectory.Size(folder); size > large {
		e.note("Records", fmt.Sprintf("they take %.1f GB, and Pillion never deletes those of tasks", float64(size)/1e9), "Delete the folders that you no longer need in "+folder)
	}
}
