package hazard

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/facts"
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

var pendingWgmmaRule = rule{codes: []diag.Code{diag.MissingWait}, needs: isWgmma, run: checkWgmmaWaits}

func checkWgmmaWaits(p *pass) {
	if p.IsDebugBuild() {
		return // Its fragments go through memory around every statement, and ptxas makes up for that.
	}
	for at := range p.Reachable(isWgmma) {
		checkInFlight(p, at)
	}
}

// isFragment reports whether an operand of wgmma.mma_async is a register of D or A.
func isFragment(o *ir.Operand) bool {
	return o.Kind == ir.RegisterOperand && o.Slot <= 1 && o.Is(ir.Partial)
}

// isCopy reports whether an instruction only moves one register to another. Compilers
// put such moves among asynchronous instructions, and count on ptxas to remove them.
func isCopy(p *pass, at ir.InstrID) bool {
	source := p.Operand(at, 1)
	return p.Opcode(at).Computes == isa.DoMov && source.Kind == ir.RegisterOperand && !source.Is(ir.Partial) && !p.Operand(at, 0).Is(ir.Partial)
}

// usesStack reports whether an instruction saves or restores a register, which is a copy too.
func usesStack(p *pass, at ir.InstrID) bool {
	a, ok := p.FindAccess(at, facts.Touching)
	return ok && (a.Space == isa.Local || a.Address.Space == isa.Local)
}

// checkInFlight reports the use of an accumulator, or the change of a fragment of A, before the wait.
func checkInFlight(p *pass, multiply ir.InstrID) {
	accumulators, inputs := map[ir.RegisterID]bool{}, map[ir.RegisterID]bool{}
	for _, o := range p.Operands(multiply) {
		if isFragment(&o) {
			accumulators[o.Register()], inputs[o.Register()] = o.Slot == 0, o.Slot == 1
		}
	}
	offending := func(at ir.InstrID) *ir.Operand {
		operands := p.Operands(at)
		i := slices.IndexFunc(operands, func(o ir.Operand) bool {
			return o.Kind == ir.RegisterOperand && (accumulators[o.Register()] || o.Is(ir.Written) && inputs[o.Register()])
		})
		if i < 0 {
			return nil
		}
		return &operands[i]
	}
	h, found := p.find(search{
		from: multiply,
		advance: func(at ir.InstrID, ph phase) phase {
			return advanceGroup(p, at, ph, isa.WgmmaProtocol)
		},
		hazard: func(at ir.InstrID, _ phase, _ ir.BlockID) bool {
			if isCopy(p, at) {
				dest, source := p.Operand(at, 0).Register(), p.Operand(at, 1).Register()
				accumulators[dest] = accumulators[dest] || accumulators[source]
				return false
			}
			return p.Action(at) != isa.DoWgmma && !usesStack(p, at) && p.Spend(2) && offending(at) != nil
		},
	})
	if !found {
		return
	}
	o := offending(h.at)
	what := "the wgmma.mma_async that writes %s may still be running, so its value is undefined: %s"
	if !accumulators[o.Register()] {
		what = "the wgmma.mma_async that reads %s may still be running, so changing it spoils the product: %s"
	}
	if !p.isFirst(diag.MissingWait, p.BlockOf(h.at)) {
		return
	}
	r := p.warn(diag.MissingWait, p.OperandSpan(h.at, o), what, p.RegisterName(o.Register()), whyPending(h.phase, "wgmma")).Note(p.OpcodeSpan(multiply), "started here")
	if len(p.perThreadConditions(h.at)) <= len(p.perThreadConditions(multiply)) || p.Guard(h.at) != nil && p.BlockOf(h.at) == p.BlockOf(multiply) {
		statements := []string{"wgmma.commit_group.sync.aligned;", "wgmma.wait_group.sync.aligned 0;"}
		p.insertBefore(r, h.at, statements[min(1, h.phase.commits()):]...)
	}
}
