package routine

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/pillion-mcp/pillion/daemon/internal/safety/sites"
	"github.com/pillion-mcp/pillion/protocol"
)

// Generated is a routine's code, and the secrets that the user has yet to store for it.
type Generated struct {
	Code    string
	Secrets []Secret
	// Missing counts the steps that could not be written. The code throws at each.
	Missing int
}

// Secret is a password that a routine types as {{secret:Name}}, on Site.
type Secret struct{ Name, Site string }

// generator writes steps as plain Playwright code.
type generator struct {
	Generated
	inputs []Input
	lines  []string
	// pages maps a tab's id to its variable, and page is the variable of the step in hand.
	pages map[int]string
	page  string
	// step is the index of the step in hand, and acted is the line at which the last action before it starts.
	step, acted int
	// address is where the tab was before the step in hand.
	address string
}

// Generate writes the routine that repeats steps. The first must open a page.
func Generate(description string, steps []Step) (Generated, error) {
	g := &generator{inputs: Inputs(steps), pages: map[int]string{}}
	var hosts []string
	for index, step := range steps {
		opened, _ := step.Arguments["url"].(string)
		addresses := []string{opened, step.URL}
		for _, element := range step.Elements {
			addresses = append(addresses, element.FrameOrigin)
		}
		for _, address := range addresses {
			if page, ok := sites.ParsePage(address); ok && !page.Under(hosts...) {
				hosts = append(hosts, strings.TrimPrefix(page.Host, "www."))
			}
		}
		start := len(g.lines)
		g.step = index
		if err := g.write(step); err != nil {
			// The other steps are worth keeping, and the routine must not go past this one.
			g.lines = g.lines[:start]
			g.add("throw new Error(%s);", literal(fmt.Sprintf("Step %d (%s) is missing, because %v. Write it here.", index+1, step.Tool, err)))
			g.Missing++
		}
		g.address = step.URL
	}
	if len(hosts) == 0 || len(g.lines) == 0 {
		return Generated{}, errors.New("nothing was done on a web page, so there is nothing to repeat")
	}
	g.writeLastCheck(steps)
	g.Code = g.module(description, hosts)
	return g.Generated, nil
}

func (g *generator) module(description string, hosts []string) string {
	var site any = hosts
	if len(hosts) == 1 {
		site = hosts[0]
	}
	var parameters, names []string
	for _, input := range g.inputs {
		if value, isText := input.Text(); !isText {
			parameters = append(parameters, fmt.Sprintf("    %s: { type: 'array', items: { type: 'string' }, default: %s },\n", input.Name, literal(input.In[input.Key])))
		} else if !isSecret(value) {
			parameters = append(parameters, fmt.Sprintf("    %s: { type: 'string', default: %s },\n", input.Name, literal(value)))
		} else {
			continue
		}
		names = append(names, input.Name)
	}
	meta := fmt.Sprintf("export const meta = {\n  description: %s,\n  site: %s,\n", literal(description), literal(site))
	signature := "page"
	if len(names) > 0 {
		meta += "  parameters: {\n" + strings.Join(parameters, "") + "  },\n"
		signature += ", { " + strings.Join(names, ", ") + " }"
	}
	return fmt.Sprintf("%s};\n\nexport default async (%s) => {\n  %s\n};\n", meta, signature, strings.Join(g.lines, "\n  "))
}

func isSecret(value string) bool { return value == Masked || strings.HasPrefix(value, "{{secret:") }

func (g *generator) add(format string, args ...any) {
	g.lines = append(g.lines, fmt.Sprintf(format, args...))
}

// value is the code for in[key]: a parameter, a secret's placeholder, or else the value itself.
func (g *generator) value(in map[string]any, key string, step Step) string {
	for _, input := range g.inputs {
		if input.Step != g.step || input.Key != key || reflect.ValueOf(input.In).Pointer() != reflect.ValueOf(in).Pointer() {
			continue
		}
		value, _ := input.Text()
		if value == Masked {
			page, _ := sites.ParsePage(g.siteOf(step))
			secret := Secret{secretName(page.Host, input.Name), page.Host}
			g.Secrets, value = append(g.Secrets, secret), "{{secret:"+secret.Name+"}}"
		}
		if isSecret(value) {
			return literal(value)
		}
		return input.Name
	}
	if in[key] == nil {
		return literal("")
	}
	return literal(in[key])
}

