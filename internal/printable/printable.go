// Package printable makes text from pages, clients and models safe to show in a terminal.
package printable

import (
	"strings"
	"unicode"
)

// Line returns s on one line, with nothing in it that moves the cursor, starts an escape sequence or reorders text.
func Line(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) {
			return ' '
		}
		return harmless(r)
	}, s)
}

// Text is Line for text that keeps its line ends and tabs.
func Text(s string) string {
	return strings.Map(func(r rune) rune {
		if r == '\n' || r == '\t' {
			return r
		}
		return harmless(r)
	}, strings.ReplaceAll(s, "\r\n", "\n"))
}

func harmless(r rune) rune {
	if unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
		return unicode.ReplacementChar
	}
	return r
}
