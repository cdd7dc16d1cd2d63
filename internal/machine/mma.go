package machine

import (
	"cmp"
	"math"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/float"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/layout"
	"github.com/ptx-lsp/ptx-lsp/internal/matrix"
)

func init() { define(decodeMma, isa.DoMma, isa.DoWmma) }

// matrixScratch is a worker's room for the operands of one instruction.
type matrixScratch struct {
	matrix.Product
	a, b, panel    []float32
	scaleA, scaleB []float32
	d, narrow      []uint32
	wide           []uint64
	sparse         []uint8
	line           []byte
	footprints     map[matrixShape]*footprint
	deferred       deferredReads
	box            Region
}

// A product is the shape of a multiplication, with the operands that lie in registers.
//
// A, C and D are cut into panels of [matrix.Rows] rows, each stored column by column.
type product struct {
	n, k, stored int // stored is the columns of A
	panels       int
	matrices     int // that are multiplied side by side
	typeA, typeB isa.Type
	form         matrix.Product // the types of C and D, and how sums are made

	a, b, c, d, metadata, scaleA, scaleB *fragment
}

// productOf returns nil for a form that has no layout.
func productOf(in *Instruction) *product {
	fragments := layout.Fragments(in.Match)
	if fragments == nil {
		return nil
	}
	p := &product{typeA: cmp.Or(in.Type("A"), isa.F16), typeB: cmp.Or(in.Type("B"), isa.F16), matrices: fragments[0].Matrices}
	p.form = matrix.Product{C: cmp.Or(in.Type("C"), in.Type("D")), D: in.Type("D"), Xor: in.Has("xor"), Saturate: in.Has("satfinite")}
	rows, n, k, _ := isa.ParseShape(in.Shape())
	p.n, p.k, p.stored, p.panels = n, k, k, p.matrices*(rows+matrix.Rows-1)/matrix.Rows
	if p.matrices > 1 || in.Action == isa.DoWgmma {
		p.panels = p.matrices
	}
	for i := range fragments {
		f := &fragments[i]
		index := func(at layout.Place) int {
			return ((at.Matrix+at.Row/matrix.Rows)*f.Columns+at.Column)*matrix.Rows + at.Row%matrix.Rows
		}
		byColumns := func(at layout.Place) int { return (at.Matrix*f.Columns+at.Column)*f.Rows + at.Row }
		switch f.Operand {
		case "a":
			p.a = newFragment(in, f, index)
		case "b":
			p.b = newFragment(in, f, byColumns)
		case "c":
			p.c = newFragment(in, f, index)
		case "d":
			p.d = newFragment(in, f, index)
		case "metadata":
			p.metadata, p.stored = newFragment(in, f, index), k/2
		case "scaleA":
			p.scaleA = newFragment(in, f, func(at layout.Place) int { return (at.Matrix*f.Rows+at.Row)*f.Columns + at.Column })
		case "scaleB":
			p.scaleB = newFragment(in, f, byColumns)
		}
	}
	return p
}

func decodeMma(in *Instruction) step {
	p := productOf(in)
	if p == nil {
		return nil
	}
	var sources []*operand
	for _, o := range in.operands {
		if !o.isWritten() {
			sources = append(sources, o)
		}
	}
	multiply := p.multiply
	if p.form.D == isa.F64 {
		multiply = p.multiplyDoubles
	}
	return func(w *Warp, lanes Lanes) {
		w.needWholeWarp(lanes)
		if taint := w.matrixTaint(sources...); taint.Unsure() == 0 {
			multiply(w, taint)
		} else {
			taint.computed = true
			w.taintAll(p.d.operand, taint)
		}
	}
}

// begin returns the scratch space, ready for a product of some form and shape.
func (s *matrixScratch) begin(form *matrix.Product, n, k int) *matrixScratch {
	s.Product, s.N, s.K = *form, n, k
	return s
}

func (p *product) multiply(w *Warp, taint Taint) {
	s := w.worker.matrices.begin(&p.form, p.n, p.k)
	a := w.values(p.a, p.typeA, sized(&s.a, p.panels*matrix.Rows*p.stored))
	b := w.values(p.b, p.typeB, sized(&s.b, p.matrices*p.k*p.n))
	d := sized(&s.d, p.panels*matrix.Rows*p.n)
	gatherFragment(w, p.c, d)
	if p.metadata != nil {
		p.readMetadata(w, p.a.bits)
	}
	if p.scaleA != nil {
		s.ScaleA = w.scaleFactors(p.scaleA, w.in.operand("selectA"), matrix.Rows, &s.scaleA)
		s.ScaleB = w.scaleFactors(p.scaleB, w.in.operand("selectB"), p.n, &s.scaleB)
	}
	for panel := range p.panels {
		s.A, s.B = nthPart(a, panel, p.panels), nthPart(b, panel%p.matrices, p.matrices)
		s.Accumulate(nthPart(d, panel, p.panels))
	}
	scatterFragment(w, p.d, d, taint)
}

