package check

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
func ShapeOf(symbol index.Symbol) Shape { return shapeOf(symbol.Declaration(), symbol.Declarator()) }

func shapeOf(declaration, declarator syntax.Node) Shape {
	s := Shape{Vector: 1, Elements: 1}
	// What follows the type describes what a kernel parameter points to.
	for part := declaration.First(); part.Keyword() != "" && s.Type == isa.NoType; part = part.Next() {
		switch word := part.Keyword(); word {
		case ".align":
			value, _ := argument(part).Constant()
			s.Align = max(s.Align, value.Int)
		case ".v2", ".v4":
			s.Vector = int(word[2] - '0')
		case ".reg", ".param", ".local", ".shared", ".global", ".const", ".tex":
			s.Space = word
		default:
			s.Type, _ = isa.ParseType(word)
		}
	}
	s.Align = max(s.Align, s.elementBytes())
	for part := declarator.First(); part.Exists(); part = part.Next() {
		if part.Kind() != syntax.Dimension {
			continue
		}
		length, _ := part.First().Constant() // An empty dimension gives 0.
		if length.Int == 0 && s.Rank == 0 {
			length.Int = int64(declarator.Child(syntax.Initializer).Child(syntax.Vector).NumChildren())
		}
		s.Rank, s.Elements = s.Rank+1, product(s.Elements, length.Int)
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

func (s Shape) elementBytes() int64 { return int64(s.Type.Bits() * s.Vector / 8) }

// Bytes returns the size, or 0 if it is not known.
func (s Shape) Bytes() int64 { return product(s.elementBytes(), s.Elements) }

func (s Shape) isOpenArray() bool { return s.Rank > 0 && s.Elements == 0 }

// String words the type, such as ".v2 .f32" or ".b8[16]".
func (s Shape) String() string {
	text := "." + s.Type.String()
	if s.Vector > 1 {
		text = fmt.Sprintf(".v%d %s", s.Vector, text)
	}
	switch {
	case s.isOpenArray():
		return text + "[]"
	case s.Rank > 0:
		return fmt.Sprintf("%s[%d]", text, s.Elements)
	default:
		return text
	}
}

// against words a shape with just enough to tell it from another.
func (s Shape) against(other Shape) string {
	switch {
	case s.String() != other.String():
		return s.String()
	case s.Space != other.Space:
		return "in " + s.Space
	default:
		return fmt.Sprintf("aligned to %d bytes", s.Align)
	}
}

// describe says what a symbol is, such as "a .b32 register" or "a label".
func describe(symbol index.Symbol) string {
	switch space := symbol.Space(); space {
	case "":
		return "a " + symbol.Kind().String()
	case ".reg":
		return "a " + ShapeOf(symbol).String() + " register"
	default:
		return "a " + space + " variable"
	}
}
