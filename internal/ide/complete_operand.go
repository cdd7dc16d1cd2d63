package ide

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// usableMatches prefers the matches that are legal on a platform.
func usableMatches(opcode string, platform isa.Platform) []*isa.Match {
	all := isa.Lookup(opcode).Matches
	if legal := slices.DeleteFunc(slices.Clone(all), func(m *isa.Match) bool { return !m.LegalOn(platform) }); len(legal) > 0 {
		return legal
	}
	return all
}

// anyOperand stands in where the opcode does not say what it takes.
var anyOperand = &isa.Operand{Kind: isa.Unchecked}

// expectedOperands returns what may stand at the cursor in any form of the
// instruction. An operand whose brackets are open gives way to what is inside.
func expectedOperands(in partialInstruction, platform isa.Platform) []*isa.Operand {
	matches, levels := usableMatches(in.opcode, platform), nesting(in.operands)
	if len(matches) == 0 {
		return []*isa.Operand{anyOperand}
	}
	var expected []*isa.Operand
	for _, m := range matches {
		for _, layout := range m.Layouts {
			if item := levels[0].item; item < len(layout) {
				expected = appendExpected(expected, layout[item], levels[0].afterPipe, levels[1:])
			}
		}
	}
	return expected
}

func appendExpected(expected []*isa.Operand, operand *isa.Operand, afterPipe bool, open []level) []*isa.Operand {
	for o := operand; o != nil; o = o.Or {
		switch {
		case o.Kind == isa.Pair && afterPipe:
			expected = appendExpected(expected, o.Parts[1], false, open)
		case o.Kind == isa.Pair:
			expected = appendExpected(expected, o.Parts[0], false, open)
		case afterPipe:
		case len(open) == 0 || o.Kind == isa.Unchecked:
			expected = append(expected, o)
		case o.Kind == isa.Tuple && open[0].bracket == "[":
			// Leaving out optional parts moves a later one forward.
			for _, layout := range isa.Layouts(o.Parts) {
				if open[0].item < len(layout) {
					expected = appendExpected(expected, layout[open[0].item], false, open[1:])
				}
			}
		case o.Kind == isa.Address && open[0].bracket == "[":
			expected = append(expected, o)
		case o.Kind == isa.Value && open[0].bracket == "{" && (open[0].item < max(1, o.Count) || open[0].padded):
			element := *o
			element.Count = 0
			expected = append(expected, &element)
		case o.Kind == isa.Value && open[0].bracket == "[" && o.Flags.Has(isa.Symbol):
			expected = append(expected, &isa.Operand{Type: isa.U32, Flags: isa.Wider}) // The index of array[i].
		}
	}
	return expected
}

// specialRegisters saves sorting them at every keystroke.
var specialRegisters = sync.OnceValue(isa.SpecialRegisters)

func (c *completer) operand(expected []*isa.Operand) {
	if len(expected) > 0 && expected[0].Kind == isa.Label && expected[0].Name != "targets" {
		c.labels()
		return
	}
	c.preferred = func(symbol index.Symbol) bool {
		return slices.ContainsFunc(expected, func(o *isa.Operand) bool { return suits(o, symbol) })
	}
	c.symbols(func(symbol index.Symbol) bool {
		return slices.ContainsFunc(expected, func(o *isa.Operand) bool { return admits(o, symbol) })
	})
	needsBrackets := len(expected) > 0 && c.last().Text != "[" && c.file().Slice(syntax.Span{Start: c.word.End, End: c.word.End + 1}) != "[" &&
		!slices.ContainsFunc(expected, func(o *isa.Operand) bool { return o.Kind != isa.Address })
	if needsBrackets {
		for i := range c.items {
			c.items[i].Insert = "[" + c.items[i].Label + "]"
		}
	}
	for _, special := range specialRegisters() {
		fits := func(o *isa.Operand) bool { return admitsSpecial(o, special) }
		if special.Gate.Allows(c.Platform) && c.matches(special.Name) && slices.ContainsFunc(expected, fits) {
			c.special(special)
		}
	}
}

