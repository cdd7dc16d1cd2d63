package check

import (
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
)

const (
	unknownOpcode diag.Code = "unknown-opcode"
	badModifier   diag.Code = "bad-modifier"
)

// maxRepairs is how many other spellings one finding offers.
const maxRepairs = 4

// badSpelling reports an opcode that fits no form.
func (c *checker) badSpelling(in sem.Instruction) {
	code := badModifier
	if in.Spelling.Op == nil {
		code = unknownOpcode
	}
	if !c.wording {
		c.errorf(code, in.Opcode.Span(), "")
		return
	}
	if at, ok := c.missingSpace(in); ok && in.NumOperands() == 0 {
		text := in.Opcode.Text()
		c.errorf(code, in.OpcodeSpan(at, len(text)), "a space is missing between %s and its operand %s", text[:at], text[at:]).
			CertainFix("Insert a space", diag.Insert(in.Opcode.Span().Start+at, " "))
		return
	}
	mistake := in.Spelling.Diagnose(c.Platform)
	if lower := strings.ToLower(in.Opcode.Text()); isa.Lookup(lower).Matches != nil {
		mistake.Repairs, mistake.Evident = []string{lower}, true
	}
	c.offerRepairs(c.errorf(code, in.OpcodeSpan(mistake.Start, mistake.End), "%s", clip(mistake.Message)), in, mistake)
}

// missingSpace finds where a declared name has been run into the opcode, as in bra.uniLOOP.
func (c *checker) missingSpace(in sem.Instruction) (at int, ok bool) {
	const longestModifier = 40
	text := in.Opcode.Text()
	lastWord := strings.LastIndexByte(text, '.') + 1
	for at = min(len(text)-1, lastWord+longestModifier); at > lastWord; at-- {
		if _, declared := c.scope.Lookup(text[at:], in.Opcode.Span().Start); declared && slices.ContainsFunc(isa.Lookup(text[:at]).Matches, hasOperands) {
			return at, true
		}
	}
	return 0, false
}

func hasOperands(m *isa.Match) bool { return len(m.Operands) > 0 }

// unavailable reports an instruction that exists, but not for this version and target.
func (c *checker) unavailable(in sem.Instruction) {
	if o := in.Match.Refusal(c.Platform); o != nil {
		c.offerFinished(c.errorf(removedFeature, in.ModifierSpan(o.Modifier), "%s", o.Message), in)
		return
	}
	gate := gateOf(in)
	// A form that is gone, such as div.f32, has nearly always just gained a modifier.
	if c.gateCode(gate) == removedFeature {
		if mistake, ok := in.Spelling.Unfinished(c.Platform); ok {
			c.offerRepairs(c.errorf(badModifier, in.Opcode.Span(), "%s", mistake.Message), in, mistake)
			return
		}
	}
	at, what := in.Opcode.Span(), in.Name()
	if modifier := c.modifierToBlame(in.Match); modifier != "" {
		at, what = in.ModifierSpan(modifier), in.Spelling.Op.Name+" with ."+modifier
	} else if in.Spelling.LegalOn(c.Platform) {
		what += " with these operands"
	}
	c.require(gate, at, what)
}

// gateOf returns where some form takes the operands of an instruction.
func gateOf(in sem.Instruction) isa.Gate {
	gate := in.Match.Gate
	for _, other := range in.Spelling.Matches {
		if other != in.Match && len(other.Layouts[0]) == len(in.Match.Layouts[0]) && takes(in, other) {
			gate = gate.Or(other.Gate)
		}
	}
	return gate
}

// modifierToBlame returns the modifier that alone keeps a match from being legal, or "".
func (c *checker) modifierToBlame(m *isa.Match) string {
	blamed := ""
	for _, r := range m.Requirements {
		if r.Gate.Allows(c.Platform) {
			continue
		}
		if r.Modifier == "" || blamed != "" && blamed != r.Modifier {
			return ""
		}
		blamed = r.Modifier
	}
	return blamed
}

// takes reports whether the statement's operands suit a match.
func takes(in sem.Instruction, m *isa.Match) bool {
	count := in.NumOperands()
	return slices.ContainsFunc(m.Layouts, func(layout []*isa.Operand) bool {
		return len(layout) == count && in.Suits(layout)
	})
}

