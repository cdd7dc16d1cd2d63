package check

import (
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

const (
	suspectInstruction diag.Code = "suspect-instruction"
	failsToCompile     diag.Code = "fails-to-compile"
)

// operandRules are the checks that rows of the table name with "check". One runs when
// a statement has passed all else, and reports for itself.
var operandRules = map[string]func(*checker, sem.Instruction){}

// instruction checks a statement without a syntax error.
func (c *checker) instruction(s syntax.Node) {
	var in sem.Instruction
	if c.reader.Read(&in, c.scope, s); in.IsGuarded() {
		c.guard(in.Guard())
	}
	if c.needs != nil && in.Fits {
		c.noteNeeds(in)
	}
	switch m := in.Match; {
	case !in.Fits:
		c.misfit(in)
	case m.Action == isa.DoCall:
		c.call(in)
	case m.Objections != nil || m.OperandRules != nil || in.HasUndeclared || in.HasSum:
		c.furtherRules(in)
	}
}

// misfit reports why no form takes an instruction.
func (c *checker) misfit(in sem.Instruction) {
	switch {
	case c.swallowsNextLine(in):
	case in.Match == nil:
		c.badSpelling(in)
	case !in.Match.LegalOn(c.Platform):
		c.unavailable(in)
	case in.Layout == nil:
		c.wrongCount(in)
	case c.wrongCountForOtherForm(in):
	default:
		c.reportFault(in)
		c.undeclaredNames(in)
	}
}

func (c *checker) furtherRules(in sem.Instruction) {
	if in.Match.Objections != nil {
		c.objections(in)
	}
	if in.HasUndeclared {
		c.undeclaredNames(in)
		return
	}
	if in.HasSum {
		c.floatSums(in)
	}
	for _, name := range in.Match.OperandRules {
		operandRules[name](c, in)
	}
}

// objections reports what ptxas warns of in a spelling that it accepts.
func (c *checker) objections(in sem.Instruction) {
	for i := range in.Match.Objections {
		o := &in.Match.Objections[i]
		if !o.When.Contains(c.Platform) {
			continue
		}
		switch at := in.ModifierSpan(o.Modifier); o.Verdict {
		case isa.Deprecated:
			c.offerFinished(c.warnf(diag.DeprecatedInstruction, at, "%s", o.Message), in)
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
func (c *checker) floatSums(in sem.Instruction) {
	for _, n := range in.Operands() {
		if !n.IsSum() || in.Match.Effects.Has(isa.Store) {
			continue
		}
		if m := n.Name(); m.Kind == sem.RegisterOperand && (m.Type == isa.F32 || m.Type == isa.F64) {
			c.warnf(failsToCompile, n.Span(), "ptxas crashes on a float register with an offset; use add first")
		}
	}
}

// undeclaredNames reports the names that have no declaration, with the types that their places imply.
func (c *checker) undeclaredNames(in sem.Instruction) {
	for use := range in.Names() {
		if use.Kind() == sem.UndeclaredOperand {
			c.undeclared(use.Node, c.impliedType(use), use.Access)
		}
	}
}

func (c *checker) impliedType(use sem.Use) isa.Type {
	switch want := use.Want; {
	case want == nil:
		return isa.NoType
	case want.Kind == isa.Address && c.AddressSize == 32:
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
