package desktop

import (
	"os/exec"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// ConnectAs starts an MCP server on stdio, and greets it with a real client's name.
func ConnectAs(t testing.TB, name string, server *exec.Cmd) *Client {
	t.Helper()
	sdk := mcp.NewClient(&mcp.Implementation{Name: name, Version: "1"}, nil)
	session, err := sdk.Connect(t.Context(), &mcp.CommandTransport{Command: server}, &mcp.ClientSessionOptions{ProtocolVersion: "2025-11-25"})
	check(t, err)
	client := &Client{Session: session, Cmd: server, t: t}
	t.Cleanup(client.Close)
	return client
}
