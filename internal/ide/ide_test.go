package ide_test

import (
	"context"
	"errors"
	"fmt"
	"go/constant"
	"go/token"
	"go/types"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/check"
	"github.com/ptx-lsp/ptx-lsp/internal/ide"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/testenv"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

const header = ".version 8.0\n.target sm_90a\n.address_size 64\n"

// at opens a text with "‸" at the cursor.
func at(marked string) (ide.Document, int) {
	return open(strings.Replace(marked, "‸", "", 1)), strings.Index(marked, "‸")
}

func inKernel(body string) string { return header + ".entry k()\n{\n" + body + "\n}\n" }

func TestHugeRangeGivesABoundedList(t *testing.T) {
	for typed, first := range map[string]string{"%": "%r0 %r1 %r2", "%r12": "%r12 %r120 %r121", "%r1999999": "%r1999999"} {
		doc, cursor := at(inKernel(".reg .b32 %r<2000000>, %s<2000000>;\nadd.s32 " + typed + "‸"))
		list := doc.Complete(cursor)
		labels := strings.Join(each(list.Items, func(item ide.Item) string { return item.Label }), " ")
		if len(list.Items) > 100 || !list.Incomplete || !strings.HasPrefix(labels, first) || typed == "%" && !strings.Contains(labels, "%s0") {
			t.Errorf("%s gives %s, incomplete: %t", typed, labels, list.Incomplete)
		}
	}
}

func TestManyLabelsGiveABoundedListOfTheNearest(t *testing.T) {
	var body strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&body, "L%d:\n", i)
		if i == 3000 {
			body.WriteString("bra ‸\nret;\n")
		}
	}
	doc, cursor := at(inKernel(body.String()))
	list := doc.Complete(cursor)
	labels := each(list.Items, func(item ide.Item) string { return item.Label })
	if len(labels) > 100 || !list.Incomplete || !slices.Contains(labels, "L3000") || !slices.Contains(labels, "L3001") {
		t.Errorf("got %q, incomplete: %t", labels, list.Incomplete)
	}
}

func TestSnippetsMakeACorrectModule(t *testing.T) {
	text := ""
	for _, label := range []string{"module", "kernel", "function"} {
		items := open(text).Complete(len(text)).Items
		item := items[slices.IndexFunc(items, func(item ide.Item) bool { return item.Label == label })]
		text += strings.Replace(item.Insert, "name", label, 1) + "\n"
	}
	for _, label := range []string{"threadindex", "pointerparam", "loop", "mbarrierwait"} {
		doc, cursor := at(inKernel("‸"))
		items := doc.Complete(cursor).Items
		item := items[slices.IndexFunc(items, func(item ide.Item) bool { return item.Label == label })]
		text += ".entry " + label + "(.param .u64 data)\n{\n.shared .b64 barrier;\n" + item.Insert + "\n}\n"
	}
	text = strings.Replace(text, "sm_80", "sm_90", 1)
	if findings, _ := check.Run(open(text).Index, check.Options{}).Findings(check.Query{}); len(findings) > 0 {
		t.Errorf("%s\nhas %+v", text, findings)
	}
}

func TestAWordThatIsWrittenOutComesFirst(t *testing.T) {
	for marked, want := range map[string]string{".version 8.0\n.target sm_90‸": "sm_90", inKernel("add.f32‸"): ".f32", inKernel(".reg .b32 r; mov.u32 r, %tid‸.y;"): "%tid.y"} {
		doc, cursor := at(marked)
		if got := doc.Complete(cursor).Items[0].Label; got != want {
			t.Errorf("%q starts with %s", marked, got)
		}
	}
}

// Go's own evaluator of constants judges the formulas.
func TestEveryTruthTableDecodesToItself(t *testing.T) {
	computes := regexp.MustCompile(`Computes (.*)\.`)
	for table := range int64(256) {
		doc, cursor := at(inKernel(fmt.Sprintf("‸lop3.b32 d, 240, 204, 170, %d;", table)))
		hover, _ := doc.Hover(cursor)
		formula := computes.FindStringSubmatch(hover.Text.Plain)[1]
		result, err := types.Eval(token.NewFileSet(), nil, 0, "255 & ("+strings.ReplaceAll(formula, "~", "^")+")")
		if err != nil {
			t.Fatalf("%#x: %s: %v", table, formula, err)
		}
		if value, _ := constant.Int64Val(result.Value); value != table {
			t.Errorf("%#x is not %s", table, formula)
		}
	}
}

func TestProseStaysText(t *testing.T) {
	for text, want := range map[string]string{
		"sm_90 has a * b < c": "sm_90 has a * b < c",
		"_x_ *y* [a](b) <i>":  `\_x\_ \*y\* \[a](b) \<i>`,
		"# `a` &amp; $(x)":    "\\# \\`a\\` \\&amp; \\$(x)",
	} {
		if got := ide.Prose(text); got.Markdown != want || got.Plain != text {
			t.Errorf("%q gives %q", text, got)
		}
	}
	doc, cursor := at(".file 1 \"‸`a`\xff\x1b.cu\"")
	if hover, _ := doc.Hover(cursor); hover.Text.Markdown != "Source file `` `a`\uFFFD .cu ``." {
		t.Errorf("got %q", hover.Text.Markdown)
	}
}

func TestEverythingIsExplained(t *testing.T) {
	topics := isa.OpNames()
	for _, directive := range isa.Directives(^isa.Place(0)) {
		topics = append(topics, directive.Name)
	}
	for _, special := range isa.SpecialRegisters() {
		topics = append(topics, special.Name)
	}
	for _, topic := range topics {
		if text, err := ide.Explain(topic); err != nil || !strings.Contains(text.Markdown, "[PTX manual](https://") {
			t.Errorf("%s: %v\n%s", topic, err, text.Markdown)
		}
	}
}

func TestLongSearchesStopWhenCancelled(t *testing.T) {
	doc, cursor := at(inKernel(".reg .b32 ‸x;"))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	whole := syntax.Span{End: cursor}
	for name, err := range map[string]error{
		"References": errorOf(doc.References(ctx, cursor)),
		"Highlights": errorOf(doc.Highlights(ctx, cursor)),
		"Rename":     errorOf(doc.Rename(ctx, cursor, "y")),
		"Outline":    errorOf(doc.Outline(ctx)),
		"Callers":    errorOf(doc.Callers(ctx, cursor)),
		"Callees":    errorOf(doc.Callees(ctx, cursor)),
		"Folds":      errorOf(doc.Folds(ctx)),
		"Tokens":     errorOf(doc.Tokens(ctx, whole)),
		"Hints":      errorOf(doc.Hints(ctx, whole, ide.HintKinds{})),
	} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func errorOf[T any](_ T, err error) error { return err }

func markerTexts(t *testing.T) []string {
	paths, _ := filepath.Glob("testdata/*.ptx") // TestMarkers reports a failure.
	return each(paths, func(path string) string {
		return regexp.MustCompile(` *//@.*`).ReplaceAllString(testenv.Read(t, path), "")
	})
}
