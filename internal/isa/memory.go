package isa

import (
	"fmt"
	"slices"
	"strings"
)

// Memory says what an instruction does to the memory behind an address operand.
type Memory struct {
	Access   Access
	Space    Space
	Mbarrier bool // it holds an mbarrier, so the access is a step of that protocol and not data

	Bytes       int      // how many each lane touches; zero if SizeOperand says, or if no operand does
	SizeOperand string   // the operand that holds the number of bytes
	LimitedBy   []string // operands that, where they are present, make it touch fewer
	Align       int      // what the address must be a multiple of; zero for the value of SizeOperand
	Lanes       int      // how many lanes of a warp, from lane 0 on, give an address that counts
}

const mbarrierSize = 8

// A memoryClause is a clause such as "reads src size align 16". Its sizes depend on the modifiers.
type memoryClause struct {
	verb, operand string
	words         []string
}

var memoryVerbs = map[string]struct {
	access  Access
	effects Effects
}{
	"reads":   {Read, Load},
	"writes":  {Write, Store},
	"updates": {Read | Write, Load | Store},
	"signals": {Read | Write, 0},
}

// apply describes the address operand that the clause names, if the match has it.
func (c memoryClause) apply(m *Match) {
	defer blame(&m.Form.place)
	for _, first := range m.Operands {
		for o := first; o != nil; o = o.Or {
			if o.Name == c.operand && o.Kind == Address {
				o.Memory = c.describe(m, o)
			}
		}
	}
}

// describe reads: [ "value" | operand | number ] [ "align" ( operand | number ) ] [ "lanes" number ] [ "less" operands ] .
func (c memoryClause) describe(m *Match, o *Operand) *Memory {
	memory := &Memory{Access: memoryVerbs[c.verb].access, Align: 1, Lanes: WarpSize}
	memory.Space = spaceOf(m, o, memory.Access)
	if c.verb == "signals" {
		memory.Mbarrier, memory.Bytes, memory.Align = true, mbarrierSize, mbarrierSize
	}
	number := func(text string) int { return int((&operandParser{text, m}).sum()) }
	for words := c.words; len(words) > 0; words = words[1:] {
		switch word := words[0]; {
		case word == "less":
			memory.LimitedBy = words[1:]
			return memory
		case word == "align":
			memory.Align, words = number(words[1]), words[1:]
		case word == "lanes":
			memory.Lanes, words = number(words[1]), words[1:]
		case word == "value":
			memory.Bytes = m.Types[0].Bits() * m.Vector / 8
			memory.Align = memory.Bytes
		case isDigit(word[0]):
			memory.Bytes = number(word)
		case m.Operand(word) != nil:
			memory.SizeOperand = word
		default:
			panic(fmt.Sprintf("no operand %q gives the size of %s", word, o.Name))
		}
	}
	return memory
}

// spaceOf picks, of the spaces that a match names, the one that an address is in.
func spaceOf(m *Match, o *Operand, access Access) Space {
	if o.Flags.Has(Tensor) {
		return TensorMemory
	}
	spaces := slices.Clone(m.Spaces)
	if access == Read {
		slices.Reverse(spaces) // The source of a copy is named last.
	}
	for _, space := range spaces {
		if slices.ContainsFunc(o.Spaces, func(name string) bool { return strings.HasPrefix(space.String(), name) }) {
			return space
		}
	}
	return Generic
}
