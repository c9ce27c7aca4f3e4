package pdf

import (
	"iter"
	"strings"
	"unicode/utf16"

	"github.com/ledongthuc/pdf"
)

// maxCodes is how many codes a font can have.
const maxCodes = 1 << 16

// font says what each code of a string means and how far it advances the text position.
type font struct {
	codeBytes int
	texts     map[int]string
	// fallback reads a code that the font's own map to Unicode lacks.
	fallback pdf.TextEncoding
	// widths and defaultWidth are in ems.
	widths       map[int]float64
	defaultWidth float64
	// em is how large the letters are at size 1. Only fonts that draw their own letters have another value than 1.
	em float64
}

func loadFont(value pdf.Value) *font {
	f := &font{codeBytes: 1, texts: map[int]string{}, widths: map[int]float64{}, defaultWidth: 0.5, em: 1}
	catchPanic(func() { f.readMap(contents(value.Key("ToUnicode"))) })
	if value.Key("Subtype").Name() == "Type0" {
		f.codeBytes = 2
		f.readCompositeWidths(value.Key("DescendantFonts").Index(0))
		if encoding := value.Key("Encoding").Name(); strings.Contains(encoding, "UCS2") || strings.Contains(encoding, "UTF16") {
			f.fallback = utf16Encoding{}
		}
		return f
	}
	if value.Key("Encoding").Kind() != pdf.Null || len(f.texts) == 0 {
		f.fallback = (&pdf.Font{V: value}).Encoder()
	}
	unit := 0.001
	if matrix := value.Key("FontMatrix"); matrix.Len() > 0 {
		unit = matrix.Index(0).Float64()
	}
	firstCode, widths := int(value.Key("FirstChar").Int64()), value.Key("Widths")
	widest := 0.0
	for i := range min(widths.Len(), 256) {
		f.widths[firstCode+i] = widths.Index(i).Float64() * unit
		widest = max(widest, f.widths[firstCode+i])
	}
	if widest > 3 {
		f.em = widest
	}
	return f
}

func (f *font) readCompositeWidths(descendant pdf.Value) {
	f.defaultWidth = 1
	if width := descendant.Key("DW"); !width.IsNull() {
		f.defaultWidth = width.Float64() / 1000
	}
	list, budget := descendant.Key("W"), maxCodes
	for i := 0; i+1 < list.Len(); i += 2 {
		code, next := int(list.Index(i).Int64()), list.Index(i+1)
		count, width := next.Len(), next.Index
		if next.Kind() != pdf.Array {
			same := list.Index(i + 2)
			count, width = int(next.Int64())-code+1, func(int) pdf.Value { return same }
			i++
		}
		for n := 0; n < count && budget > 0; n, budget = n+1, budget-1 {
			f.widths[code+n] = width(n).Float64() / 1000
		}
	}
}

// readMap reads a ToUnicode character map.
func (f *font) readMap(source []byte) {
	budget := 2 * maxCodes
	for operator, operands := range operators(source) {
		for ; operator == "endbfchar" && len(operands) >= 2; operands = operands[2:] {
			f.texts[codeOf(operands[0].text)] = fromUTF16(operands[1].text, 0)
		}
		for operator == "endbfrange" && len(operands) >= 3 {
			low, high, used := codeOf(operands[0].text), codeOf(operands[1].text), 3
			for n := 0; n <= high-low && budget > 0; n, budget = n+1, budget-1 {
				if operands[2].inArray && 2+n < len(operands) {
					f.texts[low+n], used = fromUTF16(operands[2+n].text, 0), 3+n
				} else {
					f.texts[low+n] = fromUTF16(operands[2].text, uint16(n))
				}
			}
			operands = operands[used:]
		}
	}
}

func codeOf(raw string) (code int) {
	for i := range min(len(raw), 3) {
		code = code<<8 | int(raw[i])
	}
	return code
}

// fromUTF16 decodes big-endian text whose last unit is raised by offset.
func fromUTF16(raw string, offset uint16) string {
	if len(raw)%2 == 1 {
		raw = "\x00" + raw
	}
	var units []uint16
	for i := 0; i < min(len(raw), 512); i += 2 {
		units = append(units, uint16(raw[i])<<8|uint16(raw[i+1]))
	}
	if len(units) > 0 {
		units[len(units)-1] += offset
	}
	return string(utf16.Decode(units))
}

type utf16Encoding struct{}

func (utf16Encoding) Decode(raw string) string { return fromUTF16(raw, 0) }

type glyph struct {
	text  string
	width float64
	// isSpace is true for the one code that word spacing applies to.
	isSpace bool
}

func (f *font) glyphs(raw string) iter.Seq[glyph] {
	return func(yield func(glyph) bool) {
		for ; len(raw) >= f.codeBytes; raw = raw[f.codeBytes:] {
			code := codeOf(raw[:f.codeBytes])
			text, known := f.texts[code]
			if !known {
				if text = "\uFFFD"; f.fallback != nil {
					text = f.fallback.Decode(raw[:f.codeBytes])
				}
				f.texts[code] = text
			}
			width, known := f.widths[code]
			if !known {
				width = f.defaultWidth
			}
			if !yield(glyph{text, width, f.codeBytes == 1 && code == ' '}) {
				return
			}
		}
	}
}
