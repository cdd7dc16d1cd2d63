package ide

import (
	"context"
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A Fold is a span that an editor may collapse to its first line.
type Fold struct {
	Span syntax.Span
	Kind FoldKind
}

// A FoldKind says what a [Fold] holds. Earlier kinds matter more.
type FoldKind uint8

// The kinds of folds.
const (
	BodyFold      FoldKind = iota // a function or section, from its header to its "}"
	CommentFold                   // a block comment, or a run of lines with only comments
	StatementFold                 // a prototype or an initial value
	BlockFold                     // braces within a body
)

// Folds returns the folds, by their starts. Some may lie on a single line.
func (d Document) Folds(ctx context.Context) ([]Fold, error) {
	return gather(ctx, d.file(), d.whole(), func(chunk syntax.Chunk) (folds []Fold) {
		end := chunk.Span().Start
		for s := chunk.First(); s.Exists(); s = s.Next() {
			folds = appendCommentFolds(folds, chunk, syntax.Span{Start: end, End: s.Span().Start})
			if fold, ok := d.foldAt(s); ok {
				folds = append(folds, fold)
			}
			end = s.Span().End
		}
		return appendCommentFolds(folds, chunk, syntax.Span{Start: end, End: chunk.Span().End})
	})
}

func (d Document) foldAt(statement syntax.Node) (Fold, bool) {
	switch kind := statement.Kind(); {
	case statement.HasBody() || statement.Keyword() == ".section":
		return Fold{d.Index.ScopeAt(statement.Span().Start).Span(), BodyFold}, true
	case kind == syntax.BlockOpen:
		scope := d.Index.ScopeAt(statement.Span().Start)
		return Fold{scope.Span(), BlockFold}, scope.Kind() == index.BlockScope && scope.Brace().Span() == statement.Span()
	default:
		return Fold{statement.Span(), StatementFold}, (kind == syntax.Function || kind == syntax.Variable) && strings.Contains(statement.Text(), "\n")
	}
}

// appendCommentFolds reads a gap between statements.
func appendCommentFolds(folds []Fold, chunk syntax.Chunk, gap syntax.Span) []Fold {
	base := chunk.Span().Start
	text := chunk.Text()[gap.Start-base : gap.End-base]
	if !strings.Contains(text, "/") {
		return folds
	}
	var runs []Fold
	end, inRun := 0, false
	for comment := range syntax.Tokens(text) {
		breaks := strings.Count(text[end:comment.Span.Start], "\n")
		ownLine := breaks > 0 || end == 0 && gap.Start == base
		isLine := strings.HasPrefix(comment.Text, "//")
		if inRun && isLine && breaks == 1 {
			runs[len(runs)-1].Span.End = gap.Start + comment.Span.End
		} else {
			runs = append(runs, Fold{syntax.Span{Start: gap.Start + comment.Span.Start, End: gap.Start + comment.Span.End}, CommentFold})
		}
		end, inRun = comment.Span.End, isLine && ownLine
	}
	return append(folds, slices.DeleteFunc(runs, func(run Fold) bool {
		return !strings.Contains(text[run.Span.Start-gap.Start:run.Span.End-gap.Start], "\n")
	})...)
}
