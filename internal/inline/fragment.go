package inline

import (
	"iter"
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/check"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/host"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A fragment is a template inside a PTX function that has its register operands as parameters,
// and supplies the braces that it leaves to other sites. A module stands for itself.
type fragment struct {
	*template
	inherited string // declarations of the registers that earlier sites leave to it
	platform  isa.Platform
	options   Options

	bare   *syntax.File // the template alone
	braces braces

	index        *index.Index // of the function
	start        int          // of the template in the function
	declarations map[int]int  // the operand whose name is declared at an offset of the function
}

const functionName = "$asm"

// braces are those of a template that have no partner in it.
type braces struct{ closing, opening []syntax.Span }

func newFragment(statement host.Statement, key resultKey, options Options) *fragment {
	statement.Reach = statement.Reach.And(key.reach)
	f := &fragment{template: expand(statement), inherited: key.inherited, platform: platformOf(statement.Reach, options), options: options}
	f.bare = syntax.Parse(f.text)
	for _, value := range slices.Concat(f.constants, f.untyped) {
		if f.bare.StatementAt(value.Start).Kind() != syntax.Instruction {
			f.holes = append(f.holes, value) // A size or a count has effects beyond its statement.
		}
	}
	slices.SortFunc(f.holes, func(a, b syntax.Span) int { return a.Start - b.Start })
	if f.braces = unpairedBraces(f.bare); f.IsModule {
		f.index = index.Build(f.bare)
		f.platform = f.module().Platform
	} else {
		f.wrap()
	}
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

func (f *fragment) wrap() {
	var text strings.Builder
	text.WriteString(".address_size 64\n.func " + functionName + "(")
	f.declarations = make(map[int]int, len(f.Operands))
	untypedFloats := f.hasUntypedFloats()
	for number, operand := range f.Operands {
		if !operand.Class.IsRegister() {
			continue
		}
		register := operand.Class.Register().String()
		if untypedFloats {
			register = strings.Replace(register, "f", "b", 1)
		}
		if len(f.declarations) > 0 {
			text.WriteString(",")
		}
		text.WriteString("\n.reg ." + register + " ")
		f.declarations[text.Len()] = number
		text.WriteString(f.registerName(number))
	}
	text.WriteString(")\n{\n" + f.inherited)
	text.WriteString(strings.Repeat("{\n", len(f.braces.closing)))
	f.start = text.Len()
	text.WriteString(f.text)
	text.WriteString(strings.Repeat("\n}", len(f.braces.opening)+1))
	f.index = index.Build(syntax.Parse(text.String()))
}

func (f *fragment) checkOptions(platform isa.Platform) check.Options {
	options := check.Options{Version: platform.Version, Target: platform.Target, Fragment: !f.IsModule}
	for _, constant := range f.constants {
		options.UnknownConstants = append(options.UnknownConstants, host.Shift(constant, f.start))
	}
	return options
}

func (f *fragment) module() *sem.Module {
	options := f.checkOptions(f.platform)
	return sem.NewModule(f.index, sem.Options{Version: options.Version, Target: options.Target, UnknownConstants: options.UnknownConstants})
}

// statements returns the template's statements, as nodes of the function.
func (f *fragment) statements() iter.Seq[syntax.Node] {
	return f.index.File().StatementsIn(syntax.Span{Start: f.start, End: f.start + len(f.text)})
}

// inTemplate converts a span of the function, and fails if it starts outside the template.
func (f *fragment) inTemplate(span syntax.Span) (syntax.Span, bool) {
	span = host.Shift(span, -f.start)
	span.End = min(span.End, len(f.text))
	return span, 0 <= span.Start && span.Start <= span.End
}

// locate returns the source of a span of the function: some of the strings, or for the
// declaration of an operand, that operand.
func (f *fragment) locate(span syntax.Span) (syntax.Span, bool) {
	if number, ok := f.declarations[span.Start]; ok {
		return f.Operands[number].Span, true
	}
	inside, ok := f.inTemplate(span)
	if !ok {
		return syntax.Span{}, false
	}
	return f.ptx.Source(inside), true
}

// sourceOf returns the source of a node of the template.
func (f *fragment) sourceOf(n syntax.Node) syntax.Span {
	span, _ := f.locate(n.Span())
	return span
}

// toSourceEdits maps edits of the function, all or none.
func (f *fragment) toSourceEdits(edits ...syntax.Edit) ([]syntax.Edit, bool) {
	return mapEdits(edits, func(edit syntax.Edit) (syntax.Edit, bool) {
		inside, ok := f.inTemplate(edit.Span)
		if !ok || edit.Span.End > f.start+len(f.text) {
			return edit, false
		}
		return f.toSourceEdit(syntax.Edit{Span: inside, Text: edit.Text})
	})
}

// referenceAt returns the reference to a listed operand that is a span of the function.
func (f *fragment) referenceAt(span syntax.Span) (reference, bool) {
	at, _ := f.inTemplate(span)
	if found := f.referencesIn(at); len(found) == 1 && found[0].ptx == at && found[0].Operand >= 0 {
		return found[0], true
	}
	return reference{}, false
}

// rebound returns the edit that gives an operand another constraint, if the dialect has one.
func (f *fragment) rebound(number int, binding host.Binding) (syntax.Edit, bool) {
	o := f.Operands[number]
	edit := syntax.Edit{Span: o.Constraint, Text: f.Spell(binding)}
	return edit, edit.Text != "" && edit.Text != f.Spell(o.Binding) && o.Constraint.Start < o.Constraint.End
}

// shown is an operand as it is written, such as "=r"(x), on one short line.
func (f *fragment) shown(number int) string { return clip(f.Operands[number].Shown, 68) }

// describe names an operand in a message: %1, "r"(x),
func (f *fragment) describe(number int) string {
	return f.Operands[number].Name + ", " + f.shown(number) + ","
}

func clip(text string, most int) string {
	return phrase.Clip(strings.ReplaceAll(text, string(host.Hole), "…"), most, "…")
}
