package hazard

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/facts"
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

const (
	maybeUnsetRegister diag.Code = "maybe-unset-register"
	missingReturnValue diag.Code = "missing-return-value"
)

var unsetRegisterRule = rule{codes: []diag.Code{diag.UnsetRegister, maybeUnsetRegister, missingReturnValue}, run: checkUnset}

// checkUnset reports reads of registers that were not written. Compilers copy and
// compute with such registers freely when the result goes unused, so the search
// starts from the uses that matter and goes back to the read that is to blame.
func checkUnset(p *pass) {
	t := trace{pass: p, seen: map[ir.DefID]bool{}, explained: map[ir.DefID]bool{}}
	for at := range p.Reachable(ir.Any) {
		operands := p.Operands(at)
		for i := range operands {
			o := &operands[i]
			switch {
			case !o.IsRead() || !p.ValueOfDef(o.Def).Is(facts.Unset):
			case matters(p, at, o):
				t.from(at, o)
			case o.Def == ir.Undefined && computesWith(p, at, o):
				reportUnset(p, read{at, o}, ir.None)
			}
		}
	}
}

// matters reports whether the value of an operand shows outside the registers.
func matters(p *pass, at ir.InstrID, o *ir.Operand) bool {
	switch op := p.Opcode(at); {
	case o.Slot == ir.GuardSlot:
		return true
	case op.Action == isa.DoShuffle:
		return o.Slot > 1
	case op.Action == isa.DoWgmma:
		return o.Slot > 0
	case ir.IsStore(op) && o.Slot == 1:
		return !mayBePadding(p, at)
	case o.Slot == ir.ResultSlot:
		return at != p.ImpliedReturn() || !mayNotReturn(p, at-1)
	default:
		return !facts.PassesOn(op)
	}
}

// mayBePadding reports whether a store fills a part of a structure that a compiler copies whole.
func mayBePadding(p *pass, at ir.InstrID) bool {
	target := p.ValueOf(p.Operand(at, 0))
	if p.Opcode(at).Space == isa.Param && target.Variable != 0 {
		return p.Variables[target.Variable].Symbol.Dimensions() != nil
	}
	return p.Opcode(at).Space == isa.Local || target.Space == isa.Local
}

// mayNotReturn reports whether an instruction is a call with no results. Where code
// just runs on after one, the compiler may know that the callee never returns.
func mayNotReturn(p *pass, at ir.InstrID) bool {
	return at != ir.None && p.Action(at) == isa.DoCall && p.Guard(at) == nil && !p.View(at).Call().Results.Exists()
}

// mergesBits is the kind that may take nothing from some of its sources.
var mergesBits = ir.Does(isa.DoPrmt, isa.DoBfi, isa.DoShfLeft, isa.DoShfRight, isa.DoLop3, isa.DoSlct)

// computesWith reports whether an instruction's result surely depends on an operand.
func computesWith(p *pass, at ir.InstrID, o *ir.Operand) bool {
	op := p.Opcode(at)
	return op.Pure() && !o.Is(ir.Partial) && op.Computes != isa.DoMov && op.Computes != isa.DoSelp && !mergesBits(op) && op.Computes != isa.DoCvt && op.Computes != isa.DoAnd && op.Computes != isa.DoOr
}

type read struct {
	at      ir.InstrID
	operand *ir.Operand
}

func reportUnset(p *pass, blamed read, skipped ir.InstrID) {
	register := blamed.operand.Register()
	// One finding stands for all reads of a register, for all registers of a vector, and for all that one guard leaves unset.
	type place struct {
		at   ir.InstrID
		slot uint8
	}
	if !p.isFirst(diag.UnsetRegister, register) || !p.isFirst(diag.UnsetRegister, place{blamed.at, blamed.operand.Slot}) {
		return
	}
	if skipped != ir.None && !p.EndsBlock(skipped) && p.Guard(skipped) != nil && !p.isFirst(diag.UnsetRegister, skipped) {
		return
	}
	name, span := p.RegisterName(register), p.OperandSpan(blamed.at, blamed.operand)
	declared := p.RegisterSymbol(register)
	var r *diag.Finding
	switch {
	case blamed.operand.Slot == ir.ResultSlot && declared.Kind() == index.Result:
		r = p.warn(missingReturnValue, span, "%s can return here without writing %s, so its caller gets an arbitrary value", p.Source.Name(), name)
		r.Note(declared.Span(), "the return parameter")
	case skipped == ir.None:
		r = p.warn(diag.UnsetRegister, span, "%s is read before anything writes it, so it holds an arbitrary value", name)
	default:
		r = p.warn(maybeUnsetRegister, span, "%s is not written on every path to this read, and then holds an arbitrary value", name)
	}
	if r != nil {
		explainUnset(p, r, register, skipped)
	}
}

func explainUnset(p *pass, r *diag.Finding, register ir.RegisterID, skipped ir.InstrID) {
	switch {
	case skipped != ir.None && (p.EndsBlock(skipped) || p.Guard(skipped) == nil):
		r.Note(p.Statement(skipped).Span(), "one way from here has no write")
	case skipped != ir.None:
		r.Note(p.InSlot(skipped, ir.GuardSlot).Span(), "this write happens only under its guard")
	case p.Spend(len(p.Defs) / 4):
		i := slices.IndexFunc(p.Defs, func(d ir.Def) bool { return d.Register == register && d.Kind >= ir.ByInstruction && d.Kind != ir.ByPhi })
		if i >= 0 {
			r.Note(p.OperandSpan(p.Writer(ir.DefID(i)), p.Destination(ir.DefID(i))), "this write does not come before it")
		}
	}
}
