package inline

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/ide"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// at checks a function body that has ‸ at the cursor.
func at(body string) (d *Document, text string, offset int) {
	before, after, _ := strings.Cut(inFunction(body), "‸")
	return checkCPP(before+after, Options{}), before + after, len(before)
}

func slice(text string, span syntax.Span) string { return text[span.Start:span.End] }

func TestHover(t *testing.T) {
	for _, c := range []struct{ body, on, says string }{
		{`asm("\n\t" "wgmma.fe‸nce.sync.aligned;");`, "wgmma.fence", "sm_90a"},
		{`asm("mov.u32 %0, %%lan‸eid;" : "=r"(r));`, "%%laneid", "warp"},
		{`asm("mov.b32 %0, 0f3F8‸00000;" : "=r"(r));`, "0f3F800000", "1"},
		{`asm("{ .reg .pred q; @‸q exit; }");`, "q", ".reg .pred q"},
		{`asm("{ top: bra t‸op; }");`, "top", "Label."},
		{`asm("not.b32 %0, %‸1;" : "=r"(r) : "r"(x /* why */ + 1));`, "%1", "\"r\"(x + 1)\n\n%1 is an input: a 32-bit register."},
		{`asm("shl.b32 %0, %0, %1‸;" : "+r"(r) : "n"(N));`, "%1", "an integer constant"},
		{`asm("not.b32 %0, %0;" : "+&‸r"(r));`, `"+&r"`, "%0 is read and written: a 32-bit register that no input shares."},
		{"asm(\n#if A\n\"exit;\"\n#else\n\"tr‸ap;\"\n#endif\n);", "trap", "trap"},
	} {
		d, text, offset := at(c.body)
		if hover, ok := d.Hover(offset); !ok || slice(text, hover.Span) != c.on || !strings.Contains(hover.Text.Plain, c.says) {
			t.Errorf("%s\ngot %q on %q", c.body, hover.Text.Plain, slice(text, hover.Span))
		}
	}
}

func TestNothingOutsideTheStrings(t *testing.T) {
	for _, body := range []string{
		`ad‸d(x); asm("exit;");`, `a‸sm("exit;");`, `asm("exit;"); ‸`, `asm("not.b32 %0, %0;" : "+r"(‸r));`,
		`asm("exit;" /* ad‸d */ "exit;");`, `asm("v_mov_b32 %0, ‸%0" : "+v"(r));`, `printf("add.u‸32");`,
	} {
		d, _, offset := at(body)
		_, hovers := d.Hover(offset)
		_, completes := d.Complete(offset)
		_, helps := d.Signatures(offset)
		_, leads := d.Definition(offset)
		highlights, _ := d.Highlights(t.Context(), offset)
		if hovers || completes || helps || leads || highlights != nil {
			t.Errorf("%s gets an answer", body)
		}
	}
}

func TestComplete(t *testing.T) {
	const operands = ` : "=r"(r), "=l"(w) : "r"(x), "n"(N));`
	for _, c := range []struct{ body, replaces, offers, withholds string }{
		{`asm("‸");`, "", "add ld", ""},
		{`asm("ad‸");`, "ad", "add", ""},
		{`asm("exit;\n\tmb‸`, "mb", "mbarrier", ""},
		{`asm("ld.global.‸" ::: "memory");`, ".", ".u32 .nc", ".shared"},
		{`asm("add.u32 ‸"` + operands, "", "%0", "%1 %2 %3 $asm"},
		{`asm("add.u32 %0, %‸;"` + operands, "%", "%0 %2 %3", "%1"},
		{`asm("add.u32 %0, %3‸, 1;"` + operands, "%3", "%0 %2 %3", "%1"},
		{`asm("cp.async.wait_group %‸"` + operands, "%", "%3", "%0 %2"},
		{`asm("mov.u32 %0, %%la‸;"` + operands, "%%la", "%%laneid", "%laneid"},
		{`asm("mov.u32 %0, %la‸;"` + operands, "%la", "%%laneid", ""},
		{`asm("{ .reg .b32 t; mov.u32 t, %la‸; }");`, "%la", "%laneid", "%%laneid"},
		{`asm("{ .reg .b32 total;"); asm("not.b32 total, total;" "not.b32 total, to‸; }");`, "to", "total", ""},
		{`asm("call ‸");`, "", "", "$asm"},
	} {
		d, text, offset := at(c.body)
		completions, _ := d.Complete(offset)
		var labels []string
		for _, item := range completions.Items {
			labels = append(labels, item.Label)
		}
		isOffered := func(label string) bool { return slices.Contains(labels, label) }
		isMissing := func(label string) bool { return !isOffered(label) }
		if got := slice(text, completions.Span); got != c.replaces || !completions.Span.Contains(offset) ||
			slices.ContainsFunc(strings.Fields(c.offers), isMissing) || slices.ContainsFunc(strings.Fields(c.withholds), isOffered) {
			t.Errorf("%s\nreplaces %q by %.300q", c.body, got, strings.Join(labels, " "))
		}
	}
}

