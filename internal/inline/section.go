package inline

import (
	"context"
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/host"
	"github.com/ptx-lsp/ptx-lsp/internal/parallel"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A section holds whole functions, and all that follows from them alone.
// Its offsets count from its own start, so it holds wherever it moves.
type section struct {
	host.Section
	before host.State

	sites      []*site // those that may be PTX, in order
	results    []*result
	scopes     scopes
	candidates []placedCandidate // in the order of the text
}

// A site is a result in one of the places that it holds for.
type site struct {
	*host.Site
	*result
	// isSilent says that it may be for another processor, or holds a part of an instruction.
	// Then only its braces and names count, in favour of others.
	isSilent bool
	number   int    // its place among the sites of the section
	blocks   blocks // what the sites before it in the section leave open
}

// checkSections takes over the results of the sections that are replaced. If ctx ends, fresh is of no use.
func checkSections(ctx context.Context, fresh, replaced []*section, options Options) {
	cache := resultCache{results: map[resultKey]*result{}}
	for _, s := range replaced {
		for _, r := range s.results {
			cache.results[r.resultKey] = r
		}
	}
	for _, s := range fresh {
		for i := range s.Sites {
			found := &s.Sites[i]
			s.sites = append(s.sites, &site{Site: found, result: cache.get(s, found, ""), number: i})
		}
	}
	if cache.fill(ctx, options); ctx.Err() != nil {
		return
	}

	// A site that uses the registers of an earlier one is checked again with those.
	for _, s := range fresh {
		s.joinSites()
		for _, user := range s.sites {
			if len(user.borrows) > 0 {
				user.result = cache.get(s, user.Site, s.scopes.declarationsFor(user))
			}
		}
	}
	if cache.fill(ctx, options); ctx.Err() != nil {
		return
	}
	parallel.For(len(fresh), func(i int) { fresh[i].placeCandidates() })
}

func (s *section) joinSites() {
	s.sites = slices.DeleteFunc(s.sites, func(s *site) bool { return s.verdict == foreign || s.MayBeName && s.isOneWord })
	for _, site := range s.sites {
		site.isSilent = site.verdict != ptx && !site.OnDevice
	}
	silenceSplitInstructions(s.sites)
	s.scopes = readScopes(s.sites)
}

// resultCache hands out one result for all sites that are alike.
type resultCache struct {
	results  map[resultKey]*result
	unfilled []site
}

func (c *resultCache) get(owner *section, found *host.Site, inherited string) *result {
	key := resultKey{found.Key, found.Reach, inherited}
	r := c.results[key]
	if r == nil {
		key.source = strings.Clone(key.source) // A result outlives this version of the text.
		r = &result{resultKey: key}
		c.results[key], c.unfilled = r, append(c.unfilled, site{Site: found, result: r})
	}
	owner.results = append(owner.results, r)
	return r
}

func (c *resultCache) fill(ctx context.Context, options Options) {
	parallel.For(len(c.unfilled), func(i int) {
		if ctx.Err() == nil {
			c.unfilled[i].fill(c.unfilled[i].Read(), options)
		}
	})
	c.unfilled = nil
}

// inSection converts a span of the site.
func (s *site) inSection(span syntax.Span) syntax.Span {
	if span = host.Shift(span, s.Start); s.Frame != nil {
		return s.Frame.Source(span)
	}
	return span
}

// editInSection converts an edit of the site, and fails where the frame cannot spell it.
func (s *site) editInSection(edit syntax.Edit) (syntax.Edit, bool) {
	if edit.Span = host.Shift(edit.Span, s.Start); s.Frame != nil {
		return s.Frame.Edit(edit)
	}
	return edit, true
}

// moved returns a deep copy of f in other coordinates, less the fixes that have no place there.
func moved(f diag.Finding, span func(syntax.Span) syntax.Span, edit func(syntax.Edit) (syntax.Edit, bool)) diag.Finding {
	fixes := f.Fixes
	f.Span, f.Notes, f.Fixes = span(f.Span), slices.Clone(f.Notes), nil
	for i := range f.Notes {
		f.Notes[i].Span = span(f.Notes[i].Span)
	}
	for _, fix := range fixes {
		if edits, ok := mapEdits(fix.Edits, edit); ok {
			fix.Edits = edits
			f.Fixes = append(f.Fixes, fix)
		}
	}
	return f
}

// mapEdits converts all edits or none.
func mapEdits(edits []syntax.Edit, convert func(syntax.Edit) (syntax.Edit, bool)) ([]syntax.Edit, bool) {
	mapped := make([]syntax.Edit, len(edits))
	for i, edit := range edits {
		var ok bool
		if mapped[i], ok = convert(edit); !ok {
			return nil, false
		}
	}
	return mapped, true
}
