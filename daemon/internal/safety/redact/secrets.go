package redact

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"html"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
)

const (
	// shortSecret is the length under which a value is likely to occur in other text by chance.
	shortSecret = 6
	// maxTemporary bounds how many spellings of temporary secrets are remembered.
	maxTemporary = 512
)

// Secrets is a set of values to hide, each in all of its common encodings.
type Secrets struct {
	minInWord int
	mu        sync.RWMutex
	// spellings is sorted longest first, so that a value is hidden before any that it contains.
	spellings []spelling
	// temporary lists, oldest first, the spellings that may be forgotten.
	temporary []string
}

type spelling struct{ text, label string }

// NewSecrets makes an empty set. A value shorter than minInWord is hidden only where it is not part of a longer word.
func NewSecrets(minInWord int) *Secrets { return &Secrets{minInWord: minInWord} }

// Add makes Hide replace a value with a label from now on.
func (s *Secrets) Add(value, label string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	added := s.insert(value, label, true)
	s.temporary = slices.DeleteFunc(s.temporary, func(old string) bool { return slices.Contains(added, old) })
}

// addTemporary is Add for a value that is forgotten once many newer ones have come. It changes no existing label.
func (s *Secrets) addTemporary(value, label string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.temporary = append(s.temporary, s.insert(value, label, false)...)
	if extra := len(s.temporary) - maxTemporary; extra > 0 {
		s.spellings = slices.DeleteFunc(s.spellings, func(old spelling) bool { return slices.Contains(s.temporary[:extra], old.text) })
		s.temporary = s.temporary[extra:]
	}
}

func (s *Secrets) insert(value, label string, relabel bool) (added []string) {
	for _, written := range spellingsOf(value) {
		switch index := slices.IndexFunc(s.spellings, func(old spelling) bool { return old.text == written }); {
		case written == "", index >= 0 && !relabel:
			continue
		case index >= 0:
			s.spellings[index].label = label
		default:
			s.spellings = append(s.spellings, spelling{written, label})
		}
		added = append(added, written)
	}
	slices.SortStableFunc(s.spellings, func(a, b spelling) int { return cmp.Compare(len(b.text), len(a.text)) })
	return added
}

var decodedInTitles = text.Regexp(`(%20|%[89A-F][0-9A-F])+`)

// spellingsOf lists the ways in which pages, addresses and our own replies commonly write a value.
func spellingsOf(value string) []string {
	unquoted := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	asJSON, _ := json.Marshal(value)
	query := url.QueryEscape(value)
	component := strings.NewReplacer("+", "%20", "%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*").Replace(query)
	all := []string{
		value, text.Squeeze(value), unquoted(strconv.Quote(value)), unquoted(string(asJSON)), html.EscapeString(value),
		query, component, url.PathEscape(value), strings.NewReplacer("%2A", "*", "~", "%7E").Replace(query), strings.ReplaceAll(value, "'", `\'`),
	}
	// The title that a browser makes from an address has its spaces and non-ASCII letters decoded.
	for _, encoded := range []string{query, component} {
		all = append(all, decodedInTitles().ReplaceAllStringFunc(encoded, func(run string) string {
			decoded, _ := url.PathUnescape(run)
			return decoded
		}))
	}
	if len(value) < shortSecret {
		return all
	}
	inHex := hex.EncodeToString([]byte(value))
	all = append(all, strings.ToUpper(value), strings.ToLower(value), inHex, strings.ToUpper(inHex))
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.RawURLEncoding} {
		all = append(all, encoding.EncodeToString([]byte(value)))
		// Inside longer base64, as in "user:password", the value starts at one of three offsets.
		for offset := range 3 {
			inner := value[offset:]
			if inner = inner[:len(inner)/3*3]; len(inner) >= shortSecret {
				all = append(all, encoding.EncodeToString([]byte(inner)))
			}
		}
	}
	return all
}

// Hide replaces each value of the set with its label.
func (s *Secrets) Hide(content string) string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, secret := range s.spellings {
		switch {
		case !strings.Contains(content, secret.text):
		case strings.Contains(secret.text, secret.label):
			content = s.replace(content, secret)
		default:
			// Existing labels are skipped: a reply is scrubbed more than once, and a label may contain its own value.
			pieces := strings.Split(content, secret.label)
			for i, piece := range pieces {
				pieces[i] = s.replace(piece, secret)
			}
			content = strings.Join(pieces, secret.label)
		}
	}
	return content
}

func (s *Secrets) replace(content string, secret spelling) string {
	parts := strings.Split(content, secret.text)
	for i, before := range parts[:len(parts)-1] {
		if len(secret.text) < s.minInWord && (text.AlphanumericAt(before, len(before)-1) || text.AlphanumericAt(parts[i+1], 0)) {
			parts[i] += secret.text
		} else {
			parts[i] += secret.label
		}
	}
	return strings.Join(parts, "")
}
