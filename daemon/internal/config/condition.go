package config

import (
	"errors"
	"fmt"
	"regexp"
)

// Condition holds when all its keys match, as case-insensitive regular expressions.
// Checkpoints, and a recipe's tests of success and failure, are conditions.
type Condition struct {
	Element string `toml:"element" json:"element,omitempty"`
	Tool    string `toml:"tool" json:"tool,omitempty"`
	URL     string `toml:"url" json:"url,omitempty"`
	Title   string `toml:"title" json:"title,omitempty"`
	Text    string `toml:"text" json:"text,omitempty"`
}

// Subject is what a condition is tried on. Element and Text match if any of their entries does.
type Subject struct {
	Element          []string
	Tool, URL, Title string
	Text             []string
}

type conditionKey struct {
	name, pattern string
	values        []string
}

func (c Condition) keys(s Subject) []conditionKey {
	return []conditionKey{
		{"element", c.Element, s.Element},
		{"tool", c.Tool, []string{s.Tool}},
		{"url", c.URL, []string{s.URL}},
		{"title", c.Title, []string{s.Title}},
		{"text", c.Text, s.Text},
	}
}

// Check reports a condition that is empty or has a bad pattern.
func (c Condition) Check() error {
	if c == (Condition{}) {
		return errors.New("a condition needs at least one of element, tool, url, title and text")
	}
	for _, key := range c.keys(Subject{}) {
		if _, err := regexp.Compile(key.pattern); err != nil {
			return fmt.Errorf("%s = %q is not a regular expression (%w); put \\ before a literal ( [ + * or ?", key.name, key.pattern, err)
		}
	}
	return nil
}

// Holds reports whether every key matches. The condition must have passed Check.
func (c Condition) Holds(s Subject) bool {
	for _, key := range c.keys(s) {
		if key.pattern != "" && !matchesAny(key.pattern, key.values) {
			return false
		}
	}
	return true
}

func matchesAny(pattern string, values []string) bool {
	compiled, err := regexp.Compile("(?i)" + pattern)
	if err != nil {
		return false
	}
	for _, value := range values {
		if compiled.MatchString(value) {
			return true
		}
	}
	return false
}
