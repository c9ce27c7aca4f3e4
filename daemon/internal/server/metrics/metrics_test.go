package metrics

import (
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
)

func TestAPluginsMetricNameStaysALabel(t *testing.T) {
	page := httptest.NewRecorder()
	New(&dispatch.Bus{}, func() map[string]map[string]float64 {
		return map[string]map[string]float64{"usage": {"seen\"} 1\npillion_paused": 2.5}}
	}).ServeHTTP(page, nil)
	if want := "\n" + `pillion_plugin_metric{plugin="usage",name="seen\"} 1\npillion_paused"} 2.5` + "\n"; !strings.Contains(page.Body.String(), want) {
		t.Errorf("%s is not in:\n%s", want, page.Body)
	}
}
