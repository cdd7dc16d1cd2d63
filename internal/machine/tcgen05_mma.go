package machine

import (
	"errors"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/layout"
	"github.com/ptx-lsp/ptx-lsp/internal/matrix"
)

func init() {
	define(decodeTensorMma, isa.DoTcgen05Mma, isa.DoTcgen05MmaWs)
	define(func(in *Instruction) step {
		return eachIssuer(func(w *Warp, lane int, work tensorWork) {
			if p, ok := w.patchAt(in.operand("taddr"), lane); ok {
				w.shiftRows(p, lane, work)
			}
		})
	}, isa.DoTcgen05Shift)
	define(func(in *Instruction) step {
		return onMbarrier(func(w *Warp, b *mbarrier, lanes Lanes) {
			w.tellDeferredReads()
			s := w.tensorStream()
			s.committed = s.started
			w.send(b, lanes, signal{arrivals: lanes.Count(), agent: s.agent, time: s.started})
		})(in)
	}, isa.DoTcgen05Commit)
}

// tensorStream returns the work of the block's tensor core. All its warps share
// it, since they can pass the order of their work on to each other without a wait.
func (w *Warp) tensorStream() *stream {
	m := w.Block.tensorMemory()
	if m.work == nil {
		m.work = w.newStream(Work{Noun: "tcgen05 operation", Wait: "a wait for the mbarrier of a tcgen05.commit", Proxy: true, InOrder: true})
	}
	return m.work
}

// eachIssuer makes the step of an instruction for which one thread starts all the work.
func eachIssuer(issue func(w *Warp, lane int, work tensorWork)) step {
	return func(w *Warp, lanes Lanes) {
		s := w.tensorStream()
		for lane := range lanes.All() {
			issue(w, lane, tensorWork{s, s.start(w.act(1 << lane))})
		}
	}
}

// writeResult notes that some work writes a patch. The caller stores the data, if they are known.
func (w *Warp) writeResult(p patch, lane int, work tensorWork, taint Taint) {
	// Until the next commit, a write to the same patch races with nothing that the last one does not.
	told, size := &p.told[p.lane/stripLanes%len(p.told)], [...]int{p.lane, p.column, p.lanes, p.columns}
	if told.stream != work.stream || told.time <= work.committed || told.size != size {
		w.usePatch(p, 1<<lane, true, work.agent, work.time)
		*told = toldWrite{work, size}
	}
	p.mark(taint.state())
	for i := range p.unitsOfResults() {
		p.unitsOfResults()[i] = work
	}
}

// shiftRows gives each lane the row of the next, but for the last lane of each warp.
func (w *Warp) shiftRows(p patch, lane int, work tensorWork) {
	if p.lane != 0 {
		w.doubt("a shift that does not start at lane 0 is not modelled")
	}
	for _, b := range w.blocksOf(w.in.CTAGroup == 2) {
		rows := p.in(b).part(0, 0, layout.TensorLanes, rowColumns)
		w.usePatch(rows, 1<<lane, false, work.agent, work.time)
		w.writeResult(rows, lane, work, w.taintOfState(w.patchState(rows)))
		for column := range rowColumns {
			for lanes := range slices.Chunk(rows.cellsOf(column), WarpSize) {
				copy(lanes, lanes[1:])
			}
		}
	}
}

// tensorMatrix reads a descriptor of tcgen05. The caller fills in the shape.
func (w *Warp) tensorMatrix(o *operand, lane int) sharedMatrix {
	value, taint, ok := w.valueIfKnown(o, 0, lane)
	d, err := layout.Tcgen05Descriptor(value)
	if ok && err != nil {
		w.fail(w.fault(diag.BadDescriptor, "%s gives the descriptor %#x in %s: %v", w.Describe(1<<lane), value, o.written.Text(), err).dependsOn(taint))
	}
	if ok && d.LeadingAbsolute {
		w.doubt("a descriptor with an absolute leading address is not modelled")
	}
	return sharedMatrix{matrixShape: matrixShape{MatrixDescriptor: d}, taint: taint}
}

// rowColumns is how many columns a row of A takes in tensor memory.
const rowColumns = 8

