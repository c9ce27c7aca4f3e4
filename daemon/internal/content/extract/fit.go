package extract

import (
	"bytes"
	"encoding/json"
	"sort"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
)

// JSON writes data compactly, with < and & as they are.
func JSON(data any) string {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(data) != nil {
		return "null"
	}
	return strings.TrimSpace(out.String())
}

// Fit shortens the longest texts and lists in data until its JSON is within a number of bytes, and reports whether it had to.
func Fit(data any, limit int) (fitted any, shortened bool) {
	written := JSON(data)
	if len(written) <= limit {
		return data, false
	}
	var plain any
	if json.Unmarshal([]byte(written), &plain) != nil {
		return nil, true
	}
	// Each step of room allows one more entry in a list, and some more characters in a text.
	room := sort.Search(limit/2, func(room int) bool { return len(JSON(shorten(plain, room+1))) > limit })
	return shorten(plain, room), true
}

func shorten(value any, room int) any {
	switch typed := value.(type) {
	case string:
		return render.Clip(typed, 20*room)
	case []any:
		list := make([]any, min(len(typed), room))
		for i := range list {
			list[i] = shorten(typed[i], room)
		}
		return list
	case map[string]any:
		if room == 0 {
			return nil
		}
		object := make(map[string]any, len(typed))
		for key, inner := range typed {
			object[key] = shorten(inner, room)
		}
		return object
	default:
		return value
	}
}
