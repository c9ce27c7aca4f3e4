package gate

import (
	"context"
	"errors"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/secrets"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/sites"
	"github.com/pillion-mcp/pillion/protocol"
)

var placeholder = text.Regexp(`\{\{\s*secret:\s*([^{}]*?)\s*\}\}`)

// fillSecrets returns the text to type, with each {{secret:NAME}} replaced, if it has any.
func (g *Gate) fillSecrets(ctx context.Context, request Request) (verdict Verdict, err error) {
	action := request.Action
	if action == nil || action.Kind == protocol.ActEvaluate {
		return verdict, nil
	}
	typing := action.Kind == protocol.ActType && request.Element != nil
	if !strings.Contains(action.Text, "{{") || !placeholder().MatchString(action.Text) {
		if typing && request.Element.Sensitive != "" {
			g.Redactor.AddTyped(request.Element.Sensitive, action.Text)
		}
		return verdict, nil
	}
	if !typing {
		return verdict, protocol.Errorf(protocol.CodeRefused, "Refused: a stored secret can be typed only into a field of the page. Use browser_handover to let the user enter it.")
	}
	verdict.Secret = true
	verdict.Text = placeholder().ReplaceAllStringFunc(action.Text, func(match string) (value string) {
		if err == nil {
			name := placeholder().FindStringSubmatch(match)[1]
			verdict.Shown += "<" + name + ">"
			value, err = g.secretFor(ctx, name, request.Element.URL)
		}
		return value
	})
	return verdict, err
}

// secretFor returns a secret, if the frame at that address is on its site.
func (g *Gate) secretFor(ctx context.Context, name, frame string) (string, error) {
	found, err := g.Secrets.Lookup(ctx, secrets.Site, name)
	p, onWeb := sites.ParsePage(frame)
	switch {
	case errors.Is(err, secrets.ErrNotFound):
		return "", protocol.Errorf(protocol.CodeNotFound, "There is no secret named %s, so nothing was typed. The user can store it with `pillion secret set NAME --site HOST`, or type it after browser_handover.", quote(name))
	case err != nil:
		return "", protocol.Errorf(protocol.CodeRefused, "Nothing was typed, because %v.", err)
	case found.Site == "":
		return "", protocol.Errorf(protocol.CodeRefused, "Refused: the secret %s is bound to no site, so it is never typed. The user can store it again with --site.", quote(name))
	case !onWeb || !p.Under(found.Site):
		return "", protocol.Errorf(protocol.CodeRefused, "Refused: the secret %s is typed only on its own site, %s, and this field is not there. A page that asks for it elsewhere may be phishing: tell the user.", quote(name), found.Site)
	case p.Scheme != "https" && !p.IsLocal():
		return "", protocol.Errorf(protocol.CodeRefused, "Refused: this page is not encrypted, so the secret %s was not typed. Open it with https.", quote(name))
	}
	return found.Value, nil
}
