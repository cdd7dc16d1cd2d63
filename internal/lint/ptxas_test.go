package lint_test

import (
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/config"
	"github.com/ptx-lsp/ptx-lsp/internal/lint"
	"github.com/ptx-lsp/ptx-lsp/internal/testenv"
	"github.com/ptx-lsp/ptx-lsp/internal/toolchain"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

func TestRemarksOnPerformanceGetALine(t *testing.T) {
	const text = `.version 8.6
.target sm_90a
.address_size 64
.extern .func elsewhere();
.entry k(.param .u64 out) .reqntid 128
{
	.reg .b64 p;
	.reg .f32 d<4>;
	ld.param.u64 p, [out];
	setmaxnreg.inc.sync.aligned.u32 232;
	wgmma.fence.sync.aligned;
	wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {d0, d1, d2, d3}, p, p, 0, 1, 1, 0, 0;
	call elsewhere;
	wgmma.commit_group.sync.aligned;
	wgmma.wait_group.sync.aligned 0;
	st.v4.f32 [p], {d0, d1, d2, d3};
}
`
	source := lint.NewSource(syntax.Parse(text), lint.PTX, config.Config{})
	assembled, _, err := source.Assemble(t.Context(), toolchain.Options{Ptxas: testenv.Program(t, "ptxas")})
	findings, _ := assembled.Findings()
	if err != nil || len(findings) != 2 {
		t.Fatalf("got %v, %v", findings, err)
	}
	for i, want := range []struct{ message, place string }{{"'setmaxnreg' ignored", "setmaxnreg.inc"}, {"serialized", "wgmma."}} {
		if place := source.File().Slice(findings[i].Span); !strings.Contains(findings[i].Message, want.message) || !strings.HasPrefix(place, want.place) {
			t.Errorf("%q lies on %q", findings[i].Message, place)
		}
	}
}
