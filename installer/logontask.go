package installer

import (
	"encoding/binary"
	"fmt"
	"os"
	"strings"
	"unicode/utf16"

	"github.com/kardianos/service"

	"github.com/pillion-mcp/pillion/internal/files"
)

// logonTask is the service on Windows, where a true service has neither the user's keyring nor their desktop.
type logonTask struct {
	System
	file       string
	definition []byte
}

// name includes the user's, because all users share one list of tasks.
func (t logonTask) name() string { return "Pillion for " + t.Getenv("USERNAME") }

func (t logonTask) schtasks(action string, args ...string) error {
	_, err := t.Run("schtasks", append([]string{action, "/TN", t.name()}, args...)...)
	return err
}

func (t logonTask) Install() error {
	if err := files.Write(t.file, t.definition, 0o644); err != nil {
		return err
	}
	return t.schtasks("/Create", "/XML", t.file, "/F")
}

func (t logonTask) Uninstall() error {
	if err := t.schtasks("/Delete", "/F"); err != nil {
		return err
	}
	return os.Remove(t.file)
}

func (t logonTask) Start() error { return t.schtasks("/Run") }

func (t logonTask) Stop() error { return t.schtasks("/End") }

// Status asks PowerShell, because schtasks answers in the user's language.
func (t logonTask) Status() (service.Status, error) {
	query := fmt.Sprintf("(Get-ScheduledTask -ErrorAction Stop -TaskName '%s').State", strings.ReplaceAll(t.name(), "'", "''"))
	state, err := t.Run("powershell", "-NoProfile", "-NonInteractive", "-Command", query)
	if state == "Running" {
		return service.StatusRunning, nil
	}
	return service.StatusStopped, err
}

// windowless returns conhost's arguments for running a command of Pillion's with no console window.
func (in *Installer) windowless(command string) string {
	line := fmt.Sprintf(`--headless "%s" %s`, in.Binary, command)
	if home := in.Env[homeVariable]; home != "" {
		line += fmt.Sprintf(` --home "%s"`, home)
	}
	return line
}

// taskDefinition runs a supervisor, because Task Scheduler does not restart a program that crashed.
func (in *Installer) taskDefinition() string {
	return fmt.Sprintf(`<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo><Description>Written by pillion install (%s).</Description></RegistrationInfo>
  <Triggers><LogonTrigger><UserId>%[2]s</UserId></LogonTrigger></Triggers>
  <Principals><Principal id="User"><UserId>%[2]s</UserId><LogonType>InteractiveToken</LogonType><RunLevel>LeastPrivilege</RunLevel></Principal></Principals>
  <Settings>
    <MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
    <Priority>5</Priority>
  </Settings>
  <Actions Context="User"><Exec><Command>conhost.exe</Command><Arguments>%s</Arguments></Exec></Actions>
</Task>
`, in.marker(), xmlText(in.Getenv("USERDOMAIN")+`\`+in.Getenv("USERNAME")), xmlText(in.windowless("service supervise")))
}

// utf16File is the encoding that schtasks reads.
func utf16File(text string) []byte {
	raw, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\ufeff"+text)))
	return raw
}
