package hazard

import (
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

const missingWgmmaFence diag.Code = "missing-wgmma-fence"

const fenceStatement = "wgmma.fence.sync.aligned;"

var missingWgmmaFenceRule = rule{codes: []diag.Code{missingWgmmaFence}, needs: isWgmma, run: checkWgmmaFences}

// checkWgmmaFences reports a wgmma.mma_async whose registers no wgmma.fence has handed over.
func checkWgmmaFences(p *pass) {
	isMultiply := func(at ir.InstrID, _ phase, _ ir.BlockID) bool { return p.Action(at) == isa.DoWgmma }
	if h, found := p.find(search{from: ir.None, advance: p.until(ir.Does(isa.DoWgmmaFence)), hazard: isMultiply}); found && p.IsKernel {
		r := p.warn(missingWgmmaFence, p.OpcodeSpan(h.at), "no wgmma.fence comes before this first wgmma.mma_async, so its registers may not be ready and its result is undefined")
		p.insertBefore(r, h.at, fenceStatement)
	}
	if p.IsDebugBuild() {
		return // Its fragments go through memory around every statement, and ptxas makes up for that.
	}
	for at := range p.Reachable(isWgmma) {
		checkFenced(p, at)
	}
}

// checkFenced reports a fragment whose value came about since the last wgmma.fence. Arithmetic
// on older values does not count: nvcc moves that past the fence, and ptxas accepts it.
func checkFenced(p *pass, multiply ir.InstrID) {
	type source struct {
		def      ir.DefID
		computed bool // it has passed through more than copies
	}
	type lead struct {
		source
		fragment *ir.Operand
	}
	var pending []lead
	operands := p.Operands(multiply)
	for i := range operands {
		if o := &operands[i]; isFragment(o) && o.IsRead() {
			pending = append(pending, lead{source{def: o.Def}, o})
		}
	}
	seen, searched := map[source]bool{}, map[ir.InstrID]bool{}
	isMultiply := func(at ir.InstrID, _ phase, _ ir.BlockID) bool { return at == multiply }
	for i := 0; i < len(pending) && len(seen) < maxTraceLength && p.Spend(4); i++ {
		next := pending[i]
		if seen[next.source] {
			continue
		}
		seen[next.source] = true
		switch at := p.Writer(next.def); {
		case p.Defs[next.def].Kind == ir.ByPhi:
			for _, argument := range p.Arguments(next.def) {
				pending = append(pending, lead{source{argument, next.computed}, next.fragment})
			}
		case at == ir.None || searched[at] || p.Action(at) == isa.DoWgmma && !next.computed:
		case p.Opcode(at).Pure():
			for _, o := range p.Operands(at) {
				if o.IsRead() && o.Slot != ir.GuardSlot {
					pending = append(pending, lead{source{o.Def, next.computed || !isCopy(p, at)}, next.fragment})
				}
			}
		case !usesStack(p, at) && !loadsConstant(p, at):
			searched[at] = true
			if _, found := p.find(search{from: at, advance: p.until(ir.Does(isa.DoWgmmaFence)), hazard: isMultiply}); found {
				r := p.warn(missingWgmmaFence, p.OpcodeSpan(multiply), "%s has changed since the last wgmma.fence, so this instruction may see its old value",
					p.RegisterName(next.fragment.Register()))
				p.insertBefore(r.Note(p.OpcodeSpan(at), "the new value stems from here"), multiply, fenceStatement)
				return
			}
		}
	}
}

// loadsConstant reports whether an instruction is a load that a compiler may move anywhere.
func loadsConstant(p *pass, at ir.InstrID) bool {
	op := p.Opcode(at)
	return ir.IsLoad(op) && (op.Space == isa.Param || op.Space == isa.Const || op.Is(isa.ReadOnly))
}
