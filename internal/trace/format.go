package trace

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/ptx-lsp/ptx-lsp/internal/array"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/machine"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
)

// Format words the value of a register in one lane.
func Format(v machine.Value, lane int) string {
	if v.Unwritten.Has(lane) {
		return "unset"
	}
	return notationOf(v.Name).format(v.Row[lane])
}

// A notation says how the bits of a register are read. Without a type it is a predicate.
type notation struct{ *array.Type }

// notationOf takes the type of the instruction, since compilers declare their registers as bits.
func notationOf(register sem.Operand) notation {
	declared := register.Name().Type
	if declared == isa.Pred {
		return notation{}
	}
	t, _ := array.ParseType(fmt.Sprint("b", min(max(declared.Bits(), 8), 64)))
	for _, candidate := range []isa.Type{declared, cmp.Or(register.Want, new(isa.Operand)).Type} {
		if typed, err := array.ParseType(candidate.String()); err == nil && !typed.IsUntyped() && typed.Size <= t.Size {
			t = typed
		}
	}
	return notation{t}
}

func (n notation) isInteger() bool { return n.Type != nil && !n.IsFloat() }

// cut drops the bits that mean nothing.
func (n notation) cut(bits uint64) uint64 {
	if n.Type == nil {
		return bits & 1
	}
	return bits & (1<<(8*n.Size) - 1)
}

func (n notation) signed(bits uint64) int64 { return int64(bits<<(64-8*n.Size)) >> (64 - 8*n.Size) }

func (n notation) format(bits uint64) string {
	switch bits = n.cut(bits); {
	case n.Type == nil:
		return strconv.FormatBool(bits != 0)
	case n.Size == 8 && n.isInteger() && int64(bits) >= 1<<32: // likely an address
		return fmt.Sprintf("%#x", bits)
	}
	return n.Format(bits)
}

// brief is format with small numbers in decimal whatever their type, as indexes are best read.
func (n notation) brief(bits uint64) string {
	if bits = n.cut(bits); n.isInteger() && n.IsUntyped() && bits < 1<<20 {
		return fmt.Sprint(bits)
	}
	return n.format(bits)
}
