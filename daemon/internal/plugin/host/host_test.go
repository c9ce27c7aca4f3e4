package host

import (
	"encoding/json"
	"reflect"
	"testing"
)

func TestPublicNamesMayNotLeadToPrivateAddresses(t *testing.T) {
	for address, refused := range map[string]bool{"127.0.0.1:80": true, "[::1]:80": true, "10.0.0.1:80": true, "[::ffff:10.0.0.1]:80": true, "203.0.113.5:80": false} {
		if err := refusePrivate(address); (err != nil) != refused {
			t.Errorf("%s: %v", address, err)
		}
	}
	for host, local := range map[string]bool{"localhost": true, "nas": true, "nas.local": true, "10.0.0.1": true, "example.com": false, "local.example.com": false} {
		if namesLocalHost(host) != local {
			t.Errorf("namesLocalHost(%q) is not %v", host, local)
		}
	}
}

func FuzzToolResult(f *testing.F) {
	for _, seed := range []string{`"a"`, `null`, `{"text":"a","outcome":null}`, `{"isError":true,"text":5}`, `{"content":[{"type":"image"}]}`, `["\\u003c\u003c"]`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, value []byte) {
		var returned, shown any
		if json.Unmarshal(value, &returned) != nil {
			return
		}
		if err := json.Unmarshal(unescapeHTML(value), &shown); err != nil || !reflect.DeepEqual(shown, returned) {
			t.Errorf("%s is shown as %s", value, unescapeHTML(value))
		}
		result, err := toolResult(value, nil)
		if fields, _ := returned.(map[string]any); result.Outcome == nil || fields["isError"] == true && !result.IsError && err == nil {
			t.Errorf("%s became %+v", value, result)
		}
	})
}
