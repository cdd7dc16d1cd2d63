package inline

import (
	"iter"
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/check"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/cxx"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A fragment is a template inside a PTX function that has its register operands as parameters,
// and supplies the braces that it leaves to other statements.
type fragment struct {
	*template
	resultKey
	statement cxx.Statement
	platform  isa.Platform
	options   Options

	bare          *syntax.File // the template alone
	braces        braces
	untypedFloats bool // "f" and "d" are .b32 and .b64

	index        *index.Index // of the function
	start        int          // of the template in the function
	declarations map[int]int  // the operand whose name is declared at an offset of the function
}

const functionName = "$asm"

// braces are those of a template that have no partner in it.
type braces struct{ closing, opening []syntax.Span }

func newFragment(key resultKey, statement cxx.Statement, options Options) *fragment {
	f := &fragment{resultKey: key, statement: statement, platform: key.reach.platform(options), options: options}
	f.template = expand(key.source, &f.statement)
	f.bare = syntax.Parse(f.text)
	for _, constant := range f.constants {
		if f.bare.StatementAt(constant.Start).Kind() != syntax.Instruction {
			f.holes = append(f.holes, constant) // A size or a count has effects beyond its statement.
		}
	}
	slices.SortFunc(f.holes, func(a, b syntax.Span) int { return a.Start - b.Start })
	f.braces, f.untypedFloats = unpairedBraces(f.bare), f.hasUntypedFloats()
	f.wrap()
	return f
}

func unpairedBraces(bare *syntax.File) (b braces) {
	for s := range bare.Statements() {
		switch last := len(b.opening) - 1; {
		case s.Kind() == syntax.BlockOpen:
			b.opening = append(b.opening, s.Span())
		case s.Kind() == syntax.BlockClose && last >= 0:
			b.opening = b.opening[:last]
		case s.Kind() == syntax.BlockClose:
			b.closing = append(b.closing, s.Span())
		}
	}
	return b
}

// hasUntypedFloats reports whether no target that may be meant has typed float operands.
func (f *fragment) hasUntypedFloats() bool {
	if f.options.Target != 0 && f.options.Target.Number() >= firstUntypedTarget {
		return true
	}
	statements := slices.Collect(f.bare.Statements())
	return f.reach.possible.first(func(t isa.Target) bool {
		barred := func(s syntax.Node) bool { return isBarred(s, isa.Platform{Target: t}) }
		return t.Number() < firstUntypedTarget && !slices.ContainsFunc(statements, barred)
	}) == 0
}

// isBarred reports whether s is an instruction that has forms, but none for the platform.
func isBarred(s syntax.Node, platform isa.Platform) bool {
	matches := isa.Lookup(s.Child(syntax.Opcode).Text()).Matches
	return len(matches) > 0 && !slices.ContainsFunc(matches, func(m *isa.Match) bool { return m.LegalOn(platform) })
}

func (f *fragment) wrap() {
	var text strings.Builder
	text.WriteString(".address_size 64\n.func " + functionName + "(")
	f.declarations = make(map[int]int, len(f.statement.Operands))
	for number, operand := range f.statement.Operands {
		ptxType := meaningOf(constraintOf(operand).letter).ptxType
		if ptxType == "" {
			continue
		}
		if f.untypedFloats {
			ptxType = strings.Replace(ptxType, "f", "b", 1)
		}
		if len(f.declarations) > 0 {
			text.WriteString(",")
		}
		text.WriteString("\n.reg " + ptxType + " ")
		f.declarations[text.Len()] = number
		text.WriteString(operandName(number))
	}
	text.WriteString(")\n{\n" + f.inherited)
	text.WriteString(strings.Repeat("{\n", len(f.braces.closing)))
	f.start = text.Len()
	text.WriteString(f.text)
	text.WriteString(strings.Repeat("\n}", len(f.braces.opening)+1))
	f.index = index.Build(syntax.Parse(text.String()))
}

func (f *fragment) checkOptions(platform isa.Platform) check.Options {
	options := check.Options{Version: platform.Version, Target: platform.Target, Fragment: true}
	for _, constant := range f.constants {
		options.UnknownConstants = append(options.UnknownConstants, shift(constant, f.start))
	}
	return options
}

// statements returns the template's statements, as nodes of the function.
func (f *fragment) statements() iter.Seq[syntax.Node] {
	return f.index.File().StatementsIn(syntax.Span{Start: f.start, End: f.start + len(f.text)})
}

// inTemplate converts a span of the function, and fails if it starts outside the template.
func (f *fragment) inTemplate(span syntax.Span) (syntax.Span, bool) {
	span = shift(span, -f.start)
	span.End = min(span.End, len(f.text))
	return span, 0 <= span.Start && span.Start <= span.End
}

// locate returns the source of a span of the function: some of the strings, or for the
// declaration of an operand, that operand.
func (f *fragment) locate(span syntax.Span) (cxx.Span, bool) {
	if number, ok := f.declarations[span.Start]; ok {
		return f.statement.Operands[number].Span, true
	}
	inside, ok := f.inTemplate(span)
	if !ok || len(f.literals) == 0 {
		return cxx.Span{}, false
	}
	return f.toSource(inside), true
}

// sourceOf returns the source of a node of the template.
func (f *fragment) sourceOf(n syntax.Node) cxx.Span {
	span, _ := f.locate(n.Span())
	return span
}

// toSourceEdits maps edits of the function, all or none.
func (f *fragment) toSourceEdits(edits []syntax.Edit) ([]syntax.Edit, bool) {
	var mapped []syntax.Edit
	for _, edit := range edits {
		inside, ok := f.inTemplate(edit.Span)
		if !ok || edit.Span.End > f.start+len(f.text) {
			return nil, false
		}
		at, text, ok := f.toSourceEdit(inside, edit.Text)
		if !ok {
			return nil, false
		}
		mapped = append(mapped, replace(at, text))
	}
	return mapped, true
}

func (f *fragment) constraint(number int) constraint {
	return constraintOf(f.statement.Operands[number])
}
