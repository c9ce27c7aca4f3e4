package gate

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
	"unicode"
)

const (
	// shortSecret is the length under which a value is hidden only where it stands alone.
	shortSecret = 6
	// maxTyped bounds how many spellings of typed passwords and codes are remembered.
	maxTyped = 512
)

// knownSecrets are the values that this daemon has read from the keyring or typed into masked fields.
type knownSecrets struct {
	mu sync.RWMutex
	// spellings is sorted longest first, so that a value is hidden before any that it contains.
	spellings []spelling
	typed     []string
}

type spelling struct{ text, label string }

func (k *knownSecrets) add(name, value string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	added := k.insert(name, value, true)
	k.typed = slices.DeleteFunc(k.typed, func(text string) bool { return slices.Contains(added, text) })
}

// addTyped remembers what a caller put in a masked field, in case the page or a request repeats it.
// A plain word is left out: hiding "password" or "admin" everywhere would wreck the page.
func (k *knownSecrets) addTyped(kind, value string) {
	plainWord := len(value) < 12 && !strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsLetter(r) })
	if len(value) < shortSecret || len(value) > 256 || plainWord {
		return
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.typed = append(k.typed, k.insert(kind, value, false)...)
	if extra := len(k.typed) - maxTyped; extra > 0 {
		k.spellings = slices.DeleteFunc(k.spellings, func(s spelling) bool { return slices.Contains(k.typed[:extra], s.text) })
		k.typed = k.typed[extra:]
	}
}

func (k *knownSecrets) insert(name, value string, relabel bool) (added []string) {
	for _, text := range spellingsOf(value) {
		fresh := spelling{text, "<" + name + ">"}
		switch index := slices.IndexFunc(k.spellings, func(s spelling) bool { return s.text == text }); {
		case text == "", index >= 0 && !relabel:
			continue
		case index >= 0:
			k.spellings[index] = fresh
		default:
			k.spellings = append(k.spellings, fresh)
		}
		added = append(added, text)
	}
	slices.SortStableFunc(k.spellings, func(a, b spelling) int { return cmp.Compare(len(b.text), len(a.text)) })
	return added
}

// spellingsOf lists the ways in which pages, addresses and our own replies commonly write a value.
func spellingsOf(value string) []string {
	unquoted := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	asJSON, _ := json.Marshal(value)
	query := url.QueryEscape(value)
	component := strings.NewReplacer("+", "%20", "%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*").Replace(query)
	all := []string{
		value, strings.Join(strings.Fields(value), " "), unquoted(strconv.Quote(value)), unquoted(string(asJSON)), html.EscapeString(value),
		query, component, url.PathEscape(value), strings.NewReplacer("%2A", "*", "~", "%7E").Replace(query),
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

// hide replaces each known value in text with its <NAME>.
func (k *knownSecrets) hide(text string) string {
	k.mu.RLock()
	defer k.mu.RUnlock()
	for _, s := range k.spellings {
		if strings.Contains(text, s.text) {
			text = s.replaceIn(text)
		}
	}
	return text
}

func (s spelling) replaceIn(text string) string {
	// Replies are scrubbed more than once, and a label may contain its own value.
	pieces := strings.Split(text, s.label)
	for i, piece := range pieces {
		if len(s.text) >= shortSecret {
			pieces[i] = strings.ReplaceAll(piece, s.text, s.label)
			continue
		}
		parts := strings.Split(piece, s.text)
		var out strings.Builder
		for j, before := range parts[:len(parts)-1] {
			out.WriteString(before)
			if wordByteAt(before, len(before)-1) || wordByteAt(parts[j+1], 0) {
				out.WriteString(s.text)
			} else {
				out.WriteString(s.label)
			}
		}
		pieces[i] = out.String() + parts[len(parts)-1]
	}
	return strings.Join(pieces, s.label)
}

func wordByteAt(text string, i int) bool {
	return i >= 0 && i < len(text) && (isDigit(text[i]) || text[i]|0x20 >= 'a' && text[i]|0x20 <= 'z')
}

func isDigit(b byte) bool { return b >= '0' && b <= '9' }
