package ide_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/ptx-lsp/ptx-lsp/internal/ide"
	"github.com/ptx-lsp/ptx-lsp/internal/testenv"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

const brokenModule = `.version 8.
.target sm_
.file 1 "a
.global .b8 s[] = {104, 105,
.visible .entry (.param .u64 , .param
{ .reg .b32 %r<, x<2>, y y;  /* é */
  .loc 1 2 3, function_name , inlined_at 1
  @! add.s32.  x1, [%r1+, {x0|;
L: L: .branchtargets L<
  call (x0, f, (x1 ;
  ret  /* gap */  .uni;
  lop3.b32 x0, x0, x1, x1, 1/0; prmt.b32 x0, x1
  ld.shared:: x1 0f3F } } {
.func (.reg f() .maxntid
p: .callprototype (
.section .debug_str { a: .b8 300, .b64 L-
@@DWARF .byte
/* open`

func TestEveryOffsetOfABrokenFile(t *testing.T) {
	doc := open(brokenModule)
	inspectWhole(t, doc)
	for offset := range len(brokenModule) + 1 {
		inspectAt(t, doc, offset)
	}
}

// Each text is typed from its start, with the cursor at the end.
func TestEveryPrefix(t *testing.T) {
	for _, text := range append(markerTexts(t), brokenModule) {
		for length := range len(text) + 1 {
			doc := open(text[:length])
			inspectWhole(t, doc)
			inspectAt(t, doc, length)
		}
	}
}

func TestRandomEdits(t *testing.T) {
	texts := markerTexts(t)
	testenv.Property(t, func(t *rapid.T) {
		text := rapid.SampledFrom(texts).Draw(t, "text")
		for range 4 {
			start, end, inserted := testenv.Edit(t, text)
			text = text[:start] + inserted + text[end:]
			doc := open(text)
			inspectWhole(t, doc)
			for offset := max(0, start-8); offset <= min(start+len(inserted)+8, len(text)); offset++ {
				inspectAt(t, doc, offset)
			}
		}
	})
}

type reporter interface {
	Context() context.Context
	Fatalf(format string, args ...any)
}

func holds(outer, inner syntax.Span) bool {
	return outer.Start <= inner.Start && inner.Start <= inner.End && inner.End <= outer.End
}

// inspectAt asks everything about one offset, and checks what editors rely on in the answers.
func inspectAt(t reporter, doc ide.Document, offset int) {
	file, ctx := doc.Index.File(), t.Context()
	require := func(ok bool, feature string, answer any) {
		if !ok {
			t.Fatalf("%s gives %+v at\n%s‸%s", feature, answer, file.Text()[:offset], file.Text()[offset:])
		}
	}
	hover, ok := doc.Hover(offset)
	require(!ok || hover.Span.Contains(offset) && utf8.ValidString(hover.Text.Markdown) && !strings.Contains(hover.Text.Plain, "%!"), "Hover", hover)
	list := doc.Complete(offset)
	require(len(list.Items) == 0 || list.Span.Contains(offset) && !strings.ContainsAny(file.Slice(list.Span), " \r\n"), "Complete", list.Span)
	help, ok := doc.Signatures(offset)
	require(!ok || help.ActiveSignature < len(help.Signatures), "Signatures", help)
	selections := doc.Selections(offset)
	require(len(selections) > 0 && selections[0].Contains(offset), "Selections", selections)
	function, ok := doc.FunctionAt(offset)
	require(!ok || holds(function.Whole, function.NameSpan), "FunctionAt", function)
	_, origin, ok := doc.SourceAt(offset)
	require(!ok || origin.Contains(offset), "SourceAt", origin)
	_, err := doc.Callers(ctx, offset)
	require(err == nil, "Callers", err)
	_, err = doc.Callees(ctx, offset)
	require(err == nil, "Callees", err)

	link, ok := doc.Definition(offset)
	require(!ok || link.Origin.Contains(offset) && holds(link.Whole, link.Name), "Definition", link)
	references, _ := doc.References(ctx, offset)
	require(ok == slices.ContainsFunc(references, func(r ide.Reference) bool { return r.Span == link.Origin }), "References", references)
	highlights, _ := doc.Highlights(ctx, offset)
	require(len(highlights) == len(references), "Highlights", highlights)
	edits, err := doc.Rename(ctx, offset, "fresh_")
	require(err != nil || len(edits) == len(references), "Rename", edits)
}

func inspectWhole(t reporter, doc ide.Document) {
	ctx, text := t.Context(), doc.Index.File().Text()
	whole := syntax.Span{End: len(text)}
	require := func(ok bool, answer any) {
		if !ok {
			t.Fatalf("got %#v for\n%s", answer, text)
		}
	}
	tokens, _ := doc.Tokens(ctx, whole)
	end := uint32(0)
	for _, token := range tokens {
		require(end <= token.Start && token.Length > 0, token)
		end = token.Start + token.Length
		require(!strings.ContainsFunc(text[token.Start:end], func(r rune) bool { return r <= ' ' || r > '~' }), token)
	}
	outline, _ := doc.Outline(ctx)
	for _, entry := range outline {
		require(entry.Display != "" && holds(entry.Whole, entry.NameSpan), entry)
		for _, child := range entry.Children {
			require(child.Display != "" && holds(entry.Whole, child.Whole) && holds(child.Whole, child.NameSpan), entry)
		}
	}
	folds, _ := doc.Folds(ctx)
	for _, fold := range folds {
		require(holds(whole, fold.Span), fold)
	}
	hints, _ := doc.Hints(ctx, whole, ide.HintKinds{FloatValues: true, DemangledNames: true, SourcePositions: true})
	for _, hint := range hints {
		require(whole.Contains(hint.Offset) && utf8.ValidString(hint.Label), hint)
	}
}
