package inline

import (
	"context"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/ide"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/host"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// HintKinds are the kinds of hints that the user wants.
type HintKinds struct {
	ide.HintKinds
	Operands bool // the host's expression after each reference
}

// Hints returns the hints within span, in the order of the text.
func (d *Document) Hints(ctx context.Context, span syntax.Span, kinds HintKinds) ([]ide.Hint, error) {
	var hints []ide.Hint
	for start, section := range d.placed {
		for _, s := range section.sites {
			if s.isSilent || !s.touches(host.Shift(span, -start)) {
				continue
			}
			found, err := s.hints(ctx, kinds, d.options)
			if err != nil {
				return nil, err
			}
			for _, hint := range found {
				if hint.Offset = start + s.inSection(syntax.Span{Start: hint.Offset, End: hint.Offset}).End; span.Contains(hint.Offset) {
					hints = append(hints, hint)
				}
			}
		}
	}
	slices.SortStableFunc(hints, func(a, b ide.Hint) int { return a.Offset - b.Offset })
	return slices.CompactFunc(hints, func(a, b ide.Hint) bool { return a.Offset == b.Offset }), nil
}

func (s *site) hints(ctx context.Context, kinds HintKinds, options Options) (hints []ide.Hint, err error) {
	for _, statement := range s.Read() {
		found, err := newFragment(statement, s.resultKey, options).hints(ctx, kinds)
		if err != nil {
			return nil, err
		}
		hints = append(hints, found...)
	}
	return hints, nil
}

func (f *fragment) hints(ctx context.Context, kinds HintKinds) ([]ide.Hint, error) {
	found, err := f.features().Hints(ctx, syntax.Span{Start: f.start, End: f.start + len(f.text)}, kinds.HintKinds)
	var hints []ide.Hint
	for _, hint := range found {
		at, ok := f.locate(syntax.Span{Start: hint.Offset, End: hint.Offset})
		if ok && !overlapsAny(syntax.Span{Start: hint.Offset - f.start - 1, End: hint.Offset - f.start}, f.holes) {
			hints = append(hints, ide.Hint{Offset: at.End, Label: hint.Label})
		}
	}
	for _, r := range f.references {
		const longest = 24
		if code := f.operand(r.Operand).Code; kinds.Operands && code != "" {
			hints = append(hints, ide.Hint{Offset: r.Source.End, Label: clip(code, longest)})
		}
	}
	return hints, err
}
