package settingspage

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/plugin"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/history"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/secrets"
	"github.com/pillion-mcp/pillion/daemon/internal/script/routine"
	"github.com/pillion-mcp/pillion/protocol"
)

// bare has one grant and no plugins, and panics if it is asked to change a plugin.
type bare struct{ Plugins }

func (bare) List() ([]plugin.Status, error) { return nil, nil }
func (bare) Grants() []protocol.Grant {
	return []protocol.Grant{{Allows: "paying", Site: "shop.example"}}
}

func (b bare) Revoke(string) ([]protocol.Grant, error) { return b.Grants(), nil }

func pageWith(t *testing.T, settings string) *Page {
	t.Helper()
	home, _ := config.HomeAt(t.TempDir())
	_ = os.WriteFile(home.ConfigFile(), []byte(settings), 0o600)
	live, err := config.NewLive(home, func(*config.Config) {})
	if err != nil {
		t.Fatal(err)
	}
	log := history.Open(home)
	t.Cleanup(func() { _ = log.Close() })
	return &Page{Home: home, Config: live, Grants: bare{}, Plugins: bare{}, Secrets: secrets.Open(home), Routines: routine.NewStore(home.Routines()), History: log}
}

func editing(key, value string) protocol.SettingsCommand {
	return protocol.SettingsCommand{Edits: []protocol.SettingEdit{{Key: key, Value: value}}}
}

func TestAPairedOrThrowawayBrowserOnlyViewsAndRevokes(t *testing.T) {
	for why, isolated := range map[string]bool{"paired by code": false, "throwaway": true} {
		page := pageWith(t, "")
		page.Isolated = isolated
		for _, command := range []protocol.SettingsCommand{
			editing("policy.approvals", "off"), {StoreSecret: &protocol.NewSecret{}}, {DeleteSecret: &protocol.SecretName{}}, {RemoveRoutine: "a"},
			{EnablePlugin: &protocol.PluginConsent{}}, {DisablePlugin: "a"}, {RemovePlugin: "a"},
		} {
			if _, err := page.Handle(t.Context(), true, command); err == nil || !strings.Contains(err.Error(), why) {
				t.Errorf("%+v gives %v, want %s", command, err, why)
			}
		}
		withEdit := editing("policy.approvals", "off")
		withEdit.Revoke = "abc"
		reply, err := page.Handle(t.Context(), true, withEdit)
		if err != nil || reply.Done != "Revoked paying on shop.example." || reply.Settings.Values["policy.approvals"] != "risky" || !strings.Contains(reply.Settings.Locked, why) {
			t.Errorf("revoking gives %+v, %v", reply, err)
		}
	}
}

func TestCredentialsInTheBaseURLStayInTheFile(t *testing.T) {
	for _, address := range []string{"https://me:LEAK@proxy.example/v1", "https://LEAK@proxy.example", "https://proxy.example/?key=LEAK", "me:LEAK@proxy.example"} {
		page := pageWith(t, "[tasks]\nmodel = 'openai:local'\nbase_url = '"+address+"'")
		reply, _ := page.Handle(t.Context(), false, protocol.SettingsCommand{})
		if sent, _ := json.Marshal(reply); strings.Contains(string(sent), "LEAK") {
			t.Errorf("the page gets %s", sent)
		}
		if _, err := page.Handle(t.Context(), false, editing(baseURLKey, reply.Settings.Values[baseURLKey]+"/v2")); err == nil || page.Config.Current().Tasks.BaseURL != address {
			t.Errorf("an edit of what was shown for %s gives %v", address, err)
		}
	}
}

func TestSearchingTheHistory(t *testing.T) {
	page := pageWith(t, "policy.deny = 'old.example'")
	page.History.Add(history.Entry{Client: "claude-ai", Tool: "browser_click", Action: "Click “Pay”", URL: "https://shop.example/", Result: "ok", By: "tray"})
	page.History.Add(history.Entry{Client: history.User, Tool: "browser_snapshot", URL: "https://shop.example/", Result: "ok"})
	for _, site := range []string{"Old.example", "New.example"} {
		if _, err := page.Handle(t.Context(), false, editing("policy.deny", site)); err != nil {
			t.Fatal(err)
		}
	}
	const paid, read, blocked = "Claude Desktop: Click “Pay”", "user: browser_snapshot", "You: Add new.example to policy.deny"
	for search, want := range map[protocol.HistorySearch][]string{
		{Limit: 3}:                            {blocked, read, paid},
		{Limit: 2}:                            {blocked, read, "…"},
		{Limit: 9, OnlyChanges: true}:         {blocked, paid},
		{Limit: 9, Words: " SHOP  desktop "}:  {paid},
		{Limit: 9, Words: "shop policy.deny"}: nil,
	} {
		found, err := page.search(search)
		var got []string
		for _, row := range found.Rows {
			got = append(got, row.Client+": "+row.Action)
		}
		if found.HasMore {
			got = append(got, "…")
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%+v finds %q (%v), want %q", search, got, err, want)
		}
	}
}
