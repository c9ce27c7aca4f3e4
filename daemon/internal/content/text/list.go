package text

import (
	"slices"
	"strings"
	"sync"
)

// Entry is one word or phrase of a word list. A star at either end lets a word go on there:
// "ship*" matches "shipping", and "*price*" matches "ourprices".
type Entry struct {
	Phrase             string
	OpenStart, OpenEnd bool
}

// ParseList reads the entries of a word list, which commas separate.
func ParseList(list string) (entries []Entry) {
	for written := range strings.SplitSeq(list, ",") {
		if written = strings.TrimSpace(written); written != "" {
			entries = append(entries, Entry{strings.Trim(written, "*"), written[0] == '*', written[len(written)-1] == '*'})
		}
	}
	return entries
}

// List is a word list that is parsed on first use.
type List struct{ needles func() []string }

// NewList makes a list from entries in the syntax of ParseList.
func NewList(list string) List {
	return List{sync.OnceValue(func() (needles []string) {
		for _, entry := range ParseList(list) {
			needle := Spaced(entry.Phrase)
			if entry.OpenStart {
				needle = needle[1:]
			}
			if entry.OpenEnd {
				needle = needle[:len(needle)-1]
			}
			needles = append(needles, needle)
		}
		return needles
	})}
}

// Matches reports whether an entry occurs in the words, which are as Words gives them.
func (l List) Matches(words ...string) bool {
	all := spaced(words)
	return len(words) > 0 && slices.ContainsFunc(l.needles(), func(needle string) bool { return strings.Contains(all, needle) })
}
