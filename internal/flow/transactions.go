package flow

import (
	"fmt"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
)

const transactionMismatch diag.Code = "transaction-mismatch"

// batch is what one run of code announces to an mbarrier, and copies on its account, between two waits.
type batch struct {
	barrier          access
	expects, copies  []instrID
	expected, copied int64
	open             bool
}

// checkTransactions compares the bytes of expect_tx with those of the copies. It
// judges the mbarriers of a variable only if it can account for all that they track.
func (f *function) checkTransactions() {
	if f.has(call, mapToPeer) {
		return
	}
	if !f.has(barrierExpect) {
		f.checkUnannouncedCopies()
		return
	}
	users := slices.DeleteFunc(slices.Collect(f.each(allRoles)), func(at instrID) bool {
		_, ok := f.findAccess(at, onMbarrier)
		return !ok
	})
	slices.SortStableFunc(users, func(a, b instrID) int { return int(f.blocks[f.blockOf(a)].order - f.blocks[f.blockOf(b)].order) })
	var batches []*batch
	unclear := map[variableID]bool{} // 0 stands for all
	for _, at := range users {
		barrier, _ := f.findAccess(at, onMbarrier)
		if !f.spend(len(batches)) {
			return
		}
		switch op := f.opcode(at); {
		case op.role == barrierWait:
			for _, b := range batches {
				b.open = b.open && !f.maySharePlace(b.barrier, barrier)
			}
		case op.role == barrierExpect || op.wordWith("mbarrier::complete_tx") != "" || op.name == "mbarrier.complete_tx":
			i := slices.IndexFunc(batches, func(b *batch) bool { return b.open && f.belongs(b, barrier) })
			if i < 0 {
				i, batches = len(batches), append(batches, &batch{barrier: barrier, open: true})
			}
			if !f.account(batches[i], at) {
				unclear[barrier.address.variable] = true
			}
		}
	}
	for _, b := range batches {
		v := b.barrier.address.variable
		unclear[v] = unclear[v] || len(b.expects) == 0 || len(b.copies) == 0
	}
	for _, b := range batches {
		if v := b.barrier.address.variable; !unclear[v] && !unclear[0] && b.expected != b.copied && !f.isMadeUpFor(b, batches) {
			f.reportMismatch(b)
		}
	}
}

// checkUnannouncedCopies is for a function with no expect_tx. Only a kernel has no caller that could have one.
func (f *function) checkUnannouncedCopies() {
	if !f.isKernel || !f.has(barrierInit) || !f.has(barrierWait) {
		return
	}
	for at := range f.each(setOf(bulkCopy, tensorCopy)) {
		if barrier, ok := f.sharedAccess(at, onMbarrier); ok && f.first(transactionMismatch, barrier.address.variable) {
			f.warn(transactionMismatch, f.addressSpan(barrier),
				"this copy signals its bytes to the mbarrier in %s, but no expect_tx announces them, so the phase completes before the data has arrived, or never", f.place(barrier))
		}
	}
}

func (f *function) maySharePlace(a, b access) bool {
	if f.sameBase(a.address, b.address, 0) {
		return a.meets(b)
	}
	return a.address.variable == b.address.variable || a.address.variable == 0 || b.address.variable == 0
}

// belongs reports whether an access is to the mbarrier of a batch, and runs exactly as often as its others.
func (f *function) belongs(b *batch, barrier access) bool {
	first, next := b.barrier.at, barrier.at
	if !f.sameBase(b.barrier.address, barrier.address, 0) || !b.barrier.meets(barrier) || f.blocks[f.blockOf(first)].loop != f.blocks[f.blockOf(next)].loop {
		return false
	}
	x, y := f.conditions(first), f.conditions(next)
	return f.implies(x, y) && f.implies(y, x)
}

// account adds an instruction to a batch, and reports whether its bytes are known.
func (f *function) account(b *batch, at instrID) bool {
	op := f.opcode(at)
	if op.wordWith("multicast") != "" {
		return false
	}
	if op.role == barrierExpect {
		n, ok := f.constantOf(f.named(at, "txCount"))
		b.expects, b.expected = append(b.expects, at), b.expected+n
		return ok
	}
	target, _ := f.findAccess(at, writing)
	b.copies, b.copied = append(b.copies, at), b.copied+target.bytes
	return op.role == bulkCopy && target.sized
}

// isMadeUpFor reports whether another batch on the same mbarrier is off by the opposite amount.
func (f *function) isMadeUpFor(b *batch, batches []*batch) bool {
	return !f.spend(len(batches)) || slices.ContainsFunc(batches, func(other *batch) bool {
		return other.copied-other.expected == b.expected-b.copied && f.maySharePlace(b.barrier, other.barrier)
	})
}

func (f *function) reportMismatch(b *batch) {
	outcome := "so the phase never completes and its waiters hang"
	if b.expected < b.copied {
		outcome = "so the phase completes before all data has arrived, or never"
	}
	at := b.expects[0]
	count := f.named(at, "txCount")
	r := f.warn(transactionMismatch, f.operandSpan(at, count), "the mbarrier expects %s, but the copies that signal it bring %d, %s", countBytes(b.expected), b.copied, outcome)
	for _, at := range b.copies {
		target, _ := f.findAccess(at, writing)
		r.note(f.opcodeSpan(at), "this copy brings %s", countBytes(target.bytes))
	}
	if len(b.expects) == 1 && count.kind == integerOperand {
		r.fix(fmt.Sprintf("Expect %s", countBytes(b.copied)), diag.Replace(f.operandSpan(at, count), fmt.Sprint(b.copied)))
	}
}
