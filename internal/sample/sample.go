// Package sample computes the index arithmetic of a kernel for each thread of one block, in the first
// iterations of its loops. It tells which threads reach an instruction, and which bytes they touch there.
//
// It stands in for running the kernel, and only package hazard uses it. It never reads memory, and never reports.
package sample

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/facts"
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// Set holds the samples of one function, by the shape of their block.
type Set struct {
	*facts.Facts
	samples []*Block // few
}

// NewSet returns a Set that computes nothing until it is asked.
func NewSet(f *facts.Facts) *Set { return &Set{Facts: f} }

// Reset makes f a new Set, in the same memory.
func (f *Set) Reset(known *facts.Facts) {
	f.Facts = known
	for _, s := range f.samples {
		s.forget()
		clear(s.lastIterations)
	}
}

// Small is the declared block, or else threads that nearly every launch has.
func (f *Set) Small() *Block {
	return f.declaredOr(facts.Shape{X: ir.WarpSize, Y: 1, Z: 1}, facts.Shape{X: 4, Y: 4, Z: 1})
}

// Large is the declared block, or else the largest.
func (f *Set) Large() *Block {
	return f.declaredOr(facts.Shape{X: facts.MaxThreads, Y: 1, Z: 1}, facts.Shape{X: ir.WarpSize, Y: ir.WarpSize, Z: 1})
}

func (f *Set) declaredOr(flat, square facts.Shape) *Block {
	if f.Launch().Declared {
		return f.Of(f.Launch().Shape)
	}
	if f.IsOneDimensional() {
		return f.Of(flat)
	}
	return f.Of(square)
}

// Of returns the sample of a block of that size.
func (f *Set) Of(size facts.Shape) *Block {
	for _, s := range f.samples {
		if s.Shape == size {
			return s
		}
	}
	s := &Block{
		Set: f, Shape: size,
		results: map[valueKey]values{}, computed: map[computation]values{}, reached: map[blockKey]ThreadSet{},
		layouts: map[layoutKey]footprint{}, footprints: map[footprintKey]footprint{}, lastIterations: map[ir.BlockID]Iteration{},
	}
	f.samples = append(f.samples, s)
	return s
}

// Block runs the integer arithmetic of the first block of a launch for every
// thread, on demand. A warning about threads rests on two of them that show it.
// Addresses are computed as if every variable started at zero.
type Block struct {
	*Set
	facts.Shape
	results    map[valueKey]values
	computed   map[computation]values
	layouts    map[layoutKey]footprint
	reached    map[blockKey]ThreadSet
	footprints map[footprintKey]footprint
	stored     int

	lastIterations map[ir.BlockID]Iteration
}

// Iteration picks one execution of the code in loops: all are in their first iteration, but for one.
type Iteration struct {
	loop   ir.BlockID
	number int32
}

// First is the first iteration of every loop.
var First = Iteration{loop: ir.None}

// SecondOf is the second iteration of a loop, or the first of all if there is none.
func SecondOf(loop ir.BlockID) Iteration {
	if loop == ir.None {
		return First
	}
	return Iteration{loop, 1}
}

func (m Iteration) previous() Iteration {
	if m.number == 1 {
		return First
	}
	return Iteration{m.loop, m.number - 1}
}

type valueKey struct {
	def    ir.DefID
	within ir.BlockID // the innermost loop that is still running
	when   Iteration
}

type values = facts.PerThread

var zeros = values{facts.KnownAs(0)}

// valuesID is equal for values that are one array, or one value.
type valuesID struct {
	first *facts.Known
	only  facts.Known
}

func idOf(l values) valuesID {
	if len(l) > 1 {
		return valuesID{first: &l[0]}
	}
	return valuesID{only: l.Of(0)}
}

// computation lets unrolled code, which repeats its index arithmetic, share the results.
type computation struct {
	op       *ir.Opcode // nil for a special register
	special  ir.Special
	inverted bool
	sources  [3]valuesID
}

func (s *Block) compute(key computation, count int, compute func(result values)) values {
	result, ok := s.computed[key]
	if !ok {
		if result = s.fillAll(count, compute); result != nil {
			s.computed[key] = result
		}
	}
	return result
}

