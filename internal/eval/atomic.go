package eval

import (
	"github.com/ptx-lsp/ptx-lsp/internal/float"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// Atomic returns the function that gives the new value of one element for an atomic operation or a reduction.
// Only cas reads c. The bits above the type are ignored, and are zero in the result.
// It is nil if m names no operation, or a type of more than 64 bits.
//
// A reduction by min or max starts from its first value combined with itself, which applies .abs.
func Atomic(m *isa.Match) func(old, b, c uint64) uint64 {
	if len(m.Types) == 0 {
		return nil
	}
	return AtomicOn(m, m.Types[0], m.Space())
}

// AtomicOn is Atomic where the type or the space is known only at run time: the one from a tensor map, the other
// from a generic address. The space matters because add.f32 flushes subnormal numbers except in shared memory.
func AtomicOn(m *isa.Match, t isa.Type, space isa.Space) func(old, b, c uint64) uint64 {
	var op lane
	switch {
	case t.Bits() > 64:
	case isFloat(t):
		isShared := space == isa.Shared || space == isa.SharedCluster
		op = perElement(floatAtomic(m, source{float.Of(t), t == isa.F32 && !isShared && !m.Has("noftz")}), t, t, t)
	default:
		op = integerAtomic(m, integerOf(t))
	}
	if op == nil {
		return nil
	}
	all := ones(uint(t.Bits()))
	return func(old, b, c uint64) uint64 { return op(old&all, b&all, c, 0) & all }
}

func floatAtomic(m *isa.Match, f source) lane {
	switch {
	case m.Has("add"):
		return func(old, b, _, _ uint64) uint64 { return f.bits(f.Add(f.value(old), f.value(b), float.Nearest)) }
	case m.Has("min"), m.Has("max"):
		return statement{Match: m}.extreme(source{Format: f.Format}, m.Has("max"))
	default:
		return nil
	}
}

func integerAtomic(m *isa.Match, t integer) lane {
	if m.Has("min") || m.Has("max") {
		return t.extreme(m.Has("max"), false)
	}
	op, _ := choose(m, integerAtomics)
	return op
}

var integerAtomics = []choice[lane]{
	{"add", func(old, b, _, _ uint64) uint64 { return old + b }},
	{"and", func(old, b, _, _ uint64) uint64 { return old & b }},
	{"or", func(old, b, _, _ uint64) uint64 { return old | b }},
	{"xor", func(old, b, _, _ uint64) uint64 { return old ^ b }},
	{"exch", func(_, b, _, _ uint64) uint64 { return b }},
	{"cas", func(old, b, c, _ uint64) uint64 { return pick(-bit(old == b), c, old) }},
	{"inc", func(old, b, _, _ uint64) uint64 { return pick(-bit(old >= b), 0, old+1) }},
	{"dec", func(old, b, _, _ uint64) uint64 { return pick(-bit(old == 0 || old > b), b, old-1) }},
}
