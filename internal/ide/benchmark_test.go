package ide_test

import (
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/ide"
	"github.com/ptx-lsp/ptx-lsp/internal/testenv"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// BenchmarkFeatures asks about a register in the middle of one function of 10 MB.
func BenchmarkFeatures(b *testing.B) {
	text := testenv.LargeModule(10 << 20)
	doc, ctx, whole := open(text), b.Context(), syntax.Span{End: len(text)}
	cursor := len(text)/2 + strings.Index(text[len(text)/2:], "%r") + len("%r")
	for _, feature := range []struct {
		name string
		ask  func() any
	}{
		{"Hover", func() any { hover, _ := doc.Hover(cursor); return hover }},
		{"Definition", func() any { link, _ := doc.Definition(cursor); return link }},
		{"Complete", func() any { return doc.Complete(cursor) }},
		{"Signatures", func() any { help, _ := doc.Signatures(cursor); return help }},
		{"Highlights", func() any { return errorOf(doc.Highlights(ctx, cursor)) }},
		{"References", func() any { return errorOf(doc.References(ctx, cursor)) }},
		{"Rename", func() any { return errorOf(doc.Rename(ctx, cursor, "x")) }},
		{"Outline", func() any { return errorOf(doc.Outline(ctx)) }},
		{"Folds", func() any { return errorOf(doc.Folds(ctx)) }},
		{"Tokens", func() any { return errorOf(doc.Tokens(ctx, whole)) }},
		{"Hints", func() any { return errorOf(doc.Hints(ctx, whole, ide.HintKinds{FloatValues: true})) }},
	} {
		b.Run(feature.name, func(b *testing.B) {
			for b.Loop() {
				feature.ask()
			}
		})
	}
}