// A tensorMma is the operands of tcgen05.mma.
type tensorMma struct {
	d, a, b, descriptor, addD            *operand
	metadata, scaleA, scaleB             *operand
	disabledLanes, zeroColumns           *operand
	kind                                 string
	inPair, weightsStay, aInTensorMemory bool
	shiftD, scaleBlocks                  int
}

func decodeTensorMma(in *Instruction) step {
	m := &tensorMma{
		d: in.operand("d"), a: in.operand("a"), b: in.operand("bdesc"), descriptor: in.operand("idesc"), addD: in.operand("addD"),
		metadata: in.operand("metadata"), scaleA: in.operand("scaleA"), scaleB: in.operand("scaleB"),
		disabledLanes: in.operand("disabledLanes"), zeroColumns: in.operand("zeroColumns"),
		inPair: in.CTAGroup == 2, weightsStay: in.Action == isa.DoTcgen05MmaWs, scaleBlocks: scaleBlocks(in),
	}
	if m.kind = in.MmaKind; !slices.Contains(layout.Kinds(), m.kind) || in.operand("table") != nil {
		return nil
	}
	if shift := in.operand("shiftD"); shift != nil {
		m.shiftD = shift.constant() & 15
	}
	m.aInTensorMemory = m.a.want.Kind == isa.Address
	return eachIssuer(m.issue)
}

// A tensorProduct is one execution of tcgen05.mma.
type tensorProduct struct {
	*tensorMma
	layout.InstructionDescriptor
	tensorWork
	warp    *Warp
	lane    int
	blocks  []*Block
	taint   Taint // of all that every panel depends on
	adds    bool
	zeros   layout.ZeroColumns
	valueB  []float32       // nil until a panel needs them
	sharedB [2]sharedMatrix // each block of a pair holds half of the columns
}

func (m *tensorMma) issue(w *Warp, lane int, work tensorWork) {
	p := &tensorProduct{tensorMma: m, tensorWork: work, warp: w, lane: lane, blocks: w.blocksOf(m.inPair)}
	d, isKnown := w.patchAt(m.d, lane)
	if p.readShape() {
		p.readB()
		for i := range p.blocks {
			p.multiplyIn(i, d, isKnown)
		}
	} else {
		isKnown = false
	}
	for i := 0; !isKnown && i < len(p.blocks); i++ {
		p.blocks[i].tensorMemory().forgetAll()
	}
	if w.in.Has("ashift") {
		if a, ok := w.patchAt(m.a, lane); ok {
			w.shiftRows(a, lane, work)
		}
	}
}

// number returns an operand that the result depends on.
func (p *tensorProduct) number(o *operand, element int) (value uint64, ok bool) {
	value, taint, ok := p.warp.valueIfKnown(o, element, p.lane)
	p.taint.join(taint)
	return value, ok
}

// readShape reads the instruction descriptor, and reports whether it is known.
func (p *tensorProduct) readShape() bool {
	w := p.warp
	value, ok := p.number(p.descriptor, 0)
	if !ok {
		return false
	}
	var err error
	if p.InstructionDescriptor, err = layout.DecodeInstruction(uint32(value), p.kind); err == nil {
		err = p.CheckShape(len(p.blocks), p.weightsStay)
	}
	if err == nil && p.Sparse != (p.metadata != nil) {
		err = errors.New("its bit for a sparse A must be set with .sp, and only then")
	}
	if err != nil {
		w.fail(w.fault(diag.BadDescriptor, "%s gives the instruction descriptor %#08x: %v", w.Describe(1<<p.lane), uint32(value), err).dependsOn(p.taint))
	}
	if p.K == 96 {
		w.doubt("a product with a K of 96 is not modelled")
	}
	p.number(p.addD, 0)
	p.adds = w.holds(p.addD).Has(p.lane)
	if p.zeroColumns != nil {
		value, _ := p.number(p.zeroColumns, 0)
		p.zeros = layout.ZeroColumns(value)
	}
	return true
}

func (p *tensorProduct) stored() int { return p.K >> bit(p.Sparse) }

