// Package redact takes secrets, credentials and card numbers out of what Pillion replies, logs and stores.
package redact

import (
	"encoding/json"
	"reflect"
	"strings"
	"unicode"

	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/sites"
)

// Redactor hides the secrets that it has been told of, and whatever looks like a credential or a card number.
type Redactor struct {
	secrets *Secrets
	others  numberSet
}

// New makes a Redactor that knows no secrets yet.
func New() *Redactor { return &Redactor{secrets: NewSecrets(shortSecret)} }

// AddStored hides a value from the keyring as <name>.
func (r *Redactor) AddStored(name, value string) { r.secrets.Add(value, "<"+name+">") }

// AddTyped hides what a caller put in a masked field as <kind>, in case the page or a request repeats it.
// A plain word is left out: hiding "password" or "admin" everywhere would make the page unreadable.
// So is a short number, which the extension hides on its own site only.
func (r *Redactor) AddTyped(kind, value string) {
	plainWord := len(value) < 12 && !strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsLetter(r) })
	shortNumber := strings.Trim(value, "0123456789 -") == "" && len(text.Digits(value)) < 12
	if len(value) >= shortSecret && len(value) <= 256 && !plainWord && !shortNumber {
		r.secrets.addTemporary(value, "<"+kind+">")
	}
}

// AddOtherNumbers keeps numbers from being taken for cards. A page has labelled them as something else.
func (r *Redactor) AddOtherNumbers(digits []string) { r.others.add(digits) }

// Scrub takes known secrets, card numbers and the credentials in addresses out of text.
func (r *Redactor) Scrub(s string) string {
	return hideCards(hideCredentials(r.secrets.Hide(s)), r.others.has)
}

// ScrubAddress is Scrub for an address that the user will see. It never hides the host, which a
// caller could otherwise make vanish by typing it into a password field.
func (r *Redactor) ScrubAddress(address string) string {
	p, ok := sites.Parse(address)
	if !ok {
		return r.Scrub(address)
	}
	return p.Scheme + "://" + p.Authority() + r.Scrub(URL(p.Rest))
}

// ScrubAll is Scrub for every string in a value, such as an outcome. It leaves the original as it is.
func ScrubAll[Value any](r *Redactor, value Value) Value {
	if clean, changed := r.scrubValue(reflect.ValueOf(value)); changed {
		return clean.Interface().(Value)
	}
	return value
}

// scrubValue scrubs every string within a value, so that a field added to Outcome is covered from the
// start. It copies what it changes: the original may be in a cache, or in another caller's hands.
func (r *Redactor) scrubValue(value reflect.Value) (clean reflect.Value, changed bool) {
	switch value.Kind() {
	case reflect.String:
		if s := r.Scrub(value.String()); s != value.String() {
			return reflect.ValueOf(s).Convert(value.Type()), true
		}
	case reflect.Interface:
		return r.scrubValue(value.Elem())
	case reflect.Pointer:
		if inner, changed := r.scrubValue(value.Elem()); changed {
			clean = reflect.New(value.Type().Elem())
			clean.Elem().Set(inner)
			return clean, true
		}
	case reflect.Struct:
		return r.scrubStruct(value)
	case reflect.Slice:
		return r.scrubSlice(value)
	case reflect.Map:
		return r.scrubMap(value)
	}
	return value, false
}

func (r *Redactor) scrubStruct(value reflect.Value) (clean reflect.Value, changed bool) {
	clean = value
	for i := range value.NumField() {
		if !value.Field(i).CanInterface() {
			continue
		}
		if field, differs := r.scrubValue(value.Field(i)); differs {
			if !changed {
				clean, changed = reflect.New(value.Type()).Elem(), true
				clean.Set(value)
			}
			clean.Field(i).Set(field)
		}
	}
	return clean, changed
}

func (r *Redactor) scrubSlice(value reflect.Value) (clean reflect.Value, changed bool) {
	if raw, ok := value.Interface().(json.RawMessage); ok {
		s := r.Scrub(string(raw))
		if s == string(raw) {
			return value, false
		}
		// A card number that was a JSON number leaves text that is no longer JSON.
		if raw = json.RawMessage(s); !json.Valid(raw) {
			raw, _ = json.Marshal(s)
		}
		return reflect.ValueOf(raw), true
	}
	clean = value
	for i := range value.Len() {
		if item, differs := r.scrubValue(value.Index(i)); differs {
			if !changed {
				clean, changed = reflect.MakeSlice(value.Type(), value.Len(), value.Len()), true
				reflect.Copy(clean, value)
			}
			clean.Index(i).Set(item)
		}
	}
	return clean, changed
}

func (r *Redactor) scrubMap(value reflect.Value) (clean reflect.Value, changed bool) {
	clean = reflect.MakeMapWithSize(value.Type(), value.Len())
	for key, item := range value.Seq2() {
		cleanKey, keyDiffers := r.scrubValue(key)
		cleanItem, itemDiffers := r.scrubValue(item)
		if !itemDiffers {
			cleanItem = item
		}
		clean.SetMapIndex(cleanKey, cleanItem)
		changed = changed || keyDiffers || itemDiffers
	}
	return clean, changed
}
