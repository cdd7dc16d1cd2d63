package check_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/check"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/testenv"
)

// The rows of modules.tsv are: the verdict of ptxas, where the text stands, version, target, text.
func TestModuleVerdicts(t *testing.T) {
	const kernel = ".global .u32 g; .global .u32 ga[4]; .func f0(){ret;}\n.entry k(){\n" +
		".reg .pred p; .reg .b32 r,%%r<8>; .reg .b64 d; .reg .f32 f; .reg .v4 .b32 v;\n%s\nret;\n}"
	for row := range strings.Lines(testenv.Read(t, "../../testdata/modules.tsv")) {
		fields := strings.Split(strings.TrimRight(row, "\r\n"), "\t")
		verdict, place, version, target, text := fields[0], fields[1], fields[2], fields[3], strings.ReplaceAll(fields[4], `\n`, "\n")
		if place == "body" {
			text = fmt.Sprintf(kernel, text)
		}
		if place != "file" && version >= "2.3" {
			text = ".address_size 64\n" + text
		}
		if place != "file" {
			text = fmt.Sprintf(".version %s\n.target %s\n%s", version, target, text)
		}
		if errors := moduleErrors(text + "\n"); (len(errors) > 0) != (verdict == "reject") {
			t.Errorf("%sgot %v", row, errors)
		}
	}
}

func moduleErrors(text string) []diag.Finding {
	errors, _ := run(text).Findings(check.Query{Level: func(_ diag.Code, severity diag.Severity, _ int) diag.Severity {
		if severity != diag.Error {
			return 0
		}
		return severity
	}})
	return errors
}

const moduleHeader = ".version 8.6\n.target sm_90a\n.address_size 64\n"

func inKernel(body string) string { return moduleHeader + ".entry k()\n{\n" + body + "\n}\n" }

// Each text has one mistake, whose token is between « and ». Every fix must leave no error.
func TestOneMistakeInAModule(t *testing.T) {
	for marked, message := range map[string]string{
		"«»": "starts with .version and .target",
		"«add».s32 %r1, %r2, %r3;\nL: @%p1 bra M;\n.loc 1 2 3\n{ ret; }\n.reg .b32 x;\n.entry k() {}":      "starts with .version and .target",
		"// A comment\r\n«.entry» k() { ret; }":                                                            "starts with .version and .target",
		"«.target» sm_90\n.address_size 64":                                                                "starts with .version",
		"«.version 8.0»\n.address_size 64":                                                                 ".target must follow",
		"«.versoin» 8.0\n.target sm_80\n.address_size 64":                                                  "did you mean .version?",
		".version 8.0\n«.targt» sm_80\n.address_size 64":                                                   "did you mean .target?",
		".target sm_80\n«.version» 8.0\n":                                                                  "must be the first",
		"«\uFEFF»" + moduleHeader:                                                                          "byte order mark",
		".version 8.0\n.target «sm80»\n.address_size 64":                                                   "did you mean sm_80?",
		".version «7.9»\n.target sm_80\n.address_size 64":                                                  "no PTX 7.9",
		moduleHeader + "«.visibel» .entry k() { ret; }":                                                    "did you mean .visible?",
		moduleHeader + ".visible .entyr k«(».param .u32 n)\n{\n.reg .b32 r;\nld.param.u32 r, [n];\n}":      `found "("`,
		moduleHeader + ".entry k();\n«{»\nret;\n}":                                                         "makes it a prototype",
		moduleHeader + ".entry k()\n{\nret«;»\n.global .u32 g;\n.entry j() { st.u32 [g], 1; }":             `missing "}"`,
		moduleHeader + "«ret»;\nexit;":                                                                     "belong in the body",
		inKernel("\tbra L;\n\t«{»\n\t.reg .b32 x;\nL:\n\tret;"):                                            "never closed",
		inKernel(".reg .b32 x;\n«}»\nmov.u32 x, 1;"):                                                       "closes nothing",
		inKernel("«.rge» .b32 x;\nmov.u32 x, 1;"):                                                          "did you mean .reg?",
		inKernel(".reg «.i32» x;\nmov.u32 x, 1;"):                                                          "no type .i32",
		inKernel(".reg .b32 %r<4«>»\nmov.u32 %r1, 1;"):                                                     `missing ";"`,
		inKernel(".reg .b32 %r<4>;\nmov.u32 «%r7», 1;"):                                                    "ends at %r3",
		inKernel(".reg .b32 x;\nmov.u32 x, «%tdi».x;"):                                                     "did you mean %tid?",
		inKernel("mov.f32 «%f3», 1.0;"):                                                                    "not declared",
		inKernel("«/*» ret;"):                                                                              "never closed",
		inKernel(strings.Repeat("{", 999) + "«{»" + strings.Repeat("{", 5000)):                             "nested",
		inKernel(strings.Repeat("{", 999) + "«{»" + strings.Repeat("{", 5000) + strings.Repeat("}", 6000)): "nested",
		inKernel(".reg .b32 a «b», %r<2>;\nadd.u32 a, b, %r1;"):                                            `expected ","`,
		moduleHeader + ".entry k() «)»\n.maxntid 1\n{ ret; }":                                              `expected "{"`,
		inKernel(".reg .b32 x;\nmov.u32«x», 1;"):                                                           "a space is missing",
		inKernel(".reg .b32 x;\nmov.u32 x, «threadIdx».x;"):                                                "did you mean %tid?",
		inKernel(".reg .b32 x;\n«MOV».U32 x, 1;"):                                                          "did you mean mov?",
		inKernel(".reg .b64 a, b;\nld.u64 a, [a+«b»];"):                                                    "compute the sum",
		inKernel(".reg .b64 a, b;\nld.u64 a, [a-«b»];"):                                                    "compute the sum",
		moduleHeader + ".entry «2d_kernel»() { ret; }":                                                     "cannot start with a digit",
		inKernel(".reg .b32 «3x»;"):                                                                        "cannot start with a digit",
		inKernel(".reg .b64 d<4>;\nld.v2.b64 {«d0..d1»}, [d3];"):                                           "name each one",
		inKernel(".reg .b32 %d<5>;\nld.shared.v4.b32 {%d0, «%d1, ..., %d3»}, [%d4];"):                      "name each one",
		inKernel(".reg .b32 tid_x;\nL: mad.lo.u32 tid_x, «%ctaid.x», %tid.x, %tid.x;"):                     "copy it",
		inKernel("@«done» ret;"):                                                                           "not declared",
		inKernel("LOOP: bra «LOPO»;"):                                                                      "did you mean LOOP?",
		inKernel("bra «L»; { L: }"):                                                                        "inside its own braces",
		inKernel("mov.u32 «x», 1; .reg .b32 x;"):                                                           "before its use",
		inKernel(".reg .b32 x;\nmov.u32 x, «1»\nret;"):                                                     `missing ";"`,
		inKernel(".reg .b32 x;\n«ret»\nexit;"):                                                             `missing ";"`,
		inKernel(".loc 1 1 1\n.loc 1 2 3, function_name f, «inlined_at 1 1 2»"):                            "earlier .loc",
	} {
		start, end := strings.Index(marked, "«"), strings.Index(marked, "»")-len("«")
		text := strings.NewReplacer("«", "", "»", "").Replace(marked)
		errors := moduleErrors(text)
		if len(errors) != 1 || errors[0].Span.Start != start || errors[0].Span.End != end || !strings.Contains(errors[0].Message, message) {
			t.Errorf("%q: want %q, got %v", marked, message, errors)
			continue
		}
		for _, fix := range errors[0].Fixes {
			// An excerpt's statements still lack their function.
			if left := moduleErrors(diag.Apply(text, fix.Edits)); len(left) > 0 && !strings.HasPrefix(text, "add") {
				t.Errorf("%q: %q leaves %v", marked, fix.Title, left)
			}
		}
	}
}

