package host

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	_ "image/jpeg" // The formats that a reply's images may have.
	_ "image/png"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/protocol"
)

// One reply past these limits can break the rest of a client's conversation.
const (
	maxImageSide  = 2000
	maxImageBytes = 700 << 10
	maxDataBytes  = 512 << 10
)

// toolResult reads what a tool's handler returned, and holds it to the output schema if there is one.
func toolResult(value json.RawMessage, output *dispatch.Schema) (dispatch.Result, error) {
	result, isResult := asResult(value)
	// A schema may describe data that happens to look like a bare result.
	if !isResult || output != nil && !result.IsError && result.Outcome == nil {
		result = dataResult(value)
	}
	result = withOutcome(result)
	if output != nil && !result.IsError {
		data := result.Outcome.Data
		if data == nil && !isResult {
			_ = json.Unmarshal(value, &data) // Nothing returned is checked as null.
		}
		if err := output.Validate(data); err != nil {
			return result, fmt.Errorf("what it returned does not fit its outputSchema (%w)", err)
		}
	}
	if result.Outcome.Data != nil && len(value) > maxDataBytes && len(result.Images) == 0 {
		result.Outcome.Data = nil
		result.Outcome.Warnings = append(result.Outcome.Warnings, "The data is too large for the outcome, and was left out.")
	}
	return result, checkImages(result.Images)
}

// asResult recognises a Result, or MCP's own form of one, by having no other keys.
func asResult(value json.RawMessage) (dispatch.Result, bool) {
	var shape struct {
		dispatch.Result
		Text    *string `json:"text"`
		Content []struct {
			Type, Text, MimeType string
			Data                 []byte
		}
	}
	var keys map[string]json.RawMessage
	isObject := json.Unmarshal(value, &keys) == nil
	// A failure stays one, whatever else comes with it.
	failed := string(keys["isError"]) == "true"
	if !isObject || json.Unmarshal(value, &shape) != nil || shape.Text == nil && len(shape.Content) == 0 {
		return bareFailure(value, failed)
	}
	for _, key := range []string{"text", "isError", "images", "outcome", "content"} {
		delete(keys, key)
	}
	result := shape.Result
	result.Text = *cmp.Or(shape.Text, new(""))
	for _, part := range shape.Content {
		switch {
		case part.Type == "image":
			result.Images = append(result.Images, dispatch.Image{Mime: part.MimeType, Bytes: part.Data})
		case part.Type != "text":
			return bareFailure(value, failed)
		case result.Text == "":
			result.Text = part.Text
		default:
			result.Text += "\n" + part.Text
		}
	}
	return result, len(keys) == 0 || failed
}

func bareFailure(value json.RawMessage, failed bool) (dispatch.Result, bool) {
	if !failed {
		return dispatch.Result{}, false
	}
	return dispatch.Result{Text: string(unescapeHTML(value)), IsError: true}, true
}

func dataResult(value json.RawMessage) dispatch.Result {
	var data any
	_ = json.Unmarshal(value, &data) // The value is JSON, or empty when the handler returned nothing.
	switch typed := data.(type) {
	case nil:
		return dispatch.Result{Text: "The tool finished, and returned nothing."}
	case string:
		return dispatch.Result{Text: typed}
	}
	return dispatch.Result{Text: string(unescapeHTML(value)), Outcome: &protocol.Outcome{Data: data}}
}

// unescapeHTML undoes the \u003c that Go's encoder wrote on the way here, and keeps the order of keys.
func unescapeHTML(value []byte) []byte {
	parts := bytes.Split(value, []byte(`\\`))
	for n := range parts {
		for escape, plain := range map[string]string{`\u003c`: "<", `\u003e`: ">", `\u0026`: "&"} {
			parts[n] = bytes.ReplaceAll(parts[n], []byte(escape), []byte(plain))
		}
	}
	return bytes.Join(parts, []byte(`\\`))
}

// withOutcome gives a result an outcome, and a failure its code and its error.
func withOutcome(result dispatch.Result) dispatch.Result {
	result.Outcome = cmp.Or(result.Outcome, &protocol.Outcome{})
	if result.IsError {
		result.Outcome.Code = cmp.Or(result.Outcome.Code, protocol.CodeScript)
		if len(result.Outcome.Errors) == 0 {
			result.Outcome.Errors = []string{fmt.Sprintf("%.2000s", result.Text)}
		}
	}
	return result
}

func checkImages(images []dispatch.Image) error {
	total := 0
	for n, picture := range images {
		size, format, err := image.DecodeConfig(bytes.NewReader(picture.Bytes))
		if err != nil {
			return errors.New("an image that it returned is not a PNG or a JPEG in base64")
		}
		if total += len(picture.Bytes); total > maxImageBytes || max(size.Width, size.Height) > maxImageSide {
			return fmt.Errorf("its images are over the limits of %d pixels a side and %d KiB in all", maxImageSide, maxImageBytes>>10)
		}
		images[n].Mime = "image/" + format
	}
	return nil
}
