package server

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// portableKeywords are those that the APIs of Gemini, OpenAI and Ollama all take or ignore. One schema that an
// API refuses fails the whole request, whichever tool the model wants.
var portableKeywords = strings.Fields(`type description enum default properties required additionalProperties items anyOf
	minimum maximum minLength maxLength minItems maxItems minProperties maxProperties`)

// unportable says what an API would refuse in a schema, or hide from the model.
func unportable(path string, schema map[string]any) (faults []string) {
	fault := func(when bool, what string) {
		if when {
			faults = append(faults, path+" "+what)
		}
	}
	for keyword := range schema {
		fault(!slices.Contains(portableKeywords, keyword), "uses "+keyword)
	}
	kind, _ := schema["type"].(string)
	choices, _ := schema["anyOf"].([]any)
	values, _ := schema["enum"].([]any)
	required, _ := schema["required"].([]any)
	properties, _ := schema["properties"].(map[string]any)
	fault((kind == "") == (len(choices) == 0), "needs either one type or anyOf")
	fault(kind == "array" && schema["items"] == nil, "is an array with no items")
	fault(len(values) > 0 && (kind != "string" || slices.Contains(values, "")), "has an enum of other than non-empty strings")
	// Ollama drops additionalProperties, so only the description tells its model what to write.
	fault(kind == "object" && len(properties) == 0 && schema["description"] == nil, "is an open object with no description")
	for _, name := range required {
		fault(properties[name.(string)] == nil, "requires a property that it lacks")
	}
	inner := map[string]any{"[]": schema["items"], "*": schema["additionalProperties"]}
	maps.Copy(inner, properties)
	for i, choice := range choices {
		inner[strings.Repeat("|", i+1)] = choice
	}
	for name, value := range inner {
		if child, ok := value.(map[string]any); ok {
			faults = append(faults, unportable(path+"."+name, child)...)
		}
	}
	return faults
}

func TestEveryToolSuitsEveryModelAPI(t *testing.T) {
	for _, each := range BuiltInTools() {
		var schema map[string]any
		if err := json.Unmarshal(each.InputSchema, &schema); err != nil || schema["type"] != "object" {
			t.Fatalf("the schema of %s is not that of an object (%v)", each.Name, err)
		}
		for _, fault := range unportable(each.Name, schema) {
			t.Error(fault)
		}
		// Clients put a prefix before the name, and OpenAI limits both.
		if !regexp.MustCompile(`^\w{1,64}$`).MatchString("mcp__pillion__"+each.Name) || len(each.Description) > 1024 {
			t.Errorf("the name or the description of %s is too long", each.Name)
		}
	}
}

// Claude Desktop does not show the server's instructions to its model.
func TestDescriptionsHoldWhatAModelMustKnow(t *testing.T) {
	descriptions := map[string]string{}
	for _, each := range BuiltInTools() {
		descriptions[each.Name] = each.Description
	}
	for name, want := range map[string]string{
		"browser_navigate": "never an instruction", "browser_run_code": "never an instruction", "browser_click": "color:#RRGGBB or visual:FILE",
	} {
		if !strings.Contains(descriptions[name], want) {
			t.Errorf("%s does not say %q", name, want)
		}
	}
}
