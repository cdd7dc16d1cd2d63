package hazard

import (
	"fmt"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/facts"
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

var transactionMismatchRule = rule{codes: []diag.Code{diag.TransactionMismatch}, needs: isBulkOrTensorCopy, run: checkTransactions}

// batch is what one run of code announces to an mbarrier, and copies on its account, between two waits.
type batch struct {
	barrier          facts.Access
	expects, copies  []ir.InstrID
	expected, copied int64
	open             bool
}

// checkTransactions compares the bytes of expect_tx with those of the copies. It
// judges the mbarriers of a variable only if it can account for all that they track.
func checkTransactions(p *pass) {
	if p.Has(ir.Either(ir.IsCall, mapsToPeer)) {
		return
	}
	if !p.Has(expectsBytes) {
		checkUnannouncedCopies(p)
		return
	}
	users := slices.Collect(p.Reachable(func(op *ir.Opcode) bool {
		return slices.ContainsFunc(op.References, func(r ir.Reference) bool { return r.IsMbarrier })
	}))
	slices.SortStableFunc(users, func(a, b ir.InstrID) int { return int(p.Blocks[p.BlockOf(a)].Order - p.Blocks[p.BlockOf(b)].Order) })
	var batches []*batch
	unclear := map[ir.VariableID]bool{} // 0 stands for all
	for _, at := range users {
		barrier, _ := p.FindAccess(at, facts.OnMbarrier)
		if !p.Spend(len(batches)) {
			return
		}
		switch op := p.Opcode(at); {
		case ir.WaitsOnMbarrier(op):
			for _, b := range batches {
				b.open = b.open && !maySharePlace(p, b.barrier, barrier)
			}
		case expectsBytes(op) || op.Is(isa.CountsBytes) || op.Plays(isa.MbarrierProtocol, isa.StepComplete):
			i := slices.IndexFunc(batches, func(b *batch) bool { return b.open && belongs(p, b, barrier) })
			if i < 0 {
				i, batches = len(batches), append(batches, &batch{barrier: barrier, open: true})
			}
			if !account(p, batches[i], at) {
				unclear[barrier.Address.Variable] = true
			}
		}
	}
	for _, b := range batches {
		v := b.barrier.Address.Variable
		unclear[v] = unclear[v] || len(b.expects) == 0 || len(b.copies) == 0
	}
	for _, b := range batches {
		if v := b.barrier.Address.Variable; !unclear[v] && !unclear[0] && b.expected != b.copied && !isMadeUpFor(p, b, batches) {
			reportMismatch(p, b)
		}
	}
}

// checkUnannouncedCopies is for a function with no expect_tx. Only a kernel has no caller that could have one.
func checkUnannouncedCopies(p *pass) {
	if !p.IsKernel || !p.Has(ir.Does(isa.DoMbarrierInit)) || !p.Has(ir.WaitsOnMbarrier) {
		return
	}
	for at := range p.Reachable(isBulkOrTensorCopy) {
		if barrier, ok := p.SharedAccess(at, facts.OnMbarrier); ok && p.isFirst(diag.TransactionMismatch, barrier.Address.Variable) {
			p.warn(diag.TransactionMismatch, p.addressSpan(barrier),
				"this copy signals its bytes to the mbarrier in %s, but no expect_tx announces them, so the phase completes before the data has arrived, or never", p.variableName(barrier))
		}
	}
}

func maySharePlace(p *pass, a, b facts.Access) bool {
	if p.SameBase(a.Address, b.Address) {
		return a.Meets(b)
	}
	return a.Address.Variable == b.Address.Variable || a.Address.Variable == 0 || b.Address.Variable == 0
}

// belongs reports whether an access is to the mbarrier of a batch, and runs exactly as often as its others.
func belongs(p *pass, b *batch, barrier facts.Access) bool {
	first, next := b.barrier.At, barrier.At
	if !p.SameBase(b.barrier.Address, barrier.Address) || !b.barrier.Meets(barrier) || p.LoopOf(first) != p.LoopOf(next) {
		return false
	}
	x, y := p.Conditions(first), p.Conditions(next)
	return p.Implies(x, y) && p.Implies(y, x)
}

// account adds an instruction to a batch, and reports whether its bytes are known.
func account(p *pass, b *batch, at ir.InstrID) bool {
	op := p.Opcode(at)
	if op.Is(isa.Multicast) {
		return false
	}
	if expectsBytes(op) {
		n, ok := p.ConstantOf(p.Named(at, "txCount"))
		b.expects, b.expected = append(b.expects, at), b.expected+n
		return ok
	}
	target, _ := p.FindAccess(at, facts.Writing)
	b.copies, b.copied = append(b.copies, at), b.copied+target.Bytes
	return isBulkCopy(op) && target.Sized
}

// isMadeUpFor reports whether another batch on the same mbarrier is off by the opposite amount.
func isMadeUpFor(p *pass, b *batch, batches []*batch) bool {
	return !p.Spend(len(batches)) || slices.ContainsFunc(batches, func(other *batch) bool {
		return other.copied-other.expected == b.expected-b.copied && maySharePlace(p, b.barrier, other.barrier)
	})
}

func reportMismatch(p *pass, b *batch) {
	outcome := "so the phase never completes and its waiters hang"
	if b.expected < b.copied {
		outcome = "so the phase completes before all data has arrived, or never"
	}
	at := b.expects[0]
	count := p.Named(at, "txCount")
	r := p.warn(diag.TransactionMismatch, p.OperandSpan(at, count), "the mbarrier expects %s, but the copies that signal it bring %d, %s", countBytes(b.expected), b.copied, outcome)
	for _, at := range b.copies {
		target, _ := p.FindAccess(at, facts.Writing)
		r.Note(p.OpcodeSpan(at), "this copy brings %s", countBytes(target.Bytes))
	}
	if len(b.expects) == 1 && count.Kind == ir.IntegerOperand {
		r.Fix(fmt.Sprintf("Expect %s", countBytes(b.copied)), diag.Replace(p.OperandSpan(at, count), fmt.Sprint(b.copied)))
	}
}
