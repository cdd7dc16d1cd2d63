package hazard

import (
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/facts"
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
)

const divisionInLoop diag.Code = "division-in-loop"

var divisionInLoopRule = rule{codes: []diag.Code{divisionInLoop}, needs: dividesIntegers, run: advice(checkDivisions)}

// checkDivisions reports a division in an inner loop by a value that is the same in every iteration.
func checkDivisions(p *pass) {
	isOuter := map[ir.BlockID]bool{}
	for _, id := range p.Order {
		isOuter[p.Blocks[id].OuterLoop] = true
	}
	for at := range p.Reachable(dividesIntegers) {
		loop, dividend, divisor := p.LoopOf(at), p.ValueOf(p.Operand(at, 1)), p.ValueOf(p.Operand(at, 2))
		if loop == ir.None || isOuter[loop] || divisor.Term <= facts.NoTerm || !p.Invariant(divisor.Term, loop) {
			continue
		}
		// ptxas can fold the size of a required block, and move a division that never changes out of the loop.
		if p.Launch().Required && !divisor.Is(facts.Opaque|facts.Varies) || p.Invariant(dividend.Term, loop) || mayBeRare(p, at) {
			continue
		}
		if p.isFirst(divisionInLoop, loop) && p.isFirst(divisionInLoop, divisor.Term) {
			p.advise(divisionInLoop, p.OpcodeSpan(at), "this inner loop divides by a value that is known only at run time, which takes a sequence of instructions; the divisor never changes, so a reciprocal could be computed once")
		}
	}
}
