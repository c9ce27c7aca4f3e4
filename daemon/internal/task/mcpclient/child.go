// Package mcpclient runs a browser server, Pillion or another, as a child process and calls its tools over stdio.
package mcpclient

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/internal/detach"
	"github.com/pillion-mcp/pillion/internal/version"
)

const (
	// startTimeout allows for a launcher such as npx that first downloads the server.
	startTimeout = 2 * time.Minute
	exitGrace    = 5 * time.Second
)

// Child is an MCP server that runs as a child process.
type Child struct {
	client  *client.Client
	process *os.Process
	exited  <-chan struct{}
	stderr  stderrTail
	launch  Launch
	// descendants holds what the server has started. It is noted along the way, because after a crash they can no longer be traced to it.
	descendants descendants
}

// Launch says how to run a server.
type Launch struct {
	Command    []string
	ClientName string
	// Timeout bounds each call.
	Timeout time.Duration
	// Shared leaves what the server starts running. `pillion mcp` may start the daemon, which serves others too.
	Shared bool
}

// Spawn starts a server and does the MCP handshake.
func Spawn(ctx context.Context, launch Launch) (*Child, error) {
	child := &Child{launch: launch}
	cmd := exec.Command(launch.Command[0], launch.Command[1:]...)
	cmd.Stderr, cmd.WaitDelay = &child.stderr, time.Second
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, writeEnd := io.Pipe()
	cmd.Stdout = writeEnd
	// In a session of its own the server misses Ctrl+C, so it is closed in good order, and all that it started can be found.
	if child.exited, err = detach.Start(cmd); err != nil {
		return nil, fmt.Errorf("cannot start the browser server: %w; check the --server command", err)
	}
	go func() {
		<-child.exited
		_ = writeEnd.Close()
	}()
	child.process = cmd.Process
	child.noteDescendants()
	child.client = client.NewClient(transport.NewIO(stdout, stdin, nil))
	if err := child.initialize(ctx); err != nil {
		child.Close()
		return nil, child.explain("did not start", err)
	}
	return child, nil
}

func (c *Child) initialize(ctx context.Context) error {
	if err := c.client.Start(context.WithoutCancel(ctx)); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	var hello mcp.InitializeRequest
	// Every browser server knows this handshake, and some stop at the probe for a newer one.
	hello.Params.ProtocolVersion = "2025-06-18"
	hello.Params.ClientInfo = mcp.Implementation{Name: c.launch.ClientName, Version: version.Version}
	_, err := c.client.Initialize(ctx, hello)
	return err
}

// Tools lists the server's tools.
func (c *Child) Tools(ctx context.Context) ([]dispatch.Tool, error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	listed, err := c.client.ListTools(ctx, mcp.ListToolsRequest{})
	if err != nil {
		return nil, c.explain("did not list its tools", err)
	}
	var tools []dispatch.Tool
	for _, each := range listed.Tools {
		schema, err := json.Marshal(each.InputSchema)
		if err != nil {
			return nil, err
		}
		readOnly := each.Annotations.ReadOnlyHint
		tools = append(tools, dispatch.Tool{Name: each.Name, Description: each.Description, InputSchema: schema, ReadOnly: readOnly != nil && *readOnly})
	}
	return tools, nil
}

// Call calls a tool.
func (c *Child) Call(ctx context.Context, name string, arguments map[string]any, limits dispatch.Limits) (dispatch.Result, error) {
	ctx, cancel := context.WithTimeout(ctx, c.launch.Timeout)
	defer cancel()
	request := mcp.CallToolRequest{Params: mcp.CallToolParams{Name: name, Arguments: arguments}}
	request.Params.Meta = &mcp.Meta{AdditionalFields: map[string]any{dispatch.MetaTree: true}}
	if limits.DryRun || len(limits.Checkpoints) > 0 {
		request.Params.Meta.AdditionalFields[dispatch.MetaLimits] = limits
	}
	reply, err := c.client.CallTool(ctx, request)
	c.noteDescendants()
	if _, broken := errors.AsType[*transport.Error](err); broken {
		if ctx.Err() != nil {
			return dispatch.Result{}, ctx.Err()
		}
		return dispatch.Result{}, c.explain("stopped", err)
	}
	if err != nil {
		return dispatch.Failure(err), nil
	}
	return fromMCP(reply), nil
}

func fromMCP(reply *mcp.CallToolResult) dispatch.Result {
	result := dispatch.Result{IsError: reply.IsError}
	var texts []string
	for _, content := range reply.Content {
		if text, ok := mcp.AsTextContent(content); ok {
			texts = append(texts, text.Text)
		} else if image, ok := mcp.AsImageContent(content); ok {
			if bytes, err := base64.StdEncoding.DecodeString(image.Data); err == nil {
				result.Images = append(result.Images, dispatch.Image{Mime: image.MIMEType, Bytes: bytes})
			}
		}
	}
	result.Text = strings.Join(texts, "\n")
	if reply.Meta != nil {
		raw, _ := json.Marshal(reply.Meta.AdditionalFields[dispatch.MetaOutcome])
		_ = json.Unmarshal(raw, &result.Outcome)
		raw, _ = json.Marshal(reply.Meta.AdditionalFields[dispatch.MetaTree])
		_ = json.Unmarshal(raw, &result.Tree)
	}
	return result
}

func (c *Child) noteDescendants() {
	if !c.launch.Shared {
		c.descendants.note(c.process.Pid)
	}
}

// Close ends the server by closing its input, and then ends whatever is left of it and its children.
func (c *Child) Close() {
	c.noteDescendants()
	_ = c.client.Close()
	for _, force := range []bool{false, true} {
		select {
		case <-c.exited:
		case <-time.After(exitGrace):
		}
		c.descendants.end(c.process.Pid, force)
	}
	_ = c.process.Kill()
}

func (c *Child) explain(what string, err error) error {
	// Its stderr may still be on its way.
	select {
	case <-c.exited:
	case <-time.After(time.Second):
	}
	if said := c.stderr.String(); said != "" {
		return fmt.Errorf("the browser server %s; its last words: %s", what, said)
	}
	return fmt.Errorf("the browser server %s (%w); check that the command runs an MCP server on stdio", what, err)
}

// stderrTail keeps the end of what a server wrote to stderr.
type stderrTail struct {
	mu   sync.Mutex
	tail []byte
}

func (l *stderrTail) Write(text []byte) (int, error) {
	const kept = 800
	l.mu.Lock()
	defer l.mu.Unlock()
	l.tail = append(l.tail, text...)
	l.tail = l.tail[max(0, len(l.tail)-kept):]
	return len(text), nil
}

func (l *stderrTail) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return strings.TrimSpace(strings.ToValidUTF8(string(l.tail), ""))
}
