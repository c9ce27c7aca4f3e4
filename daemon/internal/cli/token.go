package cli

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/mcp"
)

func tokenCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "token", Short: "Manage the bearer tokens of clients that use HTTP"}
	cmd.AddCommand(&cobra.Command{
		Use:   "create NAME",
		Short: "Make a token for http://127.0.0.1:PORT/mcp and print it, this once",
		Args:  cobra.ExactArgs(1),
		RunE: inHome(func(cmd *cobra.Command, args []string, home config.Home) error {
			secret, err := mcp.CreateToken(home, args[0])
			if err == nil {
				fmt.Fprintln(cmd.OutOrStdout(), secret)
			}
			return err
		}),
	}, &cobra.Command{
		Use:   "list",
		Short: "List the tokens' names",
		Args:  cobra.NoArgs,
		RunE: inHome(func(cmd *cobra.Command, _ []string, home config.Home) error {
			tokens, err := mcp.ListTokens(home)
			if err == nil && len(tokens) == 0 {
				fmt.Fprintln(cmd.ErrOrStderr(), "There are no tokens. Make one with `pillion token create NAME`.")
			}
			for _, token := range tokens {
				fmt.Fprintf(cmd.OutOrStdout(), "%s\tcreated %s\n", token.Name, token.Created.Local().Format(time.DateOnly))
			}
			return err
		}),
	}, &cobra.Command{
		Use:   "revoke NAME",
		Short: "Delete a token, with effect at once",
		Args:  cobra.ExactArgs(1),
		RunE: inHome(func(cmd *cobra.Command, args []string, home config.Home) error {
			err := mcp.RevokeToken(home, args[0])
			if err == nil {
				fmt.Fprintf(cmd.OutOrStdout(), "Revoked %q.\n", args[0])
			}
			return err
		}),
	})
	return cmd
}
