package installer

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"

	"github.com/pillion-mcp/pillion/installer/settings"
	"github.com/pillion-mcp/pillion/internal/files"
)

// maxSettingsBytes is generous because Claude Code keeps its history in the same file.
const maxSettingsBytes = 64 << 20

// read returns an empty file for a missing one.
func (c Client) read() (file []byte, entry settings.Entry, err error) {
	info, err := os.Stat(c.File)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil, nil
	case err != nil:
		return nil, nil, err
	case !info.Mode().IsRegular():
		return nil, nil, errors.New("it is not a file")
	case info.Size() > maxSettingsBytes:
		return nil, nil, fmt.Errorf("it is over the limit of %d MiB", maxSettingsBytes>>20)
	}
	if file, err = os.ReadFile(c.File); err == nil {
		entry, err = c.get(file)
	}
	return file, entry, err
}

// opencodeTransport marks opencode's entries, which list the arguments in "command" and say "environment" for "env".
const opencodeTransport = "local"

// get returns the entry in the shape that most clients use, and set takes it in that shape.
func (c Client) get(file []byte) (settings.Entry, error) {
	entry, err := c.place.Get(file)
	if entry == nil || c.transport != opencodeTransport {
		return entry, err
	}
	if words, _ := entry["command"].([]any); len(words) > 0 {
		entry["command"], entry["args"] = words[0], words[1:]
	} else {
		delete(entry, "args") // Copied from another client's file, and opencode does not read it.
	}
	renameKey(entry, "environment", "env")
	return entry, err
}

func (c Client) set(file []byte, entry settings.Entry) ([]byte, error) {
	if entry != nil && c.transport == opencodeTransport {
		entry = maps.Clone(entry)
		args, _ := entry["args"].([]any)
		entry["command"] = append([]any{entry["command"]}, args...)
		delete(entry, "args")
		renameKey(entry, "env", "environment")
	}
	return c.place.Set(file, entry)
}

func renameKey(entry settings.Entry, from, to string) {
	if value, ok := entry[from]; ok {
		entry[to] = value
		delete(entry, from)
	}
}

// entryFor points an entry at this Pillion, and keeps what the user has added to it.
func (in *Installer) entryFor(client Client, old settings.Entry) settings.Entry {
	entry, env := settings.Entry{}, map[string]any{}
	maps.Copy(entry, old)
	entry["command"] = in.Binary
	if args, _ := old["args"].([]any); len(args) == 0 || args[0] != "mcp" {
		entry["args"] = []any{"mcp"}
	}
	if client.transport != "" || old["type"] != nil {
		entry["type"] = cmp.Or(client.transport, "stdio")
	}
	oldEnv, _ := old["env"].(map[string]any)
	maps.Copy(env, oldEnv)
	delete(env, homeVariable)
	for name, value := range in.Env {
		env[name] = value
	}
	if len(env) > 0 || oldEnv != nil {
		entry["env"] = env
	}
	return entry
}

const homeVariable = "PILLION_HOME"

// overHTTP is true for an entry that the user wrote, with a token that Pillion could not put back.
// Gemini CLI and Windsurf have their own names for the address.
func overHTTP(entry settings.Entry) bool {
	return entry["url"] != nil || entry["httpUrl"] != nil || entry["serverUrl"] != nil
}

// servesThisHome is false for an entry that another home's install wrote.
func (in *Installer) servesThisHome(entry settings.Entry) bool {
	env, _ := entry["env"].(map[string]any)
	home, _ := env[homeVariable].(string)
	return entry != nil && home == in.Env[homeVariable]
}

// InstallClients gives every client a pillion entry, and the skill if it reads skills.
// A file that cannot be understood is left as it is.
func (in *Installer) InstallClients() error {
	var err error
	for _, client := range in.Clients() {
		err = errors.Join(err, client.untouchedError(in.addEntry(client)))
	}
	return errors.Join(err, in.installSkills())
}

func (c Client) untouchedError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s's %s was left untouched, because %w; fix that and run the command again", c.Name, c.File, err)
}

func (in *Installer) needsNoEdit(client Client, old settings.Entry) bool {
	return overHTTP(old) || reflect.DeepEqual(old, in.entryFor(client, old))
}

func (in *Installer) addEntry(client Client) error {
	file, old, err := client.read()
	if err != nil || in.needsNoEdit(client, old) {
		return err
	}
	edited, err := client.set(file, in.entryFor(client, old))
	if err != nil {
		return err
	}
	verb := "update"
	if old == nil {
		verb = "create"
	}
	return in.rewrite(client, verb, file, edited, true)
}

