package config

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// draft is a TOML file that is being edited. Lines that no edit touches stay byte for byte as they were.
type draft struct {
	lines []draftLine
	// newline ends the lines that are added.
	newline string
}

// draftLine is a line as it was written, as it parses once it is repaired, and its line end.
type draftLine struct{ written, repaired, end string }

func newDraft(text string) *draft {
	d, start := &draft{}, 0
	for _, at := range regexp.MustCompile(`\r\n?|\n`).FindAllStringIndex(text, -1) {
		d.lines = append(d.lines, draftLine{written: text[start:at[0]], end: text[at[0]:at[1]]})
		start = at[1]
	}
	d.lines = append(d.lines, draftLine{written: text[start:]})
	d.newline = cmp.Or(d.lines[0].end, "\n")
	return d
}

func (d *draft) setRepaired(lines []string) {
	for i, line := range lines {
		d.lines[i].repaired = line
	}
}

func (d *draft) join(separator string, part func(draftLine) string) string {
	parts := make([]string, len(d.lines))
	for i, line := range d.lines {
		parts[i] = part(line)
	}
	return strings.Join(parts, separator)
}

// String is the file to save.
func (d *draft) String() string {
	return d.join("", func(line draftLine) string { return line.written + line.end })
}

// plain is the file as files.ReadText would return it.
func (d *draft) plain() string {
	return d.join("\n", func(line draftLine) string { return line.written })
}

// source is valid TOML. Every offset is one into it.
func (d *draft) source() source {
	return source(d.join("\n", func(line draftLine) string { return line.repaired }))
}

// splice puts text in the place of a part of the source. The offsets before that part stay valid.
func (d *draft) splice(at span, text string) {
	src := d.source()
	first, last := strings.Count(string(src[:at.start]), "\n"), strings.Count(string(src[:at.end]), "\n")
	var lines []draftLine
	for line := range strings.SplitSeq(string(src[src.lineStart(at.start):at.start])+text+string(src[at.end:src.lineEnd(at.end)]), "\n") {
		lines = append(lines, draftLine{line, line, cmp.Or(d.lines[first].end, d.newline)})
	}
	if lines[0].repaired == d.lines[first].repaired {
		lines[0].written = d.lines[first].written
	}
	final := &lines[len(lines)-1]
	if final.end = d.lines[last].end; first != last && final.repaired == d.lines[last].repaired {
		final.written = d.lines[last].written
	}
	d.lines = slices.Replace(d.lines, first, last+1, lines...)
}

func (d *draft) insert(at int, text string) { d.splice(span{at, at}, text) }

// set gives a setting a value, which is written as TOML.
func (d *draft) set(key keyPath, value string) {
	src := d.source()
	all := src.outline()
	if found := all.find(key); found != nil {
		d.splice(found.value, value)
		return
	}
	line := key[1] + " = " + value
	table, last := all.find(key[:1]), all.lastIn(key[0])
	switch {
	case table != nil && !table.isHeader:
		d.appendTo(table, line)
	case table != nil:
		last = cmp.Or(last, table)
		d.insert(src.lineEnd(last.end), "\n"+src.indent(last.start)+line)
	case last != nil:
		d.insert(src.lineEnd(last.end), "\n"+src.indent(last.start)+last.firstKey+"."+line)
	default:
		gap := "\n\n"
		if written := d.plain(); written == "" || strings.HasSuffix(written, gap) {
			gap = ""
		} else if strings.HasSuffix(written, "\n") {
			gap = "\n"
		}
		d.insert(len(src), gap+"["+all.spellingOf(key[0])+"]\n"+line+"\n")
	}
}

// addItem adds to a list, which may be missing, or be written as its only item.
func (d *draft) addItem(key keyPath, item string) {
	src := d.source()
	switch list := src.outline().find(key); {
	case list == nil:
		d.set(key, "["+item+"]")
	case src[list.value.start] != '[':
		d.insert(list.value.end, ", "+item+"]")
		d.insert(list.value.start, "[")
	default:
		d.appendTo(list, item)
	}
}

// appendTo adds to an array or an inline table: on a line of its own if the closing bracket is not on the last item's.
func (d *draft) appendTo(list *entry, item string) {
	src, closing := d.source(), list.value.end-1
	if len(list.items) == 0 {
		if src.lineEnd(list.value.start) < closing {
			d.insert(src.lineStart(closing)-1, "\n"+src.indent(list.start)+"  "+item+",")
		} else {
			d.insert(list.value.start+1, item)
		}
		return
	}
	last := list.items[len(list.items)-1]
	comma := src.commaAfter(last.end)
	lineEnd, indent := src.lineEnd(max(last.end, comma)), src.indent(last.start)
	if src.lineStart(last.start) <= list.value.start {
		indent += "  "
	}
	switch {
	case lineEnd > closing:
		d.insert(last.end, ", "+item)
	case comma >= 0:
		d.insert(lineEnd, "\n"+indent+item+",")
	default:
		d.insert(lineEnd, "\n"+indent+item)
		d.insert(last.end, ",")
	}
}

// removeItem takes an item and its comma out of a list, and its line too if no comment or other item is on it.
func (d *draft) removeItem(key keyPath, index int) {
	src := d.source()
	list := src.outline().find(key)
	if src[list.value.start] != '[' {
		d.splice(list.value, "[]")
		return
	}
	cut := list.items[index]
	switch comma := src.commaAfter(cut.end); {
	case comma > src.lineEnd(cut.end):
		d.splice(span{comma, comma + 1}, "")
	case comma >= 0:
		cut.end = src.skipBlanks(comma + 1)
	case index > 0 && list.items[index-1].end >= src.lineStart(cut.start):
		cut.start = list.items[index-1].end
	}
	if lineEnd := src.lineEnd(cut.end); src.skipBlanks(cut.end) == lineEnd {
		cut = span{len(strings.TrimRight(string(src[:cut.start]), blanks)), lineEnd}
		if cut.start == src.lineStart(cut.start) {
			cut.end++
		}
	}
	d.splice(cut, "")
}
