package cxx

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/host"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

var dialect = &host.Dialect{
	Language: "C++", Fence: "cpp", Register: "%", Spell: spell,
	WriteOnly: `"="`, ReadWrite: `"+"`, Updated: `a "+" output`, ToShared: "__cvta_generic_to_shared",
}

var letters = map[host.Class]string{
	host.Bits16: "h", host.Bits32: "r", host.Bits64: "l", host.Bits128: "q",
	host.Float32: "f", host.Float64: "d", host.Constant: "n", host.AnyText: "C",
}

func bindingOf(constraint string) (b host.Binding) {
	rest := strings.TrimLeft(constraint, "=+")
	b.ReadWrite = strings.Contains(constraint[:len(constraint)-len(rest)], "+")
	b.WriteOnly = len(rest) < len(constraint) && !b.ReadWrite
	rest, b.EarlyClobber = strings.CutPrefix(rest, "&")
	for class, letter := range letters {
		if rest == letter {
			b.Class = class
		}
	}
	return b
}

func spell(b host.Binding) string {
	text := letters[b.Class]
	if text == "" {
		return ""
	}
	if b.EarlyClobber {
		text = "&" + text
	}
	if b.ReadWrite {
		text = "+" + text
	} else if b.WriteOnly {
		text = "=" + text
	}
	return `"` + text + `"`
}

// A reading is one #if alternative of a statement, in both our terms and those of the core.
type reading struct {
	Statement
	source   string
	forClang bool
	out      host.Statement
	percents []percent
}

func read(source string, reach host.Reach) (statements []host.Statement) {
	variants := slices.DeleteFunc(Variants(source), func(v Variant) bool { return reach.And(reachOf(v.Condition)).Possible == 0 })
	for _, v := range variants {
		r := &reading{Statement: v.Statement, source: source}
		r.out = host.Statement{
			Dialect: dialect, Reach: reachOf(v.Condition), Branches: v.Branches,
			Unfinished: !v.Closed, MoreOperands: v.MoreOperands,
			// nvcc copies the strings of a statement without operands as they are, even with clobbers.
			Verbatim: len(v.Operands) == 0 && !v.MoreOperands,
		}
		r.forClang = reach.ForClang || r.out.Reach.ForClang
		r.readOperands()
		r.readTemplate()
		r.readPromises()
		r.out.Check = func(ptx host.PTX) (findings diag.List) {
			if ptx.HasStatements() { // An empty template is as likely to be for the host.
				r.checkOperandList(&findings)
			}
			r.checkNamedReferences(&findings, len(variants) > 1)
			r.checkPercents(&findings, ptx)
			return findings
		}
		statements = append(statements, r.out)
	}
	return statements
}

func (r *reading) readOperands() {
	for number, o := range r.Operands {
		code := OneLine(o.Expression.In(r.source))
		operand := host.Operand{
			Span: host.Span(o.Span), Binding: bindingOf(o.Constraint.Value), Output: o.Output,
			Name: "%" + strconv.Itoa(number), Shown: fmt.Sprintf(`"%s"(%s)`, o.Constraint.Value, code),
			Constraint: host.Span(o.Constraint.Span), Expression: host.Span(o.Expression), Code: code,
		}
		if o.Name != "" {
			operand.Shown = "[" + o.Name + "] " + operand.Shown
		}
		if operand.Class == host.Constant {
			if value, ok := Integer(code); ok {
				operand.Value = strconv.FormatInt(value, 10)
			}
		}
		r.out.ForeignTrait = r.out.ForeignTrait || operand.Class == host.NoClass && !host.HasHoles(o.Constraint.Value)
		r.out.Operands = append(r.out.Operands, operand)
	}
	r.out.ForeignTrait = r.out.ForeignTrait || slices.ContainsFunc(r.Clobbers, func(c Text) bool { return !mayBeMemory(c) })
}

func mayBeMemory(clobber Text) bool { return clobber.Value == "memory" || host.HasHoles(clobber.Value) }

// readPromises knows that a statement without outputs is volatile even without the word.
func (r *reading) readPromises() {
	r.out.Volatile = r.Volatile || len(r.Operands) == 0 || !r.Operands[0].Output
	if r.MoreClobbers || slices.ContainsFunc(r.Clobbers, mayBeMemory) {
		return
	}
	if !r.out.Volatile {
		fix := diag.Fix{Title: "Add volatile", Edits: []syntax.Edit{diag.Insert(r.Keyword.End, " volatile")}, Certain: true}
		r.out.Promises = []host.Promise{{Forbids: isa.Volatile, Words: "without volatile", Fix: fix}}
	}
	if !r.Closed {
		return
	}
	r.out.NoClobber = &host.Promise{Words: `without a "memory" clobber`}
	if r.Colons <= 3 && len(r.Clobbers) == 0 {
		edit := diag.Insert(r.LastEnd, strings.Repeat(" :", 3-r.Colons)+` "memory"`)
		r.out.NoClobber.Fix = diag.Fix{Title: `Add the "memory" clobber`, Edits: []syntax.Edit{edit}, Certain: len(r.Operands) > 0}
	}
}
