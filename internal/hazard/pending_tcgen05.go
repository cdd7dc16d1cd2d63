package hazard

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

var pendingTcgen05Rule = rule{codes: []diag.Code{missingWait}, run: checkTensorMemory}

var (
	isTcgen05Load     = ir.Does(isa.DoTcgen05Load, isa.DoTcgen05LoadReduce, isa.DoTcgen05LoadCompress, isa.DoTcgen05LoadReduceCompress)
	isTcgen05WaitLoad = ir.Does(isa.DoTcgen05WaitLoad)
)

// checkTensorMemory reports the use of tensor memory that an asynchronous instruction may still be using.
func checkTensorMemory(p *pass) {
	for at := range p.Reachable(ir.Plays(isa.Tcgen05Protocol, isa.StepStart)) {
		switch op := p.Opcode(at); {
		case isTcgen05Load(op):
			checkTensorLoad(p, at)
		case isTcgen05Producer(op):
			checkTensorWrite(p, at, ir.WaitsOnMbarrier, isTcgen05Load, "nothing has waited on the mbarrier of a tcgen05.commit since")
		default:
			checkTensorWrite(p, at, ir.Does(isa.DoTcgen05WaitStore), ir.Either(isTcgen05Load, isTcgen05Producer), "no tcgen05.wait::st has come since")
		}
	}
}

// tensorAddress returns the tensor memory that an instruction loads, stores or accumulates in.
func tensorAddress(p *pass, at ir.InstrID) *ir.Operand {
	if o := p.Named(at, "taddr"); o.Exists() {
		return o
	}
	return p.Named(at, "d")
}

func sameColumns(p *pass, first, second ir.InstrID, repeated ir.BlockID) bool {
	a := tensorAddress(p, first)
	return p.SameOperand(a, tensorAddress(p, second)) && (repeated == ir.None || p.Invariant(p.ValueOf(a).Term, repeated))
}

// checkTensorLoad reports a tcgen05.ld whose columns are overwritten or given up before its wait.
// Reading its registers early is not itself wrong: the hardware keeps that dependency.
func checkTensorLoad(p *pass, load ir.InstrID) {
	advance := p.until(isTcgen05WaitLoad)
	h, found := p.find(search{from: load, advance: advance, hazard: func(at ir.InstrID, _ phase, repeated ir.BlockID) bool {
		op := p.Opcode(at)
		return isTcgen05Dealloc(op) || isTcgen05Producer(op) && sameColumns(p, load, at, repeated) || endsKernel(p, at) && !p.Has(isTcgen05WaitLoad)
	}})
	if !found || !p.isFirst(missingWait, h.at) {
		return
	}
	// The wait belongs before the first use, if that comes earlier.
	place := h.at
	if use, ok := p.find(search{from: load, advance: advance, hazard: func(at ir.InstrID, _ phase, _ ir.BlockID) bool {
		return slices.ContainsFunc(p.Operands(at), func(o ir.Operand) bool { return o.IsRead() && p.Writer(o.Def) == load })
	}}); ok && p.Precedes(use.at, h.at) {
		place = use.at
	}
	r := p.warn(missingWait, p.OpcodeSpan(place), "no tcgen05.wait::ld follows the tcgen05.ld before its tensor memory is overwritten or given up, so it may load other data")
	if r.Note(p.OpcodeSpan(load), "the load"); place != h.at {
		r.Note(p.OpcodeSpan(h.at), "the memory is overwritten or given up by this point")
	}
	if p.BlockOf(place) == p.BlockOf(load) {
		p.insertBefore(r, place, "tcgen05.wait::ld.sync.aligned;")
	}
}

// checkTensorWrite reports the use of columns that an asynchronous instruction may still be writing.
func checkTensorWrite(p *pass, write ir.InstrID, wait, users ir.Kind, why string) {
	h, found := p.find(search{from: write, advance: p.until(wait), anyThread: true, hazard: func(at ir.InstrID, _ phase, repeated ir.BlockID) bool {
		return users(p.Opcode(at)) && sameColumns(p, write, at, repeated)
	}})
	if found {
		p.warn(missingWait, p.OpcodeSpan(h.at), "the %s into this tensor memory may still be running, so the data is unpredictable: %s", p.Opcode(write).Name, why).
			Note(p.OpcodeSpan(write), "started here")
	}
}
