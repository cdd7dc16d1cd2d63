package ide

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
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

func callOp() *isa.Op { return isa.LookupOp("call") }

func isCall(opcode string) bool {
	op := isa.Lookup(opcode).Op
	return op != nil && op.Action == isa.DoCall
}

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
			s.Detail = phrase.Clip(strings.Join(seconds, ", "), 80, "…")
		}
		all = append(all, s)
	}
	return all
})

// opcodes puts last those that the module's version and target lack.
func (c *completer) opcodes() {
	var lacking []Item
	for _, s := range stems() {
		item := s.Item
		item.Doc = c.docOfOp(s.Label)
		if s.gate.Allows(c.Platform) {
			c.add(item)
		} else {
			item.Detail = "needs " + s.gate.String()
			lacking = append(lacking, item)
		}
	}
	c.add(lacking...)
}

// docOfOp describes an op, or else the ops whose names go on from this one.
func (c *completer) docOfOp(name string) func() Text {
	return func() Text {
		if op := isa.LookupOp(name); op != nil {
			return c.describeOp(op, nil, maxFormsInHover)
		}
		return describeOpFamily(name)
	}
}

// A gap is a place for a modifier between two parts of an opcode.
type gap struct {
	before, after string
	platform      isa.Platform
}

// filledGaps remembers searches, which take milliseconds for the largest ops.
// It is emptied now and then, or it would keep every mistyped opcode.
var filledGaps struct {
	sync.Map
	stores atomic.Int64
}

const maxFilledGaps = 1024

func (g gap) words() []string {
	if words, known := filledGaps.Load(g); known {
		return words.([]string)
	}
	words := isa.NextModifiers(g.before, g.platform)
	// The word must suit those after it, unless they are beyond help.
	if suiting := slices.DeleteFunc(slices.Clone(words), func(word string) bool {
		return g.after == "" || !isa.CanFinish(g.before+"."+word+g.after, g.platform)
	}); len(suiting) > 0 {
		words = suiting
	}
	if filledGaps.stores.Add(1)%maxFilledGaps == 0 {
		filledGaps.Clear()
	}
	filledGaps.Store(gap{strings.Clone(g.before), strings.Clone(g.after), g.platform}, words)
	return words
}

func (c *completer) modifiers(written string) {
	op := isa.Lookup(written).Op
	for _, word := range (gap{written, c.modifiersAfterWord(), c.Platform}).words() {
		item := Item{Label: "." + word, Kind: ModifierItem}
		if longer := isa.LookupOp(written + "." + word); longer != nil {
			item.Kind, item.Detail, item.Doc = OpcodeItem, firstSentence(longer.Doc), c.docOfOp(longer.Name)
		} else if op != nil && op.Meaning(word) != "" {
			item.Detail = firstSentence(op.Meaning(word))
			item.Doc = func() Text { return Paragraphs(Prose(op.Meaning(word)), manualLink(op.Manual)) }
		} else {
			item.Doc = c.docOfOp(written + item.Label)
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
