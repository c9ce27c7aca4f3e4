package records

import (
	"bufio"
	"encoding/json"
	"fmt"
	"hash/maphash"
	"io"
	"os"
	"slices"

	"github.com/pillion-mcp/pillion/protocol"
)

// Spool gathers the rows of a list without its duplicates. The rows wait in a temporary file, because a CSV file's
// columns are known only at the end. Memory holds one hash for each.
type Spool struct {
	file    *os.File
	size    int64
	seed    maphash.Seed
	seen    map[uint64]struct{}
	columns []string
	// hasRecords is false for the rows of a table.
	hasRecords bool
}

// NewSpool makes an empty spool, which must be closed.
func NewSpool() *Spool { return &Spool{seed: maphash.MakeSeed(), seen: map[uint64]struct{}{}} }

// Close deletes the rows.
func (s *Spool) Close() {
	if s.file != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
	}
}

// Size is about the number of bytes that the rows take as JSON.
func (s *Spool) Size() int64 { return s.size }

// Add keeps those rows of one reading that are new, up to room of them. Overflows is true if a new one was left out.
func (s *Spool) Add(rows []protocol.ListRow, room int) (added int, overflows bool, err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "pillion-rows-"); err != nil {
			return 0, false, err
		}
		// Where an open file can be unlinked, not even a crash leaves the rows behind.
		_ = os.Remove(s.file.Name())
	}
	var lines []byte
	twins := map[string]int{}
	for _, row := range rows {
		identity := identityOf(row)
		// Two rows of a table that read the same and stand together, such as two equal payments, are both data.
		if row.Record == nil {
			twins[identity]++
		}
		sum := maphash.String(s.seed, fmt.Sprint(twins[identity], " ", identity))
		if _, known := s.seen[sum]; known {
			continue
		}
		if overflows = added == room; overflows {
			break
		}
		row.Key = ""
		line, err := json.Marshal(row)
		if err != nil {
			return 0, false, err
		}
		lines = append(append(lines, line...), '\n')
		s.seen[sum], s.hasRecords = struct{}{}, row.Record != nil
		s.noteColumns(flatten(row))
		added++
	}
	if _, err := s.file.WriteAt(lines, s.size); err != nil {
		return 0, false, err
	}
	s.size += int64(len(lines))
	return added, overflows, nil
}

// identityOf leaves out a linked record's other text, in which "2 minutes ago" changes from page to page.
func identityOf(row protocol.ListRow) string {
	if record := row.Record; record != nil && record.URL != "" {
		return fmt.Sprintf("%q %q", record.URL, record.Title)
	}
	return fmt.Sprintf("%q %q", row.Key, flatten(row))
}

// noteColumns puts a new column after the one that precedes it in the row.
func (s *Spool) noteColumns(values protocol.LabelledValues) {
	at := 0
	for _, each := range values {
		if at < len(s.columns) && s.columns[at] == each.Name {
			at++
		} else if known := slices.Index(s.columns, each.Name); known >= 0 {
			at = known + 1
		} else if len(s.columns) < 2*maxColumns {
			s.columns = slices.Insert(s.columns, at, each.Name)
			at++
		}
	}
}

// each visits the first rows in order.
func (s *Spool) each(most int, visit func(protocol.ListRow) error) error {
	if s.file == nil {
		return nil
	}
	decoder := json.NewDecoder(bufio.NewReader(io.NewSectionReader(s.file, 0, s.size)))
	for ; most > 0 && decoder.More(); most-- {
		var row protocol.ListRow
		if err := decoder.Decode(&row); err != nil {
			return err
		}
		if err := visit(row); err != nil {
			return err
		}
	}
	return nil
}
