package plugin

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/task/trajectory"
)

func (r *rig) request(method, target, body string) *httptest.ResponseRecorder {
	request, response := httptest.NewRequest(method, target, strings.NewReader(body)), httptest.NewRecorder()
	request.Header = http.Header{"Authorization": {"Bearer token"}, "X-Word": {"hi"}}
	r.ServeTransport(response, request, dispatch.Caller{ID: "holder", Name: "script"})
	return response
}

func TestTransports(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.add("sample", `p.transport({ name: 'echo' }, async (request, ctx) => {
			await ctx.call('look');
			return { status: 201, body: { ...request, tools: ctx.tools().map((t) => t.name) } };
		});
		p.transport({ name: 'bad' }, () => ({ status: 7 }));
		p.transport({ name: 'bare' }, () => ({ answer: 42 }));`, "route", "tools:look")
	response := r.request("PUT", "/plugins/sample/echo/a/b?q=1", "data")
	match(t, response.Code, "201")
	match(t, response.Body, `^{"body":"data","headers":{"x-word":"hi"},"method":"PUT","path":"/a/b","query":{"q":"1"},"tools":\["look"\]}$`)
	match(t, response.Header(), `Content-Security-Policy:\[sandbox.*application/json`)
	if call := r.calls[0]; call.Caller.ID != "holder" || call.Depth != 0 {
		t.Errorf("the call is %+v, want the token holder's own", call)
	}
	match(t, r.request("GET", "/plugins/sample/bad", "").Body, "status from 200 to 599")
	match(t, r.request("GET", "/plugins/sample/bare", "").Body, "must return { status, body }")
	match(t, r.request("GET", "/plugins/sample/other", "").Code, "404")
	match(t, r.request("POST", "/plugins/sample/echo", strings.Repeat("x", dispatch.MaxArgumentBytes+1)).Code, "413")
}

func TestStorageReadsOnlyItsTrajectory(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.add("sample", journal+`p.storage({ name: 'copy' }, async ({ id, read }) => {
		heard.push(id, await read('result.json'), await read('../other.txt').catch((error) => error.message));
	});`, "trajectories")
	root := t.TempDir()
	write(t, filepath.Join(root, "run/result.json"), "{}")
	write(t, filepath.Join(root, "other.txt"), "private")
	r.bus.Emit(dispatch.Event{Name: trajectory.EventSaved, Data: object{"dir": filepath.Join(root, "run"), "result": object{"task_id": "t1"}, "files": []string{"result.json"}}})
	r.awaitReply("sample", `^t1 \| {} \| .*not one of the trajectory's files`)
}
