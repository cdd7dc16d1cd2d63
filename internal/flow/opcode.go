package flow

import (
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// opcode is what the analyses need to know of one spelling with one number of
// operands. It is worked out once, so that no later step looks at text.
type opcode struct {
	spelling *isa.Spelling
	match    *isa.Match // nil if no form fits
	layout   []*isa.Operand
	name     string
	role     role
	effects  isa.Effects
	space    space // the first one that it names

	// For the roles that compute.
	integer  bool // on integers or predicates, so that evaluate can follow it
	signed   bool
	bits     int // of the sources
	outBits  int
	relation relation
	combine  role // of a comparison with a third source

	strong     bool // an access that is meant to be seen by other threads as it happens
	references []reference
	ctaGroup   string // of a tcgen05 instruction
}

func newOpcode(text string, numOperands int) *opcode {
	op := &opcode{spelling: isa.Lookup(text)}
	if op.spelling.Op == nil {
		return op
	}
	op.name = op.spelling.Op.Name
	op.role = roleOf(op.name)
	if op.match, op.layout = layoutOf(op.spelling, numOperands); op.match == nil {
		return op
	}
	op.effects = op.match.Effects
	for _, word := range op.spelling.Words() {
		if op.space == generic {
			op.space = parseSpace(word)
		}
	}
	op.strong = plainAccesses.has(op.role) &&
		(op.hasAny("volatile", "acquire", "release", "acq_rel", "cas", "exch") || op.role != atomic && op.hasAny("relaxed"))
	if op.role.computes() {
		op.describeArithmetic()
	}
	if strings.HasPrefix(op.name, "tcgen05.") {
		op.ctaGroup = op.wordWith("cta_group")
	}
	op.references = referencesOf(op)
	return op
}

// layoutOf finds the operands of the first form that takes so many. Forms that
// differ only in the types of their operands read and write the same ones.
func layoutOf(spelling *isa.Spelling, numOperands int) (*isa.Match, []*isa.Operand) {
	for _, match := range spelling.Matches {
		for _, layout := range match.Layouts {
			if len(layout) == numOperands {
				return match, layout
			}
		}
	}
	return nil, nil
}

func (op *opcode) hasAny(words ...string) bool { return slices.ContainsFunc(words, op.spelling.Has) }

// wordWith returns the first modifier that starts with prefix, or "".
func (op *opcode) wordWith(prefix string) string {
	for _, modifier := range op.spelling.Modifiers {
		if strings.HasPrefix(modifier.Word, prefix) {
			return modifier.Word
		}
	}
	return ""
}

func (op *opcode) slotOf(name string) uint8 {
	for slot, o := range op.layout {
		if o.Name == name {
			return uint8(slot)
		}
	}
	return noSlot
}

// pure reports whether the results depend on nothing but the operands.
func (op *opcode) pure() bool { return op.effects&^isa.CarryOut == 0 && op.match != nil }

func (op *opcode) types() []isa.Type {
	var types []isa.Type
	for _, word := range op.spelling.Words() {
		if t, ok := isa.ParseType(word); ok {
			types = append(types, t)
		}
	}
	return types
}

func (op *opcode) describeArithmetic() {
	types := op.types()
	if len(types) == 0 {
		op.role = otherRole
		return
	}
	result, source := types[0], types[len(types)-1]
	op.integer = isWhole(result) && isWhole(source) && !op.hasAny("sat", "relu")
	op.signed, op.bits, op.outBits = source.Class() == isa.Signed, source.Bits(), result.Bits()
	switch {
	case strings.HasSuffix(op.name, ".wide"):
		op.outBits *= 2
	case op.role == compare:
		op.outBits = 1
		for _, word := range op.spelling.Words() {
			op.relation |= relations[word]
			if r := rolesByName[word]; r == and || r == or || r == xor {
				op.combine = r
			}
		}
		if source == isa.F16x2 || source == isa.BF16x2 {
			op.role = otherRole // Its two results are not each other's opposite.
		}
	}
	if op.hasAny("v2", "v4") || !op.integer && op.role != move && op.role != choose && op.role != compare {
		op.role = otherRole
	}
}

func isWhole(t isa.Type) bool {
	return t.Bits() <= 64 && (t.IsInteger() || t.Class() == isa.Untyped || t == isa.Pred)
}
