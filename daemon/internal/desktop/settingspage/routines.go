package settingspage

import (
	"context"
	"fmt"

	"github.com/pillion-mcp/pillion/daemon/internal/script/routine"
	"github.com/pillion-mcp/pillion/protocol"
)

func (p *Page) listRoutines(ctx context.Context) (all []protocol.SettingsRoutine) {
	for _, each := range p.Routines.List(ctx) {
		all = append(all, protocol.SettingsRoutine{
			Name: each.Name, Signature: each.Signature(), Description: each.Description, Sites: each.Sites, Problem: each.Problem, Path: each.Path, Code: each.Code,
		})
	}
	return all
}

func (p *Page) removeRoutine(ctx context.Context, name string) (string, error) {
	found := p.Routines.Find(ctx, name)
	if found == nil {
		return "", routine.Missing(name)
	}
	kept, err := p.Routines.Remove(found)
	if err != nil {
		return "", err
	}
	p.record("Remove the routine %s", found.Name)
	return fmt.Sprintf("Removed %s. Its last version is kept at %s.", found.Name, kept), nil
}
