package recipe

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
)

// Verdict is what a recipe's conditions say about a page.
type Verdict struct {
	// Unmet are the success conditions that do not hold. Failed are the failure conditions that do.
	Unmet, Failed []config.Condition
}

// Judge tests the recipe's conditions on a page.
func (r Recipe) Judge(page config.Subject) Verdict {
	return Verdict{
		Unmet:  slices.DeleteFunc(slices.Clone(r.Success), func(c config.Condition) bool { return c.Holds(page) }),
		Failed: slices.DeleteFunc(slices.Clone(r.Failure), func(c config.Condition) bool { return !c.Holds(page) }),
	}
}

// Passed is true when every success condition holds and no failure condition does.
func (v Verdict) Passed() bool { return len(v.Unmet)+len(v.Failed) == 0 }

// String names what speaks against success. A failure comes first and alone, as it says the most.
func (v Verdict) String() string {
	if len(v.Failed) > 0 {
		return "the failure condition " + Describe(v.Failed[0]) + " holds"
	}
	var unmet []string
	for _, condition := range v.Unmet {
		unmet = append(unmet, "the success condition "+Describe(condition)+" does not hold")
	}
	return strings.Join(unmet, "; ")
}

// Describe writes a condition on one line.
func Describe(c config.Condition) string {
	var keys []string
	for _, key := range [][2]string{{"element", c.Element}, {"tool", c.Tool}, {"url", c.URL}, {"title", c.Title}, {"text", c.Text}} {
		if pattern := []rune(key[1]); len(pattern) > 80 {
			keys = append(keys, fmt.Sprintf("%s = '%s…'", key[0], string(pattern[:80])))
		} else if len(pattern) > 0 {
			keys = append(keys, fmt.Sprintf("%s = '%s'", key[0], key[1]))
		}
	}
	return "{" + strings.Join(keys, ", ") + "}"
}

// Held lists the controls of a page at which a checkpoint would stop, whichever tool used them.
func (r Recipe) Held(page config.Subject) []string {
	return slices.DeleteFunc(slices.Clone(page.Element), func(name string) bool {
		page.Element = []string{name}
		return !slices.ContainsFunc(r.Checkpoints, func(c config.Condition) bool {
			c.Tool = ""
			return c != config.Condition{} && c.Holds(page)
		})
	})
}
