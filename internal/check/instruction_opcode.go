package check

import (
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

const (
	unknownOpcode diag.Code = "unknown-opcode"
	badModifier   diag.Code = "bad-modifier"
)

// maxRepairs is how many other spellings one finding offers.
const maxRepairs = 4

// badSpelling reports an opcode that fits no form.
func (c *checker) badSpelling(in Instruction) {
	code := badModifier
	if in.Spelling.Op == nil {
		code = unknownOpcode
	}
	if !c.wording {
		c.errorf(code, in.Opcode.Span(), "")
		return
	}
	if at, ok := c.missingSpace(in); ok {
		text := in.Opcode.Text()
		c.errorf(code, in.spanIn(at, len(text)), "a space is missing between %s and its operand %s", text[:at], text[at:]).
			certainFix("Insert a space", diag.Insert(in.Opcode.Span().Start+at, " "))
		return
	}
	mistake := in.Spelling.Diagnose(c.platform)
	if lower := strings.ToLower(in.Opcode.Text()); isa.Lookup(lower).Matches != nil {
		mistake.Repairs, mistake.Evident = []string{lower}, true
	}
	c.offerRepairs(c.errorf(code, in.spanIn(mistake.Start, mistake.End), "%s", clip(mistake.Message)), in, mistake)
}

// missingSpace finds where a declared name has been run into the opcode, as in bra.uniLOOP.
func (c *checker) missingSpace(in Instruction) (at int, ok bool) {
	const longestModifier = 40
	text := in.Opcode.Text()
	lastWord := strings.LastIndexByte(text, '.') + 1
	for at = min(len(text)-1, lastWord+longestModifier); at > lastWord; at-- {
		if _, declared := c.scope.Lookup(text[at:], in.Opcode.Span().Start); declared && isa.Lookup(text[:at]).Matches != nil {
			return at, true
		}
	}
	return 0, false
}

// unavailable reports an instruction that exists, but not for this version and target.
func (c *checker) unavailable(in Instruction) {
	if o := in.Match.Refusal(c.platform); o != nil {
		c.offerFinished(c.errorf(removedFeature, in.spanOf(o.Modifier), "%s", o.Message), in)
		return
	}
	gate := in.Match.Gate
	for _, other := range in.Spelling.Matches {
		if other != in.Match && len(other.Layouts[0]) == len(in.Match.Layouts[0]) && c.takes(in, other) {
			gate = gate.Or(other.Gate)
		}
	}
	// A form that is gone, such as div.f32, has nearly always just gained a modifier.
	if c.gateCode(gate) == removedFeature {
		if mistake, ok := in.Spelling.Unfinished(c.platform); ok {
			c.offerRepairs(c.errorf(badModifier, in.Opcode.Span(), "%s", mistake.Message), in, mistake)
			return
		}
	}
	at, what := in.Opcode.Span(), in.name()
	if modifier := c.modifierToBlame(in.Match); modifier != "" {
		at, what = in.spanOf(modifier), in.Spelling.Op.Name+" with ."+modifier
	} else if in.Spelling.LegalOn(c.platform) {
		what += " with these operands"
	}
	c.require(gate, at, what)
}

// modifierToBlame returns the modifier that alone keeps a match from being legal, or "".
func (c *checker) modifierToBlame(m *isa.Match) string {
	blamed := ""
	for _, r := range m.Requirements {
		if r.Gate.Allows(c.platform) {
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
func (c *checker) takes(in Instruction, m *isa.Match) bool {
	count := in.operandCount()
	return slices.ContainsFunc(m.Layouts, func(layout []*isa.Operand) bool {
		return len(layout) == count && c.operands(in.Opcode.Next(), layout) == count
	})
}

// offerFinished offers the modifier that a removed or deprecated spelling lacks.
func (c *checker) offerFinished(r report, in Instruction) {
	if r.finding == nil {
		return
	}
	if mistake, ok := in.Spelling.Unfinished(c.platform); ok {
		mistake.Repairs = slices.DeleteFunc(slices.Clone(mistake.Repairs), func(text string) bool {
			return isa.Lookup(text).Matches[0].Objections != nil
		})
		c.offerRepairs(r, in, mistake)
	}
}

// offerRepairs offers those repairs after which the whole statement is right.
func (c *checker) offerRepairs(r report, in Instruction, mistake isa.Mistake) {
	if r.finding == nil {
		return
	}
	offered := 0
	for i, text := range mistake.Repairs {
		replace := diag.Replace(in.Opcode.Span(), text)
		repaired, fits := c.match(in.Opcode, isa.Lookup(text))
		switch {
		case offered == maxRepairs:
			return
		case fits && i == 0 && mistake.Evident:
			r.certainFix("Change to "+text, replace)
			return
		case fits:
			r.fix("Change to "+text, replace)
		case c.lacksOnlyMask(repaired):
			r.fix("Change to "+text+" for the whole warp", replace, diag.Insert(in.operandsSpan().End, ", 0xffffffff"))
		default:
			continue
		}
		offered++
	}
}

// lacksOnlyMask reports whether an instruction that has gained .sync now lacks just its mask of lanes.
func (c *checker) lacksOnlyMask(in Instruction) bool {
	if in.Match == nil || !in.Match.LegalOn(c.platform) {
		return false
	}
	count, all := in.operandCount(), in.Match.Operands
	return count > 0 && len(all) == count+1 && all[count].Name == "membermask" && c.operands(in.Opcode.Next(), all[:count]) == count
}

// offerRetyping offers the spellings with one other type that suit the operands as they are.
func (c *checker) offerRetyping(r report, in Instruction, f fault) {
	if r.finding == nil {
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
			case f.kind == wrongWidth && f.want.Flags.Has(isa.Wider) && t.Bits() != f.found.Bits():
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
func (c *checker) offerVectorSize(r report, in Instruction) {
	words := slices.DeleteFunc(in.Spelling.Words(), isa.IsVectorSize)
	at := slices.IndexFunc(words, func(word string) bool {
		_, isType := isa.ParseType(word)
		return isType
	})
	if r.finding == nil || at < 0 {
		return
	}
	before, after := in.Spelling.Op.Name, "."+strings.Join(words[at:], ".")
	if at > 0 {
		before += "." + strings.Join(words[:at], ".")
	}
	repairs := []string{before + after, before + ".v2" + after, before + ".v4" + after, before + ".v8" + after}
	c.offerRepairs(r, in, isa.Mistake{Repairs: repairs})
}

func (in Instruction) operandCount() int {
	count := 0
	for range in.Operands() {
		count++
	}
	return count
}

// operandsSpan covers all operands, or the opcode if there are none.
func (in Instruction) operandsSpan() syntax.Span {
	if !in.Opcode.Next().Exists() {
		return in.Opcode.Span()
	}
	span := in.Opcode.Next().Span()
	for n := range in.Operands() {
		span.End = n.Span().End
	}
	return span
}
