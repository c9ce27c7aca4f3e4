// Command pillion lets an AI agent ride along in the user's own browser.
package main

import "github.com/pillion-mcp/pillion/daemon/internal/cli"

func main() { cli.Main() }
