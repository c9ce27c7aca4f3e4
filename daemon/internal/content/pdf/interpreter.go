package pdf

import (
	"math"
	"strings"
	"unicode"

	"github.com/ledongthuc/pdf"
	"golang.org/x/text/unicode/norm"
)

// Gaps, in ems, that make a space, a column, a new line and a new paragraph.
const (
	spaceGap     = 0.15
	columnGap    = 2
	lineGap      = 0.6
	paragraphGap = 1.7
)

// matrix is an affine transform, in the order in which a PDF writes it.
type matrix [6]float64

func shift(x, y float64) matrix { return matrix{1, 0, 0, 1, x, y} }

func (m matrix) then(n matrix) matrix {
	return matrix{
		m[0]*n[0] + m[1]*n[2], m[0]*n[1] + m[1]*n[3],
		m[2]*n[0] + m[3]*n[2], m[2]*n[1] + m[3]*n[3],
		m[4]*n[0] + m[5]*n[2] + n[4], m[4]*n[1] + m[5]*n[3] + n[5],
	}
}

// state is what the operators q and Q save and restore.
type state struct {
	transform                                    matrix
	font                                         *font
	size, leading, letterSpace, wordSpace, scale float64
}

// interpreter follows the text operators of one page. A PDF only positions glyphs, so spaces and line breaks are inferred from the gaps.
type interpreter struct {
	state
	file          *pageWalker
	saved         []state
	at, lineStart matrix
	// endX and endY are where the last glyph ended, and lastEm how large it was.
	endX, endY, lastEm float64
	out                strings.Builder
}

func newInterpreter(file *pageWalker) *interpreter {
	return &interpreter{file: file, state: state{transform: shift(0, 0), scale: 1}, at: shift(0, 0), lineStart: shift(0, 0)}
}

func (p *interpreter) draw(stream, resources pdf.Value, depth int) {
	fonts, forms := resources.Key("Font"), resources.Key("XObject")
	named := map[string]*font{}
	for operator, operands := range operators(contents(stream)) {
		if p.out.Len() > maxTextBytes {
			panic("a page has too much text")
		}
		var numbers matrix
		for i, each := range operands[:min(len(operands), len(numbers))] {
			numbers[i] = each.number
		}
		switch {
		case operator == "Tf" && len(operands) == 2:
			name := operands[0].text
			if named[name] == nil {
				named[name] = p.file.font(fonts.Key(name))
			}
			p.font, p.size = named[name], numbers[1]
		case operator == "Do" && len(operands) == 1 && depth < maxNesting:
			p.drawForm(forms.Key(operands[0].text), resources, depth+1)
		case operator == "Tj" || operator == "TJ":
			p.show(operands)
		case operator == "'" || operator == `"`:
			p.move("T*", numbers)
			p.show(operands[max(len(operands)-1, 0):])
		default:
			p.move(operator, numbers)
		}
	}
}

// font loads each font once. Its dictionary, with the numbers of the objects in it, tells it from the others.
func (w *pageWalker) font(value pdf.Value) *font {
	key := value.String()
	if w.fonts[key] == nil {
		w.fonts[key] = loadFont(value)
	}
	return w.fonts[key]
}

func (p *interpreter) drawForm(form, resources pdf.Value, depth int) {
	if form.Key("Subtype").Name() != "Form" {
		return
	}
	outer := p.state
	if given := form.Key("Matrix"); given.Len() == len(matrix{}) {
		var m matrix
		for i := range m {
			m[i] = given.Index(i).Float64()
		}
		p.transform = m.then(p.transform)
	}
	if own := form.Key("Resources"); !own.IsNull() {
		resources = own
	}
	p.draw(form, resources, depth)
	p.state = outer
}

func (p *interpreter) move(operator string, numbers matrix) {
	startLine := func(at matrix) { p.at, p.lineStart = at, at }
	switch operator {
	case "q":
		p.saved = append(p.saved[:min(len(p.saved), 1000)], p.state)
	case "Q":
		if last := len(p.saved) - 1; last >= 0 {
			p.state, p.saved = p.saved[last], p.saved[:last]
		}
	case "cm":
		p.transform = numbers.then(p.transform)
	case "BT":
		startLine(shift(0, 0))
	case "Tm":
		startLine(numbers)
	case "TD":
		p.leading = -numbers[1]
		fallthrough
	case "Td":
		startLine(shift(numbers[0], numbers[1]).then(p.lineStart))
	case "T*":
		startLine(shift(0, -p.leading).then(p.lineStart))
	case "TL":
		p.leading = numbers[0]
	case "Tc":
		p.letterSpace = numbers[0]
	case "Tw":
		p.wordSpace = numbers[0]
	case "Tz":
		p.scale = numbers[0] / 100
	}
}

func (p *interpreter) show(operands []operand) {
	if p.font == nil {
		return
	}
	advance := func(by float64) { p.at = shift(by*p.scale, 0).then(p.at) }
	for _, each := range operands {
		if !each.isText {
			advance(-each.number / 1000 * p.size)
		}
		for g := range p.font.glyphs(each.text) {
			if p.out.Len() > maxTextBytes {
				return
			}
			p.separate(p.at.then(p.transform))
			p.out.WriteString(g.text)
			advance(g.width * p.size)
			end := p.at.then(p.transform)
			p.endX, p.endY = end[4], end[5]
			if advance(p.letterSpace); g.isSpace {
				advance(p.wordSpace)
			}
		}
	}
}

// separate writes what belongs between the last glyph and one that starts at a place.
func (p *interpreter) separate(at matrix) {
	unit := math.Hypot(at[0], at[1])
	own := math.Abs(p.size) * p.font.em * unit
	em := max(own, p.lastEm)
	p.lastEm = own
	dx, dy := at[4]-p.endX, at[5]-p.endY
	along, across := (dx*at[0]+dy*at[1])/unit/em, math.Abs(dy*at[0]-dx*at[1])/unit/em
	switch {
	case across > paragraphGap:
		p.out.WriteString("\n\n")
	case across > lineGap:
		p.out.WriteByte('\n')
	case along > columnGap:
		p.out.WriteByte('\t')
	case along > spaceGap || along < -columnGap:
		p.out.WriteByte(' ')
	}
}

// text returns the page's lines, with ligatures spelt out and no control characters.
func (p *interpreter) text() string {
	var out strings.Builder
	for _, r := range p.out.String() {
		switch {
		case r >= 0xFB00 && r <= 0xFDFF, r >= 0xFE70 && r <= 0xFEFC, r >= 0x2F00 && r <= 0x2FDF:
			out.WriteString(norm.NFKC.String(string(r)))
		case r == '\n' || r == '\t' || !unicode.IsControl(r):
			out.WriteRune(r)
		}
	}
	lines := strings.Split(out.String(), "\n")
	for i, line := range lines {
		columns := strings.Split(strings.TrimSpace(line), "\t")
		for j, column := range columns {
			columns[j] = strings.Join(strings.Fields(column), " ")
		}
		lines[i] = strings.Join(columns, "\t")
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}
