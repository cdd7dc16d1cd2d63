package hazard

import (
	"fmt"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/facts"
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/sample"
)

var outOfBoundsRule = rule{codes: []diag.Code{diag.OutOfBounds}, run: checkAllBounds}

// checkAllBounds reports accesses that leave their variable.
func checkAllBounds(p *pass) {
	for a := range p.Accesses() {
		if !p.faulty[a.Operand] && !checkBounds(p, a) {
			p.faulty[a.Operand] = true
		}
	}
}

// checkBounds reports whether an access stays in its variable, for all we know.
func checkBounds(p *pass, a facts.Access) bool {
	v := &p.Variables[a.Address.Variable]
	if v.Size == 0 || a.Bytes == 0 || a.Limited || a.Address.Is(facts.Rounded) {
		return true
	}
	offset, who := a.Address.Offset, "this access"
	// Compilers widen a load of three elements to four, where alignment makes that safe.
	widened := ir.IsLoad(p.Opcode(a.At)) && v.Align >= a.Bytes && p.Opcode(a.At).Vector == 4 && v.Size%a.Bytes == a.Bytes/4*3
	outside := func(offset int64) bool { return offset < 0 || offset >= v.Size || offset > v.Size-a.Bytes && !widened }
	switch {
	case a.Address.IsExact():
		if !outside(offset) {
			return true
		}
	case a.Address.Is(facts.Opaque) || !p.Launch().Required:
		return true
	default:
		all := p.samples.Small().Footprint(a, sample.First, false)
		i := slices.IndexFunc(all.Touches, func(t sample.Touch) bool { return t.Sure && outside(t.Offset+all.Shift) })
		if i < 0 || p.dependsOnLaunch(a.At) {
			return true
		}
		offset, who = all.Touches[i].Offset+all.Shift, fmt.Sprintf("in thread %d, this access", all.Touches[i].Thread)
	}
	if v.IsExtern || !p.runs(a.At) {
		return true
	}
	p.warn(diag.OutOfBounds, p.addressSpan(a), "%s takes %s at offset %d of %s, which has only %s, so it reaches other data or faults",
		who, countBytes(a.Bytes), offset, p.variableName(a), countBytes(v.Size)).Note(v.Symbol.Span(), "declared here")
	return false
}
