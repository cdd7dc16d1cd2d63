package sem

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// Shape is the type and layout of a variable or parameter.
type Shape struct {
	Space    string   // such as ".shared"
	Type     isa.Type // of one element; zero if it is missing or misspelt
	Vector   int      // 1 for a scalar
	Rank     int      // the number of dimensions of an array
	Elements int64    // in all dimensions: 1 for a scalar, 0 if the length is left open
	Align    int64    // in bytes: as declared, but at least the natural one
}

// ShapeOf returns the shape of a variable or parameter.
func ShapeOf(symbol index.Symbol) Shape { return VariableOf(symbol).Shape }

// arrayOf adds the dimensions of a declarator.
func (s Shape) arrayOf(declarator syntax.Node) Shape {
	for d := (Dimension{declarator.Child(syntax.Dimension)}); d.Exists(); d = d.Inner() {
		length := d.Length()
		if length == 0 && s.Rank == 0 {
			length = int64(declarator.Child(syntax.Initializer).Child(syntax.Vector).NumChildren())
		}
		s.Rank, s.Elements = s.Rank+1, product(s.Elements, length)
	}
	return s
}

// product saturates far above any real size, so that sums of sizes cannot overflow.
func product(a, b int64) int64 {
	const huge = math.MaxInt64 >> 20
	if high, low := bits.Mul64(uint64(a), uint64(b)); high == 0 && low < huge {
		return int64(low)
	}
	return huge
}

// ElementBytes returns the size of one element of an array, which may be a vector.
func (s Shape) ElementBytes() int64 { return int64(s.Type.Bits() * s.Vector / 8) }

// Bytes returns the size, or 0 if it is not known.
func (s Shape) Bytes() int64 { return product(s.ElementBytes(), s.Elements) }

// IsOpenArray reports whether s is an array without a length.
func (s Shape) IsOpenArray() bool { return s.Rank > 0 && s.Elements == 0 }

// String words the type, such as ".v2 .f32" or ".b8[16]".
func (s Shape) String() string {
	text := "." + s.Type.String()
	if s.Vector > 1 {
		text = fmt.Sprintf(".v%d %s", s.Vector, text)
	}
	switch {
	case s.IsOpenArray():
		return text + "[]"
	case s.Rank > 0:
		return fmt.Sprintf("%s[%d]", text, s.Elements)
	default:
		return text
	}
}