// skipped returns how many columns of B are read before the first of the product, to start at a whole piece.
func (p *tensorProduct) skipped() int {
	if p.TransposeB {
		return p.zeros.Shift() % (8 * pieceBytes / p.Bits)
	}
	return 0
}

func (p *tensorProduct) readB() {
	b := p.warp.tensorMatrix(p.b, p.lane)
	b.bits, b.transposed, b.depth = p.Bits, p.TransposeB, p.K
	b.first, b.lines = p.zeros.Shift()-p.skipped(), p.N/len(p.blocks)+p.skipped()
	for i, block := range p.blocks {
		b.block = block
		p.sharedB[i] = b
		p.taint.join(p.warp.readShared(&p.sharedB[i], p.lane, p.agent, p.time))
	}
}

// columnsOfB returns those that a panel takes.
func (p *tensorProduct) columnsOfB(panel layout.Panel) []float32 {
	s := &p.warp.worker.matrices
	if p.valueB == nil || p.zeroColumns != nil {
		p.valueB = sized(&s.b, (p.N+2*pieceBytes)*p.K)
		for i := range p.blocks {
			s.unpackB(&p.sharedB[i], p.B, p.valueB[i*p.N/2*p.K:])
		}
	}
	columns := p.valueB[(p.skipped()+panel.Column)*p.K:][:panel.Columns*p.K]
	for column := 0; p.zeroColumns != nil && column < panel.Columns; column++ {
		if p.zeros.Masks(panel.Part, column) {
			clear(columns[column*p.K:][:p.K])
		}
	}
	return columns
}

// multiplyIn computes the rows of D that one block holds.
func (p *tensorProduct) multiplyIn(index int, d patch, isKnown bool) {
	w, block, taint := p.warp, p.blocks[index], p.taint
	var allA []float32
	if !p.aInTensorMemory {
		a := w.tensorMatrix(p.a, p.lane)
		a.block, a.bits, a.transposed, a.lines, a.depth = block, p.Bits, p.TransposeA, p.M/len(p.blocks), p.stored()
		if taint.join(w.readShared(&a, p.lane, p.agent, p.time)); taint.Unsure() == 0 {
			allA = sized(&w.worker.matrices.a, a.lines*a.depth)
			w.worker.matrices.unpackA(&a, p.A, allA)
		}
	}
	if !isKnown {
		return
	}
	for _, panel := range p.Panels(len(p.blocks), p.weightsStay) {
		in, rows := &panelInputs{Panel: panel, taint: taint}, d.in(block).part(panel.Lane, 0, matrix.Rows, panel.Columns)
		if p.readInputs(in, index, rows.lane); in.disabled.Count() == matrix.Rows {
			continue
		}
		if p.adds && rows.exists() {
			in.taint.join(w.taintOfState(w.patchState(rows)))
		}
		if w.writeResult(rows, p.lane, p.tensorWork, in.taint); in.taint.Unsure() == 0 {
			p.multiplyPanel(in, rows, allA)
		}
	}
}

// panelInputs are the operands of one panel that lie in tensor memory.
type panelInputs struct {
	layout.Panel
	a, metadata, scaleA, scaleB patch
	disabled                    Lanes // its rows that stay as they are
	taint                       Taint
}

// readInputs checks the operands of a panel of the index-th block, whose D starts at some lane.
func (p *tensorProduct) readInputs(in *panelInputs, index, lane int) {
	read := func(o *operand, lane, column, lanes, columns int) patch {
		w := p.warp
		at, ok := w.patchAt(o, p.lane)
		if in.taint.join(at.taint); ok {
			at = at.in(p.blocks[index]).part(lane, column, lanes, columns)
			w.usePatch(at, 1<<p.lane, false, p.agent, p.time)
			in.taint.join(w.taintOfState(w.patchState(at)))
		}
		return at
	}
	if p.aInTensorMemory {
		in.a = read(p.a, in.Lane, 0, matrix.Rows, rowColumns)
	}
	if p.Sparse {
		first, last := p.pattern(0, 0), p.pattern(0, p.stored()/layout.StoredPerPattern(p.Bits)-1)
		in.metadata = read(p.metadata, in.Lane, first.Column, matrix.Rows, last.Column+1-first.Column)
	}
	if p.IsScaled() {
		first, last := in.Scale(in.Row, 0), in.Scale(in.Columns-1, 0)
		in.scaleA = read(p.scaleA, first.Lane, first.Column, matrix.Rows, 1)
		in.scaleB = read(p.scaleB, in.Scale(0, 0).Lane, 0, WarpSize, last.Column+1)
	}
	if p.disabledLanes != nil && lane < layout.TensorLanes {
		word, taint, _ := p.warp.valueIfKnown(p.disabledLanes, (index*layout.TensorLanes+lane)/32, p.lane)
		in.disabled = Lanes(word >> (lane % 32) & lowBits(matrix.Rows))
		in.taint.join(taint)
	}
}

