package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/task/pageview"
	"github.com/pillion-mcp/pillion/daemon/internal/task/thirdparty"
	"github.com/pillion-mcp/pillion/protocol"
)

const (
	readAttempts = 3
	// repeatInterval keeps a held call from spinning when policy.wait is very short.
	repeatInterval = 100 * time.Millisecond
	// wholePage is the snapshot budget for the runner's own reads, which cost no tokens.
	wholePage = 40_000
)

// driver makes calls to a server.
type driver struct {
	toolbox
	server Server
	limits dispatch.Limits
	// page is the id of the page in use, for servers that want it in every call.
	page any
	// tab is the tab that the last call named, if it named one. Pictures and verification come from there.
	tab any
}

func newDriver(ctx context.Context, server Server) (*driver, error) {
	listed, err := server.Tools(ctx)
	if err == nil && len(listed) == 0 {
		err = errors.New("the browser server offers no tools")
	}
	return &driver{toolbox: newToolbox(listed), server: server, page: 1.0}, err
}

// call makes a call, and repeats it while it waits for the user or for a script. A read that gets no answer is tried
// again; anything else may have happened, and is never sent twice. The result always has an outcome.
func (d *driver) call(ctx context.Context, o *serverTool, arguments map[string]any) (dispatch.Result, error) {
	for attempt := 1; ; {
		earliestRepeat := time.After(repeatInterval)
		result, err := d.server.Call(ctx, o.Name, arguments, d.limits)
		result.Outcome = cmp.Or(result.Outcome, &protocol.Outcome{})
		timedOut := errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil
		switch {
		case (timedOut || result.Outcome.Code == protocol.CodeTimeout) && o.reads() && !o.named("wait") && attempt < readAttempts:
			attempt++
		case timedOut:
			return unanswered(o), nil
		case err != nil:
			return unanswered(o), err
		case result.Outcome.Code == protocol.CodeRunning:
			// The same code rejoins a script that is still running.
		case result.Outcome.Approval == nil || result.Outcome.Approval.Status != protocol.ApprovalPending:
			d.notePage(o, arguments, result)
			return result, nil
		default:
			<-earliestRepeat
		}
	}
}

func unanswered(o *serverTool) dispatch.Result {
	if o.reads() {
		return dispatch.Failure(protocol.Errorf(protocol.CodeTimeout, "The browser server did not answer."))
	}
	return dispatch.Failure(protocol.Errorf(protocol.CodeUnknown, "The browser server did not answer, so the outcome is unknown. Look at the page before you repeat this."))
}

// pageArgument names the required argument that says which page a call is for.
func (o *serverTool) pageArgument() string {
	for _, name := range o.declared.Required {
		if plain := strings.ToLower(strings.ReplaceAll(name, "_", "")); plain == "pageid" || plain == "tabid" {
			return name
		}
	}
	return ""
}

func (d *driver) notePage(o *serverTool, arguments map[string]any, result dispatch.Result) {
	if result.IsError || d.snapshotTool == nil || d.snapshotTool.pageArgument() == "" {
		return
	}
	if id := arguments[o.pageArgument()]; id != nil && !o.named("close") {
		d.page = id
	} else if selected := regexp.MustCompile(`(?m)^(\d+): .* \[selected\]`).FindStringSubmatch(result.Text); selected != nil {
		d.page, _ = strconv.ParseFloat(selected[1], 64)
	}
}

// complete fits the arguments of the runner's own call to the tool: it drops those that the tool lacks,
// and adds those that it requires.
func (d *driver) complete(o *serverTool, wanted map[string]any) map[string]any {
	arguments := map[string]any{}
	for name, value := range wanted {
		choices, limited := o.declared.Properties[name]["enum"].([]any)
		if o.takes(name) && (!limited || slices.Contains(choices, value)) {
			arguments[name] = value
		}
	}
	if name := o.pageArgument(); name != "" {
		arguments[name] = d.page
	}
	if d.tab != nil && o.takes("tab") {
		arguments["tab"] = d.tab
	}
	return o.withDefaults(arguments)
}

// use makes one of the runner's own reads.
func (d *driver) use(ctx context.Context, o *serverTool, wanted map[string]any) (dispatch.Result, error) {
	if o == nil {
		return dispatch.Failure(errors.New("the browser server has no tool for this")), nil
	}
	return d.call(ctx, o, d.complete(o, wanted))
}

// picture returns a screenshot, or nil: none can be taken while a dialog is open.
func (d *driver) picture(ctx context.Context) []byte {
	result, _ := d.use(ctx, d.screenshotTool, map[string]any{"type": "png", "format": "png", "include_screenshot": true})
	if len(result.Images) == 0 {
		return nil
	}
	return result.Images[0].Bytes
}

// view is the page as it stands. If it cannot be read, the result is an error and says why.
type view struct {
	pageview.Page
	result dispatch.Result
}

// pageIn returns the page that a reply shows. Pillion sends the tree itself; other servers' text has to be parsed.
func pageIn(result dispatch.Result) pageview.Page {
	if result.Tree != nil {
		return pageview.FromTree(result.Tree)
	}
	return thirdparty.Parse(result.Text)
}

// readPage reads the live page. Where the snapshot leaves parts out, it searches those for the patterns.
func (d *driver) readPage(ctx context.Context, patterns ...string) (view, error) {
	wanted := map[string]any{}
	if len(patterns) > 0 {
		wanted["maxChars"] = wholePage
	}
	result, err := d.use(ctx, d.snapshotTool, wanted)
	if err != nil || result.IsError {
		return view{result: result}, err
	}
	page := pageIn(result)
	page.URL, page.Title = cmp.Or(result.Outcome.URL, page.URL), cmp.Or(result.Outcome.Title, page.Title)
	for _, pattern := range patterns {
		if !page.Folded || pattern == "" || d.findTool == nil {
			continue
		}
		// A search sees the page's text as one run, so it cannot be anchored. The matches are tested again.
		// A search that fails leaves the page unread, since a failure condition may hold in the part left out.
		loose := regexp.MustCompile(`(^|[(|])\^|\$($|[)|])|\(\?i\)`).ReplaceAllString(pattern, "$1$2")
		found, err := d.use(ctx, d.findTool, map[string]any{"regex": fmt.Sprintf("/%s/i", loose)})
		if err != nil || found.IsError {
			return view{result: found}, err
		}
		page = page.Merge(pageIn(found))
	}
	return view{page, result}, nil
}
