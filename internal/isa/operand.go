package isa

import (
	"fmt"
	"math"
	"strconv"
)

// An Operand describes what may stand in one place of a matched instruction.
type Operand struct {
	Name     string
	Kind     OperandKind
	Access   Access
	Type     Type // of a Value or of each element of a vector
	Count    int  // length of a vector; zero for a scalar
	Flags    Flags
	Optional bool
	Plain    Plain // set for the operands of a Match, but not for their parts

	Memory    *Memory    // of an Address whose memory is touched
	Ranges    []Range    // the constants allowed; nil for all
	Spaces    []string   // where the variable in an Address may live; nil for a generic address
	Selectors []string   // suffixes such as "b0" or patterns such as "b[0-7][0-7]"
	Parts     []*Operand // of a Pair or Tuple
	Or        *Operand   // another kind of operand that may stand here instead
}

// An OperandKind is the shape of an operand.
type OperandKind uint8

// The kinds of operands.
const (
	Value     OperandKind = iota // a register or constant, or a vector of them
	Immediate                    // an integer constant
	Address                      // [base+offset]
	Label
	Pair      // d|p
	Tuple     // [a, b]
	Unchecked // judged by an operand rule, or by other code
)

// Access says whether an instruction reads or writes an operand.
// The registers inside an address are read, whatever happens to the memory.
type Access uint8

// The kinds of access.
const (
	Read Access = 1 << iota
	Write
)

// Flags widen or narrow what an operand admits.
type Flags uint32

// The flags. The table names them as in flagsByName.
const (
	Wider        Flags = 1 << iota // a register wider than the type
	RegisterOnly                   // no constant
	ConstantOnly                   // no register
	Sink                           // _, for the operand or for elements of a vector
	SinkOnly                       // nothing but _
	NoSink                         // no _, even in a written vector
	Not                            // !p
	Negate                         // -a
	Special                        // a special register
	Symbol                         // the name of a variable or function, standing for its address
	Exact                          // a register of this very type or an untyped one
	Braces                         // a scalar may be written {a}
	Bare                           // a vector of one needs no braces, and an address no brackets
	Absolute                       // an address may be a constant: [256]
	NoOffset                       // an address takes no offset
	Indexed                        // an address may be written array[i]
	Table                          // a label names a .branchtargets list
	Simple                         // only the name of a register, or a constant
	Low32                          // only the low 32 bits of a constant count
	Loose                          // typed by a modifier, which ptxas checks less strictly than a fixed type
	Fixed                          // not Loose, though the row names its type by a variable
	Matrix                         // a fragment of a matrix, whose type ptxas judges by rules of their own
	Padded                         // ptxas takes a longer vector too, of 2 or 4, and takes a scalar for any
	Mixed                          // the elements of a vector need only be equally wide
	Wide                           // the base of an address has 32 or 64 bits
	Tensor                         // an address is in tensor memory, so its base is a 32-bit register
)

var flagsByName = map[string]Flags{
	"reg": RegisterOnly, "const": ConstantOnly, "sink": Sink, "sinkonly": Sink | SinkOnly, "nosink": NoSink,
	"not": Not, "neg": Negate, "special": Special, "symbol": Symbol, "exact": Exact,
	"braces": Braces, "bare": Bare, "absolute": Absolute, "nooffset": NoOffset,
	"simple": Simple, "low32": Low32, "indexed": Indexed, "table": Table, "loose": Loose, "fixed": Fixed,
	"matrix": Matrix | Fixed, "padded": Padded, "mixed": Mixed, "wide": Wide, "tensor": Tensor | RegisterOnly,
}

// Has reports whether f includes any of the given flags.
func (f Flags) Has(some Flags) bool { return f&some != 0 }

// A Range is the integers from Min to Max, in steps.
type Range struct{ Min, Max, Step int64 }

// AllowsConstant reports whether n lies in one of the operand's ranges, if it has any.
func (o *Operand) AllowsConstant(n int64) bool {
	if o.Flags.Has(Low32) {
		n = int64(uint32(n))
	}
	for _, r := range o.Ranges {
		if r.Has(n) {
			return true
		}
	}
	return o.Ranges == nil
}

// Has reports whether n is one of the integers of r.
func (r Range) Has(n int64) bool { return r.Min <= n && n <= r.Max && (n-r.Min)%r.Step == 0 }

func (r Range) String() string {
	switch {
	case r.Min == r.Max:
		return strconv.FormatInt(r.Min, 10)
	case r.Max == math.MaxInt64 && r.Step == 1:
		return fmt.Sprintf("at least %d", r.Min)
	case r.Max == math.MaxInt64:
		return fmt.Sprintf("a multiple of %d", r.Step)
	case r.Max-r.Min == r.Step:
		return fmt.Sprintf("%d or %d", r.Min, r.Max)
	case r.Step == 1:
		return fmt.Sprintf("%d to %d", r.Min, r.Max)
	}
	return fmt.Sprintf("%d to %d in steps of %d", r.Min, r.Max, r.Step)
}

// String shows the operand as in a signature: "d", "[a]", "d|p", "{!}c".
func (o *Operand) String() string {
	switch {
	case o.Kind == Pair && o.Parts[1].Optional:
		return o.Parts[0].String() + "{|" + o.Parts[1].String() + "}"
	case o.Kind == Pair:
		return o.Parts[0].String() + "|" + o.Parts[1].String()
	case o.Kind == Tuple:
		return "[" + joinParts(o.Parts) + "]"
	case o.Kind == Address:
		return "[" + o.Name + "]"
	case o.Flags.Has(Not):
		return "{!}" + o.Name
	case o.Flags.Has(Negate):
		return "{-}" + o.Name
	}
	return o.Name
}

func joinParts(parts []*Operand) string {
	text := parts[0].String()
	for _, part := range parts[1:] {
		if part.Optional {
			text += "{, " + part.String() + "}"
		} else {
			text += ", " + part.String()
		}
	}
	return text
}

// Layouts returns the lists that result from leaving out optional operands in every way.
// Of two lists of the same length, the one that keeps an earlier operand comes first.
func Layouts(operands []*Operand) [][]*Operand {
	if len(operands) == 0 {
		return [][]*Operand{{}}
	}
	tails := Layouts(operands[1:])
	var layouts [][]*Operand
	for _, tail := range tails {
		layouts = append(layouts, append([]*Operand{operands[0]}, tail...))
	}
	if operands[0].Optional {
		layouts = append(layouts, tails...)
	}
	return layouts
}
