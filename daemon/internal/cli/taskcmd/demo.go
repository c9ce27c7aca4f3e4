package taskcmd

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/pillion-mcp/pillion/daemon/internal/cli/command"
	"github.com/pillion-mcp/pillion/daemon/internal/task/llm"
	"github.com/pillion-mcp/pillion/daemon/internal/task/recipe"
	"github.com/pillion-mcp/pillion/daemon/internal/task/runner"
	"github.com/pillion-mcp/pillion/internal/loopback"
	"github.com/pillion-mcp/pillion/internal/mockstream"
)

func recipeDemoCommand() *cobra.Command {
	flags := taskFlags{isolated: true}
	var variant string
	var serve, redesigned bool
	cmd := command.New("demo", "Cancel a made-up streaming service in a throwaway browser", cobra.NoArgs, func(c *command.Context) error {
		if !slices.Contains(mockstream.Variants(), mockstream.Variant(variant)) {
			return fmt.Errorf("there is no variant %.40q; choose from %v", variant, mockstream.Variants())
		}
		origin, stop, err := loopback.Serve(mockstream.New(mockstream.Variant(variant), redesigned))
		if err != nil {
			return err
		}
		defer stop()
		address := origin + "/account"
		if serve {
			fmt.Printf("Serving %s until Ctrl+C. Try:\n  pillion cancel netflix --url %[1]s\n", address)
			<-c.Done()
			return nil
		}
		plan, err := recipe.Entry{Name: "netflix", Source: recipe.BuiltIn}.Load()
		if err != nil {
			return err
		}
		plan.URL, plan.Goal = address, "Cancel the membership of Lantern, a made-up streaming service."
		job := runner.Task{Recipe: plan}
		if flags.Model == "" {
			job.Model = &llm.Model{Name: "none (a fixed script)", Start: func(string, []llm.Tool) llm.Chat { return &pilotChat{} }}
		}
		return flags.launch(c, job)
	})
	cmd.Long = "Runs the Netflix recipe on a made-up streaming service, in a throwaway browser.\n" +
		"A fixed script stands in for the model unless you pass --model, so no key is needed."
	flags.addCommon(cmd)
	cmd.Flags().StringVar(&variant, "variant", string(mockstream.RetentionOffer), fmt.Sprint("one of ", mockstream.Variants()))
	cmd.Flags().BoolVar(&redesigned, "redesigned", false, "serve the site in another layout, to try a replay on")
	cmd.Flags().BoolVar(&serve, "serve", false, "only serve the site")
	return cmd
}

// pilotChat puts the mock site's script in a model's place.
type pilotChat struct{ mockstream.Pilot }

func (p *pilotChat) Send(_ context.Context, input llm.Input) (llm.Reply, error) {
	for _, answer := range input.Answers {
		input.Text += answer.Text
	}
	move := p.Next(input.Text)
	arguments, err := json.Marshal(move.Arguments)
	return llm.Reply{Text: move.Thought, Calls: []llm.Call{{Name: move.Tool, Arguments: arguments}}}, err
}
