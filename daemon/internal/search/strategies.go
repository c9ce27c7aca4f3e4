package search

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/browser"
	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/protocol"
)

// perStrategy bounds the candidates tried for each strategy.
const perStrategy = 2

// candidate is one way to search: a strategy, and the control or address that it uses.
type candidate struct {
	pattern
	remembered bool
	// isPlain opens the address of the box's form, and types nothing.
	isPlain bool
}

// plan waits for the page to offer something, and lists the ways to try.
func (r *run) plan(ctx context.Context) ([]candidate, error) {
	if r.Box != "" {
		if found, err := r.awaitOwnBox(ctx); found || err != nil {
			return []candidate{{pattern: pattern{Strategy: protocol.SearchBySelector}}}, err
		}
	}
	known, isKnown := r.memory.recall(siteOf(r.opened))
	began := time.Now()
	page, err := r.awaitSurvey(ctx, func(page *survey) (bool, error) {
		// A control that is used before its script or its data has loaded does nothing. A plain form needs neither.
		drawn := !r.unfinished(page) || time.Since(began) > quietWait
		if free := page.free(); len(free) > 0 {
			return drawn || free[0].Submits, nil
		}
		if len(page.boxes) > 0 || page.Wall != nil {
			// A splash screen is a dialog that goes away by itself.
			return !r.unfinished(page) || drawn && page.barrier() != nil && page.barrier().Kind != protocol.WallDialog, nil
		}
		others := len(page.Openers) > 0 || len(page.Pages) > 0 || page.Declares || page.Hinted || isKnown && known.fits(page)
		return r.Box != "" || others && drawn, nil
	})
	if refusedByPage(err) {
		return nil, failf("The page cannot be read. %v", err)
	}
	if err != nil {
		return nil, err
	}
	candidates := offered(page, r.opened)
	if isKnown && known.fits(page) {
		candidates = slices.DeleteFunc(candidates, func(w candidate) bool { return w.pattern == known })
		candidates = slices.Insert(candidates, 0, candidate{pattern: known, remembered: true})
	}
	if len(candidates) > 0 && candidates[0].Strategy == protocol.SearchByBox && r.isBusy() {
		// The box may be drawn before its script has loaded, so it gets a second chance.
		candidates = slices.Insert(candidates, 1, candidate{pattern: candidates[0].pattern})
	}
	if found, ok := page.find(known.Key); ok && r.memory.isPlain(siteOf(r.opened), r.formOf(found)) {
		candidates[0].remembered = false
		candidates = slices.Insert(candidates, 0, candidate{pattern: known, remembered: true, isPlain: true})
	}
	if wall := page.barrier(); wall != nil && (wall.Kind != protocol.WallDialog || len(candidates) == 0) {
		return nil, walled(wall)
	}
	return candidates, nil
}

// offered lists the ways that a page offers, in the order of the strategies.
func offered(page *survey, opened string) (candidates []candidate) {
	for _, found := range firstOf(page.free()) {
		candidates = append(candidates, candidate{pattern: pattern{Strategy: protocol.SearchByBox, Key: found.Key}})
	}
	for _, opener := range firstOf(page.Openers) {
		candidates = append(candidates, candidate{pattern: pattern{Strategy: protocol.SearchByOpener, Key: opener.Key}})
	}
	if page.Hinted {
		candidates = append(candidates, shortcuts(page.Shortcuts[:1])...)
	}
	if page.Declares {
		candidates = append(candidates, candidate{pattern: pattern{Strategy: protocol.SearchByAddress, Key: page.leadingKey()}})
	}
	foreign := func(address string) bool { return !sameSite(address, opened) }
	for _, address := range firstOf(slices.DeleteFunc(slices.Clone(page.Pages), foreign)) {
		candidates = append(candidates, candidate{pattern: pattern{Strategy: protocol.SearchByPage, Key: page.leadingKey(), Address: address}})
	}
	if !page.Hinted {
		candidates = append(candidates, shortcuts(page.Shortcuts)...)
	}
	return candidates
}

