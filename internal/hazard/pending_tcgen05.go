package hazard

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

var pendingTcgen05Rule = rule{codes: []diag.Code{diag.MissingWait}, run: checkTensorMemory}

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

// checkTensorLoad reports a tcgen05.ld whose columns are overwritten or given up while it may be running.
// The hardware holds back a use of its registers until it is done, and working kernels count on that.
func checkTensorLoad(p *pass, load ir.InstrID) {
	loaded := map[ir.RegisterID]bool{}
	for _, o := range p.Operands(load) {
		if o.IsWrite() {
			loaded[o.Register()] = true
		}
	}
	untilWait := p.until(isTcgen05WaitLoad)
	h, found := p.find(search{
		from: load,
		advance: func(at ir.InstrID, ph phase) phase {
			if slices.ContainsFunc(p.Operands(at), func(o ir.Operand) bool { return o.IsRead() && loaded[o.Register()] }) {
				return settled
			}
			return untilWait(at, ph)
		},
		hazard: func(at ir.InstrID, _ phase, repeated ir.BlockID) bool {
			op := p.Opcode(at)
			return isTcgen05Dealloc(op) || isTcgen05Producer(op) && sameColumns(p, load, at, repeated)
		},
	})
	// A result that is used only under a condition, or never, does no harm on the other paths.
	if !found || !isUsedAfter(p, load, h.at) || !p.isFirst(diag.MissingWait, h.at) {
		return
	}
	r := p.warn(diag.MissingWait, p.OpcodeSpan(h.at), "this overwrites or gives up tensor memory that a tcgen05.ld may still be reading, so that may load other data: no tcgen05.wait::ld has come since").
		Note(p.OpcodeSpan(load), "the load")
	if p.BlockOf(h.at) == p.BlockOf(load) {
		p.insertBefore(r, h.at, "tcgen05.wait::ld.sync.aligned;")
	}
}

// isUsedAfter reports whether a result of an instruction is read after another in the order of the graph.
func isUsedAfter(p *pass, writer, from ir.InstrID) bool {
	for at := range p.Reachable(ir.Any) {
		if p.Spend(1) && p.Precedes(from, at) && slices.ContainsFunc(p.Operands(at), func(o ir.Operand) bool { return o.IsRead() && p.Writer(o.Def) == writer }) {
			return true
		}
	}
	return false
}

// checkTensorWrite reports the use of columns that an asynchronous instruction may still be writing.
func checkTensorWrite(p *pass, write ir.InstrID, wait, users ir.Kind, why string) {
	h, found := p.find(search{from: write, advance: p.until(wait), anyThread: true, hazard: func(at ir.InstrID, _ phase, repeated ir.BlockID) bool {
		return users(p.Opcode(at)) && sameColumns(p, write, at, repeated)
	}})
	if found {
		p.warn(diag.MissingWait, p.OpcodeSpan(h.at), "the %s into this tensor memory may still be running, so the data is unpredictable: %s", p.Opcode(write).Name, why).
			Note(p.OpcodeSpan(write), "started here")
	}
}
