package recipe

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Fill replaces each {{variable}} with its given value or its default. A value stays text: it is
// escaped in the address and in patterns. {{secret:NAME}} is left for the daemon.
func (r Recipe) Fill(given map[string]string) (Recipe, error) {
	values, used, missing := map[string]string{}, map[string]bool{}, map[string]bool{}
	for _, source := range []map[string]string{r.Variables, given} {
		for name, value := range source {
			values[strings.ToLower(name)] = value
		}
	}
	placeholder := regexp.MustCompile(`\{\{\s*[\pL\pN_-]+\s*\}\}`)
	fill := func(text string, escape func(string) string) string {
		return placeholder.ReplaceAllStringFunc(text, func(found string) string {
			name := strings.ToLower(strings.TrimSpace(strings.Trim(found, "{}")))
			value, known := values[name]
			if used[name] = true; !known {
				missing[name] = true
			}
			return escape(value)
		})
	}
	verbatim := func(value string) string { return value }
	r.Goal, r.Prompt = fill(r.Goal, verbatim), fill(r.Prompt, verbatim)
	// A variable at the very start of the address stands for the address, or for its origin.
	origin := ""
	if at := placeholder.FindStringIndex(r.URL); at != nil && at[0] == 0 {
		origin, r.URL = fill(r.URL[:at[1]], verbatim), r.URL[at[1]:]
	}
	r.URL = origin + fill(r.URL, func(value string) string { return strings.ReplaceAll(url.QueryEscape(value), "+", "%20") })
	r = r.mapPatterns(func(pattern string) string { return fill(pattern, regexp.QuoteMeta) })

	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !used[strings.ToLower(name)] {
			return r, fmt.Errorf("the task has no {{%.80s}}; its variables are: %s", name, cmp.Or(strings.Join(slices.Sorted(maps.Keys(used)), ", "), "none"))
		}
	}
	if names := slices.Sorted(maps.Keys(missing)); len(names) > 0 {
		return r, fmt.Errorf("the task needs a value for {{%s}}; pass --set %s=VALUE", strings.Join(names, "}}, {{"), names[0])
	}
	return r, r.Check()
}