func shortcuts(keys []string) (candidates []candidate) {
	for _, key := range keys {
		candidates = append(candidates, candidate{pattern: pattern{Strategy: protocol.SearchByShortcut, Key: key}})
	}
	return candidates
}

func firstOf[Item any](items []Item) []Item { return items[:min(len(items), perStrategy)] }

// leadingKey is the key of the page's best box, or empty.
func (s *survey) leadingKey() string {
	if len(s.boxes) == 0 {
		return ""
	}
	return s.boxes[0].Key
}

// fits reports whether a remembered pattern applies to this page of the site. A remembered address
// must not win over a box that has never been tried, which may search another part of the site.
func (p pattern) fits(page *survey) bool {
	switch p.Strategy {
	case protocol.SearchByBox:
		_, found := page.find(p.Key)
		return found
	case protocol.SearchByOpener:
		return slices.ContainsFunc(page.Openers, func(opener protocol.SearchOpener) bool { return opener.Key == p.Key })
	case protocol.SearchByShortcut:
		return slices.Contains(page.Shortcuts, p.Key)
	case protocol.SearchByAddress, protocol.SearchByPage:
		return len(page.boxes) == 0 || page.leadingKey() == p.Key
	default:
		return false
	}
}

// try runs one way. If submitting lost the results that typing may bring, it runs the way again and only types.
func (r *run) try(ctx context.Context, w *candidate) (*response, error) {
	answer, err := r.tryOnce(ctx, w)
	first, failed := errors.AsType[*failure](err)
	if !failed || !first.startOver || timeLeft(ctx) < tryReserve {
		return answer, err
	}
	r.lost, r.moved = first, true
	defer func() { r.lost = nil }()
	answer, err = r.tryOnce(ctx, w)
	if _, failed := errors.AsType[*failure](err); failed {
		return nil, first
	}
	return answer, err
}

// tryOnce runs one way from the opened page. What the page refuses comes back as a failure.
func (r *run) tryOnce(ctx context.Context, w *candidate) (*response, error) {
	r.used, r.pending = protocol.Search{}, r.Filters
	warned := len(r.warnings)
	answer, err := r.follow(ctx, w)
	if _, failed := errors.AsType[*failure](err); err == nil || !failed && !refusedByPage(err) && protocol.CodeOf(err) != protocol.CodeDialogOpen {
		return answer, err
	}
	r.warnings = r.warnings[:warned]
	return nil, r.explain(ctx, err)
}

// explain turns an action's error into a failure, and looks for a wall that came up after the survey.
func (r *run) explain(ctx context.Context, err error) error {
	switch protocol.CodeOf(err) {
	case protocol.CodeInternal:
		return err
	case protocol.CodeDialogOpen:
		return cmp.Or(r.tab.Refresh(ctx), r.interruption(), err)
	case protocol.CodeCovered:
		if page, failed := r.survey(ctx); failed == nil && page.Wall != nil {
			return walled(page.Wall)
		}
	}
	return failf("%v", err)
}

func (r *run) follow(ctx context.Context, w *candidate) (*response, error) {
	needsPage := w.Address == ""
	if needsPage && r.moved {
		if err := r.open(ctx, r.opened, actionSettle); err != nil {
			return nil, err
		}
		r.moved = false
	}
	if w.isPlain {
		return r.usePlainForm(ctx, w.Key)
	}
	switch w.Strategy {
	case protocol.SearchBySelector:
		return r.useBox(ctx, r.ownBox)
	case protocol.SearchByOpener:
		return r.useOpener(ctx, w.Key)
	case protocol.SearchByShortcut:
		return r.useShortcut(ctx, w.Key)
	case protocol.SearchByAddress:
		return r.useDeclared(ctx, w)
	case protocol.SearchByPage:
		return r.usePage(ctx, w.Address)
	default:
		return r.useBox(ctx, r.boxByKey(w.Key))
	}
}

