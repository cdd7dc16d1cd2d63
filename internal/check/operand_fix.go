package check

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

func (c *checker) offerOperandFix(r report, in Instruction, f fault) {
	switch {
	case r.finding == nil:
	case f.kind == wrongWidth || f.kind == wrongClass:
		c.offerRetyping(r, in, f)
	case f.kind == wrongLiteral:
		c.offerLiteral(r, f)
		c.offerRetyping(r, in, f)
	case f.kind == wrongSpace:
		c.offerSpace(r, in, f)
	case f.kind == wrongShape && f.want.Kind == isa.Address && (f.at.Kind() == syntax.Name || f.at.Kind() == syntax.Binary && !f.at.IsConstant()):
		if c.addressBase(firstName(f.at), f.want) {
			r.certainFix("Add brackets", diag.Replace(f.at.Span(), "["+f.at.Text()+"]"))
		}
	case f.kind == wrongLength || f.kind == wrongShape && (f.want.Count > 0 || f.at.Kind() == syntax.Vector):
		c.offerVectorSize(r, in)
		c.offerRetyping(r, in, f)
	}
}

// offerLiteral offers to write a constant as the kind of number that the operand wants.
func (c *checker) offerLiteral(r report, f fault) {
	value, _ := f.at.Constant() // The fault is in its type, so it has a value.
	var text string
	switch {
	case !value.IsFloat && f.want.AdmitsFloat(isa.F32) && f.at.Text() != "WARP_SZ" && !strings.ContainsAny(f.at.Text(), "xX"):
		text = strconv.FormatInt(value.Int, 10) + ".0"
	case !value.IsFloat && f.want.Type == isa.F32 && value.Int>>32 == 0:
		text = fmt.Sprintf("0f%08X", value.Int)
	case value.IsFloat && f.want.Type == isa.B32:
		text = fmt.Sprintf("0f%08X", math.Float32bits(float32(value.Float)))
	case value.IsFloat && f.want.Type == isa.B64:
		text = fmt.Sprintf("0d%016X", math.Float64bits(value.Float))
	case value.IsFloat && f.want.Type.IsInteger() && value.Float == float64(int64(value.Float)):
		text = strconv.FormatInt(int64(value.Float), 10)
	default:
		return
	}
	r.fix("Change to "+text, diag.Replace(f.at.Span(), text))
}

// offerSpace offers the spelling that names the state space of the variable.
func (c *checker) offerSpace(r report, in Instruction, f fault) {
	space := c.meaningOf(f.at).symbol.Space()
	text, name := in.Spelling.Text, in.Spelling.Op.Name
	repairs := []string{name + space + text[len(name):]}
	for _, m := range in.Spelling.Modifiers {
		if word, _, _ := strings.Cut(m.Word, "::"); slices.Contains(f.want.Spaces, word) {
			repairs = append(repairs, text[:m.Offset]+space+text[m.End():])
		}
	}
	c.offerRepairs(r, in, isa.Mistake{Repairs: repairs})
}
