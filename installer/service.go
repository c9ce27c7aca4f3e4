package installer

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/kardianos/service"

	"github.com/pillion-mcp/pillion/internal/files"
)

// Service is the part of a service manager that Pillion uses.
type Service interface {
	Install() error
	Uninstall() error
	Start() error
	Stop() error
	Status() (service.Status, error)
}

// ErrNoServiceManager means that nothing can start the daemon at login.
var ErrNoServiceManager = errors.New("there is no service manager for this user")

// managedService returns the systemd or launchd service that config describes.
func managedService(config *service.Config) (Service, error) {
	// The library picks by process 1, which in a container need not be the user's manager.
	for _, system := range service.AvailableSystems() {
		if name := system.String(); name == "linux-systemd" || name == "darwin-launchd" {
			return system.New(nil, config)
		}
	}
	return nil, ErrNoServiceManager
}

// marker tells this home's service and autostart files from another home's.
func (in *Installer) marker() string {
	return fmt.Sprintf("pillion-home-%.6x", sha256.Sum256([]byte(in.Data)))
}

func (in *Installer) owns(path string) bool {
	text, _ := files.ReadText(path)
	return bytes.Contains(text, []byte(in.marker()))
}

// definition returns where the service is described, and how.
func (in *Installer) definition() (path string, content []byte) {
	switch in.OS {
	case "darwin":
		return in.launchAgentFile(daemonLabel), []byte(in.launchAgent(daemonLabel, "service", "supervise"))
	case "windows":
		return filepath.Join(in.Data, "task.xml"), utf16File(in.taskDefinition())
	}
	return filepath.Join(in.UserHome, ".config", "systemd", "user", "pillion.service"), []byte(in.systemdUnit())
}

// HasService reports whether this home's service is installed.
func (in *Installer) HasService() bool {
	path, _ := in.definition()
	return in.owns(path)
}

// ServiceIsIntact reports whether the service is as the last install left it, and its program exists.
func (in *Installer) ServiceIsIntact() bool {
	installed := in.asInstalled()
	path, content := installed.definition()
	return hasContent(path, content, 0o644) && exists(installed.Binary)
}

// ServiceRuns asks the service manager.
func (in *Installer) ServiceRuns() bool {
	managed, err := in.managed()
	if err != nil {
		return false
	}
	status, _ := managed.Status()
	return status == service.StatusRunning
}

// HasServiceManager reports whether a service could be installed.
func (s System) HasServiceManager() bool {
	if s.OS != "linux" {
		return s.OS == "darwin" || s.OS == "windows"
	}
	_, err := s.Run("systemctl", "--user", "show-environment")
	return err == nil
}

// StartService starts the daemon under its manager.
func (in *Installer) StartService() error {
	managed, err := in.managed()
	if err != nil {
		return err
	}
	// The library only loads an agent, which does nothing to one that is loaded and has exited.
	if err = managed.Start(); in.OS == "darwin" {
		_, err = in.Run("launchctl", "start", daemonLabel)
	}
	return err
}

// StopService stops the daemon until the next login or start.
func (in *Installer) StopService() error {
	managed, err := in.managed()
	if err != nil {
		return err
	}
	return managed.Stop()
}

func (in *Installer) managed() (Service, error) {
	path, content := in.definition()
	if in.OS == "windows" {
		return logonTask{in.System, path, content}, nil
	}
	config := &service.Config{Name: "pillion", Executable: in.Binary, Option: service.KeyValue{
		"UserService": true, "SystemdScript": string(content), "LaunchdConfig": string(content),
	}}
	if in.OS == "darwin" {
		config.Name = daemonLabel
	}
	return in.Manage(config)
}

// InstallService has the daemon start at login, and again after a crash. It does not start it.
func (in *Installer) InstallService() error {
	if !in.HasServiceManager() {
		return ErrNoServiceManager
	}
	if path, content := in.definition(); !hasContent(path, content, 0o644) {
		if err := in.change(verbFor(path), "the service", path, func() error { return in.replaceService(path) }); err != nil {
			return fmt.Errorf("the service was not installed: %w; --no-service installs without it", err)
		}
	}
	return in.updateRecord(func(record *Record) { record.Service = true })
}

func (in *Installer) replaceService(path string) error {
	managed, err := in.managed()
	if err == nil && exists(path) {
		err = discard(managed, path)
	}
	if err = errors.Join(err, os.MkdirAll(filepath.Join(in.Data, "logs"), 0o700)); err != nil {
		return err
	}
	if err = managed.Install(); err != nil {
		_ = os.Remove(path) // Otherwise the next install would think that it is installed.
	}
	return err
}

// discard removes a service even when its manager is out of reach.
func discard(managed Service, path string) error {
	_ = managed.Stop()
	if managed.Uninstall() == nil {
		return nil
	}
	_ = os.Remove(filepath.Join(filepath.Dir(path), "default.target.wants", filepath.Base(path)))
	return os.RemoveAll(path)
}

// RemoveService undoes InstallService.
func (in *Installer) RemoveService() error {
	if !in.HasService() {
		return nil
	}
	managed, err := in.managed()
	if err != nil {
		return err
	}
	path, _ := in.definition()
	return in.change("remove", "the service", path, func() error { return discard(managed, path) })
}