func TestNoErrorWhereWeCannotKnow(t *testing.T) {
	for _, text := range []string{
		inKernel(".reg .b32 r;\ncall (r), _optix_get_launch_index_x, ();\ncall _rt_trace_64, (r);"),
		".version 12.0\n.target sm_300z\n.newdirective 4\n.entry k() .newhint 2 {\n.reg .b32 r;\nnewop.u32 r, %newregister;\nadd.new.u32 r, r, r;\n}",
	} {
		if errors := moduleErrors(text); len(errors) > 0 {
			t.Errorf("%q: got %v", text, errors)
		}
	}
}

func TestMissingDeclarationIsNoFlood(t *testing.T) {
	text := strings.Replace(testenv.LargeModule(100_000), ".reg .f32", "// .reg .f32", 1)
	if errors := moduleErrors(text); len(errors) != 10 {
		t.Errorf("got %d errors, want 10", len(errors))
	}
}

func TestLimitKeepsTheNearest(t *testing.T) {
	text := inKernel("bra A;\nbra B;\nbra C;\nbra D;")
	findings, omitted := run(text).Findings(check.Query{Limit: 1, Near: strings.Index(text, "C;")})
	if len(findings) != 1 || omitted != 3 || !strings.HasPrefix(findings[0].Message, "C ") {
		t.Errorf("got %v and %d omitted", findings, omitted)
	}
}

func TestInlinedAtReachesAcrossChunks(t *testing.T) {
	text := inKernel(".loc 1 2 3\n" + strings.Repeat("ret;\n", 5000) + ".loc 1 9 9, function_name f, inlined_at 1 2 3\nret;")
	r := run(text)
	before, _ := r.Findings(check.Query{})
	at := strings.Index(text, "2 3")
	after, _ := edit(r, at, at+1, "7").Findings(check.Query{})
	if len(before) != 0 || len(after) != 1 {
		t.Errorf("got %v before the edit and %v after", before, after)
	}
}

func TestCorpusHasNoError(t *testing.T) {
	for _, path := range testenv.ValidFiles(t) {
		if errors := moduleErrors(testenv.Read(t, path)); len(errors) > 0 {
			t.Errorf("%s: %v", path, errors[0])
		}
	}
}
