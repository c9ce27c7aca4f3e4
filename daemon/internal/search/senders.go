package search

import (
	"context"
	"errors"

	"github.com/pillion-mcp/pillion/daemon/internal/browser"
	"github.com/pillion-mcp/pillion/protocol"
)

// sender is one way of submitting the query or the filters.
type sender func(context.Context) error

func (r *run) doing(action protocol.Action) sender {
	return func(ctx context.Context) error {
		action.Reporting = r.forResults(ctx)
		return r.act(ctx, action)
	}
}

func (r *run) clicking(ref string) sender {
	return r.doing(protocol.Action{Kind: protocol.ActClick, Target: ref})
}

// pressing fails with CodeChanged if the field has lost the focus.
func (r *run) pressing(field, key string) sender {
	return r.doing(protocol.Action{Kind: protocol.ActKey, Target: field, Key: key})
}

// submitting types a text and presses Enter, also if the field has cut the text short.
func (r *run) submitting(field, text string) sender {
	return func(ctx context.Context) error {
		if err := r.doing(protocol.Action{Kind: protocol.ActType, Target: field, Text: text, Submit: true})(ctx); err != nil {
			return err
		}
		r.noteTyped()
		if r.last.Submitted || r.last.Navigated || r.tab.Dialog != nil {
			return nil
		}
		return r.pressing(field, "Enter")(ctx)
	}
}

// entering presses Enter in a field that holds a text. If the focus has moved on, it types the text again.
func (r *run) entering(field, text string) sender {
	return func(ctx context.Context) error {
		err := r.pressing(field, "Enter")(ctx)
		if protocol.CodeOf(err) == protocol.CodeChanged {
			return r.submitting(field, text)(ctx)
		}
		return err
	}
}

func (r *run) going(address string) sender {
	return func(ctx context.Context) error {
		return r.navigate(ctx, protocol.Navigation{URL: address, Reporting: r.forResults(ctx)})
	}
}

var errNoAddress = errors.New("the form is not sent by GET")

// openingForm opens the address that a field's form would open for the query.
func (r *run) openingForm(field string) sender {
	return func(ctx context.Context) error {
		query := protocol.AskFormAddress.With(protocol.FieldText{Ref: field, Text: r.Query}).InFrameOf(field)
		address, err := browser.Ask(ctx, r.tab, query)
		if err != nil {
			return err
		}
		if address == "" {
			return errNoAddress
		}
		return r.going(address)(ctx)
	}
}
