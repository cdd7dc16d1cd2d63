package hazard

import (
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// advice is the run of a rule about speed. It spares unoptimised builds, and
// the compiler's own routines, which the author cannot change.
func advice(run func(*pass)) func(*pass) {
	return func(p *pass) {
		if !p.IsDebugBuild() && (p.IsKernel || !strings.HasPrefix(p.Source.Name(), "__")) {
			run(p)
		}
	}
}

func (p *pass) advise(code diag.Code, span syntax.Span, format string, args ...any) *diag.Finding {
	return p.report(diag.Info, code, span, format, args...)
}

// mayBeRare reports whether an instruction runs only for some floats, as the slow paths of sinf and its like do.
func mayBeRare(p *pass, at ir.InstrID) bool {
	return slices.ContainsFunc(p.Conditions(at), func(l ir.Literal) bool {
		writer := p.Writer(l.Def)
		return writer != ir.None && p.Action(writer) == isa.DoSetp && !p.Opcode(writer).Integer()
	})
}
