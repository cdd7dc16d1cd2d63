package hazard

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/check"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/testenv"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A file in testdata/*.cases holds the bodies of kernels, each after a line
//
//	== what it shows | target | directives of the kernel
//
// A line that starts with "-" is only in the wrong twin, and one with "+" only in
// the right one. The wrong twin must draw the warnings that "// want CODE" marks
// and no other; the right one none. Lines before "--" go before the kernel.
// In performance.cases the same holds of infos.
type hazardCase struct{ name, target, wrong, right string }

const kernelTemplate = `.version 9.2
.target %s
.address_size 64
%s.visible .entry k(.param .u64 buffer, .param .u32 count) %s
{
.reg .pred p, q, u, more;
.reg .b32 t, n, i, x, y, z, a, b, r<8>;
.reg .b64 g, d, e;
.reg .f32 f<8>;
.shared .align 128 .b8 s[4096];
.shared .align 8 .b64 bars[2];
ld.param.u64 g, [buffer];
cvta.to.global.u64 g, g;
ld.param.u32 n, [count];
mov.u32 t, %%tid.x;
%sret;
}
`

func readCases(t testing.TB) []hazardCase {
	paths, _ := filepath.Glob("testdata/*.cases")
	var cases []hazardCase
	for _, path := range paths {
		for _, section := range strings.Split("\n"+strings.ReplaceAll(testenv.Read(t, path), "\r\n", "\n"), "\n== ")[1:] {
			title, body, _ := strings.Cut(section, "\n")
			fields := append(strings.Split(title, " | "), "", "")
			if fields[1] == "" {
				fields[1] = "sm_90a"
			}
			twin := func(dropped, kept string) string {
				var before, text string
				for line := range strings.Lines(body + "\n") {
					if line == "--\n" {
						before, text = text, ""
					} else if !strings.HasPrefix(line, dropped) {
						text += strings.TrimPrefix(line, kept)
					}
				}
				return fmt.Sprintf(kernelTemplate, fields[1], before, fields[2], text)
			}
			cases = append(cases, hazardCase{filepath.Base(path) + "/" + fields[0], fields[1], twin("+", "-"), twin("-", "+")})
		}
	}
	if len(cases) == 0 {
		t.Fatal("no cases")
	}
	return cases
}

func findingsOf(t testing.TB, text string, severity diag.Severity) []diag.Finding {
	t.Helper()
	findings, err := Findings(t.Context(), index.Build(syntax.Parse(text)))
	if err != nil {
		t.Fatal(err)
	}
	return slices.DeleteFunc(findings, func(f diag.Finding) bool { return f.Severity != severity })
}

func lineAt(text string, offset int) string {
	line, _, _ := strings.Cut(text[strings.LastIndexByte(text[:offset], '\n')+1:], "\n")
	return line
}

func errorsOf(text string) []diag.Finding {
	findings, _ := check.Run(index.Build(syntax.Parse(text)), check.Options{}).Findings(check.Query{})
	return slices.DeleteFunc(findings, func(f diag.Finding) bool { return f.Severity != diag.Error })
}

func TestHazards(t *testing.T) {
	for _, c := range readCases(t) {
		t.Run(c.name, func(t *testing.T) {
			if errors := append(errorsOf(c.wrong), errorsOf(c.right)...); len(errors) > 0 {
				t.Fatalf("the case is not valid PTX: %s", errors[0].Message)
			}
			severity := diag.Warning
			if strings.HasPrefix(c.name, "performance") {
				severity = diag.Info
			}
			for _, f := range findingsOf(t, c.right, severity) {
				t.Errorf("the right twin draws %s at %q: %s", f.Code, lineAt(c.right, f.Span.Start), f.Message)
			}
			warnings := findingsOf(t, c.wrong, severity)
			if wanted := strings.Count(c.wrong, "// want "); len(warnings) != wanted {
				t.Errorf("got %d warnings, want %d", len(warnings), wanted)
			}
			for _, f := range warnings {
				if line := lineAt(c.wrong, f.Span.Start); !strings.HasSuffix(line, "// want "+string(f.Code)) {
					t.Errorf("unwanted %s at %q: %s", f.Code, line, f.Message)
				}
				for _, fix := range f.Fixes {
					if fix.Certain {
						t.Errorf("%q changes what the program does, so it must not be applied unasked", fix.Title)
					}
					fixed := diag.Apply(c.wrong, fix.Edits)
					if len(errorsOf(fixed)) > 0 || len(findingsOf(t, fixed, diag.Warning)) >= len(warnings) {
						t.Errorf("%q does not mend it", fix.Title)
					}
				}
			}
		})
	}
}

func TestPtxasAcceptsEveryWrongTwin(t *testing.T) {
	ptxas, path := testenv.Program(t, "ptxas"), filepath.Join(t.TempDir(), "case.ptx")
	for _, c := range readCases(t) {
		if err := os.WriteFile(path, []byte(c.wrong), 0o644); err != nil {
			t.Fatal(err)
		}
		target, _, _ := strings.Cut(strings.Replace(c.target, "sm_", "compute_", 1), ",")
		if strings.HasPrefix(target, "compute_6") {
			target = "compute_75"
		}
		if output, err := exec.CommandContext(t.Context(), ptxas, "-arch", target, "-o", os.DevNull, path).CombinedOutput(); err != nil {
			t.Errorf("%s: %s", c.name, output)
		}
	}
}

func TestSlipsInAGemm(t *testing.T) {
	gemm := strings.ReplaceAll(testenv.Read(t, "testdata/gemm-tile.ptx"), "\r\n", "\n")
	if findings := append(findingsOf(t, gemm, diag.Warning), findingsOf(t, gemm, diag.Hint)...); len(findings) > 0 {
		t.Errorf("the file as it stands draws %v", findings)
	}
	for _, slip := range []struct {
		old, new string
		code     diag.Code
		at       string
	}{
		{"[full], 2560", "[full], 2048", diag.TransactionMismatch, "2048"},
		{"Bs[512]", "Bs[256]", diag.OutOfBounds, "[Bs]"},
		{"[Bs], [b]", "[Bs+16], [b]", diag.OutOfBounds, "[Bs+16]"},
		{"mov.u32 k, 0;", "", diag.UnsetRegister, "k"},
		{"[d+32]", "[d+36]", diag.MisalignedAccess, "[d+36]"},
		{"[d], {", "[d+4], {", diag.MisalignedAccess, "[d+4]"},
		{"shared::cta;\n    bar.sync 0;", "shared::cta;", diag.UnsynchronizedMbarrier, "[full]"},
		{"wgmma.fence.sync.aligned;", "", missingWgmmaFence, "wgmma.mma_async.sync.aligned.m64n16k16.f32.f16.f16"},
		{"wgmma.wait_group.sync.aligned 0;", "", diag.MissingWait, "acc0"},
		{"wgmma.commit_group.sync.aligned;", "", diag.MissingWait, "acc0"},
		{"wait_group.sync.aligned 0", "wait_group.sync.aligned 1", diag.MissingWait, "acc0"},
		{"mbarrier.try_wait.parity.shared::cta.b64 ready, [full], phase;", "mov.pred ready, 1;", diag.MissingWait, "wgmma.mma_async.sync.aligned.m64n16k16.f32.f16.f16"},
		{"db, keep,", "db, 1,", diag.UnsetRegister, "acc0"},
		{"setp.ne.u32 keep", "setp.eq.u32 keep", diag.UnsetRegister, "acc0"},
	} {
		text := strings.Replace(gemm, slip.old, slip.new, 1)
		got := findingsOf(t, text, diag.Warning)
		if len(got) != 1 || got[0].Code != slip.code || text[got[0].Span.Start:got[0].Span.End] != slip.at {
			t.Errorf("%q for %q draws %v, want %s at %s", slip.new, slip.old, got, slip.code, slip.at)
		}
	}
}
