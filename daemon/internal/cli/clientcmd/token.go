package clientcmd

import (
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/pillion-mcp/pillion/daemon/internal/cli/command"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/mcp"
)

func tokenCommand() *cobra.Command {
	return command.Group("token", "Manage the bearer tokens of clients that use HTTP",
		command.New("create NAME", "Make a token for http://127.0.0.1:PORT/mcp and print it; it is shown only once", cobra.ExactArgs(1), createToken),
		command.New("list", "List the tokens' names", cobra.NoArgs, listTokens),
		command.New("revoke NAME", "Delete a token; it stops working immediately", cobra.ExactArgs(1), revokeToken))
}

func createToken(c *command.Context) error {
	secret, err := mcp.CreateToken(c.Home, c.Args[0])
	if err == nil {
		fmt.Println(secret)
	}
	return err
}

func listTokens(c *command.Context) error {
	tokens, err := mcp.ListTokens(c.Home)
	if err == nil && len(tokens) == 0 {
		fmt.Fprintln(os.Stderr, "There are no tokens. Make one with `pillion token create NAME`.")
	}
	for _, token := range tokens {
		fmt.Printf("%s\tcreated %s\n", token.Name, token.Created.Local().Format(time.DateOnly))
	}
	return err
}

func revokeToken(c *command.Context) error {
	err := mcp.RevokeToken(c.Home, c.Args[0])
	if err == nil {
		fmt.Printf("Revoked %q.\n", c.Args[0])
	}
	return err
}