// pattern returns where the metadata has the i-th pattern of a row, from the first lane of its panel.
func (p *tensorProduct) pattern(row, i int) layout.Cell {
	return layout.Panel{}.Pattern(&p.InstructionDescriptor, row, i)
}

// multiplyPanel computes a panel of D. If A lies in shared memory, the block's rows of it are given.
func (p *tensorProduct) multiplyPanel(in *panelInputs, d patch, allA []float32) {
	w := p.warp
	s := w.worker.matrices.begin(&matrix.Product{C: p.D, D: p.D, ShiftC: p.shiftD, Saturate: p.Saturate && p.D == isa.S32}, in.Columns, p.K)
	s.A, s.B = sized(&s.panel, matrix.Rows*p.stored()), p.columnsOfB(in.Panel)
	if p.aInTensorMemory {
		p.unpackRows(in.a, s.A)
	} else {
		copy(s.A, allA[in.Row*p.stored():])
	}
	if p.NegateA != p.NegateB {
		negate(s.A)
	}
	if p.Sparse {
		w.placeSparse(p.Bits, p.stored(), func(row, i int) uint8 {
			cell := p.pattern(row, i)
			return uint8(in.metadata.cellsOf(cell.Column - p.pattern(0, 0).Column)[cell.Lane] >> cell.Bit & 15)
		})
	}
	if p.IsScaled() {
		s.ScaleA = p.scaleFactors(in.scaleA, p.ScaleIDA, matrix.Rows, &s.scaleA)
		s.ScaleB = p.scaleFactors(in.scaleB, p.ScaleIDB, in.Columns, &s.scaleB)
	}
	sums := sized(&s.d, matrix.Rows*in.Columns)
	if d.load(sums); !p.adds {
		clear(sums)
	}
	s.Accumulate(sums)
	for row := range in.disabled.All() {
		for column := range in.Columns {
			sums[column*matrix.Rows+row] = d.cellsOf(column)[row]
		}
	}
	d.store(sums)
}

// unpackRows reads a panel of A from tensor memory.
func (p *tensorProduct) unpackRows(a patch, values []float32) {
	element, each := matrix.ElementOf(p.A, p.Bits), 32/p.Bits
	for k := range p.stored() {
		for row, cell := range a.cellsOf(k / each) {
			values[k*matrix.Rows+row] = element.Value(cell >> (k % each * p.Bits))
		}
	}
}

// scaleFactors returns those of so many rows of A or columns of B, from a byte of their cells on.
func (p *tensorProduct) scaleFactors(from patch, first, lines int, scratch *[]float32) []float32 {
	if w := p.warp; first%p.scaleBlocks != 0 {
		w.fail(w.fault(diag.BadDescriptor, "%s selects %d scale factors from byte %d on, which is no multiple of that", w.Describe(1<<p.lane), p.scaleBlocks, first).dependsOn(p.taint))
	}
	element, factors := matrix.ElementOf(p.Scale, 8), sized(scratch, lines*p.scaleBlocks)
	for i := range factors {
		cell := layout.Panel{}.Scale(i/p.scaleBlocks, first+i%p.scaleBlocks)
		factors[i] = element.Value(from.cellsOf(cell.Column)[cell.Lane] >> cell.Bit)
	}
	return factors
}
