package hazard

import "github.com/ptx-lsp/ptx-lsp/internal/diag"

const sharedKernelParameter diag.Code = "shared-kernel-parameter"

var sharedKernelParameterRule = rule{codes: []diag.Code{sharedKernelParameter}, run: checkParameters}

// checkParameters reports a parameter of a kernel that is declared to point into shared memory.
func checkParameters(p *pass) {
	if !p.IsKernel {
		return
	}
	for v := range p.Source.Parameters() {
		if pointer, _ := v.Pointer(); pointer.Space == ".shared" {
			p.warn(sharedKernelParameter, v.Declaration.Word(pointer.Space).Word().Span(),
				"a CUDA launch cannot pass a pointer into .shared, and the driver is reported to refuse the whole module for it")
		}
	}
}
