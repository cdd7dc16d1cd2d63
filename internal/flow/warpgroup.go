package flow

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
)

const missingWgmmaFence diag.Code = "missing-wgmma-fence"

const fenceStatement = "wgmma.fence.sync.aligned;"

func (f *function) checkWarpgroups() {
	if !f.has(warpgroupMultiply) {
		return
	}
	isMultiply := func(at instrID, _ phase, _ blockID) bool { return f.role(at) == warpgroupMultiply }
	if h, found := f.find(search{from: none, advance: f.until(warpgroupFence), hazard: isMultiply}); found && f.isKernel {
		r := f.warn(missingWgmmaFence, f.opcodeSpan(h.at), "no wgmma.fence comes before this first wgmma.mma_async, so its registers may not be ready and its result is undefined")
		f.insertBefore(r, h.at, fenceStatement)
	}
	if f.isDebugBuild() {
		return // Its fragments go through memory around every statement, and ptxas makes up for that.
	}
	for at := range f.each(setOf(warpgroupMultiply)) {
		f.checkInFlight(at)
		f.checkFenced(at)
	}
}

// isFragment reports whether an operand of wgmma.mma_async is a register of D or A.
func isFragment(o *operand) bool { return o.kind == registerOperand && o.slot <= 1 && o.is(partial) }

// isCopy reports whether an instruction only moves one register to another. Compilers
// put such moves among asynchronous instructions, and count on ptxas to remove them.
func (f *function) isCopy(at instrID) bool {
	source := f.operand(at, 1)
	return f.role(at) == move && source.kind == registerOperand && !source.is(partial) && !f.operand(at, 0).is(partial)
}

// usesStack reports whether an instruction saves or restores a register, which is a copy too.
func (f *function) usesStack(at instrID) bool {
	a, ok := f.findAccess(at, touching)
	return ok && (a.space == local || a.address.space == local)
}

// checkInFlight reports the use of an accumulator, or the change of a fragment of A, before the wait.
func (f *function) checkInFlight(multiply instrID) {
	accumulators, inputs := map[registerID]bool{}, map[registerID]bool{}
	for _, o := range f.operands(multiply) {
		if isFragment(&o) {
			accumulators[o.register()], inputs[o.register()] = o.slot == 0, o.slot == 1
		}
	}
	offending := func(at instrID) *operand {
		operands := f.operands(at)
		i := slices.IndexFunc(operands, func(o operand) bool {
			return o.kind == registerOperand && (accumulators[o.register()] || o.is(written) && inputs[o.register()])
		})
		if i < 0 {
			return nil
		}
		return &operands[i]
	}
	h, found := f.find(search{
		from:    multiply,
		advance: func(at instrID, p phase) phase { return f.advanceGroup(at, p, warpgroupCommit, warpgroupWait) },
		hazard: func(at instrID, _ phase, _ blockID) bool {
			if f.isCopy(at) {
				dest, source := f.operand(at, 0).register(), f.operand(at, 1).register()
				accumulators[dest] = accumulators[dest] || accumulators[source]
				return false
			}
			return f.role(at) != warpgroupMultiply && !f.usesStack(at) && f.spend(2) && offending(at) != nil
		},
	})
	if !found {
		return
	}
	o := offending(h.at)
	what := "the wgmma.mma_async that writes %s may still be running, so its value is undefined: %s"
	if !accumulators[o.register()] {
		what = "the wgmma.mma_async that reads %s may still be running, so changing it spoils the product: %s"
	}
	if !f.first(missingWait, f.blockOf(h.at)) {
		return
	}
	r := f.warn(missingWait, f.operandSpan(h.at, o), what, f.registerName(o.register()), whyPending(h.phase, "wgmma")).note(f.opcodeSpan(multiply), "started here")
	if len(f.perThread(f.conditions(h.at))) <= len(f.perThread(f.conditions(multiply))) || f.guard(h.at) != nil && f.blockOf(h.at) == f.blockOf(multiply) {
		statements := []string{"wgmma.commit_group.sync.aligned;", "wgmma.wait_group.sync.aligned 0;"}
		f.insertBefore(r, h.at, statements[min(1, h.phase.commits()):]...)
	}
}

// checkFenced reports a fragment whose value came about since the last wgmma.fence. Arithmetic
// on older values does not count: nvcc moves that past the fence, and ptxas accepts it.
func (f *function) checkFenced(multiply instrID) {
	type source struct {
		def      defID
		computed bool // it has passed through more than copies
	}
	type lead struct {
		source
		fragment *operand
	}
	var pending []lead
	operands := f.operands(multiply)
	for i := range operands {
		if o := &operands[i]; isFragment(o) && o.isRead() {
			pending = append(pending, lead{source{def: o.def}, o})
		}
	}
	seen, searched := map[source]bool{}, map[instrID]bool{}
	isMultiply := func(at instrID, _ phase, _ blockID) bool { return at == multiply }
	for i := 0; i < len(pending) && len(seen) < maxTraceLength && f.spend(4); i++ {
		next := pending[i]
		if seen[next.source] {
			continue
		}
		seen[next.source] = true
		switch at := f.writer(next.def); {
		case f.defs[next.def].kind == byPhi:
			for _, argument := range f.arguments(next.def) {
				pending = append(pending, lead{source{argument, next.computed}, next.fragment})
			}
		case at == none || searched[at] || f.role(at) == warpgroupMultiply && !next.computed:
		case f.opcode(at).pure():
			for _, o := range f.operands(at) {
				if o.isRead() && o.slot != guardSlot {
					pending = append(pending, lead{source{o.def, next.computed || !f.isCopy(at)}, next.fragment})
				}
			}
		case !f.usesStack(at) && !f.loadsConstant(at):
			searched[at] = true
			if _, found := f.find(search{from: at, advance: f.until(warpgroupFence), hazard: isMultiply}); found {
				r := f.warn(missingWgmmaFence, f.opcodeSpan(multiply), "%s has changed since the last wgmma.fence, so this instruction may see its old value",
					f.registerName(next.fragment.register()))
				f.insertBefore(r.note(f.opcodeSpan(at), "the new value stems from here"), multiply, fenceStatement)
				return
			}
		}
	}
}

// loadsConstant reports whether an instruction is a load that a compiler may move anywhere.
func (f *function) loadsConstant(at instrID) bool {
	op := f.opcode(at)
	return op.role == load && (op.space == param || op.space == constant || op.spelling.Has("nc"))
}
