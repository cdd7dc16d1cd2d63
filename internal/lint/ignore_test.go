package lint

import (
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ptx-lsp/ptx-lsp/internal/config"
	"github.com/ptx-lsp/ptx-lsp/internal/testenv"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// allFound lists the findings as "code:text".
func allFound(t *testing.T, s *Source) string {
	t.Helper()
	findings, _, err := s.AllFindings(t.Context(), Query{})
	if err != nil {
		t.Fatal(err)
	}
	var found []string
	for _, f := range findings {
		found = append(found, string(f.Code)+":"+s.file.Slice(f.Span))
	}
	return strings.Join(found, " ")
}

func TestIgnoreCommentsAreCheckedThemselves(t *testing.T) {
	const unset = "nanosleep.u32 %r1; "
	for statements, want := range map[string]string{
		unset + "// ptx-lsp: ignore unset-register as any well-known delay will do": "",
		unset + "// ptx-lsp: ignore unset-regster":                                  "unset-register:%r1 bad-ignore:unset-regster",
		unset + "// ptx-lsp: ignore unset-register, shared-rase":                    "bad-ignore:shared-rase",
		unset + "// ptx-lsp: ignore everything":                                     "unset-register:%r1 bad-ignore:everything",
		unset + "// ptx-lsp: ignroe unset-register":                                 "unset-register:%r1 bad-ignore:ignroe",
		unset + "// ptx-lsp: ignore":                                                "unset-register:%r1 bad-ignore:ignore",
		unset + "// ptx-lsp: a checker":                                             "unset-register:%r1",
		unset + "// ptx-lsp: ignore unset-register, undeclared-name, ptxas":         "unused-ignore:undeclared-name",
		"bra a;\n\n/* ptx-lsp: ignore-file undeclared-name */":                      "",
		unset + "\nret;\n// ptx-lsp: ignore-file unset-register shared-race":        "unused-ignore:shared-race",
		"bra a; // ptx-lsp: ignore shared-race":                                     "undeclared-name:a",
	} {
		if got := allFound(t, ptxSource(kernelWith(statements))); got != want {
			t.Errorf("%q gives %q, want %q", statements, got, want)
		}
	}
}

func TestAnIgnoreCommentTakesAGroup(t *testing.T) {
	const slow = ".local .b8 a[32]; .reg .b32 i, at; mov.u32 i, %laneid; mov.u32 at, a; add.u32 at, at, i; st.local.u8 [at], 0; "
	for comment, want := range map[string]string{"": "local-array:[at]", "// ptx-lsp: ignore performance": "", "// ptx-lsp: ignore-file performance": ""} {
		if got := allFound(t, ptxSource(kernelWith(slow+comment))); got != want {
			t.Errorf("%q gives %q, want %q", comment, got, want)
		}
	}
}

func TestIgnoreCommentsOfHosts(t *testing.T) {
	const wrong = `asm volatile("nanoslep.u32 1;");`
	for text, want := range map[string]string{
		wrong: "unknown-opcode:nanoslep",
		"# ptx-lsp: ignore unknown-opcode\n" + wrong:                      "",
		"#define X // ptx-lsp: ignore unknown-opcode\n" + wrong:           "unknown-opcode:nanoslep",
		wrong + "\n\n// ptx-lsp: ignore-file unknown-opcode, shared-rase": "bad-ignore:shared-rase",
		"// ptx-lsp: ignore-file unknown-opcode\nint x;":                  "unused-ignore:unknown-opcode",
	} {
		if got := allFound(t, NewSource(syntax.Parse(text), CPP, config.Config{})); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestIgnoresAfterAnEditEqualAFreshReading(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"// ptx-lsp: ignore shared-race\n", "// ptx-lsp: ignore-file shared-race x", "/* ptx-lsp: ignore y */", "\n", "ret;",
		strings.Repeat("exit;\n", 400),
	})
	testenv.Property(t, func(t *rapid.T) {
		file := syntax.Parse(strings.Join(rapid.SliceOfN(pieces, 0, 30).Draw(t, "text"), ""))
		start := rapid.IntRange(0, file.Len()).Draw(t, "start")
		edited := file.Edit(start, min(file.Len(), start+rapid.IntRange(0, 5000).Draw(t, "length")), pieces.Draw(t, "new"))
		got, want := readIgnores(file).update(edited), readIgnores(edited)
		for i := range want.mistakes { // A mistake has no reach.
			got.mistakes[i].reach = want.mistakes[i].reach
		}
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestOnlyWhatIsSurelyPTXIsRecognisable(t *testing.T) {
	for _, c := range []struct {
		path, text string
		want       bool
	}{
		{"a.s", "\uFEFF//\n/* by\nme */\n" + moduleStart, true},
		{"a.ptx", "\t@p add.u32 a, b, c;\n", true},
		{"a.PTX", "junk\n.visible .entry k()", true},
		{"notes.md", "# Notes\n" + moduleStart, false},
		{"Makefile", "all: k.cubin\n\tptxas k.ptx\n", false},
		{"book.ptx", "<chapter>\nadd &lt; mul;\n</chapter>", false},
	} {
		if got := Recognisable(c.path, c.text, PTX); got != c.want {
			t.Errorf("%s with %q: got %v", c.path, c.text, got)
		}
	}
}
