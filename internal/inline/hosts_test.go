package inline

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/ide"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/host"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/python"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/rust"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

func inHost(scan host.Scanner, marked string) (d *Document, text string, offset int) {
	before, after, _ := strings.Cut(marked, "‸")
	return Check(syntax.Parse(before+after), scan, Options{}), before + after, len(before)
}

func TestHoverInHosts(t *testing.T) {
	for _, c := range []struct {
		scan           host.Scanner
		text, on, says string
	}{
		{python.Scan, "T = 'mov.u32 $0, %lan‸eid;'\n" + mlir("T", `"=r"`), "%laneid", "warp"},
		{python.Scan, `llvm.inline_asm(t, [x + 1], "not.b32 $0, $‸1;", "=r,r")`, "$1", "\"r\"(x + 1)\n\n$1 is an input: a 32-bit register."},
		{python.Scan, mlir(`"not.b32 $0, $0;"`, `"=‸r,0"`), "=r", "$0 is read and written"},
		{python.Scan, mlir(`"not.b32 $0, $‸1;"`, "letters"), "$1", "computed at run time"},
		{python.Scan, `inline_ptx("pmevent {$r‸0};", read_only_args=[n])`, "{$r0}", "n\n\n{$r0} is an input."},
		{python.Scan, `k = "asm(\"mov.u32 %%0, %%%%lan‸eid;\" : \"=r\"(%s));" % name`, "%%%%laneid", "warp"},
		{rust.Scan, `asm!("not.b32 {‸}, {};", out(reg32) r, in(reg32) x);`, "{}", "out(reg32) r\n\n{0} is an output"},
		{rust.Scan, `const M: &str = "` + moduleHead + `.entry k() { ex‸it; }";`, "exit", "thread"},
	} {
		d, text, offset := inHost(c.scan, c.text)
		if hover, ok := d.Hover(offset); !ok || slice(text, hover.Span) != c.on || !strings.Contains(hover.Text.Plain, c.says) {
			t.Errorf("%s\ngot %q on %q", c.text, hover.Text.Plain, slice(text, hover.Span))
		}
	}
}

func TestCompleteInHosts(t *testing.T) {
	const inRust = `", out(reg32) r, w = in(reg64) w, x = in(reg32) x);`
	for _, c := range []struct {
		scan                              host.Scanner
		text, replaces, offers, withholds string
	}{
		{python.Scan, `tl.inline_asm_elementwise("‸")`, "", "add ld", ""},
		{python.Scan, mlir(`"ld.global.‸"`, `"=r,l"`), ".", ".u32 .nc", ".shared"},
		{python.Scan, mlir(`"add.u32 $0, $‸;"`, `"=r,l,r"`), "$", "$0 $2", "$1"},
		{python.Scan, mlir(`"mov.u32 $0, %la‸;"`, `"=r"`), "%la", "%laneid", "%%laneid"},
		{python.Scan, mlir(`"mov.u32 $0, %%la‸; // %d" % n`, `"=r"`), "%%la", "%%laneid", "%laneid"},
		{python.Scan, `tl.inline_asm_elementwise("{ $$top: bra ‸; }", "=r")`, "", "$$top", "$top"},
		{python.Scan, `inline_ptx(f"add.u32 {{$w0}}, ‸", write_only_types=[t], read_only_args=[a])`, "", "{{$r0}}", "{$r0}"},
		{rust.Scan, `asm!("add.u32 {0}, ‸` + inRust, "", "{0} {x}", "{w}"},
		{rust.Scan, `asm!("add.u32 {0}, {‸}` + inRust, "{}", "{0} {x}", "{w}"},
	} {
		d, text, offset := inHost(c.scan, c.text)
		completions, _ := d.Complete(offset)
		inserts := func(text string) bool {
			return slices.ContainsFunc(completions.Items, func(item ide.Item) bool { return item.Insert == text })
		}
		lacks := func(text string) bool { return !inserts(text) }
		if got := slice(text, completions.Span); got != c.replaces ||
			slices.ContainsFunc(strings.Fields(c.offers), lacks) || slices.ContainsFunc(strings.Fields(c.withholds), inserts) {
			t.Errorf("%s\nreplaces %q by %.400s", c.text, got, fmt.Sprint(completions.Items))
		}
	}
}