// RemoveClients undoes InstallClients. The backups stay.
func (in *Installer) RemoveClients() (err error) {
	for _, client := range in.Clients() {
		err = errors.Join(err, client.untouchedError(in.removeEntry(client)))
	}
	return errors.Join(err, in.removeSkills())
}

func (in *Installer) removeEntry(client Client) error {
	file, entry, err := client.read()
	if err != nil && !bytes.Contains(file, []byte("pillion")) {
		return nil
	}
	if err != nil || overHTTP(entry) || !in.servesThisHome(entry) {
		return err
	}
	// A file that nobody has touched since goes back to exactly what it was.
	cameFrom := func(original []byte) bool {
		had, _ := client.get(original)
		again, err := client.set(original, entry)
		return had == nil && err == nil && bytes.Equal(again, file)
	}
	for n := 1; exists(client.backup(n)); n++ {
		if original, err := os.ReadFile(client.backup(n)); err == nil && cameFrom(original) {
			return in.rewrite(client, "remove", file, original, false)
		}
	}
	if target, _ := os.Readlink(client.File); target == "" && cameFrom(nil) {
		return in.remove("the entry for "+client.Name, client.File)
	}
	edited, err := client.set(file, nil)
	if err != nil {
		return err
	}
	return in.rewrite(client, "remove", file, edited, true)
}

func (c Client) backup(n int) string {
	if n == 1 {
		return c.File + ".pillion.bak"
	}
	return fmt.Sprintf("%s.pillion.%d.bak", c.File, n)
}

// rewrite replaces the file's old content, keeping its mode and any link to it.
func (in *Installer) rewrite(client Client, verb string, old, edited []byte, backUp bool) error {
	path, mode := client.File, os.FileMode(0o600)
	if info, err := os.Stat(path); err == nil {
		if mode = info.Mode().Perm(); mode&0o200 == 0 {
			return errors.New("it is read-only")
		}
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
	} else if target, _ := os.Readlink(path); target != "" {
		return fmt.Errorf("it is a link to %s, which is missing", target)
	}
	if backUp && old != nil {
		n := 1
		for exists(client.backup(n)) && !hasContent(client.backup(n), old, 0o600) {
			n++
		}
		if err := in.write("a backup", client.backup(n), old, 0o600); err != nil {
			return err
		}
	}
	return in.change(verb, "the entry for "+client.Name, client.File, func() error {
		// A running client saves its file often, and what it saved meanwhile is in no backup.
		if now, _ := os.ReadFile(path); !bytes.Equal(now, old) {
			return errors.New("another program has just changed it")
		}
		return files.Write(path, edited, mode)
	})
}

// What CheckClient can find besides a wrong entry.
var (
	ErrNoEntry    = errors.New("it has no pillion entry")
	ErrUnreadable = errors.New("cannot be used")
	ErrDisabled   = errors.New("its pillion entry is switched off")
)

// CheckClient says why a client's entry would not start this Pillion.
func (in *Installer) CheckClient(client Client) error {
	_, entry, err := client.read()
	command, _ := entry["command"].(string)
	args, _ := entry["args"].([]any)
	switch {
	case err != nil:
		return fmt.Errorf("%s %w: %w", client.File, ErrUnreadable, err)
	case entry == nil:
		return ErrNoEntry
	case entry["enabled"] == false || entry["disabled"] == true:
		return ErrDisabled
	case overHTTP(entry):
		return nil
	case !filepath.IsAbs(command):
		return fmt.Errorf("its command %q is not an absolute path, and desktop programs have a bare PATH", command)
	case !exists(command):
		return fmt.Errorf("it starts %s, which is gone", command)
	case len(args) == 0 || args[0] != "mcp":
		return errors.New(`its arguments do not start with "mcp"`)
	case !in.servesThisHome(entry):
		return errors.New("its entry leads to another Pillion home")
	}
	return nil
}

// MayLoseItsEntry reports whether an install would edit a file that its running client then overwrites from memory.
func (in *Installer) MayLoseItsEntry(client Client) bool {
	if client.Name != claudeDesktop {
		return false
	}
	if _, old, err := client.read(); err != nil || in.needsNoEdit(client, old) {
		return false
	}
	if in.OS == "darwin" { // There an app needs no lock to be the only one running.
		_, err := in.Run("pgrep", "-x", "Claude")
		return err == nil
	}
	return in.InUse(filepath.Dir(client.File))
}
