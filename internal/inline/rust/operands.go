package rust

import (
	"strconv"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/host"
)

var dialect = &host.Dialect{
	Language: "Rust", Fence: "rust", Register: "%operand", Spell: spell, UnusedIsError: true,
	WriteOnly: "out", ReadWrite: "inout", Updated: "an inout operand",
}

// classes are those of NVPTX, which no other processor has. They are untyped.
var classes = map[string]host.Class{"reg16": host.Bits16, "reg32": host.Bits32, "reg64": host.Bits64}

var directions = map[string]host.Binding{
	"in":        {},
	"out":       {WriteOnly: true, EarlyClobber: true},
	"lateout":   {WriteOnly: true},
	"inout":     {ReadWrite: true, EarlyClobber: true},
	"inlateout": {ReadWrite: true},
}

func spell(b host.Binding) string {
	for name, class := range classes {
		for direction, binding := range directions {
			if binding.Class = class; binding == b {
				return direction + "(" + name + ")"
			}
		}
	}
	return ""
}

// A reading is one asm! on its way to a statement.
type reading struct {
	host.Statement
	source    string
	numbers   map[string]int // of the operands that have names
	options   []host.Tokens  // the inside of each options(...)
	mistakes  diag.List
	loneBrace *diag.Finding
}

// read takes the source of a site, so that all spans count from its start.
func read(source string) host.Statement {
	list := lex(source).At(2)
	r := &reading{source: source, numbers: map[string]int{}}
	r.Statement = host.Statement{Dialect: dialect, Reach: host.MaybeCompiled, Unfinished: list.IsOpen}
	text, inTemplate := new(host.Text), true
	for _, argument := range list.Inner.Split(",") {
		// What a macro repeats or an attribute removes may be any number of operands.
		first := argument.At(0).Text
		r.MoreOperands = r.MoreOperands || first == "#" || first == "$" || hasRepetition(argument)
		switch isOperand := r.readArgument(argument); {
		case isOperand:
			inTemplate = false
		case inTemplate && len(argument) > 0:
			if end := text.Source(host.Span{Start: text.Len(), End: text.Len()}); text.Len() > 0 {
				text.AddComputed("\n", end)
			}
			addValue(text, source, argument)
		}
	}
	r.readTemplate(text)
	r.readOptions()
	r.Check = func(ptx host.PTX) diag.List {
		if r.loneBrace != nil {
			return diag.List{*r.loneBrace}
		}
		r.CheckPlainPercents(&r.mistakes, ptx)
		return r.mistakes
	}
	return r.Statement
}

func hasRepetition(tokens host.Tokens) bool {
	for i, t := range tokens {
		if t.Text == "$" && tokens.At(i+1).Kind == host.Group {
			return true
		}
	}
	return false
}

// readArgument reports whether it is an operand or a list of options.
//
//	argument = [ name "=" ] ( direction "(" class ")" | "const" | "sym" | "label" ) expression .
func (r *reading) readArgument(argument host.Tokens) bool {
	o := host.Operand{Span: argument.Span(), Name: "{" + strconv.Itoa(len(r.Operands)) + "}", Shown: argument.OneLine(r.source)}
	name, rest := "", argument
	if argument.At(1).Text == "=" {
		name, rest = argument[0].Text, argument[2:]
	}
	kind := rest.At(0).Text
	switch binding, isRegister := directions[kind]; {
	case kind == "options":
		r.options = append(r.options, rest.At(1).Inner)
		return true
	case kind == "clobber_abi":
		r.ForeignTrait = true
		return true
	case isRegister && rest.At(1).Kind == host.Group:
		o.Binding, o.Output = binding, kind != "in"
		r.readClass(&o, rest[:2])
		rest = rest[2:]
	case kind == "const":
		o.Class, rest = host.Constant, rest[1:]
		if value, err := strconv.ParseInt(rest.OneLine(r.source), 0, 64); err == nil && !hasLeadingZero(rest[0].Text) {
			o.Value = strconv.FormatInt(value, 10)
		}
	case kind == "sym" || kind == "label":
		o.Class, rest = host.AnyText, rest[1:]
	default:
		return false
	}
	o.MayBeUnused = r.MoreOperands
	if o.Expression, o.Code = rest.Span(), rest.OneLine(r.source); name != "" {
		o.Name, r.numbers[name] = "{"+name+"}", len(r.Operands)
	}
	if r.MoreOperands && name == "" { // Its number is unknown.
		return true
	}
	if o.Code == "_" {
		o.Code = "" // It tells nothing in a hint.
	}
	r.Operands = append(r.Operands, o)
	return true
}

// hasLeadingZero finds the numbers that Go reads as octal, and Rust does not.
func hasLeadingZero(number string) bool {
	return len(number) > 1 && number[0] == '0' && !strings.ContainsAny(number[1:2], "xob")
}

func (r *reading) readClass(o *host.Operand, constraint host.Tokens) {
	class := constraint[1].Inner
	if o.Class, o.Constraint = classes[class.At(0).Text], constraint.Span(); o.Class.IsRegister() {
		return
	}
	if len(class) != 1 || class[0].Kind == host.Group { // A macro makes it.
		o.Class, o.Constraint = host.AnyValue, host.Span{}
		return
	}
	r.ForeignTrait = true
	r.mistakes.Add(diag.Error, host.BadConstraint, o.Constraint, "PTX has no such class of register: use reg16, reg32 or reg64")
}