func nthPart[T any](whole []T, n, parts int) []T {
	return whole[n*len(whole)/parts : (n+1)*len(whole)/parts]
}

// values fills a list with the elements of a fragment, and returns it.
func (w *Warp) values(f *fragment, t isa.Type, values []float32) []float32 {
	element, bits := matrix.ElementOf(t, f.bits), sized(&w.worker.matrices.narrow, len(values))
	gatherFragment(w, f, bits)
	for i := range values {
		values[i] = element.Value(bits[i])
	}
	return values
}

func (p *product) readMetadata(w *Warp, bits int) {
	var all [8 * WarpSize]uint32
	gatherFragment(w, p.metadata, all[:])
	each := matrix.Rows * p.stored / layout.StoredPerPattern(bits)
	patterns := all[w.in.operand("selector").constant()*each%len(all):]
	w.placeSparse(bits, p.stored, func(row, i int) uint8 { return uint8(patterns[i*matrix.Rows+row]) })
}

// placeSparse works out where the stored elements of a panel of A belong.
func (w *Warp) placeSparse(bits, stored int, pattern func(row, i int) uint8) {
	s, ordered := &w.worker.matrices, w.in.Has("sp::ordered_metadata")
	s.Sparse = sized(&s.sparse, matrix.Rows*stored)
	for at := range s.Sparse {
		row, i := at%matrix.Rows, at/matrix.Rows
		slots := pattern(row, i/layout.StoredPerPattern(bits))
		if !layout.ValidPattern(bits, slots, ordered) && !w.Reported(diag.BadDescriptor, w.in, nil) {
			w.Report(w.fault(diag.BadDescriptor, "the metadata of %s has the pattern %#04b in row %d, which has no meaning for %s", w, slots, row, w.in.View.Name()))
		}
		s.Sparse[at] = uint8(layout.SparseColumn(bits, i, slots))
	}
}

// scaleBlocks returns how many scale factors each row of A has, and each column of B.
func scaleBlocks(in *Instruction) int {
	switch {
	case in.Has("kind::mxf8f6f4"):
		return 1
	case in.Has("scale_vec::4X"), in.Has("block16"):
		return 4
	}
	return 2
}

// scaleFactors returns those that a selector names, for so many rows of A or columns of B.
func (w *Warp) scaleFactors(f *fragment, selector *operand, lines int, scratch *[]float32) []float32 {
	var all [4 * WarpSize]float32
	w.values(f, w.in.Types[len(w.in.Types)-1], all[:])
	blocks := scaleBlocks(w.in)
	first, thread := int(uint16(w.source(selector, 0).row[0])), int(uint16(w.source(selector, 1).row[0]))
	if first%blocks != 0 || first >= 4 || thread >= WarpSize/lines {
		w.fail(w.fault(diag.BadDescriptor, "%s selects the scale factors at byte %d of thread %d, which this form does not have", w, first, thread).dependsOn(w.matrixTaint(selector)))
	}
	factors := sized(scratch, lines*blocks)
	for line := range lines {
		copy(factors[line*blocks:][:blocks], all[(thread*lines+line)*4+first:])
	}
	return factors
}

func (p *product) multiplyDoubles(w *Warp, taint Taint) {
	all := sized(&w.worker.matrices.wide, matrix.Rows*(p.k+p.n)+p.k*p.n)
	a, b, d := all, all[matrix.Rows*p.k:], all[(matrix.Rows+p.n)*p.k:]
	gatherFragment(w, p.a, a)
	gatherFragment(w, p.b, b)
	gatherFragment(w, p.c, d)
	format, mode, value := float.Of(isa.F64), float.Nearest, math.Float64frombits
	for word, other := range map[string]float.Mode{"rz": float.TowardZero, "rm": float.Down, "rp": float.Up} {
		if w.in.Has(word) {
			mode = other
		}
	}
	for at := range d {
		for k := range p.k {
			d[at] = format.FMA(value(a[k*matrix.Rows+at%matrix.Rows]), value(b[at/matrix.Rows*p.k+k]), value(d[at]), mode)
		}
	}
	scatterFragment(w, p.d, d, taint)
}
