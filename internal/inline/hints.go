package inline

import (
	"context"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/ide"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/cxx"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// HintKinds are the kinds of hints that the user wants.
type HintKinds struct {
	ide.HintKinds
	Operands bool // the C++ expression after each %0
}

// Hints returns the hints within span, in the order of the text.
func (d *Document) Hints(ctx context.Context, span syntax.Span, kinds HintKinds) ([]ide.Hint, error) {
	var hints []ide.Hint
	for _, s := range d.statements {
		if s.isSilent || !overlap(syntax.Span(s.Span), span) {
			continue
		}
		for _, v := range s.variants() {
			found, err := s.fragmentOf(v, d.options).hints(ctx, kinds)
			if err != nil {
				return nil, err
			}
			for _, hint := range found {
				if hint.Offset += s.Start; span.Contains(hint.Offset) {
					hints = append(hints, hint)
				}
			}
		}
	}
	slices.SortStableFunc(hints, func(a, b ide.Hint) int { return a.Offset - b.Offset })
	return slices.CompactFunc(hints, func(a, b ide.Hint) bool { return a.Offset == b.Offset }), nil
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
		if !kinds.Operands || r.operand == noOperand {
			continue
		}
		const longest = 24
		if expression := cxx.OneLine(f.statement.Operands[r.operand].Expression.In(f.source)); expression != "" {
			hints = append(hints, ide.Hint{Offset: r.source.End, Label: clip(expression, longest)})
		}
	}
	return hints, err
}
