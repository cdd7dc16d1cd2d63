package ide

import (
	"slices"
	"strings"
	"sync"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

func (c *completer) inInstruction() {
	in, last := c.instruction(), c.last()
	switch {
	case in.inGuard:
		c.operand([]*isa.Operand{{Type: isa.Pred}})
	case in.opcode == "":
		if last.Span.End < c.word.Start {
			c.opcodes()
		}
	case c.isDotted() && len(in.operands) == 0:
		c.modifiers(in.opcode)
	case c.isDotted():
		if last.Kind == syntax.Name && last.Span.End == c.word.Start {
			c.selectors(last.Text, expectedOperands(in, c.Platform))
		}
	case len(in.operands) > 0 && (last.Kind != syntax.Punctuation || !strings.Contains(",([{|!-", last.Text)):
		// An operand has just ended, or goes on with a constant.
	case isCall(in.opcode):
		c.inCall(in.operands)
	default:
		c.operand(expectedOperands(in, c.Platform))
	}
}

func isCall(opcode string) bool { return opcode == "call" || strings.HasPrefix(opcode, "call.") }

// A stem is the first word of one or more ops. The rest of their names complete as modifiers.
type stem struct {
	Item
	gate isa.Gate
}

var stems = sync.OnceValue(func() []stem {
	var all []stem
	for names := isa.OpNames(); len(names) > 0; {
		word, _, _ := strings.Cut(names[0], ".")
		op := isa.LookupOp(names[0])
		s := stem{Item{Label: word, Kind: OpcodeItem, Detail: firstSentence(op.Doc)}, op.Forms[0].Gate()}
		var seconds []string
		for ; len(names) > 0 && strings.HasPrefix(names[0]+".", word+"."); names = names[1:] {
			for _, form := range isa.LookupOp(names[0]).Forms {
				s.gate = s.gate.Or(form.Gate())
			}
			second, _, _ := strings.Cut(strings.TrimPrefix(names[0], word+"."), ".")
			seconds = append(seconds, word+"."+second)
		}
		if seconds = slices.Compact(seconds); op.Name != word && len(seconds) > 1 {
			s.Detail = clip(strings.Join(seconds, ", "), 80)
		}
		all = append(all, s)
	}
	return all
})

// opcodes puts last those that the module's version and target lack.
func (c *completer) opcodes() {
	var lacking []Item
	for _, s := range stems() {
		if s.gate.Allows(c.Platform) {
			c.add(s.Item)
		} else {
			s.Detail = "needs " + s.gate.String()
			lacking = append(lacking, s.Item)
		}
	}
	c.add(lacking...)
}

func (c *completer) modifiers(written string) {
	words := isa.NextModifiers(written, c.Platform)
	// In the middle of an opcode the word must suit those after it, unless they are beyond help.
	rest := c.modifiersAfterWord()
	if suiting := slices.DeleteFunc(slices.Clone(words), func(word string) bool {
		return rest == "" || !isa.CanFinish(written+"."+word+rest, c.Platform)
	}); len(suiting) > 0 {
		words = suiting
	}
	op := isa.Lookup(written).Op
	for _, word := range words {
		item := Item{Label: "." + word, Kind: ModifierItem}
		if longer := isa.LookupOp(written + "." + word); longer != nil {
			item.Kind, item.Detail = OpcodeItem, firstSentence(longer.Doc)
		} else if op != nil {
			item.Detail = firstSentence(op.Meaning(word))
		}
		if _, isType := isa.ParseType(word); isType {
			item.Kind = TypeItem
		}
		c.add(item)
	}
}

func (c *completer) modifiersAfterWord() string {
	const longestOpcode = 256
	end := 0
	text := c.file().Slice(syntax.Span{Start: c.word.End, End: c.word.End + longestOpcode})
	for token := range syntax.Tokens(text) {
		if token.Kind != syntax.Keyword || token.Span.Start != end {
			break
		}
		end = token.Span.End
	}
	return text[:end]
}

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
		case o.Kind == isa.Tuple && open[0].bracket == "[", o.Kind == isa.Group && open[0].bracket == "{":
			// Leaving out optional parts moves a later one forward.
			for _, layout := range isa.Layouts(o.Parts) {
				if open[0].item < len(layout) {
					expected = appendExpected(expected, layout[open[0].item], false, open[1:])
				}
			}
		case o.Kind == isa.Address && open[0].bracket == "[":
			expected = append(expected, o)
		case o.Kind == isa.Value && open[0].bracket == "{" && open[0].item < max(1, o.Count):
			element := *o
			element.Count = 0
			expected = append(expected, &element)
		case o.Kind == isa.Value && open[0].bracket == "[" && o.Flags.Has(isa.Symbol):
			expected = append(expected, &isa.Operand{Type: isa.U32, Flags: isa.Wider}) // The index of array[i].
		}
	}
	return expected
}

func (c *completer) operand(expected []*isa.Operand) {
	c.symbols(func(symbol index.Symbol) bool {
		return slices.ContainsFunc(expected, func(o *isa.Operand) bool { return admits(o, symbol) })
	})
	needsBrackets := len(expected) > 0 && c.last().Text != "[" &&
		!slices.ContainsFunc(expected, func(o *isa.Operand) bool { return o.Kind != isa.Address })
	if needsBrackets {
		for i := range c.items {
			c.items[i].Insert = "[" + c.items[i].Label + "]"
		}
	}
	for _, special := range isa.SpecialRegisters() {
		fits := func(o *isa.Operand) bool { return admitsSpecial(o, special) }
		if special.Gate.Allows(c.Platform) && c.matches(special.Name) && slices.ContainsFunc(expected, fits) {
			c.special(special)
		}
	}
}

func (c *completer) special(special *isa.SpecialRegister) {
	item := Item{Label: special.Name, Kind: SpecialItem, Detail: firstSentence(special.Doc)}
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
	case o.Kind == isa.Label && o.Name == "targets":
		return symbol.Kind() == index.BranchTargets
	case o.Kind == isa.Label:
		return symbol.Kind() == index.Label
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
	for _, o := range expected {
		for _, pattern := range o.Selectors {
			if !strings.Contains(pattern, "[") && !slices.Contains(words, "."+pattern) {
				words = append(words, "."+pattern)
			}
		}
	}
	for _, word := range words {
		c.add(Item{Label: word, Kind: ModifierItem})
	}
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
