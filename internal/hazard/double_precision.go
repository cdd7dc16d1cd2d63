package hazard

import (
	"math"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/facts"
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

const doublePrecision diag.Code = "double-precision"

var doublePrecisionRule = rule{codes: []diag.Code{doublePrecision}, needs: narrowsDouble, run: advice(checkDoubles)}

func narrowsDouble(op *ir.Opcode) bool {
	return op.Action == isa.DoCvt && len(op.Types) == 2 && op.Types[0] == isa.F32 && op.Types[1] == isa.F64
}

func widensFloat(op *ir.Opcode) bool {
	return op.Action == isa.DoCvt && len(op.Types) == 2 && op.Types[0] == isa.F64 && op.Types[1] == isa.F32
}

var isBasicArithmetic = ir.Does(isa.DoAdd, isa.DoSub, isa.DoMul, isa.DoFma, isa.DoDiv, isa.DoNeg, isa.DoAbs, isa.DoMin, isa.DoMax, isa.DoSqrt, isa.DoRcp, isa.DoMov)

// checkDoubles reports an expression of f32 values that a constant has dragged into f64.
func checkDoubles(p *pass) {
	for at := range p.Reachable(narrowsDouble) {
		e := doubleExpression{pass: p, user: ir.None}
		if e.read(at, p.Operand(at, 1), 0) && e.widened && e.user != ir.None && !mayBeRare(p, at) && p.isFirst(doublePrecision, e.constant) {
			p.advise(doublePrecision, p.OpcodeSpan(e.user), "f32 values are widened to f64 to meet the constant %g and then narrowed again, which is slow on most GPUs; in C++, give the constant an f",
				math.Float64frombits(e.constant)).Note(p.OpcodeSpan(at), "narrowed here")
		}
	}
}

type doubleExpression struct {
	*pass
	widened  bool
	constant uint64     // the first
	user     ir.InstrID // of that constant
}

// read reports whether an operand is computed from nothing but constants and converted values.
func (e *doubleExpression) read(user ir.InstrID, o *ir.Operand, depth int) bool {
	if o.Kind == ir.FloatOperand {
		if e.user == ir.None {
			e.constant, e.user = uint64(o.Bits()), user
		}
		return true
	}
	if !o.IsRead() || o.Flags != 0 || e.Defs[o.Def].Kind != ir.ByInstruction || depth == facts.MaxProofDepth || !e.Spend(4) {
		return false
	}
	at := e.Writer(o.Def)
	op := e.Opcode(at)
	if op.Action == isa.DoCvt {
		e.widened = e.widened || widensFloat(op)
		return op.Types[len(op.Types)-1].Bits() <= 32
	}
	if op.Action != isa.DoMov {
		user = at
	}
	ok := isBasicArithmetic(op)
	for slot := range op.NumSources() {
		ok = ok && e.read(user, e.Operand(at, uint8(slot+1)), depth+1)
	}
	return ok
}
