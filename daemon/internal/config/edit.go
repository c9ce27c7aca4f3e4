package config

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxValueChars = 500

// Edit changes one setting. It is relative to the file as it is then, so it undoes nothing that was saved meanwhile.
type Edit struct {
	// Key is a table and a name, such as policy.deny.
	Key string
	// Value is the new text, "true" or "false" for a switch, or for a list the site to add or to remove.
	Value  string
	Remove bool
}

// Editable points to each setting that an Edit may change, by its key.
func (c *Config) Editable() map[string]any {
	return map[string]any{
		"policy.approvals": &c.Policy.Approvals, "policy.leak_check": &c.Policy.LeakCheck, "policy.cli_approvals": &c.Policy.CLIApprovals,
		"policy.allow": &c.Policy.Allow, "policy.deny": &c.Policy.Deny, "policy.read_only": &c.Policy.ReadOnly,
		"tasks.model": &c.Tasks.Model, "tasks.base_url": &c.Tasks.BaseURL,
	}
}

// editText returns config.toml with the edits made, once it has read that back and found exactly them.
func editText(home Home, text string, edits []Edit) (string, error) {
	file := newDraft(text)
	wanted, doc, err := loadText(home, file.plain())
	if err != nil {
		return "", err
	}
	file.setRepaired(doc.repaired)
	for _, edit := range edits {
		if err := edit.apply(wanted, file); err != nil {
			return "", err
		}
	}
	if err := wanted.checkValues(&document{path: home.ConfigFile()}); err != nil {
		return "", err
	}
	edited := file.String()
	if got, _, _ := loadText(home, newDraft(edited).plain()); !reflect.DeepEqual(got, wanted) {
		return "", fmt.Errorf("%s is laid out in a way that Pillion cannot edit safely; change it in an editor", home.ConfigFile())
	}
	return edited, nil
}

// apply makes the edit in both the settings and their file.
func (e Edit) apply(settings *Config, file *draft) error {
	value := strings.TrimSpace(e.Value)
	// With these ruled out, Go quotes text as TOML does.
	if !utf8.ValidString(value) || strings.ContainsFunc(value, unicode.IsControl) || utf8.RuneCountInString(value) > maxValueChars {
		return fmt.Errorf("write one line of up to %d characters", maxValueChars)
	}
	key := keyPath(strings.Split(e.Key, "."))
	switch setting := settings.Editable()[e.Key].(type) {
	case *string:
		if *setting != value {
			*setting = value
			file.set(key, strconv.Quote(value))
		}
	case *bool:
		isOn, err := strconv.ParseBool(value)
		if err != nil {
			return fmt.Errorf("%s is either true or false", e.Key)
		}
		if *setting != isOn {
			*setting = isOn
			file.set(key, strconv.FormatBool(isOn))
		}
	case *[]string:
		host, err := NormalHost(value)
		if errors.Is(err, errNotHost) {
			return fmt.Errorf("%.80q %w; write one site, like example.com", value, errNotHost)
		} else if err != nil {
			return err
		}
		*setting = editList(*setting, host, e.Remove, file, key)
	default:
		return fmt.Errorf("%.80q cannot be changed here; edit config.toml", e.Key)
	}
	return nil
}

func editList(hosts []string, host string, remove bool, file *draft, key keyPath) []string {
	if !remove && !slices.Contains(hosts, host) {
		file.addItem(key, strconv.Quote(host))
		return append(hosts, host)
	}
	var kept []string
	for _, each := range hosts {
		if remove && each == host {
			file.removeItem(key, len(kept))
		} else {
			kept = append(kept, each)
		}
	}
	return kept
}
