package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/gate"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/secrets"
)

// modelKeyNames go in the models' namespace without --model.
var modelKeyNames = []string{"ANTHROPIC_API_KEY", "OPENAI_API_KEY"}

func secretCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "secret", Short: "Keep passwords and model keys in the system keyring"}
	cmd.AddCommand(secretSetCommand(), secretListCommand(), secretDeleteCommand())
	return cmd
}

func secretSetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "set NAME",
		Short: "Store a secret, from a prompt or standard input",
		Example: "  pillion secret set bank --site bank.example   # typed there as {{secret:bank}}\n" +
			"  pillion secret set ANTHROPIC_API_KEY          # for `pillion run`",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("give only the secret's name; its value comes from a prompt or standard input, so that it stays out of your shell's history")
			}
			return secrets.CheckName(args[0])
		},
	}
	site := cmd.Flags().String("site", "", "the only host, with its subdomains, on which it may be typed")
	model := cmd.Flags().Bool("model", false, "store a model's API key, which no page and no plugin can get")
	cmd.MarkFlagsMutuallyExclusive("site", "model")
	cmd.RunE = inHome(func(cmd *cobra.Command, args []string, home config.Home) error {
		entry := secrets.Entry{Namespace: secrets.Site, Name: args[0]}
		switch host, ok := gate.Host(*site); {
		case ok:
			entry.Site = host
		case cmd.Flags().Changed("site"):
			return fmt.Errorf("%.80q is not a host; write it like --site bank.example", *site)
		case *model || slices.Contains(modelKeyNames, strings.ToUpper(entry.Name)):
			entry.Namespace, entry.Name = secrets.Model, strings.ToUpper(entry.Name)
		}
		value, err := readSecret(cmd, entry.Name)
		if err == nil {
			err = secrets.Open(home).Put(cmd.Context(), entry, value)
		}
		if err == nil {
			fmt.Fprintf(cmd.OutOrStdout(), "Stored %s: %s.\n", entry.Name, useOf(entry))
		}
		return err
	})
	return cmd
}

func useOf(entry secrets.Entry) string {
	switch {
	case entry.Namespace == secrets.Model:
		return "a model's key"
	case entry.Namespace == secrets.Pairing:
		return "a paired browser's key"
	case entry.Site == "":
		return "bound to no site, so only a plugin can be given it"
	}
	return "typed on " + entry.Site + " as {{secret:" + entry.Name + "}}"
}

func readSecret(cmd *cobra.Command, name string) (string, error) {
	if input := int(os.Stdin.Fd()); term.IsTerminal(input) {
		return promptSecret(cmd, input, name)
	}
	// Windows PowerShell pipes and saves text with a byte order mark, or as UTF-16.
	text := transform.NewReader(cmd.InOrStdin(), unicode.BOMOverride(transform.Nop))
	value, err := io.ReadAll(io.LimitReader(text, 2*secrets.MaxBytes))
	return strings.TrimRight(string(value), "\r\n"), err
}

// promptSecret reads without echo, and turns the echo back on if the user presses Ctrl-C.
func promptSecret(cmd *cobra.Command, terminal int, name string) (string, error) {
	before, err := term.GetState(terminal)
	if err != nil {
		return "", err
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "Value for %s (not shown): ", name)
	defer fmt.Fprintln(cmd.ErrOrStderr())
	var value []byte
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = term.ReadPassword(terminal)
		done <- err
	}()
	select {
	case err := <-done:
		return string(value), err
	case <-cmd.Context().Done():
		return "", cmp.Or(term.Restore(terminal, before), errors.New("nothing was stored"))
	}
}

func secretListCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the secrets' names and sites, never their values"}
	return listing(cmd, "There are no secrets. Store one with `pillion secret set NAME --site HOST`.", func(home config.Home) ([]secrets.Entry, error) {
		return secrets.Open(home).List()
	}, func(table io.Writer, entry secrets.Entry) { writeRow(table, entry.Name, useOf(entry)) })
}

func secretDeleteCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "delete NAME",
		Short: "Remove a secret from the keyring",
		Args:  cobra.ExactArgs(1),
		RunE: inHome(func(cmd *cobra.Command, args []string, home config.Home) error {
			store := secrets.Open(home)
			for _, entry := range []secrets.Entry{
				{Namespace: secrets.Site, Name: args[0]}, {Namespace: secrets.Model, Name: strings.ToUpper(args[0])}, {Namespace: secrets.Pairing, Name: args[0]},
			} {
				err := store.Delete(cmd.Context(), entry.Namespace, entry.Name)
				if err == nil {
					writeRow(cmd.OutOrStdout(), "Deleted "+entry.Name+".")
				}
				if !errors.Is(err, secrets.ErrNotFound) {
					return err
				}
			}
			return fmt.Errorf("there is no secret named %.100q; `pillion secret list` shows their names", args[0])
		}),
	}
}