func TestSignatures(t *testing.T) {
	d, _, offset := at(`asm("mad.lo.u32 %0, " "%1, ‸" : "=r"(r) : "n"(N));`)
	if help, ok := d.Signatures(offset); !ok || help.ActiveParameter != 2 || !strings.HasPrefix(help.Signatures[0].Label, "mad.lo.u32") {
		t.Errorf("got %+v", help)
	}
}

func TestDefinition(t *testing.T) {
	for _, body := range []string{
		`asm("not.b32 %0, %‸1;" : "=r"(r) : "r"(«x + 1»));`,
		`asm("shl.b32 %0, %0, %‸[by];" : "+r"(r) : [by] "n"(«N»));`,
		`asm("{\n\t.reg .b32 «%%t»;\n\t" "mov.b32 %0, %%‸t; }" : "=r"(r));`,
		`asm("{ bra e‸nd; «end»: }");`,
		`asm("{ .reg .b32 «t»<4>;"); r = 1; asm("mov.b32 t‸2, 1; }");`,
	} {
		_, want := unmark(strings.Replace(inFunction(body), "‸", "", 1))
		d, text, offset := at(strings.NewReplacer("«", "", "»", "").Replace(body))
		if link, ok := d.Definition(offset); !ok || link.Name != want || !link.Origin.Contains(offset) {
			t.Errorf("%s\nleads to %q", body, slice(text, link.Name))
		}
	}
}

func TestHighlights(t *testing.T) {
	for body, want := range map[string]string{
		`asm("add.u32 %‸0, %0, %1;" : "+r"(r) : "r"(x));`:           `%0:2 %0:1 "+r"(r):0 `,
		`asm("shl.b32 %0, %1, %1;" : "=r"(r) : "‸n"(N));`:           `%1:0 %1:0 "n"(N):0 `,
		`asm("{ .reg .b32 t; mov.b32 t, 1;\n" "not.b32 t, ‸t; }");`: `t:0 t:2 t:2 t:1 `,
	} {
		d, text, offset := at(body)
		highlights, err := d.Highlights(t.Context(), offset)
		got := ""
		for _, h := range highlights {
			got += fmt.Sprintf("%s:%d ", slice(text, h.Span), h.Access)
		}
		if got != want || err != nil {
			t.Errorf("%s\ngot %s, %v", body, got, err)
		}
	}
}

func TestInlayHints(t *testing.T) {
	d, text, _ := at("asm(\"add.f32 %0, %1, \"\n#if A\n\"0f3F800000;\"\n#else\n\"%1;\"\n#endif\n: \"=f\"(a) : \"f\"(v[0]));")
	for kinds, want := range map[HintKinds]string{
		{Operands: true}: "%0=a %1=v[0] %1=v[0] ",
		{HintKinds: ide.HintKinds{FloatValues: true}}: "00== 1.0 ",
	} {
		hints, err := d.Hints(t.Context(), syntax.Span{End: len(text)}, kinds)
		got := ""
		for _, hint := range hints {
			got += text[hint.Offset-2:hint.Offset] + "=" + hint.Label + " "
		}
		if got != want || err != nil {
			t.Errorf("%+v: got %q, %v", kinds, got, err)
		}
	}
}

// askEverything requires that each answer lies in the text and shows nothing of our own making.
func askEverything(t *testing.T, d *Document, offset int) {
	text := ""
	for _, s := range d.sections {
		text += s.Text
	}
	t.Helper()
	hover, _ := d.Hover(offset)
	link, _ := d.Definition(offset)
	help, _ := d.Signatures(offset)
	completions, completes := d.Complete(offset)
	highlights, _ := d.Highlights(t.Context(), offset)
	spans := []syntax.Span{hover.Span, link.Origin, link.Name, link.Whole, completions.Span}
	for _, h := range highlights {
		spans = append(spans, h.Span)
	}
	isOutside := func(s syntax.Span) bool { return s.Start < 0 || s.Start > s.End || s.End > len(text) }
	shown := fmt.Sprint(hover.Text, help, completions.Items)
	if slices.ContainsFunc(spans, isOutside) || completes && !completions.Span.Contains(offset) ||
		!strings.Contains(text, "$") && (strings.Contains(shown, functionName) || strings.Contains(shown, unknownText)) {
		t.Fatalf("%s‸%s\n%v %.500s", text[:offset], text[offset:], spans, shown)
	}
}

func TestAssistsEverywhere(t *testing.T) {
	for i, text := range allCases() {
		d := checkCPP(text, Options{})
		for offset := len(functionHead) + i%11; offset <= len(text); offset += 11 {
			askEverything(t, d, offset)
		}
	}
}
