package facts

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// prover refutes a set of facts by evaluating each one under the others.
type prover struct {
	*Facts
	arrivals []Arrival
	facts    []ir.Literal
	tested   int // the fact that is being evaluated, and so may not be used
}

// MaxProofDepth is how many definitions deep a question about a value is followed.
const MaxProofDepth = 8

const maxFacts = 64

// chosen looks through the phis and guarded writes whose outcome the path decides.
func (p *prover) chosen(def ir.DefID, depth int) (ir.DefID, bool) {
	for ; depth < MaxProofDepth; depth++ {
		switch d := &p.Defs[def]; d.Kind {
		case ir.ByInstruction:
			return def, true
		case ir.ByGuarded:
			runs := p.operandValue(p.Guard(ir.InstrID(d.Site)), depth+1)
			if !runs.Is(false) {
				return def, runs.OK || d.Link == ir.Undefined
			}
			def = d.Link
		case ir.ByPhi:
			i := slices.IndexFunc(p.arrivals, func(a Arrival) bool { return a.Block == ir.BlockID(d.Site) })
			if i < 0 {
				return def, false
			}
			def = p.Arguments(def)[p.arrivals[i].Edge]
		default:
			return def, false
		}
	}
	return def, false
}

// assume adds a literal, and those that follow from it through logic.
func (p *prover) assume(l ir.Literal, depth int) {
	p.tested = ir.None
	def, written := p.chosen(l.Def, depth)
	if l.Def = def; def == ir.Undefined || len(p.facts) == maxFacts || slices.Contains(p.facts, l) {
		return
	}
	if p.facts = append(p.facts, l); !written || depth == MaxProofDepth {
		return
	}
	at := p.Writer(def)
	op := p.Opcode(at)
	assumeSource := func(slot uint8, holds bool) {
		if source, ok := ir.LiteralOf(p.Operand(at, slot)); ok {
			p.assume(ir.Literal{Def: source.Def, Holds: source.Holds == holds}, depth+1)
		}
	}
	switch {
	case op.Computes == isa.DoMov, op.Computes == isa.DoNot:
		assumeSource(1, l.Holds == (op.Computes == isa.DoMov))
	case op.Computes == isa.DoAnd && l.Holds, op.Computes == isa.DoOr && !l.Holds:
		assumeSource(1, l.Holds)
		assumeSource(2, l.Holds)
	case op.Combine == isa.DoAnd && l.Holds, op.Combine == isa.DoOr && !l.Holds:
		assumeSource(3, l.Holds)
	}
}

func (p *prover) operandValue(o *ir.Operand, depth int) Known {
	if n, ok := p.ConstantOf(o); ok {
		return KnownAs(n)
	}
	if o.Kind != ir.RegisterOperand || o.Is(ir.Partial) {
		return Known{}
	}
	result := p.constant(o.Def, depth).NegatedIf(o.Is(ir.Negated))
	result.N += int64(o.Offset)
	return result
}

// constant returns the value that the facts and arrivals give a definition.
func (p *prover) constant(def ir.DefID, depth int) Known {
	if depth >= MaxProofDepth || !p.Spend(2+len(p.facts)/4) {
		return Known{}
	}
	def, written := p.chosen(def, depth)
	if v := p.ValueOfDef(def); v.IsConstant() {
		return KnownAs(v.Offset)
	}
	for i, fact := range p.facts {
		if fact.Def == def && i != p.tested {
			return KnownAs(1).NegatedIf(!fact.Holds)
		}
	}
	if !written || p.Opcode(p.Writer(def)).Computes == isa.NoAction || p.Destination(def).Is(ir.Partial) {
		return Known{}
	}
	at := p.Writer(def)
	op := p.Opcode(at)
	sources := [3]Known{KnownAs(0), KnownAs(0), KnownAs(0)}
	for i := range op.NumSources() {
		sources[i] = p.operandValue(p.Operand(at, uint8(i+1)), depth+1)
	}
	inverted := p.Destination(def).Is(ir.Second)
	if inverted && op.Combine != isa.NoAction {
		return Known{}
	}
	result := p.fold(op, sources[0], sources[1], sources[2])
	if !result.OK && op.Computes == isa.DoSetp && sources[2].OK {
		if holds := p.decide(p.comparisonAt(at)); holds.OK {
			// An "and" with false and an "or" with true were settled by the third source alone.
			result = holds.NegatedIf(op.Combine == isa.DoXor && sources[2].Is(true))
		}
	}
	return result.NegatedIf(inverted)
}
