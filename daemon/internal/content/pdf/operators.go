package pdf

import (
	"bytes"
	"encoding/hex"
	"iter"
	"strconv"
	"strings"
)

// operand is a number, a string or a name. Arrays and dictionaries are flattened into the operands around them.
type operand struct {
	number float64
	text   string
	isText bool
	// inArray is true for a string in hexadecimal that stands in an array.
	inArray bool
}

// maxOperands is far more than a line of text or a section of a character map needs.
const maxOperands = 100_000

const delimiters = " \t\r\n\f\x00()<>[]{}/%"

// operators yields each operator of a content stream or a character map with its operands.
// The library's interpreter stops at an inline image and cannot be bounded, so it is not used.
func operators(source []byte) iter.Seq2[string, []operand] {
	return func(yield func(string, []operand) bool) {
		var operands []operand
		inArray := false
		for rest := source; len(rest) > 0 && len(operands) < maxOperands; {
			var token []byte
			switch rest[0] {
			case '[', ']':
				inArray, rest = rest[0] == '[', rest[1:]
			case '%':
				rest = rest[lengthUntil(rest, "\r\n"):]
			case '(':
				token, rest = literal(rest[1:])
				operands = append(operands, operand{text: string(token), isText: true})
			case '<':
				if bytes.HasPrefix(rest, []byte("<<")) {
					rest = rest[2:]
					continue
				}
				token, rest, _ = bytes.Cut(rest[1:], []byte(">"))
				operands = append(operands, operand{text: fromHex(token), isText: true, inArray: inArray})
			case '/':
				token, rest = word(rest[1:])
				operands = append(operands, operand{text: unescapeName(string(token))})
			default:
				if token, rest = word(rest); len(token) == 0 {
					rest = rest[1:]
				} else if strings.IndexByte("+-.0123456789", token[0]) >= 0 {
					number, _ := strconv.ParseFloat(string(token), 64)
					operands = append(operands, operand{number: number})
				} else if string(token) == "ID" {
					rest, operands = afterInlineImage(rest), operands[:0]
				} else if yield(string(token), operands) {
					operands = operands[:0]
				} else {
					return
				}
			}
		}
	}
}

func lengthUntil(source []byte, stops string) (length int) {
	for length < len(source) && strings.IndexByte(stops, source[length]) < 0 {
		length++
	}
	return length
}

func word(source []byte) (token, rest []byte) {
	length := lengthUntil(source, delimiters)
	return source[:length], source[length:]
}

func unescapeName(name string) string {
	pieces := strings.Split(name, "#")
	for i, piece := range pieces[1:] {
		if len(piece) >= 2 {
			pieces[i+1] = fromHex([]byte(piece[:2])) + piece[2:]
		}
	}
	return strings.Join(pieces, "")
}

func fromHex(digits []byte) string {
	// An odd last digit stands for the high half of a byte.
	decoded, _ := hex.AppendDecode(nil, append(bytes.Join(bytes.Fields(digits), nil), '0'))
	return string(decoded)
}

// literal reads a string up to its closing bracket.
func literal(source []byte) (text, rest []byte) {
	depth := 0
	for i := 0; i < len(source); i++ {
		c := source[i]
		switch {
		case c == ')' && depth == 0:
			return text, source[i+1:]
		case c == ')':
			depth--
		case c == '(':
			depth++
		case c == '\\' && i+1 < len(source):
			value, length := escape(source[i+1:])
			text, i = append(text, value...), i+length
			continue
		}
		text = append(text, c)
	}
	return text, nil
}

func escape(source []byte) (value string, length int) {
	var octal byte
	for length < min(len(source), 3) && source[length] >= '0' && source[length] <= '7' {
		octal, length = octal*8+source[length]-'0', length+1
	}
	switch named := strings.IndexByte("nrtbf", source[0]); {
	case length > 0:
		return string([]byte{octal}), length
	case named >= 0:
		return "\n\r\t\b\f"[named : named+1], 1
	case bytes.HasPrefix(source, []byte("\r\n")):
		return "", 2
	case source[0] == '\r' || source[0] == '\n':
		return "", 1
	default:
		return string(source[:1]), 1
	}
}

// afterInlineImage skips the bytes of an inline image, which end at the word EI.
func afterInlineImage(source []byte) []byte {
	for i := 1; i+2 < len(source); i++ {
		if source[i] == 'E' && source[i+1] == 'I' && source[i+2] <= ' ' && (source[i-1] <= ' ' || source[i-1] == '>') {
			return source[i+2:]
		}
	}
	return nil
}