const (
	maxSampleDepth  = 256
	maxOpaqueDepth  = 16
	maxStoredValues = 1 << 18
)

// makeRoom pays for one entry for each thread. It forgets everything now and then, to bound memory.
func (s *Block) makeRoom(count int) bool {
	if s.stored += count + 4; s.stored > maxStoredValues {
		s.forget()
	}
	return s.Spend(count + 8)
}

func (s *Block) forget() {
	s.stored = 0
	clear(s.results)
	clear(s.computed)
	clear(s.layouts)
	clear(s.reached)
	clear(s.footprints)
}

func eachThread(compute func(thread int) facts.Known) func(values) {
	return func(result values) {
		for thread := range result {
			result[thread] = compute(thread)
		}
	}
}

func (s *Block) fill(count int, compute func(thread int) facts.Known) values {
	return s.fillAll(count, eachThread(compute))
}

func (s *Block) fillAll(count int, compute func(result values)) values {
	if !s.makeRoom(count) {
		return nil
	}
	result := make(values, count)
	compute(result)
	if !slices.ContainsFunc(result, func(k facts.Known) bool { return k != result[0] && (k.OK || result[0].OK) }) {
		return values{result[0]}
	}
	return result
}

// valuesAt returns an operand of an instruction in each thread.
func (s *Block) valuesAt(at ir.InstrID, o *ir.Operand, when Iteration) values {
	return s.operandValues(o, s.LoopOf(at), when, 0)
}

func (s *Block) operandValues(o *ir.Operand, within ir.BlockID, when Iteration, depth int) values {
	switch v := s.ValueOf(o); {
	case v.Term == facts.NoTerm:
		return values{facts.KnownAs(v.Offset)}
	case o.Is(ir.Partial):
		return nil
	case o.Kind == ir.SpecialOperand:
		which := o.Special()
		return s.compute(computation{special: which}, s.Threads(), eachThread(func(thread int) facts.Known { return s.special(which, thread) }))
	case o.Kind != ir.RegisterOperand:
		return nil
	}
	result := s.defValues(valueKey{o.Def, within, when}, depth)
	if result == nil || o.Offset == 0 && !o.Is(ir.Negated) {
		return result
	}
	return s.fill(len(result), func(thread int) facts.Known {
		k := result[thread].NegatedIf(o.Is(ir.Negated))
		return facts.Known{N: k.N + int64(o.Offset), OK: k.OK}
	})
}

func (s *Block) special(which ir.Special, thread int) facts.Known {
	if which > ir.LaneID {
		return facts.Known{}
	}
	return facts.KnownAs(int64([...]int{
		ir.TidX: thread % s.X, ir.TidY: thread / s.X % s.Y, ir.TidZ: thread / (s.X * s.Y),
		ir.NtidX: s.X, ir.NtidY: s.Y, ir.NtidZ: s.Z, ir.LaneID: thread % ir.WarpSize,
	}[which]))
}

func (s *Block) defValues(key valueKey, depth int) values {
	v := s.ValueOfDef(key.def)
	if v.Term == facts.NoTerm {
		return values{facts.KnownAs(v.Offset)}
	}
	if depth > maxSampleDepth || v.Is(facts.Opaque) && !s.mayBePartlyKnown(key.def) {
		return nil
	}
	if v.Is(facts.Opaque) {
		depth += maxSampleDepth / maxOpaqueDepth
	}
	if !s.InLoop(s.DefiningBlock(key.def), key.when.loop) {
		key.when = First
	}
	result, ok := s.results[key]
	if !ok {
		if s.Defs[key.def].Kind == ir.ByPhi {
			result = s.phiValues(key, depth+1)
		} else {
			result = s.writtenValues(key, depth+1)
		}
		if s.makeRoom(0) {
			s.results[key] = result
		}
	}
	return result
}

