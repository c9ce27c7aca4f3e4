package extract

import (
	"errors"
	"fmt"
	"hash/crc32"
	"strings"
	"unicode/utf8"
)

// anchorBytes is how much text on each side of a cut is used to find that place again.
const anchorBytes = 96

// The reasons for which a cursor cannot be followed.
var (
	ErrBadCursor  = errors.New("it is not a cursor from browser_read")
	ErrOtherPage  = errors.New("it belongs to another page")
	ErrTextIsGone = errors.New("the text where it stopped is no longer on the page")
)

// Part is one page of a long text.
type Part struct {
	Text string
	// Start and End are its place in the whole, in bytes.
	Start, End int
	// Next is the cursor of the part that follows, or empty for the last one.
	Next string
}

// cursor holds no state in the daemon. It names a place by the text around it, so it still holds when
// the page has grown or shrunk elsewhere.
type cursor struct{ offset, page, before, after uint32 }

const cursorFormat = "%x.%x.%x.%x"

func checksum(text string) uint32 { return crc32.ChecksumIEEE([]byte(text)) }

func pageSum(address string) uint32 {
	address, _, _ = strings.Cut(address, "#")
	return checksum(address) & 0xfff
}

func textBefore(text string, offset int) string { return text[max(offset-anchorBytes, 0):offset] }

func textAfter(text string, offset int) string {
	return text[offset:min(offset+anchorBytes, len(text))]
}

// Paginate returns at most size bytes of the text of the page at an address, from the start or from a cursor.
// A part that begins inside a table repeats the table's head.
func Paginate(text, address, from string, size int) (Part, error) {
	var part Part
	if from != "" {
		var c cursor
		if _, err := fmt.Sscanf(from+"\n", cursorFormat+"\n", &c.offset, &c.page, &c.before, &c.after); err != nil {
			return part, ErrBadCursor
		}
		if c.page != pageSum(address) {
			return part, ErrOtherPage
		}
		if part.Start = c.find(text); part.Start < 0 {
			return part, ErrTextIsGone
		}
	}
	part.End = part.Start + cutPoint(text[part.Start:], size)
	part.Text = tableHead(text, part.Start, size/8) + text[part.Start:part.End]
	if part.End < len(text) {
		part.Next = fmt.Sprintf(cursorFormat, part.End, pageSum(address), checksum(textBefore(text, part.End)), checksum(textAfter(text, part.End)))
	}
	return part, nil
}

// find returns the place nearest to the old one with the same text on both sides or, failing that, on one. It is -1 if there is none.
func (c cursor) find(text string) int {
	origin := min(int(c.offset), len(text))
	sameBefore, sameAfter := -1, -1
	for step := 0; step <= len(text); step++ {
		for _, at := range [...]int{origin + step, origin - step} {
			// Places far away are tried only at the start of a word, which keeps a miss quick.
			if at <= 0 || at > len(text) || step > 0 && text[at-1] > ' ' {
				continue
			}
			before, after := checksum(textBefore(text, at)) == c.before, checksum(textAfter(text, at)) == c.after
			switch {
			case before && after:
				return at
			case before && sameBefore < 0:
				sameBefore = at
			case after && sameAfter < 0:
				sameAfter = at
			}
		}
	}
	if sameBefore >= 0 {
		return sameBefore
	}
	return sameAfter
}

// cutPoint ends a part after a paragraph, a line or a word, whichever wastes less than half of it.
func cutPoint(text string, size int) int {
	if len(text) <= size {
		return len(text)
	}
	for _, gap := range []string{"\n\n", "\n", " "} {
		if at := strings.LastIndex(text[:size], gap); at > size/2 {
			return at + len(gap)
		}
	}
	for size > utf8.UTFMax && !utf8.RuneStart(text[size]) {
		size--
	}
	return size
}

// tableHead returns the first two lines of the table that goes on at a place, if they are within a limit.
func tableHead(text string, at, limit int) string {
	if !strings.HasSuffix(text[:at], " |\n") || !strings.HasPrefix(text[at:], "| ") {
		return ""
	}
	lines := strings.SplitAfterN(strings.TrimLeft(text[strings.LastIndex(text[:at], "\n\n")+1:at], "\n"), "\n", 3)
	if len(lines) < 3 || !strings.HasPrefix(lines[1], "| ---") || len(lines[0])+len(lines[1]) > limit {
		return ""
	}
	return lines[0] + lines[1]
}
