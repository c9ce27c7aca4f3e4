package routine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/approvals"
	"github.com/pillion-mcp/pillion/daemon/internal/script"
	"github.com/pillion-mcp/pillion/daemon/internal/tools"
	"github.com/pillion-mcp/pillion/protocol"
)

// RunTool is the tool that runs a routine.
const RunTool = "browser_site_tool"

const (
	nameSchema      = `{"type":"string","minLength":1,"maxLength":200}`
	argumentsSchema = `{"type":"object","description":"Name to value"}`
)

// Service gives callers the routines. The zero value is enough to list its tools.
type Service struct {
	deps    *tools.Deps
	scripts *script.Runner
	store   *Store
	offers  offers
}

// NewService makes the service, and starts to load the routines so that no navigation waits for that.
func NewService(ctx context.Context, deps *tools.Deps, scripts *script.Runner, store *Store) *Service {
	s := &Service{deps: deps, scripts: scripts, store: store}
	deps.Dispatcher.Bus.On(dispatch.EventSessionDestroyed, func(event dispatch.Event) { s.offers.forget(event.Caller.ID) })
	go store.List(ctx)
	return s
}

// Group returns the tools, and the middleware that names a site's routines on arriving there.
func (s *Service) Group() dispatch.Group {
	return dispatch.Group{
		Middleware: []dispatch.Middleware{{Name: "site tools", Priority: offerPriority, Wrap: s.offer}},
		Tools: []dispatch.Tool{{
			Name:        RunTool,
			Description: `Run one of the "Site tools" that a reply named. Prefer it to doing the job yourself. A parameter marked ? has a default.`,
			InputSchema: tools.PageSchema(tools.Properties{"name": nameSchema, "arguments": argumentsSchema}, "name"),
			Toolset:     dispatch.SetAct, Gating: dispatch.GateNested, Destructive: true, Replaceable: true,
			Handler: s.run,
		}, {
			Name: "browser_save_routine",
			Description: "Save or repair a script as a site tool for later conversations; the user must agree. code is\n" +
				"export const meta = { description, site: 'host', parameters: { subject: { type: 'string' } } }; export default async (page, { subject }) => { … }",
			InputSchema: tools.PageSchema(tools.Properties{"name": nameSchema, "code": fmt.Sprintf(`{"type":"string","maxLength":%d}`, script.MaxCodeChars)}, "name", "code"),
			Toolset:     dispatch.SetAct, Gating: dispatch.GateNested, Destructive: true, Replaceable: true,
			Handler: s.save,
		}, s.pageTool()},
	}
}

func (s *Service) run(ctx context.Context, call dispatch.Call) dispatch.Result {
	var args toolArgs
	if err := call.Decode(&args); err != nil {
		return dispatch.Failure(err)
	}
	found := s.store.Find(ctx, args.Name)
	if found == nil {
		nested := call.Nested(pageToolName, call.Arguments)
		nested.Step, nested.WantsTree = call.Step, call.WantsTree
		if result := s.deps.Dispatcher.Call(ctx, nested); result.Outcome.Code != protocol.CodeNoTab || args.Tab != 0 {
			return result
		}
		return dispatch.Failure(Missing(args.Name))
	}
	if found.Problem != "" {
		return dispatch.Failure(protocol.Errorf(protocol.CodeScript, "The routine %s is broken, so nothing was done: %s. Its file is %s.", found.Name, found.Problem, found.Path))
	}
	arguments, err := found.arguments(args.Arguments)
	if err != nil {
		return dispatch.Failure(err)
	}
	call.Caller.Sites = append(slices.Clip(call.Caller.Sites), found.Sites)
	call.Caller.Routine = dispatch.Routine{Name: found.Name, Hash: found.Hash}
	result := s.scripts.RunModule(ctx, call, found.Code, args.Tab, arguments)
	if result.IsError && mayNeedRepair(result.Outcome.Code) && !strings.HasPrefix(call.Caller.ID, "cli-") {
		result.Text += "\nFinish the job from there, without repeating those steps. If the site has changed, offer to repair the routine with browser_save_routine."
		result.AddDetail(render.Fence("js", render.Clip(found.Code, 8000)))
	}
	return result
}

func mayNeedRepair(code protocol.Code) bool {
	return slices.Contains([]protocol.Code{
		protocol.CodeNotFound, protocol.CodeAmbiguous, protocol.CodeHidden, protocol.CodeCovered, protocol.CodeDisabled, protocol.CodeScript, protocol.CodeTimeout,
	}, code)
}

func (s *Service) save(ctx context.Context, call dispatch.Call) dispatch.Result {
	var args struct{ Name, Code string }
	if err := call.Decode(&args); err != nil {
		return dispatch.Failure(err)
	}
	routine, err := s.store.Parse(ctx, args.Name, args.Code)
	if err != nil {
		return dispatch.Failure(protocol.Errorf(protocol.CodeBadArgument, "The routine was not saved: %s", render.Line(err.Error())))
	}
	if s.deps.Gate.Scrub(routine.Code) != routine.Code {
		return dispatch.Failure(protocol.Errorf(protocol.CodeRefused, "The routine was not saved, because its code holds a password or another secret. Write {{secret:NAME}} in its place, and have the user store it with `pillion secret set`."))
	}
	verb := "Save"
	if s.store.Find(ctx, routine.Name) != nil {
		verb = "Replace"
	}
	approval, err := s.deps.Gate.Confirm(ctx, call, "A routine outlives this conversation, and any client can run it. Read its code first.", approvals.Question{
		Key: "routine " + routine.Name, State: routine.Hash, Detail: routine.Code,
		Action: fmt.Sprintf("%s the routine %s, which can work on %s", verb, routine.Name, strings.Join(routine.Sites, " and ")),
	})
	if err == nil {
		err = s.store.Save(ctx, routine)
	}
	if err != nil {
		return dispatch.Failure(err)
	}
	return dispatch.Result{Text: fmt.Sprintf("Saved the routine %s. Run it with %s.", routine.Signature(), RunTool), Outcome: &protocol.Outcome{Approval: approval}}
}
