// Package render words replies. Text from a page stays on its own line, in quotes or inside a fence.
package render

import (
	"fmt"
	"strings"
	"unicode"
)

// isHarmful reports characters that could end a line, drive a terminal, or hide or reorder text.
func isHarmful(r rune) bool {
	return unicode.IsControl(r) || r == '\u2028' || r == '\u2029' || r == '\uFEFF' || r == 0xFFFE || r == 0xFFFF ||
		unicode.Is(unicode.Bidi_Control, r) || (r >= 0xE0000 && r <= 0xE007F)
}

// Line puts text on one line.
func Line(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case !isHarmful(r):
			return r
		case unicode.IsSpace(r):
			return ' '
		}
		return -1
	}, text)
}

// Quote writes text as a double-quoted string, valid in YAML and JSON.
func Quote(text string) string {
	var out strings.Builder
	out.WriteByte('"')
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			out.WriteByte('\\')
			out.WriteRune(r)
		case r == '\n':
			out.WriteString(`\n`)
		case !isHarmful(r):
			out.WriteRune(r)
		case unicode.IsSpace(r):
			out.WriteByte(' ')
		}
	}
	out.WriteByte('"')
	return out.String()
}

// Clip shortens text to at most limit characters and an ellipsis.
func Clip(text string, limit int) string {
	for index := range text {
		if limit--; limit < 0 {
			return text[:index] + "…"
		}
	}
	return text
}

// Fence wraps text in a code fence that nothing in the text can close.
func Fence(language, text string) string {
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	fence := "```"
	for i, line := range lines {
		lines[i] = Line(strings.ReplaceAll(line, "\t", "  "))
		for strings.HasPrefix(strings.TrimSpace(lines[i]), fence) {
			fence += "`"
		}
	}
	return fence + language + "\n" + strings.Join(lines, "\n") + "\n" + fence
}

// Count writes a number with its noun, such as "1 item" or "2 items".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Size writes a number of bytes as people read it.
func Size(bytes int64) string {
	if bytes < 1000 {
		return fmt.Sprintf("%d B", bytes)
	}
	value, units := float64(bytes)/1000, "kMGT"
	for value >= 999.95 && len(units) > 1 {
		value, units = value/1000, units[1:]
	}
	return fmt.Sprintf("%.1f %cB", value, units[0])
}
