// Package eval computes what pure instructions compute, for the 32 lanes of a warp at once.
// It never sees memory, control flow or a guard.
//
// Each action has one plain definition that works a lane at a time. The forms that kernels spend their time in
// also have a loop of their own in quick.go, and a test holds the two equal.
package eval

import "github.com/ptx-lsp/ptx-lsp/internal/isa"

// A Row is one register in the 32 lanes of a warp. A predicate is 0 or 1.
type Row [32]uint64

// A Func computes an instruction in every lane. It allocates nothing, and may run in several goroutines at once.
//
// out holds the written operands and in the read ones, in their order. Each element of a vector and each half of
// a pair is a row, sinks included. A 128-bit value is two rows, the low one first. The carry flag is the last row
// where the instruction has that effect. A row may be in both lists. The table of lop3 is read from lane 0.
//
// The bits of a source above its type are ignored, and those of a result may be anything. But a predicate is exactly
// 0 or 1, and cvt extends its result to 64 bits: with its sign if it is a signed integer, and otherwise with zeros.
type Func func(out, in []*Row)

// A Shape is how an operand is written.
type Shape struct {
	Count    int    // the elements of a vector or halves of a pair; zero for a scalar
	Selector string // of a video instruction, without its dot
	Negated  bool   // -a. The caller applies !p
}

// Compile returns the function of an instruction, whose operands follow one of m's layouts.
// shapes may be nil if all are plain scalars. It reports false if the instruction is not pure, or not modelled.
func Compile(m *isa.Match, layout []*isa.Operand, shapes []Shape) (Func, bool) {
	s := statement{m, layout, shapes}
	f := s.quick()
	if f == nil {
		f = s.plain()
	}
	return f, f != nil
}

// A statement is an instruction without the values of its operands.
type statement struct {
	*isa.Match
	layout []*isa.Operand
	shapes []Shape
}

// plain returns the definition of the statement, or nil.
func (s statement) plain() Func {
	switch s.Action {
	case isa.DoMov:
		return s.move()
	case isa.DoSelp, isa.DoSlct:
		return perLane(s.selection())
	case isa.DoSet:
		return perLane(s.set())
	case isa.DoSetp:
		return s.setp()
	case isa.DoCvt:
		return s.convert()
	case isa.DoCvtPack:
		return perLane(s.convertAndPack())
	case isa.DoLop3:
		return s.lop3()
	case isa.DoSparseDecompress:
		return s.decompress()
	}
	switch {
	case len(s.Types) == 0:
		return nil
	case s.Effects.Has(isa.CarryIn | isa.CarryOut):
		return s.withCarry()
	case isFloat(s.Types[0]):
		return perLane(s.floating())
	}
	for _, family := range [...]func(statement) lane{statement.arithmetic, statement.bitwise, statement.video} {
		if op := family(s); op != nil {
			return perLane(op)
		}
	}
	return nil
}

// shape returns that of the operand at a place in the layout.
func (s statement) shape(i int) Shape {
	if i < len(s.shapes) {
		return s.shapes[i]
	}
	return Shape{}
}

// choose returns what goes with the modifier that m has, of those in a table.
func choose[T any](m *isa.Match, table []choice[T]) (value T, ok bool) {
	for _, c := range table {
		if m.Has(c.word) {
			return c.value, true
		}
	}
	return value, false
}

type choice[T any] struct {
	word  string
	value T
}