// siteOf is where a step's typing went. The step's own address is where that led, which after a login is another site.
func (g *generator) siteOf(step Step) string {
	if len(step.Elements) > 0 && strings.HasPrefix(step.Elements[0].FrameOrigin, "http") {
		return step.Elements[0].FrameOrigin
	}
	return cmp.Or(g.address, step.URL)
}

func secretName(host, field string) string {
	return strings.Trim(strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= '0' && r <= '9' {
			return r
		}
		return '-'
	}, strings.ToLower(strings.TrimPrefix(host, "www.")+"-"+field)), "-")
}

// locator is the code that finds the step's nth element. Where it names a value that was typed earlier, such as
// a suggestion or the new row, it names the parameter.
func (g *generator) locator(step Step, n int) (string, error) {
	if n >= len(step.Elements) || step.Elements[n].Role == "" {
		return "", errors.New("nothing says which element it used")
	}
	written := cmp.Or(step.Elements[n].Locator, roleLocator(step.Elements[n]))
	return g.page + "." + rewriteLocator(written, g.page, func(text string) string {
		for _, input := range slices.Backward(g.inputs) {
			if value, isText := input.Text(); isText && value == text && input.Step < g.step && !isSecret(value) {
				return input.Name
			}
		}
		return literal(text)
	}), nil
}

// roleLocator is for a record that was made before records kept locators.
func roleLocator(element protocol.Element) string {
	if element.Role == "generic" {
		return fmt.Sprintf("getByText(%s, { exact: true })", jsonText(element.Name))
	}
	return fmt.Sprintf("getByRole(%s, { name: %s, exact: true })", jsonText(element.Role), jsonText(element.Name))
}

func (g *generator) write(step Step) (err error) {
	args, start := step.Arguments, len(g.lines)
	if g.page = "page"; len(step.Tabs) > 0 {
		if step.Tool == "browser_tabs" && args["action"] == "new" && len(g.pages) > 0 {
			g.add("const %s = await page.context().newPage();", g.newPage(step.Tabs[0]))
		}
		g.page = cmp.Or(g.pages[step.Tabs[0]], "page")
		g.pages[step.Tabs[0]] = g.page
	}
	target, _ := args["target"].(string)
	element := ""
	if target != "" && !strings.HasPrefix(target, "point:") {
		if element, err = g.locator(step, 0); err != nil {
			return err
		}
	}
	switch tool := strings.TrimPrefix(step.Tool, "browser_"); {
	case tool == "navigate" && args["searchQuery"] == nil, tool == "tabs" && args["url"] != nil:
		g.add("await %s.goto(%s);", g.page, literal(args["url"]))
	case tool == "tabs" && args["action"] != "close":
	case simpleSteps[tool] != "":
		g.add("await %s.%s;", g.page, simpleSteps[tool])
	case tool == "handle_dialog":
		g.writeDialog(args)
		return nil
	case tool == "press_key" && args["times"] == nil:
		g.add("await %s.keyboard.press(%s);", g.page, literal(args["key"]))
	case tool == "fill_form":
		err = g.writeForm(step)
	case tool == "drag" && args["through"] == nil:
		err = g.writeDrag(step)
	case element == "" || !g.writeOnElement(tool, element, step):
		g.writeCall(step, element)
	}
	for _, opened := range step.Tabs[min(1, len(step.Tabs)):] {
		g.add("const %s = await %s.waitForEvent('popup');", g.newPage(opened), g.page)
	}
	if len(g.lines) > start {
		g.acted = start
	}
	return err
}

var simpleSteps = map[string]string{"navigate_back": "goBack()", "navigate_forward": "goForward()", "reload": "reload()", "close": "close()", "tabs": "close()"}

func (g *generator) newPage(tab int) string {
	g.pages[tab] = fmt.Sprint("page", len(g.pages)+1)
	return g.pages[tab]
}

