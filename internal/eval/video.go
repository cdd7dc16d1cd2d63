package eval

import (
	"math"
	"math/bits"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// video returns the lane of a video instruction, or nil.
func (s statement) video() lane {
	switch s.Action {
	case isa.DoVadd, isa.DoVsub, isa.DoVabsdiff, isa.DoVmin, isa.DoVmax, isa.DoVshl, isa.DoVshr, isa.DoVset:
		return s.scalarVideo()
	case isa.DoVmad:
		return s.vmad()
	case isa.DoVadd2, isa.DoVsub2, isa.DoVavrg2, isa.DoVabsdiff2, isa.DoVmin2, isa.DoVmax2, isa.DoVset2:
		return s.simdVideo(2)
	case isa.DoVadd4, isa.DoVsub4, isa.DoVavrg4, isa.DoVabsdiff4, isa.DoVmin4, isa.DoVmax4, isa.DoVset4:
		return s.simdVideo(4)
	default:
		return nil
	}
}

// videoOperation returns what a video instruction does with the parts that it has selected.
func (s statement) videoOperation() func(a, b int64) int64 {
	amount := s.amount()
	switch s.Action {
	case isa.DoVadd, isa.DoVadd2, isa.DoVadd4:
		return func(a, b int64) int64 { return a + b }
	case isa.DoVsub, isa.DoVsub2, isa.DoVsub4:
		return func(a, b int64) int64 { return a - b }
	case isa.DoVavrg2, isa.DoVavrg4:
		return func(a, b int64) int64 { return (a + b + int64(bit(a+b >= 0))) >> 1 }
	case isa.DoVabsdiff, isa.DoVabsdiff2, isa.DoVabsdiff4:
		return func(a, b int64) int64 { return max(a-b, b-a) }
	case isa.DoVmin, isa.DoVmin2, isa.DoVmin4:
		return func(a, b int64) int64 { return min(a, b) }
	case isa.DoVmax, isa.DoVmax2, isa.DoVmax4:
		return func(a, b int64) int64 { return max(a, b) }
	case isa.DoVshl:
		intermediate := integer{width: 34, signed: true}
		return func(a, b int64) int64 { return intermediate.value(uint64(a) << amount(uint64(b))) }
	case isa.DoVshr:
		return func(a, b int64) int64 { return a >> amount(uint64(b)) }
	default:
		r := s.Comparison().Relation
		return func(a, b int64) int64 { return int64(bit(holds(r, a, b))) }
	}
}

// A part is the word, half or byte that an operand selects.
type part struct {
	integer
	shift uint
}

func (s statement) part(operand int) part {
	p := part{integer: integerOf(s.layout[operand].Type)}
	if selector := s.shape(operand).Selector; len(selector) == 2 {
		p.width = 8 << bit(selector[0] == 'h')
		p.shift = p.width * uint(selector[1]-'0')
	}
	return p
}

func (p part) read(word uint64) int64 { return p.value(word >> p.shift) }

// write puts x in the part's place of a word.
func (p part) write(word, x uint64) uint64 { return pick(ones(p.width)<<p.shift, x<<p.shift, word) }

var secondOperations = []choice[func(x, c int64) int64]{
	{"add", func(x, c int64) int64 { return x + c }},
	{"min", func(x, c int64) int64 { return min(x, c) }},
	{"max", func(x, c int64) int64 { return max(x, c) }},
}

func (s statement) scalarVideo() lane {
	to, left, right := s.part(0), s.part(1), s.part(2)
	operation, saturates := s.videoOperation(), s.Has("sat")
	second, _ := choose(s.Match, secondOperations)
	return func(a, b, c, _ uint64) uint64 {
		x := operation(left.read(a), right.read(b))
		if saturates {
			x = int64(to.clamp(x))
		}
		if second != nil {
			return uint64(second(x, to.value(c)))
		}
		return to.write(c, uint64(x))
	}
}

func (s statement) vmad() lane {
	left, right := s.part(1), s.part(2)
	negatesProduct, negatesAddend := s.shape(1).Negated != s.shape(2).Negated, s.shape(3).Negated
	to := integer{32, left.signed || right.signed || negatesProduct || negatesAddend}
	shift, _ := choose(s.Match, []choice[uint]{{"shr7", 7}, {"shr15", 15}})
	one, saturates := int64(bit(s.Has("po") || negatesAddend)), s.Has("sat")
	return func(a, b, c, _ uint64) uint64 {
		x, y := left.read(a), right.read(b)
		if negatesProduct {
			x = -x
		}
		// The sum has up to 66 bits.
		addend := to.value(c^-bit(negatesAddend)) + one
		high, low := bits.Mul64(uint64(x), uint64(y))
		low, carry := bits.Add64(low, uint64(addend), 0)
		high += carry + uint64(addend>>63-x>>63&y-y>>63&x)
		low, high = low>>shift|high<<(64-shift), uint64(int64(high)>>shift)
		switch {
		case !saturates:
			return low
		case int64(high) != int64(low)>>63:
			return to.clamp(int64(high)>>63 ^ math.MaxInt64)
		default:
			return to.clamp(int64(low))
		}
	}
}

// simdVideo defines the instructions that work on n parts of a word at once.
func (s statement) simdVideo(n uint) lane {
	// A selector lists parts from the highest to the lowest. Those of a source count through a and then b.
	parts := func(operand int, first uint) (list []part) {
		t, selector := integer{32 / n, integerOf(s.layout[operand].Type).signed}, s.shape(operand).Selector
		for i := len(selector) - 1; i > 0; i-- {
			list = append(list, part{t, t.width * uint(selector[i]-'0')})
		}
		for i := uint(0); selector == "" && i < n; i++ {
			list = append(list, part{t, t.width * (first + i)})
		}
		return list
	}
	written, left, right := parts(0, 0), parts(1, 0), parts(2, n)
	if len(left) != int(n) || len(right) != int(n) {
		return nil
	}
	operation, saturates, accumulates := s.videoOperation(), s.Has("sat"), s.Has("add")
	return func(a, b, c, _ uint64) uint64 {
		for _, to := range written {
			i := to.shift / to.width % n
			switch x := operation(left[i].read(join(a, b)), right[i].read(join(a, b))); {
			case accumulates:
				c += uint64(x)
			case saturates:
				c = to.write(c, to.clamp(x))
			default:
				c = to.write(c, uint64(x))
			}
		}
		return c
	}
}
