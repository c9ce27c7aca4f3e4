package settingspage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/safety/history"
	"github.com/pillion-mcp/pillion/installer"
	"github.com/pillion-mcp/pillion/protocol"
)

const maxSearchBytes = 1000

// record adds a change that the user made to the history.
func (p *Page) record(format string, args ...any) {
	p.History.Add(history.Entry{Client: history.User, Action: fmt.Sprintf(format, args...), Result: "ok"})
}

// isByUser is not fooled by a client that calls itself "user", whose entries have a tool or an approval.
func isByUser(entry history.Entry) bool {
	return entry.Client == history.User && entry.Tool == "" && entry.Approval == ""
}

func (p *Page) search(search protocol.HistorySearch) (*protocol.HistoryFound, error) {
	if len(search.Words) > maxSearchBytes {
		return nil, fmt.Errorf("search for fewer words: the limit is %d bytes", maxSearchBytes)
	}
	words, limit := strings.Fields(strings.ToLower(search.Words)), min(max(search.Limit, 1), protocol.MaxHistoryRows)
	entries, err := history.Read(p.Home, limit+1, func(entry history.Entry) bool {
		return (!search.OnlyChanges || entry.IsChange() || isByUser(entry)) && hasWords(entry, words)
	})
	slices.Reverse(entries)
	found := &protocol.HistoryFound{HasMore: len(entries) > limit}
	for _, entry := range entries[:min(limit, len(entries))] {
		found.Rows = append(found.Rows, rowOf(entry))
	}
	return found, err
}

func rowOf(entry history.Entry) protocol.HistoryRow {
	row := protocol.HistoryRow{
		Time: entry.Time, Client: installer.Title(entry.Client), Action: cmp.Or(entry.Action, entry.Tool), URL: entry.URL, Result: entry.Ending(), Sent: entry.Sent,
	}
	if isByUser(entry) {
		row.Client = "You"
	}
	return row
}

func hasWords(entry history.Entry, words []string) bool {
	row := rowOf(entry)
	text := strings.ToLower(fmt.Sprintln(row.Client, row.Action, row.URL, row.Result, row.Sent, entry.Tool))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}
