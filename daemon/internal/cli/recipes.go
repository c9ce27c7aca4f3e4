package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/task/recipe"
	"github.com/pillion-mcp/pillion/daemon/internal/task/thirdparty"
	"github.com/pillion-mcp/pillion/internal/files"
	"github.com/pillion-mcp/pillion/internal/printable"
)

func recipesCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "recipes", Short: "List, show and check the recipes for tasks", Args: cobra.NoArgs, RunE: inHome(listRecipes)}
	cmd.AddCommand(
		&cobra.Command{Use: "list", Short: "List the recipes", Args: cobra.NoArgs, RunE: inHome(listRecipes)},
		&cobra.Command{Use: "show NAME", Short: "Print a recipe, to start your own from", Args: cobra.ExactArgs(1), RunE: inHome(showRecipe)},
		checkRecipeCommand(), recipeDemoCommand())
	return cmd
}

func listRecipes(cmd *cobra.Command, _ []string, home config.Home) error {
	entries, err := recipe.List(home.Recipes())
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	for _, entry := range entries {
		loaded, err := entry.Load()
		about := render.Clip(cmp.Or(loaded.Description, loaded.Goal), 70) + " (" + entry.Source + ")"
		if err != nil {
			about = "cannot be used: " + err.Error()
		}
		fmt.Fprintf(table, "%s\t%s\n", printable.Line(entry.Name), printable.Line(about))
	}
	fmt.Fprintf(table, "\nPut your own in %s, as NAME.toml.\n", printable.Line(home.Recipes()))
	return table.Flush()
}

func showRecipe(cmd *cobra.Command, args []string, home config.Home) error {
	entry, err := recipe.FindNameOrPath(home.Recipes(), args[0])
	if err != nil {
		return err
	}
	text, err := entry.Text()
	fmt.Fprint(cmd.OutOrStdout(), printable.Text(string(text)))
	return err
}

type recipeCheck struct {
	snapshot, url, title, expect string
	set                          []string
}

func checkRecipeCommand() *cobra.Command {
	var check recipeCheck
	cmd := &cobra.Command{
		Use:     "check RECIPE [SNAPSHOT]",
		Short:   "Test a recipe against a saved snapshot, with no browser",
		Example: "  pillion call browser_snapshot > page.txt\n  pillion recipes check netflix page.txt --expect checkpoint",
		Args:    cobra.RangeArgs(1, 2),
		RunE: inHome(func(cmd *cobra.Command, args []string, home config.Home) error {
			if len(args) == 2 {
				check.snapshot = args[1]
			}
			entry, err := recipe.FindNameOrPath(home.Recipes(), args[0])
			if err != nil {
				return err
			}
			return check.run(cmd.OutOrStdout(), entry)
		}),
	}
	cmd.Flags().StringVar(&check.snapshot, "snapshot", "", "the saved snapshot")
	cmd.Flags().StringVar(&check.url, "url", "", "the page's address, if the snapshot lacks it")
	cmd.Flags().StringVar(&check.title, "title", "", "the page's title, if the snapshot lacks it")
	cmd.Flags().StringVar(&check.expect, "expect", "", "fail unless the page is this: success, failure, checkpoint or none")
	addSetFlag(cmd, &check.set)
	return cmd
}

func (c recipeCheck) run(out io.Writer, entry recipe.Entry) error {
	if c.expect != "" && (c.snapshot == "" || !slices.Contains([]string{"success", "failure", "checkpoint", "none"}, c.expect)) {
		return errors.New("--expect takes success, failure, checkpoint or none, and needs a snapshot")
	}
	plan, err := entry.Load()
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "%s is a valid recipe, with %s, %s and %s.\n", printable.Line(plan.Name), render.Count(len(plan.Checkpoints), "checkpoint"),
		render.Count(len(plan.Success), "success condition"), render.Count(len(plan.Failure), "failure condition"))
	if c.snapshot == "" {
		return nil
	}
	variables, err := parseVariables(c.set)
	if err != nil {
		return err
	}
	if plan, err = plan.Fill(variables); err != nil {
		return err
	}
	page, err := c.readPage()
	if err != nil {
		return err
	}
	found := reportOnPage(out, plan, page.Subject())
	if c.expect != "" && !slices.Contains(found, c.expect) {
		return fmt.Errorf("expected %s, but found %s", c.expect, strings.Join(found, " and "))
	}
	return nil
}

func (c recipeCheck) readPage() (thirdparty.Page, error) {
	text, err := files.ReadText(c.snapshot)
	if err != nil {
		return thirdparty.Page{}, err
	}
	page := thirdparty.Parse(string(text))
	if len(page.Nodes) == 0 && page.URL == "" {
		return page, fmt.Errorf("%s holds no snapshot; save one with `pillion call browser_snapshot > FILE`", c.snapshot)
	}
	page.URL, page.Title = cmp.Or(c.url, page.URL), cmp.Or(c.title, page.Title)
	return page, nil
}

// reportOnPage prints what the recipe makes of a page, and returns that in the words of --expect.
func reportOnPage(out io.Writer, plan recipe.Recipe, page config.Subject) (found []string) {
	say := func(format string, args ...any) { fmt.Fprintln(out, printable.Line(fmt.Sprintf(format, args...))) }
	say("Page: %s, titled %s", cmp.Or(page.URL, "address unknown (pass --url)"), render.Quote(page.Title))
	held := plan.Held(page)
	for _, name := range held {
		say("Checkpoint: %s", render.Quote(name))
	}
	if len(held) > 0 {
		found = append(found, "checkpoint")
	} else {
		say("No control on this page is a checkpoint.")
	}
	switch verdict := plan.Judge(page); {
	case !verdict.Passed():
		say("A claim of success would be refused: %s.", verdict)
		if len(verdict.Failed) > 0 {
			found = append(found, "failure")
		}
	case len(plan.Success) == 0:
		say("A claim of success would not be verified: the recipe has no success conditions.")
	default:
		say("A claim of success would count.")
		found = append(found, "success")
	}
	if len(found) == 0 {
		return []string{"none"}
	}
	return found
}
