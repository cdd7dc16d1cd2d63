package check

import (
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

const (
	deprecatedInstruction diag.Code = "deprecated-instruction"
	suspectInstruction    diag.Code = "suspect-instruction"
	failsToCompile        diag.Code = "fails-to-compile"
)

// operandRules are the checks that rows of the table name with "check". One runs when
// a statement has passed all else, and reports for itself.
var operandRules = map[string]func(*checker, Instruction){}

// instruction checks the opcode and operands of a whole Instruction. Its guard is done.
func (c *checker) instruction(s syntax.Node) {
	opcode := s.Child(syntax.Opcode)
	spelling := isa.Lookup(opcode.Text())
	if c.plainlyRight(opcode, spelling) {
		if m := spelling.Matches[0]; m.OperandRules != nil {
			c.applyRules(Instruction{opcode, spelling, m, m.Operands})
		}
		return
	}
	in, fits := c.match(opcode, spelling)
	switch {
	case fits && in.Spelling.Op.Name == "call":
		c.call(opcode)
	case fits:
		complete := !c.sawUndeclared
		c.objections(in)
		if !complete {
			c.undeclaredNames(in)
			return
		}
		c.floatSums(in)
		c.applyRules(in)
	case c.swallowsNextLine(s):
	case in.Match == nil:
		c.badSpelling(in)
	case !in.Match.LegalOn(c.platform):
		c.unavailable(in)
	case in.Layout == nil:
		c.wrongCount(in)
	case c.wrongCountForOtherForm(in):
	default:
		c.reportFault(in)
		c.undeclaredNames(in)
	}
}

func (c *checker) applyRules(in Instruction) {
	for _, name := range in.Match.OperandRules {
		operandRules[name](c, in)
	}
}

// plainlyRight is a shortcut for the usual statement: its first form takes it, and has nothing to add.
func (c *checker) plainlyRight(opcode syntax.Node, spelling *isa.Spelling) bool {
	if len(spelling.Matches) == 0 {
		return false
	}
	m := spelling.Matches[0]
	if m.Objections != nil || m.Effects.Has(isa.Call) || !m.Gate.Allows(c.platform) {
		return false
	}
	c.sawUndeclared, c.sawSum = false, false
	n := opcode.Next()
	for _, want := range m.Operands {
		if !c.plainlyFits(n, want) && (!n.Exists() || !c.operand(n, want)) {
			return false
		}
		n = n.Next()
	}
	return !n.Exists() && !c.sawUndeclared && !c.sawSum
}

// match finds the first form that is legal here and takes the statement's operands.
// Failing that it returns the nearest one, and leaves its fault in c.fault. It reports nothing.
func (c *checker) match(opcode syntax.Node, spelling *isa.Spelling) (nearest Instruction, fits bool) {
	count := 0
	for n := opcode.Next(); n.Exists(); n = n.Next() {
		count++
	}
	nearest = Instruction{Opcode: opcode, Spelling: spelling}
	var nearestFault fault
	nearestScore := 0
	for _, m := range spelling.Matches {
		legal := m.LegalOn(c.platform)
		mayExplain := !m.Form.Quirk || spelling.Matches[0].Form.Quirk
		if score := closeness(legal, noLayout, fault{}); mayExplain && score > nearestScore {
			nearest.Match, nearest.Layout, nearestScore = m, nil, score
		}
		for _, layout := range m.Layouts {
			if len(layout) != count {
				continue
			}
			passed := c.operands(opcode.Next(), layout)
			if passed == count && legal {
				nearest.Match, nearest.Layout = m, layout
				return nearest, true
			}
			if passed == count {
				passed = allOperands
			}
			if score := closeness(legal, passed, c.fault); mayExplain && score > nearestScore {
				nearest.Match, nearest.Layout, nearestFault, nearestScore = m, layout, c.fault, score
			}
		}
	}
	c.fault = nearestFault
	return nearest, false
}

// Stand-ins for the number of operands that passed.
const (
	noLayout    = -1
	allOperands = 1 << 10
)

// closeness ranks the forms that fail. One that only its gate stops is nearest, so that the
// message is "needs sm_90" and not "wrong operand". Then come those that are legal here.
func closeness(legal bool, passed int, f fault) int {
	score := 4*(passed-noLayout) + f.depth() + 1
	if legal {
		score += 2 * allOperands
	}
	return score
}

// objections reports what ptxas warns of in a spelling that it accepts.
func (c *checker) objections(in Instruction) {
	for i := range in.Match.Objections {
		o := &in.Match.Objections[i]
		if !o.When.Contains(c.platform) {
			continue
		}
		switch at := in.spanOf(o.Modifier); o.Verdict {
		case isa.Deprecated:
			c.offerFinished(c.warnf(deprecatedInstruction, at, "%s", o.Message), in)
		case isa.Warned:
			if r := c.warnf(suspectInstruction, at, "%s", o.Message); isa.IsVectorSize(o.Modifier) {
				c.offerVectorSize(r, in)
			}
		case isa.Uncompilable:
			c.warnf(failsToCompile, at, "%s", o.Message)
		case isa.Rejected: // Such a match is not legal.
		}
	}
}

// floatSums warns of %f1+1, which passes the check of ptxas and then crashes it, unless it is stored.
func (c *checker) floatSums(in Instruction) {
	for n := range in.Operands() {
		if n.Kind() != syntax.Binary || n.IsConstant() || in.Match.Effects.Has(isa.Store) {
			continue
		}
		if m := c.meaningOf(n.First()); m.kind == register && (m.typ == isa.F32 || m.typ == isa.F64) {
			c.warnf(failsToCompile, n.Span(), "ptxas crashes on a float register with an offset; use add first")
		}
	}
}

// undeclaredNames reports the names that have no declaration, with the types that their places imply.
func (c *checker) undeclaredNames(in Instruction) {
	for use := range in.Names() {
		if c.meaningOf(use.Name).kind == undeclared {
			c.undeclared(use.Name, c.impliedType(use))
		}
	}
}

func (c *checker) impliedType(use Use) isa.Type {
	switch want := use.Operand; {
	case want == nil:
		return isa.NoType
	case want.Kind == isa.Address && c.addressSize == 32:
		return isa.B32
	case want.Kind == isa.Address:
		return isa.B64
	case want.Kind != isa.Value || want.Type.Class() == isa.Opaque:
		return isa.NoType
	case want.Type.Class() == isa.Packed || want.Type == isa.F16x2:
		return isa.UntypedOf(want.Type.Bits())
	default:
		return want.Type
	}
}
