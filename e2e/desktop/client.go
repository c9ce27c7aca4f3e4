package desktop

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/pillion-mcp/pillion/protocol"
)

// Args are a tool's arguments.
type Args = map[string]any

// Client is an MCP client on the official Go SDK. It is closed at the end of its test.
type Client struct {
	Session *mcp.ClientSession
	// Meta is sent as the _meta of each call.
	Meta mcp.Meta
	// ToolChanges counts the tools/list_changed notifications.
	ToolChanges atomic.Int32
	// Cmd is the server's process, for a client on stdio.
	Cmd *exec.Cmd
	t   testing.TB
}

// ClientName is the name that the tests' clients give.
const ClientName = "e2e"

// Connect makes a client on any transport. An empty revision means the SDK's latest.
func Connect(t testing.TB, transport mcp.Transport, revision string) *Client {
	t.Helper()
	c := &Client{t: t}
	if stdio, ok := transport.(*mcp.CommandTransport); ok {
		c.Cmd = stdio.Command
	}
	sdk := mcp.NewClient(&mcp.Implementation{Name: ClientName, Version: "1"}, &mcp.ClientOptions{
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { c.ToolChanges.Add(1) },
	})
	var err error
	c.Session, err = sdk.Connect(context.Background(), transport, &mcp.ClientSessionOptions{ProtocolVersion: revision})
	check(t, err)
	t.Cleanup(c.Close)
	return c
}

// Client starts `pillion mcp` with the flags, and connects to it in the revision that Claude Desktop speaks.
func (d *Desktop) Client(flags ...string) *Client {
	d.t.Helper()
	return d.ClientIn(RevisionWithSessions, flags...)
}

// ClientIn is Client with a choice of revision.
func (d *Desktop) ClientIn(revision string, flags ...string) *Client {
	d.t.Helper()
	cmd := d.Command(append([]string{"mcp"}, flags...)...)
	cmd.Stderr = os.Stderr
	return Connect(d.t, &mcp.CommandTransport{Command: cmd}, revision)
}

// Close ends the session.
func (c *Client) Close() { _ = c.Session.Close() }

// Tools returns the listed tools by name.
func (c *Client) Tools() map[string]*mcp.Tool {
	c.t.Helper()
	listed, err := c.Session.ListTools(context.Background(), nil)
	check(c.t, err)
	tools := map[string]*mcp.Tool{}
	for _, tool := range listed.Tools {
		tools[tool.Name] = tool
	}
	return tools
}

// Try calls a tool and never fails the test, so it may run on any goroutine. The error is the protocol's.
func (c *Client) Try(ctx context.Context, tool string, args Args) (Reply, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	began := time.Now()
	result, err := c.Session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: args, Meta: c.Meta})
	reply := Reply{Took: time.Since(began), t: c.t}
	if err != nil {
		return reply, err
	}
	var texts []string
	for _, block := range result.Content {
		switch block := block.(type) {
		case *mcp.TextContent:
			texts = append(texts, block.Text)
		case *mcp.ImageContent:
			reply.Images = append(reply.Images, block)
		}
	}
	raw, _ := json.Marshal(result)
	reply.Text, reply.Failed, reply.Raw = strings.Join(texts, "\n"), result.IsError, string(raw)
	outcome, _ := json.Marshal(result.Meta["pillion/outcome"])
	return reply, json.Unmarshal(outcome, &reply.Outcome)
}

// Call calls a tool, which may refuse. args may be nil.
func (c *Client) Call(tool string, args Args) Reply {
	c.t.Helper()
	reply, err := c.Try(context.Background(), tool, args)
	check(c.t, err)
	return reply
}

// Must calls a tool that has to succeed.
func (c *Client) Must(tool string, args Args) Reply {
	c.t.Helper()
	reply := c.Call(tool, args)
	if reply.Failed {
		c.t.Fatalf("%s failed:\n%s", tool, reply.Text)
	}
	return reply
}

// Refused calls a tool that has to fail.
func (c *Client) Refused(tool string, args Args) Reply {
	c.t.Helper()
	reply := c.Call(tool, args)
	if !reply.Failed {
		c.t.Fatalf("%s should have failed, but said:\n%s", tool, reply.Text)
	}
	return reply
}

// Go starts a call, such as one that will be held for approval. The returned function waits for its reply.
func (c *Client) Go(tool string, args Args) (wait func() Reply) {
	var reply Reply
	done := make(chan error, 1)
	go func() {
		var err error
		reply, err = c.Try(context.Background(), tool, args)
		done <- err
	}()
	return func() Reply {
		c.t.Helper()
		check(c.t, <-done)
		return reply
	}
}

// Ref takes a snapshot and returns the ref on its first line that matches the regular expression.
func (c *Client) Ref(pattern string) string {
	c.t.Helper()
	return c.Must("browser_snapshot", nil).Ref(pattern)
}

// Reply is a tool's result.
type Reply struct {
	Text    string
	Failed  bool
	Images  []*mcp.ImageContent
	Outcome protocol.Outcome
	// Raw is the whole result as JSON.
	Raw  string
	Took time.Duration
	t    testing.TB
}

// Match fails the test unless each regular expression matches the text.
func (r Reply) Match(patterns ...string) Reply {
	r.t.Helper()
	matchAll(r.t, r.Text, true, patterns)
	return r
}

// Lacks fails the test if one of the regular expressions matches the text.
func (r Reply) Lacks(patterns ...string) Reply {
	r.t.Helper()
	matchAll(r.t, r.Text, false, patterns)
	return r
}

// Ref returns the ref on the first line that matches the regular expression and has one.
func (r Reply) Ref(pattern string) string {
	r.t.Helper()
	wanted, ref := regexp.MustCompile(pattern), regexp.MustCompile(`\[ref=(\w+)\]`)
	for line := range strings.Lines(r.Text) {
		if found := ref.FindStringSubmatch(line); found != nil && wanted.MatchString(line) {
			return found[1]
		}
	}
	r.t.Fatalf("no line with a ref matches %#q in:\n%.4000s", pattern, r.Text)
	return ""
}

func matchAll(t testing.TB, text string, want bool, patterns []string) {
	t.Helper()
	for _, pattern := range patterns {
		if regexp.MustCompile(pattern).MatchString(text) != want {
			t.Fatalf("matching %#q should be %t in:\n%.4000s", pattern, want, text)
		}
	}
}
