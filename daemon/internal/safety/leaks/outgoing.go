package leaks

// Where to look in text that is about to be sent.

import (
	"encoding/base64"
	"encoding/hex"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
)

const (
	// A piece this long is found even inside a word. A shorter one would match by chance.
	foundAnywhere = 10
	// maxLayers is how many encodings may be wrapped round each other.
	maxLayers = 2
)

var (
	escape    = text.Regexp(`%[0-9a-fA-F]{2}`)
	hexRun    = text.Regexp(`[0-9a-fA-F]{8,}`)
	base64Run = text.Regexp(`[0-9A-Za-z+/_-]{6,}`)
	urlSafe   = strings.NewReplacer("-", "+", "_", "/")
)

// eachCandidate visits every piece of a text that eachDistinctive could have remembered. It visits short ones as Code.
func eachCandidate(s string, visit func(Kind, string)) {
	words := splitWords(s)
	all := joined(words)
	isEdge := make([]bool, len(all)+1)
	at := 0
	for i, w := range words {
		isEdge[at] = true
		at += len(w.lower)
		if passage := passageAt(words[i:]); passage != "" {
			visit(Passage, passage)
		}
	}
	isEdge[at] = true
	for i := 1; i < len(all); i++ {
		isEdge[i] = isEdge[i] || isDigit(all[i]) != isDigit(all[i-1])
	}
	for from := range len(all) {
		for to := from + shortestPiece; to <= min(len(all), from+longestPiece); to++ {
			if to-from >= foundAnywhere || isEdge[from] && isEdge[to] {
				visit(Code, all[from:to])
			}
		}
	}
}

// eachDecoding visits a text, and whatever in it can be read as URL, hex or base64 encoding.
func eachDecoding(s string, visit func(encoding, decoded string)) {
	decodeLayer(s, "", maxLayers, visit)
}

func decodeLayer(s, encoding string, layers int, visit func(encoding, decoded string)) {
	for range maxLayers {
		// url.PathUnescape gives up at the first stray percent sign.
		s = escape().ReplaceAllStringFunc(s, func(escaped string) string {
			decoded, _ := hex.DecodeString(escaped[1:])
			return string(decoded)
		})
	}
	visit(encoding, s)
	if layers == 0 {
		return
	}
	// A run may start with other text, so each alignment is tried.
	for _, run := range hexRun().FindAllString(s, -1) {
		for skip := range 2 {
			decoded, _ := hex.DecodeString(run[skip:])
			decodeText(decoded, "hex", layers-1, visit)
		}
	}
	for _, run := range base64Run().FindAllString(s, -1) {
		for skip := range 4 {
			aligned := urlSafe.Replace(run[skip:])
			if len(aligned)%4 == 1 {
				aligned = aligned[:len(aligned)-1]
			}
			decoded, _ := base64.RawStdEncoding.DecodeString(aligned)
			decodeText(decoded, "base64", layers-1, visit)
		}
	}
}

// decodeText goes on with the stretches of decoded bytes that are text. Ordinary words decode to noise.
func decodeText(decoded []byte, encoding string, layers int, visit func(encoding, decoded string)) {
	isNoise := func(r rune) bool { return r == '\uFFFD' || r < ' ' && r != '\n' && r != '\t' && r != '\r' }
	for stretch := range strings.FieldsFuncSeq(string(decoded), isNoise) {
		if len(stretch) >= shortestPiece {
			decodeLayer(stretch, encoding, layers, visit)
		}
	}
}