func (c *completer) special(special *isa.SpecialRegister) {
	item := Item{Label: special.Name, Kind: SpecialItem, Detail: firstSentence(special.Doc), Doc: func() Text { return c.describeSpecial(special) }}
	c.add(item)
	if special.Vector {
		for _, component := range [...]string{".x", ".y", ".z"} {
			item.Label = special.Name + component
			c.add(item)
		}
	}
}

func admits(o *isa.Operand, symbol index.Symbol) bool {
	t, known := isa.ParseType(symbol.Type())
	switch {
	case o.Kind == isa.Unchecked:
		return !isLabel(symbol)
	case o.Kind == isa.Label:
		return symbol.Kind() == index.BranchTargets
	case isLabel(symbol):
		return false
	case isRegister(symbol) && o.Kind == isa.Address:
		// Narrower registers assemble, but cannot hold an address.
		return known && o.AdmitsRegister(t) && t.Bits() >= 32
	case isRegister(symbol):
		// A vector register may still get a component, and a scalar one its braces.
		return !known || o.AdmitsRegister(t)
	case o.Kind == isa.Address:
		return symbol.Space() != "" && t.Class() != isa.Opaque && (o.Spaces == nil || slices.ContainsFunc(o.Spaces, func(space string) bool {
			return strings.HasPrefix(space, symbol.Space()[1:])
		}))
	case o.Type.Class() == isa.Opaque:
		return t == o.Type
	default:
		return o.Flags.Has(isa.Symbol) && o.Type.Bits() >= 32 && o.AdmitsInteger()
	}
}

// suits picks the likely ones among the symbols that an operand admits.
func suits(o *isa.Operand, symbol index.Symbol) bool {
	t, _ := isa.ParseType(symbol.Type())
	if o.Kind == isa.Address {
		return !isRegister(symbol) && o.Spaces != nil || isRegister(symbol) && t.Bits() == 64 && !slices.Contains(o.Spaces, "param")
	}
	return isRegister(symbol) && t.Bits() == o.Type.Bits() && (t.Class() == isa.Float) == (o.Type.Class() == isa.Float)
}

func admitsSpecial(o *isa.Operand, special *isa.SpecialRegister) bool {
	return o.Kind == isa.Unchecked || o.Flags.Has(isa.Special) && o.AdmitsRegister(special.Type)
}

// selectors completes the component of a vector, or the part of a register that a video instruction takes.
func (c *completer) selectors(name string, expected []*isa.Operand) {
	components := []string{".x", ".y", ".z", ".w"}
	var words []string
	if symbol, declared := c.scope.Lookup(name, c.word.Start); declared && symbol.Vector() > 1 {
		words = components[:min(symbol.Vector(), len(components))]
	} else if special := isa.LookupSpecial(name); !declared && special != nil && special.Vector {
		words = components[:3] // The fourth is always zero.
	}
	for _, part := range [...]string{".b0", ".b1", ".b2", ".b3", ".h0", ".h1"} {
		if slices.ContainsFunc(expected, func(o *isa.Operand) bool { return selects(o, part) }) {
			words = append(words, part)
		}
	}
	for _, word := range words {
		c.add(Item{Label: word, Kind: ModifierItem})
	}
}

func selects(o *isa.Operand, part string) bool {
	return slices.ContainsFunc(o.Selectors, func(pattern string) bool {
		matched, _ := path.Match(pattern, part[1:]) // The table's patterns are well formed.
		return matched
	})
}

// callee returns the name after the results of a call, if it is written yet.
func callee(operands []syntax.Token) string {
	inResults := false
	for _, token := range operands {
		switch {
		case token.Text == "(" || token.Text == ")":
			inResults = token.Text == "("
		case token.Kind == syntax.Name && !inResults:
			return token.Text
		}
	}
	return ""
}

func (c *completer) inCall(operands []syntax.Token) {
	switch {
	case len(nesting(operands)) > 1:
		c.symbols(func(s index.Symbol) bool { return isRegister(s) || s.Space() == ".param" && s.Kind() == index.Variable })
	case callee(operands) != "":
		c.symbols(func(s index.Symbol) bool { return s.Kind() == index.CallPrototype || s.Kind() == index.CallTargets })
	case strings.HasPrefix(c.typed, "%"):
		c.operand([]*isa.Operand{{Type: isa.U64}})
	default:
		c.symbols(func(s index.Symbol) bool { return s.Kind() == index.Function })
	}
}
