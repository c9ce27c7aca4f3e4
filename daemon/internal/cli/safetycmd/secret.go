package safetycmd

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/pillion-mcp/pillion/daemon/internal/cli/command"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/secrets"
	"github.com/pillion-mcp/pillion/internal/files"
)

func secretCommand() *cobra.Command {
	list := command.List("list", "List the secrets' names and sites, never their values", "There are no secrets. Store one with `pillion secret set NAME --site HOST`.",
		func(c *command.Context) ([]secrets.Entry, error) { return secrets.Open(c.Home).List() },
		func(table command.Table, entry secrets.Entry) { table.Row(entry.Name, entry.Use()) })
	return command.Group("secret", "Keep passwords and model keys in the system keyring", secretSetCommand(), list, secretDeleteCommand())
}

func secretSetCommand() *cobra.Command {
	var cmd *cobra.Command
	var site string
	var model bool
	oneName := func(_ *cobra.Command, args []string) error {
		if len(args) != 1 {
			return errors.New("give only the secret's name; its value comes from a prompt or standard input, so that it stays out of your shell's history")
		}
		return secrets.CheckName(args[0])
	}
	cmd = command.New("set NAME", "Store a secret, from a prompt or standard input", oneName, func(c *command.Context) error {
		entry, ok := secrets.NewEntry(c.Args[0], site, model)
		if !ok || entry.Site == "" && cmd.Flags().Changed("site") {
			return fmt.Errorf("%.80q is not a host; write it like --site bank.example", site)
		}
		value, err := readSecret(c, entry.Name)
		if err == nil {
			err = secrets.Open(c.Home).Put(c, entry, value)
		}
		if err == nil {
			fmt.Printf("Stored %s: %s.\n", entry.Name, entry.Use())
		}
		return err
	})
	cmd.Example = "  pillion secret set bank --site bank.example   # typed there as {{secret:bank}}\n" +
		"  pillion secret set ANTHROPIC_API_KEY          # for `pillion run`"
	cmd.Flags().StringVar(&site, "site", "", "the only host, with its subdomains, on which it may be typed")
	cmd.Flags().BoolVar(&model, "model", false, "store a model's API key, which no page and no plugin can get")
	cmd.MarkFlagsMutuallyExclusive("site", "model")
	return cmd
}

func readSecret(c *command.Context, name string) (string, error) {
	if input := int(os.Stdin.Fd()); term.IsTerminal(input) {
		return promptSecret(c, input, name)
	}
	// The store refuses a value that is too long, so read enough to be past its limit even in UTF-16.
	value, err := io.ReadAll(io.LimitReader(os.Stdin, 4*secrets.MaxBytes))
	if err == nil {
		value, err = files.Decode(value)
	}
	return strings.TrimRight(string(value), "\r\n"), err
}

// promptSecret reads without echo, and turns the echo back on if the user presses Ctrl-C.
func promptSecret(c *command.Context, terminal int, name string) (string, error) {
	before, err := term.GetState(terminal)
	if err != nil {
		return "", err
	}
	fmt.Fprintf(os.Stderr, "Value for %s (not shown): ", name)
	defer fmt.Fprintln(os.Stderr)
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
	case <-c.Done():
		return "", cmp.Or(term.Restore(terminal, before), errors.New("nothing was stored"))
	}
}

func secretDeleteCommand() *cobra.Command {
	return command.New("delete NAME", "Remove a secret from the keyring", cobra.ExactArgs(1), func(c *command.Context) error {
		store := secrets.Open(c.Home)
		for _, entry := range []secrets.Entry{
			{Namespace: secrets.Site, Name: c.Args[0]}, {Namespace: secrets.Model, Name: strings.ToUpper(c.Args[0])}, {Namespace: secrets.Pairing, Name: c.Args[0]},
		} {
			err := store.Delete(c, entry.Namespace, entry.Name)
			if err == nil {
				command.PrintLine("Deleted %s.", entry.Name)
			}
			if !errors.Is(err, secrets.ErrNotFound) {
				return err
			}
		}
		return fmt.Errorf("there is no secret named %.100q; `pillion secret list` shows their names", c.Args[0])
	})
}