// offerFinished offers the modifier that a removed or deprecated spelling lacks.
func (c *checker) offerFinished(r report, in sem.Instruction) {
	if r.Finding == nil {
		return
	}
	if mistake, ok := in.Spelling.Unfinished(c.Platform); ok {
		mistake.Repairs = slices.DeleteFunc(slices.Clone(mistake.Repairs), func(text string) bool {
			return isa.Lookup(text).Matches[0].Objections != nil
		})
		c.offerRepairs(r, in, mistake)
	}
}

// offerRepairs offers those repairs after which the whole statement is right.
func (c *checker) offerRepairs(r report, in sem.Instruction, mistake isa.Mistake) {
	if r.Finding == nil {
		return
	}
	offered := 0
	for i, text := range mistake.Repairs {
		replace := diag.Replace(in.Opcode.Span(), text)
		repaired := in.Respelt(text)
		switch {
		case offered == maxRepairs:
			return
		case repaired.Fits && i == 0 && mistake.Evident && !guessesWidth(in, repaired):
			r.CertainFix("Change to "+text, replace)
			return
		case repaired.Fits:
			r.Fix("Change to "+text, replace)
		case c.lacksOnlyMask(repaired):
			r.Fix("Change to "+text+" for the whole warp", replace, diag.Insert(in.OperandsSpan().End, ", 0xffffffff"))
		default:
			continue
		}
		offered++
	}
}

// guessesWidth reports whether a repair brings in a type that no register confirms.
// In ld.f16 %rd1 the width is likelier wrong than the letter, and st.f16 [a], 1 does not mean the bits 1.
func guessesWidth(written, repaired sem.Instruction) bool {
	isNew := func(want *isa.Operand) bool {
		return want != nil && want.Flags.Has(isa.Wider) && !strings.Contains(strings.ToLower(written.Opcode.Text()), want.Type.String())
	}
	for use := range repaired.Names() {
		if isNew(use.Want) && use.Name().Type.Bits() > use.Want.Type.Bits() {
			return true
		}
	}
	for _, o := range repaired.Operands() {
		if isNew(o.Want) && o.IsConstant() {
			return true
		}
	}
	return false
}

// lacksOnlyMask reports whether an instruction that has gained .sync now lacks just its mask of lanes.
func (c *checker) lacksOnlyMask(in sem.Instruction) bool {
	if in.Match == nil || !in.Match.LegalOn(c.Platform) {
		return false
	}
	count, all := in.NumOperands(), in.Match.Operands
	return count > 0 && len(all) == count+1 && all[count].Name == "membermask" && in.Suits(all[:count])
}

// offerRetyping offers the spellings with one other type that suit the operands as they are.
func (c *checker) offerRetyping(r report, in sem.Instruction, f sem.Fault) {
	if r.Finding == nil {
		return
	}
	var repairs []string
	for _, m := range in.Spelling.Modifiers {
		old, isType := isa.ParseType(m.Word)
		if !isType {
			continue
		}
		var ofSameClass, others []string
		for _, word := range in.Spelling.Op.Modifiers() {
			text := in.Spelling.Text[:m.Offset+1] + word + in.Spelling.Text[m.End():]
			switch t, isType := isa.ParseType(word); {
			case !isType || t == old || t.Class() == isa.Packed || t == isa.F16x2:
			case f.Kind == sem.WrongWidth && f.At.Want.Flags.Has(isa.Wider) && t.Bits() != f.Found.Bits():
			case t.Class() == old.Class():
				ofSameClass = append(ofSameClass, text)
			case t.Bits() == old.Bits():
				others = append(others, text)
			}
		}
		repairs = slices.Concat(repairs, ofSameClass, others)
	}
	c.offerRepairs(r, in, isa.Mistake{Repairs: repairs})
}

// offerVectorSize offers the spelling whose .v2, .v4 or .v8 is that of the operands, and stands before the type.
func (c *checker) offerVectorSize(r report, in sem.Instruction) {
	words := slices.DeleteFunc(in.Spelling.Words(), isa.IsVectorSize)
	at := slices.IndexFunc(words, func(word string) bool {
		_, isType := isa.ParseType(word)
		return isType
	})
	if r.Finding == nil || at < 0 {
		return
	}
	before, after := in.Spelling.Op.Name, "."+strings.Join(words[at:], ".")
	if at > 0 {
		before += "." + strings.Join(words[:at], ".")
	}
	repairs := []string{before + after, before + ".v2" + after, before + ".v4" + after, before + ".v8" + after}
	c.offerRepairs(r, in, isa.Mistake{Repairs: repairs})
}
