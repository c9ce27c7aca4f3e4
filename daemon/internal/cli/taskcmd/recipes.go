package taskcmd

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pillion-mcp/pillion/daemon/internal/cli/command"
	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/task/pageview"
	"github.com/pillion-mcp/pillion/daemon/internal/task/recipe"
	"github.com/pillion-mcp/pillion/daemon/internal/task/thirdparty"
	"github.com/pillion-mcp/pillion/internal/files"
	"github.com/pillion-mcp/pillion/internal/printable"
)

func recipesCommand() *cobra.Command {
	cmd := command.New("recipes", "List, show and check the recipes for tasks", cobra.NoArgs, listRecipes)
	cmd.AddCommand(
		command.New("list", "List the recipes", cobra.NoArgs, listRecipes),
		command.New("show NAME", "Print a recipe, which you can copy and edit", cobra.ExactArgs(1), showRecipe),
		checkRecipeCommand(), recipeDemoCommand())
	return cmd
}

func listRecipes(c *command.Context) error {
	entries, err := recipe.List(c.Home.Recipes())
	if err != nil {
		return err
	}
	table := command.NewTable()
	for _, entry := range entries {
		loaded, err := entry.Load()
		about := render.Clip(cmp.Or(loaded.Description, loaded.Goal), 70) + " (" + entry.Source + ")"
		if err != nil {
			about = "cannot be used: " + err.Error()
		}
		table.Row(entry.Name, about)
	}
	fmt.Fprintf(table, "\nPut your own in %s, as NAME.toml.\n", printable.Line(c.Home.Recipes()))
	return table.Flush()
}

func showRecipe(c *command.Context) error {
	entry, err := recipe.FindNameOrPath(c.Home.Recipes(), c.Args[0])
	if err != nil {
		return err
	}
	text, err := entry.Text()
	fmt.Print(printable.Text(string(text)))
	return err
}

type recipeCheck struct {
	snapshot, url, title, expect string
	set                          []string
}

func checkRecipeCommand() *cobra.Command {
	var check recipeCheck
	cmd := command.New("check RECIPE [SNAPSHOT]", "Test a recipe against a saved snapshot, with no browser", cobra.RangeArgs(1, 2), func(c *command.Context) error {
		if len(c.Args) == 2 {
			check.snapshot = c.Args[1]
		}
		entry, err := recipe.FindNameOrPath(c.Home.Recipes(), c.Args[0])
		if err != nil {
			return err
		}
		return check.run(entry)
	})
	cmd.Example = "  pillion call browser_snapshot > page.txt\n  pillion recipes check netflix page.txt --expect checkpoint"
	cmd.Flags().StringVar(&check.snapshot, "snapshot", "", "the saved snapshot")
	cmd.Flags().StringVar(&check.url, "url", "", "the page's address, if the snapshot lacks it")
	cmd.Flags().StringVar(&check.title, "title", "", "the page's title, if the snapshot lacks it")
	cmd.Flags().StringVar(&check.expect, "expect", "", "fail unless the page is this: success, failure, checkpoint or none")
	addSetFlag(cmd, &check.set)
	return cmd
}

func (c recipeCheck) run(entry recipe.Entry) error {
	if c.expect != "" && (c.snapshot == "" || !slices.Contains([]string{"success", "failure", "checkpoint", "none"}, c.expect)) {
		return errors.New("--expect takes success, failure, checkpoint or none, and needs a snapshot")
	}
	plan, err := entry.Load()
	if err != nil {
		return err
	}
	fmt.Printf("%s is a valid recipe, with %s, %s and %s.\n", printable.Line(plan.Name), render.Count(len(plan.Checkpoints), "checkpoint"),
		render.Count(len(plan.Success), "success condition"), render.Count(len(plan.Failure), "failure condition"))
	if c.snapshot == "" {
		return nil
	}
	variables, err := command.ParseSettings(c.set)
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
	found := reportOnPage(plan, page.Subject())
	if c.expect != "" && !slices.Contains(found, c.expect) {
		return fmt.Errorf("expected %s, but found %s", c.expect, strings.Join(found, " and "))
	}
	return nil
}

func (c recipeCheck) readPage() (pageview.Page, error) {
	text, err := files.ReadText(c.snapshot)
	if err != nil {
		return pageview.Page{}, err
	}
	page := thirdparty.Parse(string(text))
	if len(page.Nodes) == 0 && page.URL == "" {
		return page, fmt.Errorf("%s holds no snapshot; save one with `pillion call browser_snapshot > FILE`", c.snapshot)
	}
	page.URL, page.Title = cmp.Or(c.url, page.URL), cmp.Or(c.title, page.Title)
	return page, nil
}

// reportOnPage prints what the recipe makes of a page, and returns that in the words of --expect.
func reportOnPage(plan recipe.Recipe, page config.Subject) (found []string) {
	command.PrintLine("Page: %s, titled %s", cmp.Or(page.URL, "address unknown (pass --url)"), render.Quote(page.Title))
	held := plan.Held(page)
	for _, name := range held {
		command.PrintLine("Checkpoint: %s", render.Quote(name))
	}
	if len(held) > 0 {
		found = append(found, "checkpoint")
	} else {
		command.PrintLine("No control on this page is a checkpoint.")
	}
	switch verdict := plan.Judge(page); {
	case !verdict.Passed():
		command.PrintLine("A claim of success would be refused: %s.", verdict)
		if len(verdict.Failed) > 0 {
			found = append(found, "failure")
		}
	case len(plan.Success) == 0:
		command.PrintLine("A claim of success would not be verified: the recipe has no success conditions.")
	default:
		command.PrintLine("A claim of success would count.")
		found = append(found, "success")
	}
	if len(found) == 0 {
		return []string{"none"}
	}
	return found
}