// mayBePartlyKnown reports whether a value that rests on unknown data could still be known
// in some threads, as "tid < 8 && data > 0" is, however the compiler has written that.
func (s *Block) mayBePartlyKnown(def ir.DefID) bool {
	at := s.Writer(def)
	if v := s.ValueOfDef(def); v.IsAddress() || !v.Is(facts.Varies) {
		return false
	}
	if at == ir.None {
		return s.Defs[def].Kind == ir.ByPhi
	}
	return s.Opcode(at).Computes != isa.NoAction && !slices.ContainsFunc(s.Operands(at), func(o ir.Operand) bool { return s.ValueOf(&o).IsAddress() })
}

func (s *Block) phiValues(key valueKey, depth int) values {
	id := s.DefiningBlock(key.def)
	b, arguments := &s.Blocks[id], s.Arguments(key.def)
	isHeader := b.Loop == id
	if isHeader && (key.within == ir.None || !s.InLoop(key.within, id)) {
		return nil // The loop has ended, after who knows how many iterations.
	}
	var values []values
	var arrivals []ThreadSet
	for i, pred := range b.Preds {
		from := valueKey{arguments[i], key.within, key.when}
		switch back := s.GoesBack(pred, id); {
		case back && !isHeader:
			return nil
		case back != (key.when.loop == id):
			continue
		case back:
			from.within, from.when = id, key.when.previous()
		case isHeader:
			from.within = b.OuterLoop
		}
		values = append(values, s.defValues(from, depth))
		if len(b.Preds) == 2 && isHeader {
			return values[0]
		}
		arrivals = append(arrivals, s.along(pred, id, from.when, depth))
	}
	if !s.Spend(len(values) * s.Threads()) {
		return nil
	}
	return s.fill(s.Threads(), func(thread int) (result facts.Known) {
		for i, arrival := range arrivals {
			if k := values[i].Of(thread); arrival.Of(thread) != Absent {
				if !k.OK || result.OK && k != result {
					return facts.Known{}
				}
				result = k
			}
		}
		return result
	})
}

func (s *Block) writtenValues(key valueKey, depth int) values {
	at := s.Writer(key.def)
	op, dest := s.Opcode(at), s.Destination(key.def)
	sources, count := [3]values{zeros, zeros, zeros}, 1
	for i := range op.NumSources() {
		sources[i] = s.operandValues(s.Operand(at, uint8(i+1)), key.within, key.when, depth)
		count = max(count, len(sources[i]))
	}
	var result values
	switch {
	case dest.Is(ir.Partial), dest.Is(ir.Second) && op.Combine != isa.NoAction:
	case op.Action == isa.DoToGeneric, op.Action == isa.DoFromGeneric, op.Computes == isa.DoMov && op.Bits >= 32:
		result = sources[0]
	case op.Action == isa.DoElect: // Any lane will do as the leader.
		result = s.fill(s.Threads(), func(thread int) facts.Known { return facts.KnownAs(0).NegatedIf(thread%ir.WarpSize == 0) })
	case op.Action == isa.DoShuffle:
		lane := int(sources[1].Of(0).N & (ir.WarpSize - 1))
		result = s.fill(s.Threads(), func(thread int) facts.Known { return sources[0].Of(min(thread&-ir.WarpSize+lane, s.Threads()-1)) })
	default:
		a, b, c := sources[0], sources[1], sources[2]
		key := computation{op: op, inverted: dest.Is(ir.Second), sources: [...]valuesID{idOf(a), idOf(b), idOf(c)}}
		result = s.compute(key, count, func(result values) {
			s.Evaluate(op, result, &sources)
			for thread := 0; key.inverted && thread < len(result); thread++ {
				result[thread] = result[thread].NegatedIf(true)
			}
		})
	}
	d := s.Defs[key.def]
	if d.Kind != ir.ByGuarded || d.Link == ir.Undefined {
		return result
	}
	runs := s.operandValues(s.Guard(at), key.within, key.when, depth)
	old := s.defValues(valueKey{d.Link, key.within, key.when}, depth)
	return s.fill(s.Threads(), func(thread int) facts.Known {
		switch guard := runs.Of(thread); {
		case guard.Is(true):
			return result.Of(thread)
		case guard.Is(false):
			return old.Of(thread)
		default:
			return facts.Known{}
		}
	})
}
