package check

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

func (c *checker) offerOperandFix(r report, in sem.Instruction, f sem.Fault) {
	switch {
	case r.Finding == nil:
	case f.Kind == sem.WrongWidth || f.Kind == sem.WrongClass:
		c.offerRetyping(r, in, f)
	case f.Kind == sem.WrongLiteral:
		offerLiteral(r, f.At, f.At.Want)
		c.offerRetyping(r, in, f)
	case f.Kind == sem.MisplacedSpecial:
		c.offerCopies(r, in)
	case f.Kind == sem.WrongSpace:
		c.offerSpace(r, in, f)
	case f.Kind == sem.WrongShape && f.At.Want.Kind == isa.Address && (f.At.IsName() || f.At.IsSum()):
		if f.At.SuitsAsBase() {
			r.offer(isSurelyAnAddress(in, f.At), "Add brackets", diag.Replace(f.At.Span(), "["+f.At.Text()+"]"))
		}
	case f.Kind == sem.WrongLength || f.Kind == sem.WrongShape && (f.At.Want.Count > 0 || f.At.Kind() == sem.VectorOperand):
		c.offerVectorSize(r, in)
		c.offerRetyping(r, in, f)
	}
}

// isSurelyAnAddress is false where the operands may be swapped, or where ld may stand for mov.
func isSurelyAnAddress(in sem.Instruction, bare sem.Operand) bool {
	for _, o := range in.Operands() {
		if o.Kind() == sem.AddressOperand && o.Want.Kind != isa.Address {
			return false
		}
	}
	return bare.Kind() == sem.VariableOperand || in.Match.Space() != isa.Generic
}

// offerCopies offers to move each special register that an instruction reads into a new register.
func (c *checker) offerCopies(r report, in sem.Instruction) {
	file, start := c.Index.File(), in.Statement.Span().Start
	var lines, edits []syntax.Edit
	copies := map[string]string{}
	for _, o := range in.Operands() {
		special := o.Name().Special
		if o.Kind() != sem.SpecialOperand {
			continue
		}
		_, isComponent := o.Component()
		want := o.Want.Type
		suits := want == special.Type || want.Bits() == special.Type.Bits() && (want.IsInteger() || want.Class() == isa.Untyped)
		if !suits || o.Want.Kind != isa.Value || o.Want.Access != isa.Read || o.IsSum() || o.Negated() || special.Vector != isComponent {
			return
		}
		if copies[o.Text()] == "" {
			name := c.freeName(strings.TrimSuffix(special.Name[1:]+"_"+o.Selector(), "_"))
			copies[o.Text()] = name
			lines = append(lines, diag.InsertLine(file, start, fmt.Sprintf(".reg .%s %s;", special.Type, name)),
				diag.InsertLine(file, start, fmt.Sprintf("mov.%s %s, %s;", special.Type, name, o.Text())))
		}
		edits = append(edits, diag.Replace(o.Span(), copies[o.Text()]))
	}
	if edits == nil {
		return
	}
	if c.options.Fragment { // It may be pasted twice into one function.
		lines = slices.Insert(lines, 0, diag.Insert(start, "{ "))
		edits = append(edits, diag.Insert(in.Statement.Span().End, " }"))
	}
	r.Fix("Copy to a register first", append(lines, edits...)...)
}

// freeName lengthens a name until nothing in the current scope has it.
func (c *checker) freeName(name string) string {
	for end := c.scope.Span().End; ; name += "_" {
		if _, taken := c.scope.Lookup(name, end); !taken {
			return name
		}
	}
}

// offerLiteral offers to write a constant as the kind of number that the operand wants.
func offerLiteral(r report, literal sem.Operand, want *isa.Operand) {
	value, _ := literal.Constant() // The fault is in its type, so it has a value.
	var text string
	switch {
	case !value.IsFloat && want.AdmitsFloat(isa.F32) && literal.Text() != "WARP_SZ" && !strings.ContainsAny(literal.Text(), "xX"):
		text = strconv.FormatInt(value.Int, 10) + ".0"
	case !value.IsFloat && want.Type == isa.F32 && value.Int>>32 == 0:
		text = fmt.Sprintf("0f%08X", value.Int)
	case value.IsFloat && want.Type == isa.B32:
		text = fmt.Sprintf("0f%08X", math.Float32bits(float32(value.Float)))
	case value.IsFloat && want.Type == isa.B64:
		text = fmt.Sprintf("0d%016X", math.Float64bits(value.Float))
	case value.IsFloat && want.Type.IsInteger() && value.Float == float64(int64(value.Float)):
		text = strconv.FormatInt(int64(value.Float), 10)
	default:
		return
	}
	r.Fix("Change to "+text, diag.Replace(literal.Span(), text))
}

// offerSpace offers the spelling that names the state space of the variable.
func (c *checker) offerSpace(r report, in sem.Instruction, f sem.Fault) {
	space := f.At.Name().Symbol.Space()
	text, name := in.Spelling.Text, in.Spelling.Op.Name
	repairs := []string{name + space + text[len(name):]}
	for _, m := range in.Spelling.Modifiers {
		if word, _, _ := strings.Cut(m.Word, "::"); slices.Contains(f.At.Want.Spaces, word) {
			repairs = append(repairs, text[:m.Offset]+space+text[m.End():])
		}
	}
	c.offerRepairs(r, in, isa.Mistake{Repairs: repairs})
}
