package compiled

import (
	"crypto/sha256"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/compdb"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/lint"
	"github.com/ptx-lsp/ptx-lsp/internal/toolchain"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

const seedSource = `__device__ void meet() { asm volatile("bar.sync 1;"); }
// ptx-lsp: launch --block 64 --clutser 2
__global__ void k(int *p) {
  __shared__ int tile[16];
  tile[threadIdx.x] = 1; /* a */ // b
  if (threadIdx.x < 5) meet();
}
`

const seedPTX = `.version 8.0
.target sm_80
.address_size 64
.visible .entry _Z1kPi(.param .u64 _Z1kPi_param_0)
{
	.reg .pred %p;
	.reg .b32 %r<4>;
	.shared .align 4 .b8 _ZZ1kPiE4tile[64];
	.loc 1 3 0
	.loc 1 5 3
	mov.u32 %r1, %tid.x;
	st.shared.u32 [_ZZ1kPiE4tile+64], %r1;
	.loc 1 0 3
	setp.lt.u32 %p, %r1, 5;
	.loc 1 6 24
	.loc 1 1 26, function_name $L__info_string0, inlined_at 1 6 24
	// begin inline asm
	@%p bar.sync 1;
	ret;
}
.file 1 "SOURCE"
.section .debug_str { $L__info_string0: .b8 95,90,52,109,101,101,116,118,0 }
`

// FuzzPlace lets the line info and the source disagree in any way, as #line and odd compilers do.
func FuzzPlace(f *testing.F) {
	f.Add(seedPTX, seedSource)
	f.Add(strings.Replace(seedPTX, "mov.u32", "mov.u33", 1), "\uFEFF"+strings.ReplaceAll(seedSource, "\n", "\r\n"))
	f.Add(seedPTX, "")
	path := filepath.Join(f.TempDir(), "k.cu")
	f.Fuzz(func(t *testing.T, ptx, source string) {
		if err := os.WriteFile(path, []byte(source), 0o600); err != nil {
			t.Fatal(err)
		}
		output := &toolchain.Compiled{
			PTX:    strings.Replace(ptx, "SOURCE", path, 1),
			Inputs: map[string]toolchain.Hash{path: sha256.Sum256([]byte(source))},
		}
		unit := newUnit(path, compdb.Recipe{Build: toolchain.Build{Source: path}}, output, Options{})
		query := lint.Query{NoRun: true}
		analysed, err := unit.PTX.Analyze(t.Context(), query)
		if err != nil {
			t.Fatal(err)
		}
		inPTX, _ := unit.PTX.Findings(query, analysed)
		for _, finding := range inPTX {
			tracer := unit.newTracer()
			if tracer.ignores(finding) || tracer.asmHas(finding) {
				continue
			}
			for _, file := range unit.Place([]diag.Finding{finding}) {
				requireInside(t, file)
			}
		}
		lines := MapLines(unit.PTX.Modules())
		if nearest := lines.Nearest(Line{path, 3}); nearest >= unit.PTX.File().NumLines() {
			t.Errorf("the PTX has no line %d", nearest)
		}
	})
}

func requireInside(t *testing.T, file File) {
	t.Helper()
	require := func(span syntax.Span, text *syntax.File) {
		if span.Start < 0 || span.Start > span.End || span.End > text.Len() {
			t.Fatalf("%+v lies outside a text of %d bytes, in %+v", span, text.Len(), file.Findings)
		}
	}
	for _, finding := range file.Findings {
		require(finding.Span, file.Source.File())
		for _, note := range finding.Notes {
			if note.File != nil {
				require(note.Span, note.File.Text)
			} else {
				require(note.Span, file.Source.File())
			}
		}
	}
}
