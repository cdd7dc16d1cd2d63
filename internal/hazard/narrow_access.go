package hazard

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/facts"
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

const narrowAccess diag.Code = "narrow-access"

var narrowAccessRule = rule{codes: []diag.Code{narrowAccess}, needs: isNarrowAccess, run: advice(checkNarrowAccesses)}

const widestVector = 16

func isNarrowAccess(op *ir.Opcode) bool {
	return (op.Action == isa.DoLoad || op.Action == isa.DoStore) && op.Space == isa.Global && op.Vector <= 1 && op.Ordering == isa.Weak
}

func mayTouchGlobal(op *ir.Opcode) bool {
	return op.Effects.Has(isa.Load|isa.Store|isa.Barrier|isa.Call) && (op.Space == isa.Global || op.Space == isa.Generic)
}

// checkNarrowAccesses reports neighbouring accesses to global memory that could be one vector.
func checkNarrowAccesses(p *pass) {
	var run []facts.Access
	for at := range p.Reachable(mayTouchGlobal) {
		op := p.Opcode(at)
		// Nothing may move across an access in the other direction, which could be to the same bytes.
		if len(run) > 0 && (p.BlockOf(at) != p.BlockOf(run[0].At) || op.Action != p.Action(run[0].At)) {
			checkRun(p, run)
			run = run[:0]
		}
		if isNarrowAccess(op) {
			if a := p.Access(at, &op.References[0]); a.Address.Term > facts.NoTerm && a.Address.Is(facts.Varies) {
				run = append(run, a)
			}
		}
	}
	checkRun(p, run)
}

func checkRun(p *pass, run []facts.Access) {
	slices.SortFunc(run, func(a, b facts.Access) int {
		return cmp.Or(cmp.Compare(a.Address.Variable, b.Address.Variable), cmp.Compare(a.Address.Term, b.Address.Term), cmp.Compare(a.Address.Offset, b.Address.Offset))
	})
	for i, first := range run {
		for _, length := range []int{4, 2} {
			if i+length <= len(run) && formVector(p, run[i:i+length]) && reportNarrow(p, first, length) {
				break
			}
		}
	}
}

// formVector reports whether accesses differ in nothing but their offsets, and those are the ones of a vector.
func formVector(p *pass, parts []facts.Access) bool {
	first := parts[0]
	if width := first.Bytes * int64(len(parts)); width > widestVector || first.Address.Offset%width != 0 {
		return false
	}
	for i, a := range parts {
		if p.Opcode(a.At) != p.Opcode(first.At) || a.Address.Variable != first.Address.Variable || a.Address.Term != first.Address.Term ||
			a.Address.Offset != first.Address.Offset+int64(i)*first.Bytes || !sharesGuard(p, first.At, a.At) || !sharesGuard(p, a.At, first.At) {
			return false
		}
	}
	return true
}

// reportNarrow reports whether the vector is aligned where its buffer is. Each buffer draws one finding for each direction.
func reportNarrow(p *pass, first facts.Access, length int) bool {
	width := first.Bytes * int64(length)
	walk := alignmentWalk{pass: p, zeros: bits.TrailingZeros64(uint64(width)), buffer: first.Address.Variable}
	if !walk.isAligned(first.Address.Term, 0) {
		return false
	}
	type subject struct {
		buffer ir.VariableID
		stores bool
	}
	// ptxas joins loads whose alignment it knows. It leaves stores apart.
	joined := first.Reads && int(p.BaseZeros(first.Address)) >= walk.zeros
	if !joined && !mayBeRare(p, first.At) && p.isFirst(narrowAccess, subject{walk.buffer, first.Writes}) {
		p.advise(narrowAccess, p.OpcodeSpan(first.At), "%d accesses from here cover %s in a row, so one %s.v%d would do if the buffer is aligned to %d",
			length, countBytes(width), p.Opcode(first.At).Name, length, width)
	}
	return true
}

// An alignmentWalk finds out whether a term is made of multiples of 1<<zeros, and at most one pointer argument.
type alignmentWalk struct {
	*pass
	zeros  int
	buffer ir.VariableID // or the parameter that points to it
	phis   []ir.DefID
}

func (w *alignmentWalk) isAligned(term ir.DefID, depth int) bool {
	if term < facts.NoTerm || depth == 2*facts.MaxProofDepth || !w.Spend(4) {
		return false
	}
	if term == facts.NoTerm || slices.Contains(w.phis, term) {
		return true
	}
	switch w.Defs[term].Kind {
	case ir.ByPhi:
		w.phis = append(w.phis, term)
		return !slices.ContainsFunc(w.Arguments(term), func(def ir.DefID) bool {
			argument := w.ValueOfDef(def)
			return bits.TrailingZeros64(uint64(argument.Offset-w.ValueOfDef(term).Offset)) < w.zeros || !w.isAligned(argument.Term, depth+1)
		})
	case ir.ByInstruction:
		return w.isAlignedResult(term, depth)
	default:
		return false
	}
}

func (w *alignmentWalk) isAlignedResult(term ir.DefID, depth int) bool {
	at := w.Writer(term)
	source := func(slot uint8) facts.Value { return w.ValueOf(w.Operand(at, slot)) }
	switch op := w.Opcode(at); {
	case op.Computes == isa.DoAdd:
		return w.isAligned(source(1).Term, depth+1) && w.isAligned(source(2).Term, depth+1)
	case (op.Computes == isa.DoMadLo || op.Computes == isa.DoMadWide) && source(2).IsConstant():
		return int(source(1).Zeros)+bits.TrailingZeros64(uint64(source(2).Offset)) >= w.zeros && w.isAligned(source(3).Term, depth+1)
	case ir.IsLoad(op) && op.Space == isa.Param && op.References[0].Size == 8 && (w.buffer == 0 || w.buffer == source(1).Variable):
		w.buffer = source(1).Variable
		return true
	default:
		return int(w.ValueOfDef(term).Zeros) >= w.zeros
	}
}
