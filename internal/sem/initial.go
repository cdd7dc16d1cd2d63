package sem

import (
	"encoding/binary"
	"math/bits"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// Initializer returns "= value", or the zero Node.
func (v Variable) Initializer() syntax.Node { return v.Declarator.Child(syntax.Initializer) }

// InitialValue returns what follows "=", or the zero Node.
func (v Variable) InitialValue() syntax.Node { return v.Initializer().First() }

// Initial is one scalar of an initial value, taken apart. At its fullest it is 0xFF00(generic(name)+4).
type Initial struct {
	Node    syntax.Node // the whole
	Mask    syntax.Node // the integer that picks a byte
	Masked  syntax.Node // all that it applies to, which is the whole if there is no mask
	Generic syntax.Node // the word
	Value   syntax.Node // the name, or a constant
	Offset  syntax.Node
}

// InitialOf takes a scalar of an initial value apart.
func InitialOf(n syntax.Node) (v Initial) {
	v.Node = n
	if n.Kind() == syntax.Apply && n.First().Kind() == syntax.Integer {
		v.Mask, n = n.First(), n.First().Next()
	}
	v.Masked = n
	if n.Kind() == syntax.Binary && !n.IsConstant() {
		n, v.Offset = n.First(), n.First().Next()
	}
	if n.Kind() == syntax.Apply {
		v.Generic, n = n.First(), n.First().Next()
	}
	v.Value = n
	return v
}

// Field returns both sides of name = value, in the initial value of a texture, sampler or surface.
func Field(n syntax.Node) (name, value syntax.Node) { return n.First(), n.First().Next() }

// Image is the initial contents of a variable.
type Image struct {
	Bytes       []byte // little-endian; it may be shorter than the variable, whose rest is zero
	Relocations []Relocation
}

// A Relocation is an element that holds an address, or a byte of one.
type Relocation struct {
	Offset  int64 // of the element in the variable
	Size    int   // of the element, in bytes
	Symbol  index.Symbol
	Addend  int64
	Generic bool   // the generic address, and not that in the symbol's state space
	Mask    uint64 // the bits to take; all unless a mask picks one byte
}

// Value returns what the element holds, given the address of the symbol.
func (r Relocation) Value(address uint64) uint64 { return masked(address+uint64(r.Addend), r.Mask) }

func masked(value, mask uint64) uint64 { return value & mask >> bits.TrailingZeros64(mask) }

// Image lays out the initial value. Parts that have a mistake are zero. The variable must have its Symbol.
func (v Variable) Image() Image {
	w := imageWriter{scope: v.Symbol.Scope(), element: v.Type, size: v.Type.Bits() / 8}
	if value := v.InitialValue(); value.Exists() && w.size > 0 {
		w.write(value)
	}
	w.Bytes = w.Bytes[:min(int64(len(w.Bytes)), v.Bytes())]
	return w.Image
}

type imageWriter struct {
	Image
	scope   index.Scope
	element isa.Type
	size    int // of a scalar
}

func (w *imageWriter) write(n syntax.Node) {
	if n.Kind() == syntax.Vector {
		for element := range n.Children() {
			w.write(element)
		}
		return
	}
	initial, mask := InitialOf(n), ^uint64(0)
	if initial.Mask.Exists() {
		mask = uint64(integer(initial.Mask))
	}
	var scalar [16]byte
	if initial.Value.Kind() != syntax.Name {
		value := uint64(integer(initial.Value))
		if !initial.Mask.Exists() {
			value, _ = constantBits(n, w.element) // A mistake gives 0.
		}
		binary.LittleEndian.PutUint64(scalar[:], masked(value, mask))
	} else if symbol, ok := w.scope.Lookup(initial.Value.Text(), n.Span().Start); ok {
		w.Relocations = append(w.Relocations, Relocation{int64(len(w.Bytes)), w.size, symbol, integer(initial.Offset), initial.Generic.Exists(), mask})
	}
	w.Bytes = append(w.Bytes, scalar[:min(w.size, len(scalar))]...)
}
