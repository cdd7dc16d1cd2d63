package hazard

import "github.com/ptx-lsp/ptx-lsp/internal/diag"

const divisionByZero diag.Code = "division-by-zero"

var divisionByZeroRule = rule{codes: []diag.Code{divisionByZero}, needs: dividesIntegers, run: checkDivisors}

// checkDivisors reports an integer div or rem whose divisor is 0 in every run. For floats that is defined.
func checkDivisors(p *pass) {
	for at := range p.Reachable(dividesIntegers) {
		divisor := p.Named(at, "b")
		if n, ok := p.ConstantOf(divisor); ok && n == 0 && p.runs(at) {
			p.warn(divisionByZero, p.OperandSpan(at, divisor), "this divisor is always 0, so the result of %s may differ from one GPU to the next", p.Opcode(at).Name)
		}
	}
}
