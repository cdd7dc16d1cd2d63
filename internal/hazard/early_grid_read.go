package hazard

import (
	"context"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/facts"
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/mangled"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// This rule looks at two kernels, so it is not among [rules]. A kernel often reads before
// griddepcontrol.wait on purpose; that is a mistake only if an earlier grid writes the data.
const earlyGridRead diag.Code = "early-grid-read"

func waitsForGrids(op *ir.Opcode) bool {
	return op.Action == isa.DoGridDependency && op.Is(isa.AwaitsGrids)
}

func releasesGrids(op *ir.Opcode) bool {
	return op.Action == isa.DoGridDependency && !op.Is(isa.AwaitsGrids)
}

// A globalUse is an access to a .global variable, in terms that outlive its function.
type globalUse struct {
	kernel   string
	variable index.Symbol
	exact    bool
	from, to int64 // its bytes, if it is exact
	span     syntax.Span
	wait     syntax.Span // of a read: the griddepcontrol.wait that follows
}

func (u globalUse) mayMeet(other globalUse) bool {
	return u.variable == other.variable && (!u.exact || !other.exact || u.from < other.to && other.from < u.to)
}

func isGlobalVariable(p *pass, a facts.Access) bool {
	return p.Variables[a.Address.Variable].Space == isa.Global
}

func globalUseOf(p *pass, a facts.Access) globalUse {
	return globalUse{
		kernel: p.Source.Name(), variable: p.Variables[a.Address.Variable].Symbol, span: p.addressSpan(a),
		exact: a.Address.IsExact() && a.Bytes > 0, from: a.Address.Offset, to: a.Address.Offset + a.Bytes,
	}
}

// readsBeforeGridWait returns the reads of variables that a kernel makes on its way to griddepcontrol.wait.
func readsBeforeGridWait(f *facts.Facts) (reads []globalUse) {
	if !f.IsKernel || !f.Has(waitsForGrids) {
		return nil
	}
	p := newPass(f)
	p.Refill()
	// Polling a flag is another way to wait for the data.
	advance := p.until(ir.Either(waitsForGrids, func(op *ir.Opcode) bool { return isStrong(op) && !ir.IsStore(op) }))
	for a := range p.Accesses() {
		if op := p.Opcode(a.At); !a.Reads || a.Writes || isStrong(op) || !isGlobalVariable(p, a) {
			continue
		}
		isRead := func(at ir.InstrID, _ phase, _ ir.BlockID) bool { return at == a.At }
		if _, early := p.find(search{from: ir.None, advance: advance, hazard: isRead, anyThread: true}); !early {
			continue
		}
		if wait := firstOf(p, p.BlockOf(a.At), a.At, p.Exit, waitsForGrids); wait != ir.None && p.runs(a.At) && !p.Exhausted() {
			read := globalUseOf(p, a)
			read.wait = p.OpcodeSpan(wait)
			reads = append(reads, read)
		}
	}
	return reads
}

// A gridWriter is a kernel that may run before another.
type gridWriter struct {
	name            string
	waits, releases bool
	writes          []globalUse
}

func gridWriterOf(f *facts.Facts) gridWriter {
	p, w := newPass(f), gridWriter{name: f.Source.Name(), waits: f.Has(waitsForGrids), releases: f.Has(releasesGrids)}
	p.Refill()
	for a := range p.Accesses() {
		if a.Writes && isGlobalVariable(p, a) && p.runs(a.At) && !p.Exhausted() {
			w.writes = append(w.writes, globalUseOf(p, a))
		}
	}
	return w
}

// earlyGridReads reports those of the reads whose bytes another kernel writes.
// Few files have any, so the kernels are lowered again and nothing is kept for this.
func earlyGridReads(ctx context.Context, m *sem.Module, bodies []index.Scope, reads []globalUse) (findings diag.List) {
	if len(reads) == 0 {
		return nil
	}
	writers := make([]gridWriter, len(bodies))
	ir.LowerEach(ctx, m, bodies, func(i int, f *ir.Func) {
		if f.IsKernel && f.Link() && !f.Incomplete {
			writers[i] = gridWriterOf(facts.Of(f))
		}
	})
	type subject struct {
		kernel   string
		variable index.Symbol
	}
	reported := map[subject]bool{}
	for _, read := range reads {
		if reported[subject{read.kernel, read.variable}] {
			continue
		}
		if write, ok := conflictingWrite(writers, read); ok {
			reported[subject{read.kernel, read.variable}] = true
			findings.Add(diag.Warning, earlyGridRead, read.span, "this reads %s before griddepcontrol.wait, while %s may still be writing it, so it can get old data",
				mangled.Own(read.variable.Name()), mangled.Own(write.kernel)).Note(write.span, "written here").Note(read.wait, "the wait")
		}
	}
	return findings
}

func conflictingWrite(writers []gridWriter, read globalUse) (globalUse, bool) {
	// Where the file shows which kernels overlap, one that takes no part has long ended.
	showsOverlap := slices.ContainsFunc(writers, func(w gridWriter) bool { return w.releases && w.name != read.kernel })
	for _, w := range writers {
		if w.name == read.kernel || showsOverlap && !w.releases && !w.waits {
			continue
		}
		if i := slices.IndexFunc(w.writes, read.mayMeet); i >= 0 {
			return w.writes[i], true
		}
	}
	return globalUse{}, false
}
