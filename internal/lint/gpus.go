package lint

import (
	"cmp"
	"context"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/check"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// FindingsOn is [Source.AllFindings] for a text that must serve each of some GPUs.
// A PTX file must load on each, and asm statements are checked for each in turn.
func (s *Source) FindingsOn(ctx context.Context, gpus []isa.Target, query Query, more ...*Deferred) (findings []diag.Finding, omitted int, err error) {
	switch {
	case len(gpus) == 0 || s.requireText() != nil:
		return s.AllFindings(ctx, query, more...)
	case s.language == PTX:
		return s.AllFindings(ctx, query, append(more, s.Defer(check.Unloadable(s.Modules(), gpus), query))...)
	}
	type identity struct {
		span    syntax.Span
		code    diag.Code
		message string
	}
	identify := func(f diag.Finding) identity { return identity{f.Span, f.Code, f.Message} }
	times := map[identity]int{}
	for _, gpu := range gpus {
		settings := s.config
		settings.InlineAsm.Target = gpu
		found, past, err := NewSource(s.file, s.language, settings).AllFindings(ctx, query, more...)
		if err != nil {
			return nil, 0, err
		}
		omitted = max(omitted, past)
		for _, f := range found {
			if times[identify(f)]++; times[identify(f)] == 1 {
				findings = append(findings, f)
			}
		}
	}
	// A comment that one GPU needs is in use.
	findings = slices.DeleteFunc(findings, func(f diag.Finding) bool { return f.Code == unusedIgnore && times[identify(f)] < len(gpus) })
	query.Limit = cmp.Or(query.Limit, MaxFindings)
	findings, past := query.choose(findings)
	return findings, omitted + past, nil
}
