package search

import (
	"context"
	"net/url"
	"strings"

	"github.com/pillion-mcp/pillion/protocol"
)

// A plain form has been seen to do nothing but open its own address. From then on that address is opened at once,
// which saves the typing, the suggestions that it fetches, and the submit.

// formOf identifies a box's form: by the page, the box, its button and the address without the query.
// It is empty if the form has no address, or if this search needs more of the page than the box.
func (r *run) formOf(found box) string {
	address, err := url.Parse(found.Address)
	if err != nil || found.Address == "" || found.host != "" || len(r.Filters) > 0 || r.Button != "" {
		return ""
	}
	fields := address.Query()
	for name := range fields {
		if fields.Get(name) == r.Query {
			fields.Set(name, placeholder)
		}
	}
	address.RawQuery = fields.Encode()
	parts := []string{r.opened, found.Key, address.String()}
	if found.Button != nil {
		parts = append(parts, found.Button.Name)
	}
	return strings.Join(parts, "\n")
}

// plainForm returns the form of a search that has just worked, if it proved to be plain.
// One whose submit needed approval must go on meeting the gate.
func (r *run) plainForm(tried candidate, t *submission) string {
	if tried.Strategy != protocol.SearchByBox || !t.hasNavigated(r) || r.tab.URL != t.box.Address || r.wasJudged || len(r.newTabs) > 0 {
		return ""
	}
	return r.formOf(t.box)
}

// usePlainForm opens the address that the box's form has on the page as it is now.
func (r *run) usePlainForm(ctx context.Context, key string) (*response, error) {
	page, err := r.survey(ctx)
	if err != nil {
		return nil, err
	}
	found, _ := page.find(key)
	r.used.SearchBox = &found.Element
	sent := r.begin(page, found)
	sent.address = found.Address
	return r.drive(ctx, sent, r.machineIn(stateSent, firstGrace), moveOpenAddress)
}