// writeOnElement returns false for a step that Playwright has no method for.
func (g *generator) writeOnElement(tool, element string, step Step) bool {
	args := step.Arguments
	switch {
	case tool == "click" && args["checked"] != nil:
		g.add("await %s.setChecked(%s);", element, literal(args["checked"]))
	case tool == "click":
		method, options := "click", without(args, "target", "tab", "doubleClick")
		if args["doubleClick"] == true {
			method = "dblclick"
		}
		g.add("await %s.%s(%s);", element, method, strings.TrimSuffix(literal(options), "{}"))
	case tool == "hover", tool == "focus" && args["phase"] == nil:
		g.add("await %s.%s();", element, tool)
	case tool == "type" && args["at"] == nil && args["replace"] == nil && args["slowly"] != true:
		g.add("await %s.fill(%s);", element, g.value(args, "text", step))
		if args["submit"] == true {
			g.add("await %s.keyboard.press('Enter');", g.page)
		}
	case tool == "select_option":
		g.add("await %s.selectOption(%s);", element, g.value(args, "values", step))
	case tool == "file_upload":
		g.add("await %s.setInputFiles(%s);", element, g.value(args, "paths", step))
	default:
		return false
	}
	return true
}

// writeCall writes a step as the tool call that it was.
func (g *generator) writeCall(step Step, element string) {
	var fields []string
	for _, key := range sortedKeys(without(step.Arguments, "tab")) {
		code := g.value(step.Arguments, key, step)
		if _, isList := step.Arguments[key].([]any); isList && !strings.HasPrefix(code, "[") {
			code = "[" + code + "].flat()"
		}
		if key == "target" && element != "" {
			code = "String(" + element + ")"
		}
		fields = append(fields, propertyName(key)+": "+code)
	}
	g.add("await %s.call(%s, { %s });", g.page, literal(step.Tool), strings.Join(fields, ", "))
}

func (g *generator) writeForm(step Step) error {
	for i, field := range fieldsOf(step) {
		element, err := g.locator(step, i)
		switch {
		case err != nil:
			return err
		case isTicked(step.Elements[i]):
			isOff := slices.Contains([]string{"false", "off", "no", "unchecked", "0", ""}, strings.ToLower(fmt.Sprint(field["value"])))
			g.add("await %s.setChecked(%t);", element, !isOff)
		case slices.Contains([]string{"combobox", "listbox", "radiogroup"}, step.Elements[i].Role) && field["type"] != "textbox":
			g.add("await %s.selectOption(%s);", element, g.value(field, "value", step))
		default:
			g.add("await %s.fill(%s);", element, g.value(field, "value", step))
		}
	}
	return nil
}

func (g *generator) writeDrag(step Step) error {
	from, fromErr := g.locator(step, 0)
	to, toErr := g.locator(step, 1)
	g.add("await %s.dragTo(%s);", from, to)
	return cmp.Or(fromErr, toErr)
}

// writeDialog puts the answer before the action that opens the dialog.
func (g *generator) writeDialog(args map[string]any) {
	answer := "dismiss()"
	if args["accept"] == true {
		answer = "accept(" + strings.TrimSuffix(literal(args["promptText"]), "null") + ")"
	}
	g.lines = slices.Insert(g.lines, g.acted, fmt.Sprintf("%s.once('dialog', (dialog) => dialog.%s);", g.page, answer))
	g.acted++
}

// writeLastCheck makes the routine fail unless it ends as the run did: with the same message if the last step left the
// address as it was, and otherwise at an address of the same kind.
func (g *generator) writeLastCheck(steps []Step) {
	var values []string
	for _, input := range g.inputs {
		if value, isText := input.Text(); isText {
			values = append(values, value)
		}
	}
	last := steps[len(steps)-1]
	if _, isPage := sites.ParsePage(last.URL); !isPage {
		return
	}
	if len(g.Secrets) > 0 {
		// A form may have put the password in the address.
		last.URL, _, _ = strings.Cut(last.URL, "?")
	}
	g.add("// The job is done only if it ends as it did when it was recorded.")
	if stayed := len(steps) > 1 && steps[len(steps)-2].URL == last.URL; stayed && strings.ContainsFunc(messagePattern(last.Message, values), unicode.IsLetter) {
		g.add("await %s.getByText(%s).first().waitFor();", g.page, regExpLiteral(messagePattern(last.Message, values)))
	} else {
		g.add("await %s.waitForURL(%s, { timeout: 10000 });", g.page, regExpLiteral(EndingPattern(last.URL, values)))
	}
	g.add("return %s.url();", g.page)
}

func without(values map[string]any, keys ...string) map[string]any {
	kept := map[string]any{}
	for key, value := range values {
		if !slices.Contains(keys, key) {
			kept[key] = value
		}
	}
	return kept
}