func TestNoAssistsOutsidePTX(t *testing.T) {
	for marked, scan := range map[string]host.Scanner{
		`llvm.inline_asm(t, [‸x], "not.b32 $0, $1;", "=r,r")`: python.Scan,
		mlir(`f"not.b32 $0, {na‸me};"`, `"=r"`):               python.Scan,
		mlir(`"v_rcp_f32 $‸0, $1"`, `"=v,v"`):                 python.Scan,
		`k = "asm(\"exit;\‸t\");"`:                            python.Scan,
		`k = 'void f‸oo() { asm("exit;"); }'`:                 python.Scan,
		`asm!("not.b32 {0}, {0};", inout(reg32) ‸x);`:         rust.Scan,
	} {
		d, _, offset := inHost(scan, marked)
		_, hovers := d.Hover(offset)
		if _, completes := d.Complete(offset); hovers || completes {
			t.Errorf("%s\nhover: %t, completion: %t", marked, hovers, completes)
		}
	}
}

var hostCases = []struct {
	scan  host.Scanner
	cases []testCase
}{
	{python.Scan, slices.Concat(pythonErrors, pythonWarnings, pythonCorrect)},
	{rust.Scan, slices.Concat(rustErrors, rustWarnings, rustCorrect)},
}

func TestHostsUnderRandomEdits(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, h := range hostCases {
		some := func() string {
			text, _ := unmark(h.cases[random.IntN(len(h.cases))].body)
			return text + "\n"
		}
		for range 60 {
			text := some() + some()
			d := Check(syntax.Parse(text), h.scan, Options{})
			for range 6 {
				donor := some()
				at, from := random.IntN(len(text)), random.IntN(len(donor))
				text = text[:at] + donor[from:min(len(donor), from+random.IntN(8))] + text[min(len(text), at+random.IntN(4)):]
				d = d.Update(syntax.Parse(text)).Finish(t.Context())
				if got, want := d.all(), Check(syntax.Parse(text), h.scan, Options{}).all(); !reflect.DeepEqual(got, want) {
					t.Fatalf("%s\nupdated: %q\nfresh: %q", text, render(text, got), render(text, want))
				}
				requireInside(t, text, d.all())
				askEverything(t, d, min(at, len(text)))
			}
		}
	}
}

func FuzzHosts(f *testing.F) {
	for i, h := range hostCases {
		for _, c := range h.cases {
			text, span := unmark(c.body)
			f.Add(uint(i), text, uint(span.Start))
		}
	}
	f.Fuzz(func(t *testing.T, language uint, text string, cursor uint) {
		d := Check(syntax.Parse(text), hostCases[language%uint(len(hostCases))].scan, Options{})
		requireInside(t, text, d.all())
		askEverything(t, d, int(cursor%uint(len(text)+1)))
		if _, err := d.Hints(t.Context(), syntax.Span{End: len(text)}, HintKinds{Operands: true}); err != nil {
			t.Fatal(err)
		}
	})
}

// BenchmarkHostKeystroke has two sizes, to show that the cost is linear.
func BenchmarkHostKeystroke(b *testing.B) {
	for _, h := range []struct {
		name     string
		scan     host.Scanner
		function string
	}{
		{"python", python.Scan, "def f%d(x):\n    y = x + 1\n    return " + mlir(`"add.u32 $0, $1, %[1]d;"`, `"=r,r"`)},
		{"rust", rust.Scan, "fn f%d(x: u32) {\n    let y = x + 1;\n    asm!(\"add.u32 {}, {}, %[1]d;\", out(reg32) r, in(reg32) y);\n}\n"},
	} {
		for _, functions := range []int{1000, 10_000} {
			var text strings.Builder
			for i := range functions {
				fmt.Fprintf(&text, h.function, i)
			}
			versions := []*syntax.File{syntax.Parse(strings.Replace(text.String(), ", 1;", ", 1 ;", 1)), syntax.Parse(text.String())}
			b.Run(fmt.Sprint(h.name, "/", functions), func(b *testing.B) {
				b.SetBytes(int64(text.Len()))
				d := Check(syntax.Parse(text.String()), h.scan, Options{})
				for i := 0; b.Loop(); i++ {
					d = d.Update(versions[i%2])
					d.all()
				}
			})
		}
	}
}
