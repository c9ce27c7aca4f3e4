package recipe_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/task/recipe"
)

func load(t *testing.T, name, text string) (recipe.Recipe, error) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "Mine.TOML"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	entry, err := recipe.Find(dir, name)
	if err != nil {
		return recipe.Recipe{}, err
	}
	return entry.Load()
}

func TestNetflixSucceedsOnlyOnAConfirmedCancellation(t *testing.T) {
	netflix, err := load(t, "Netflix", "")
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]bool{
		"Your membership has been cancelled.":                      true,
		"We’ve canceled your membership":                           true,
		"Sorry to see you go. Your membership is cancelled.":       true,
		"Membership cancelled":                                     true,
		"Cancellation confirmed":                                   true,
		"Cancel Membership":                                        false,
		"Your membership will be cancelled on 3 May.":              false,
		"Once your membership is cancelled, you lose your list.":   false,
		"Your membership has not been cancelled.":                  false,
		"Your membership is cancelled. Something went wrong.":      false,
		"Cancellation will be effective at the end of the period.": false,
	} {
		if got := netflix.Judge(config.Subject{Text: []string{text}}).Passed(); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
	controls := []string{"Finish Cancellation", "Cancel Membership", "Confirm", "Go back"}
	if netflix.Judge(config.Subject{Text: []string{"Your membership is cancelled"}, Element: controls}).Passed() {
		t.Error("a page that still offers the last step counted as a success")
	}
	for address, want := range map[string][]string{"https://a.test/CancelPlan": {"Finish Cancellation", "Confirm"}, "https://a.test/account": {"Finish Cancellation"}} {
		if got := netflix.Held(config.Subject{URL: address, Element: controls}); !slices.Equal(got, want) {
			t.Errorf("%s holds %q", address, got)
		}
	}
}

func TestARecipeAsPeopleSaveIt(t *testing.T) {
	mine, err := load(t, " mine ", "\xef\xbb\xbfGoal = “Leave.”\r\n[Checkpoint]\r\nElement = \"\\byes\\b\"\r\n")
	if err != nil || mine.Goal != "Leave." || !slices.Equal(mine.Held(config.Subject{Element: []string{"Yes", "Eyes"}}), []string{"Yes"}) {
		t.Errorf("%+v, %v", mine, err)
	}
}

func TestFaultsNameTheirCause(t *testing.T) {
	for text, want := range map[string]string{
		`url = "https://a.test"`:                       "there is no goal",
		"goal = 'g'\nversion = 2":                      "update Pillion",
		"goal = 'g'\n[[checkpoint]]\nelement = '('":    "not a regular expression",
		"goal = 'g'\n[[checkpoint]]":                   "at least one of",
		"goal = 'g'\n[[checkpoints]]\nelement = 'x'":   `"checkpoint"`,
		"goal = 'g'\n[[success]]\ntool = 'click'":      "there is no tool",
		"goal = 'g'\n[[success]]\ntitel = 'cancelled'": "line 3",
	} {
		if _, err := load(t, "mine", text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", text, err)
		}
	}
	if _, err := load(t, "../mine", ""); err == nil || !strings.Contains(err.Error(), "choose from mine, netflix") {
		t.Error(err)
	}
}

func TestVariablesStayText(t *testing.T) {
	mine, _ := load(t, "mine", `url = "{{site}}/find?q={{ Item }}"
goal = "Order {{item}} with {{secret:card}}."
variables = { site = "https://a.test" }
[[success]]
title = "^{{item}}$"`)
	const item = "C++ & {{site}}"
	filled, err := mine.Fill(map[string]string{"item": item})
	if err != nil || filled.Goal != "Order "+item+" with {{secret:card}}." || filled.URL != "https://a.test/find?q=C%2B%2B%20%26%20%7B%7Bsite%7D%7D" {
		t.Errorf("%+v, %v", filled, err)
	}
	if !filled.Judge(config.Subject{Title: item}).Passed() || mine.Success[0].Title != "^{{item}}$" {
		t.Errorf("success = %+v, from %+v", filled.Success, mine.Success)
	}
	for want, given := range map[string]map[string]string{"--set item=VALUE": nil, "no {{itme}}": {"itme": "x"}} {
		if _, err := mine.Fill(given); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: %v", given, err)
		}
	}
}
