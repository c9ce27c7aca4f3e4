package dispatch

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

func everyKind(t testing.TB) *Schema {
	t.Helper()
	schema, err := CompileSchema(json.RawMessage(`{"type":"object","additionalProperties":false,"$defs":{"count":{"type":"integer","minimum":1}},"properties":{
		"text":{"type":"string"},"target":{"type":"string","minLength":1},"submit":{"type":"boolean"},"depth":{"$ref":"#/$defs/count"},
		"waitTimeout":{"type":"number","minimum":0},"button":{"enum":["left","right"]},"values":{"type":"array","items":{"type":"string"}},
		"limit":{"anyOf":[{"type":"integer"},{"type":"null"}]},"data":{"type":"object","additionalProperties":{"type":"string"}},
		"fields":{"type":"array","minItems":1,"items":{"type":"object","required":["size"],"additionalProperties":false,
			"properties":{"size":{"type":"integer","minimum":1},"name":{"type":"string","minLength":1}}}}}}`))
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func accept(schema *Schema, given string) (map[string]any, error) {
	arguments := map[string]any{}
	if err := json.Unmarshal([]byte(given), &arguments); err != nil || arguments == nil {
		return nil, err
	}
	return arguments, schema.Accept(arguments)
}

func TestArgumentsAreTakenAsModelsSendThem(t *testing.T) {
	schema := everyKind(t)
	for given, want := range map[string]string{
		`{"depth":" 3 ","submit":"True","waitTimeout":"1.5","limit":"7"}`:         `{"depth":3,"limit":7,"submit":true,"waitTimeout":1.5}`,
		`{"text":12000000,"values":[1,true],"data":{"a":0}}`:                      `{"data":{"a":"0"},"text":"12000000","values":["1","true"]}`,
		`{"fields":"[{\"size\":\"2\",\"name\":null}]","data":"{\"a\":\"b\"}"}`:    `{"data":{"a":"b"},"fields":[{"size":2}]}`,
		`{"target":"","depth":0,"button":"","submit":"","values":"","fields":[]}`: `{}`,
		`{"text":"","waitTimeout":0,"submit":"false"}`:                            `{"submit":false,"text":"","waitTimeout":0}`,
		`{"text":"[1]","values":"red","button":"Left"}`:                           `{"button":"left","text":"[1]","values":["red"]}`,
		`{"wait_for_previous":true,"fields":{"size":1,"wait_for_previous":true}}`: `{"fields":[{"size":1}]}`,
	} {
		arguments, err := accept(schema, given)
		if got, _ := json.Marshal(arguments); err != nil || string(got) != want {
			t.Errorf("%s became %s (%v), want %s", given, got, err, want)
		}
	}
}

func TestWrongArgumentsAreStillErrors(t *testing.T) {
	schema := everyKind(t)
	for given, want := range map[string]string{
		`{"sumbit":""}`:                 `did you mean "submit" for "sumbit"?`,
		`{"wait_timeout":1}`:            `"waitTimeout" for`,
		`{"timeout":1}`:                 `"waitTimeout" for`,
		`{"fields":"[{\"width\":1}]"}`:  `"size" for "width"`,
		`{"fields":[{"size":0}]}`:       `fields.0.size: minimum`,
		`{"depth":"1.5"}`:               `depth: got number, want integer`,
		`{"depth":"-1"}`:                `depth: minimum`,
		`{"submit":"maybe"}`:            `submit: got string`,
		`{"values":"[\"a\","}`:          `values: got string, want array`,
		`{"text":12345678901234567890}`: `text: got number, want string`,
	} {
		if _, err := accept(schema, given); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", given, err, want)
		}
	}
}

func TestQuotingAnyValueChangesNothing(t *testing.T) {
	schema, random := everyKind(t), rand.New(rand.NewPCG(5, 6))
	sometimesQuoted := func(value any) any {
		if raw, _ := json.Marshal(value); random.IntN(2) == 0 {
			return string(raw)
		}
		return value
	}
	for range 300 {
		size, wait, submit := float64(1+random.IntN(1e9)), float64(random.IntN(3))/2, random.IntN(2) == 0
		build := func(write func(any) any) map[string]any {
			return map[string]any{"waitTimeout": write(wait), "submit": write(submit), "fields": write([]any{write(map[string]any{"size": write(size)})})}
		}
		got, want := build(sometimesQuoted), build(func(value any) any { return value })
		if err := schema.Accept(got); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %v (%v), want %v", got, err, want)
		}
	}
}

func FuzzAccept(f *testing.F) {
	schema := everyKind(f)
	f.Add(`{"fields":"[{\"size\":\"2\"}]","values":"[[]]","depth":"1e999"}`)
	f.Fuzz(func(t *testing.T, given string) {
		if arguments, err := accept(schema, given); err == nil && arguments != nil && schema.Validate(arguments) != nil {
			t.Errorf("%s was accepted as %v", given, arguments)
		}
	})
}
