package sem

import (
	"math"
	"strconv"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// IsConstant reports whether o is a literal or an expression of literals.
func (o Operand) IsConstant() bool { return o.Node.IsConstant() }

// Integer returns the value of an integer constant, unless it is among [Options.UnknownConstants].
func (o Operand) Integer() (value int64, known bool) {
	if o.reader == nil {
		return 0, false
	}
	return o.reader.integerValue(o.Node)
}

// Constant returns the value of a constant of either kind.
func (o Operand) Constant() (value syntax.Constant, ok bool) {
	if !o.IsConstant() {
		return value, false
	}
	value, err := o.Node.Constant()
	return value, err == nil
}

// Bits returns a constant as a value of type t, cut to its width. A predicate is 0 or 1.
func (o Operand) Bits(t isa.Type) (bits uint64, ok bool) { return constantBits(o.Node, t) }

func constantBits(n syntax.Node, t isa.Type) (uint64, bool) {
	value, ok := Operand{Node: n}.Constant()
	bits, width := uint64(value.Int), t.Bits()
	switch {
	case t == isa.Pred:
		return min(bits, 1), ok
	case value.Single:
		// ptxas never converts these: mov.f64 d, 0f3FC00000; moves 0d000000003FC00000.
		for n.Kind() != syntax.Float {
			n = n.First()
		}
		bits, _ = strconv.ParseUint(n.Text()[2:], 16, 32) // The scanner has checked the digits.
	case value.IsFloat && width == 32:
		bits = uint64(math.Float32bits(float32(value.Float)))
	case value.IsFloat:
		bits = math.Float64bits(value.Float)
	}
	if 0 < width && width < 64 {
		bits &= 1<<width - 1
	}
	return bits, ok
}
