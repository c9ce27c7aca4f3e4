package gate

import (
	"encoding/json"
	"reflect"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/protocol"
)

// Scrub takes known secrets, card numbers and the credentials in addresses out of text.
func (g *Gate) Scrub(text string) string {
	return hideCards(hideCredentials(g.known.hide(text)))
}

// scrubAddress is Scrub for an address that the user will see. It never hides the host, which a
// caller could otherwise make vanish by typing it into a password field.
func (g *Gate) scrubAddress(address string) string {
	p, ok := locate(address)
	if !ok {
		return g.Scrub(address)
	}
	return p.scheme + "://" + p.authority() + g.Scrub(MaskURL(p.rest))
}

// After takes secrets out of a result's text and every part of its outcome.
func (g *Gate) After(_ dispatch.Call, result dispatch.Result) dispatch.Result {
	result.Text = g.Scrub(result.Text)
	if clean, changed := g.scrubValue(reflect.ValueOf(result.Outcome)); changed {
		result.Outcome = clean.Interface().(*protocol.Outcome)
	}
	return g.explainPause(result)
}

// scrubValue scrubs every string within a value, so that a field added to Outcome is covered from the
// start. It copies what it changes: the original may be in a cache, or in another caller's hands.
func (g *Gate) scrubValue(value reflect.Value) (clean reflect.Value, changed bool) {
	switch value.Kind() {
	case reflect.String:
		if text := g.Scrub(value.String()); text != value.String() {
			return reflect.ValueOf(text).Convert(value.Type()), true
		}
	case reflect.Interface:
		return g.scrubValue(value.Elem())
	case reflect.Pointer:
		if inner, changed := g.scrubValue(value.Elem()); changed {
			clean = reflect.New(value.Type().Elem())
			clean.Elem().Set(inner)
			return clean, true
		}
	case reflect.Struct:
		return g.scrubStruct(value)
	case reflect.Slice:
		return g.scrubSlice(value)
	case reflect.Map:
		return g.scrubMap(value)
	}
	return value, false
}

func (g *Gate) scrubStruct(value reflect.Value) (clean reflect.Value, changed bool) {
	clean = value
	for i := range value.NumField() {
		if !value.Field(i).CanInterface() {
			continue
		}
		if field, differs := g.scrubValue(value.Field(i)); differs {
			if !changed {
				clean, changed = reflect.New(value.Type()).Elem(), true
				clean.Set(value)
			}
			clean.Field(i).Set(field)
		}
	}
	return clean, changed
}

func (g *Gate) scrubSlice(value reflect.Value) (clean reflect.Value, changed bool) {
	if raw, ok := value.Interface().(json.RawMessage); ok {
		text := g.Scrub(string(raw))
		if text == string(raw) {
			return value, false
		}
		// A card number that was a JSON number leaves text that is no longer JSON.
		if raw = json.RawMessage(text); !json.Valid(raw) {
			raw, _ = json.Marshal(text)
		}
		return reflect.ValueOf(raw), true
	}
	clean = value
	for i := range value.Len() {
		if item, differs := g.scrubValue(value.Index(i)); differs {
			if !changed {
				clean, changed = reflect.MakeSlice(value.Type(), value.Len(), value.Len()), true
				reflect.Copy(clean, value)
			}
			clean.Index(i).Set(item)
		}
	}
	return clean, changed
}

func (g *Gate) scrubMap(value reflect.Value) (clean reflect.Value, changed bool) {
	clean = reflect.MakeMapWithSize(value.Type(), value.Len())
	for key, item := range value.Seq2() {
		cleanKey, keyDiffers := g.scrubValue(key)
		cleanItem, itemDiffers := g.scrubValue(item)
		if !itemDiffers {
			cleanItem = item
		}
		clean.SetMapIndex(cleanKey, cleanItem)
		changed = changed || keyDiffers || itemDiffers
	}
	return clean, changed
}