// useOpener clicks an icon or a fake field, and searches with the box that it reveals.
func (r *run) useOpener(ctx context.Context, key string) (*response, error) {
	before, err := r.survey(ctx)
	if err != nil {
		return nil, err
	}
	index := slices.IndexFunc(before.Openers, func(opener protocol.SearchOpener) bool { return opener.Key == key })
	if index < 0 {
		return nil, failf("The control that opens the search went away.")
	}
	opener := before.Openers[index].Element
	if err := r.act(ctx, protocol.Action{Kind: protocol.ActClick, Target: opener.Ref, Reporting: quietly(ctx, actionSettle, 0)}); err != nil {
		return nil, err
	}
	if err := r.interruption(); err != nil {
		return nil, err
	}
	untried := func(found box) bool { return !slices.Contains(r.deadBoxes, found.Element.Ref) }
	return r.useRevealed(ctx, untried, "Clicking "+Name(opener)+" showed no search box.")
}

// useShortcut presses a key that may open a search, and searches with the box that it reveals.
func (r *run) useShortcut(ctx context.Context, key string) (*response, error) {
	before, err := r.survey(ctx)
	if err != nil {
		return nil, err
	}
	if !slices.Contains(before.Shortcuts, key) {
		return nil, errNoBox
	}
	if err := r.act(ctx, protocol.Action{Kind: protocol.ActKey, Key: key, Reporting: quietly(ctx, actionSettle, 0)}); err != nil {
		return nil, err
	}
	if err := r.interruption(); err != nil {
		return nil, err
	}
	// Most pages ignore the key, so an idle one is not waited for.
	page, err := r.awaitSurvey(ctx, func(page *survey) (bool, error) { return len(page.free()) > 0 || !r.isBusy(), nil })
	if err != nil {
		return nil, err
	}
	if len(page.free()) == 0 {
		return nil, errNoBox
	}
	return r.useBox(ctx, r.boxByKey(page.free()[0].Key))
}

// usePage opens a linked search page, and searches with its box.
func (r *run) usePage(ctx context.Context, address string) (*response, error) {
	if err := r.open(ctx, address, startSettle); err != nil {
		return nil, err
	}
	if err := r.interruption(); err != nil {
		return nil, err
	}
	return r.useRevealed(ctx, func(found box) bool { return !found.AsksWhere }, "The linked search page has no search box.")
}

func (r *run) useRevealed(ctx context.Context, wanted func(box) bool, otherwise string) (*response, error) {
	page, err := r.awaitSurvey(ctx, func(page *survey) (bool, error) {
		return slices.ContainsFunc(page.free(), wanted) || page.barrier() != nil && !r.unfinished(page) || r.moved && r.status >= http.StatusBadRequest, nil
	})
	if err != nil {
		return nil, err
	}
	if index := slices.IndexFunc(page.free(), wanted); index >= 0 {
		return r.useBox(ctx, r.boxByKey(page.free()[index].Key))
	}
	if wall := page.barrier(); wall != nil {
		return nil, walled(wall)
	}
	return nil, failf("%s", otherwise)
}

// useDeclared opens the search address that the site declares, and leaves its template in the way.
func (r *run) useDeclared(ctx context.Context, w *candidate) (*response, error) {
	if w.Address == "" {
		templates, err := browser.Ask(ctx, r.tab, protocol.AskDeclaredSearch.With(protocol.NoArgs{}))
		if err != nil {
			return nil, err
		}
		index := slices.IndexFunc(templates, func(template string) bool { return sameSite(fill(template, r.Query), r.opened) })
		if index < 0 {
			return nil, failf("No search box was found, and the site declares no usable search address of its own.")
		}
		w.Address = templates[index]
	}
	page, err := r.survey(ctx)
	if err != nil {
		return nil, err
	}
	sent := r.begin(page, box{content: page.Baseline.Content})
	sent.address = fill(w.Address, r.Query)
	sent.subject = "The site's declared search address " + render.Quote(w.Address)
	return r.drive(ctx, sent, r.machineIn(stateSent, firstGrace), moveOpenAddress)
}
