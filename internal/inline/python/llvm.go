package python

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/host"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// llvmDialect has untyped floats as LLVM 23 has. libNVVM types them before sm_100.
var llvmDialect = &host.Dialect{
	Language: "Python", Fence: "python", Register: "$", Spell: spell, UntypedFloats: true,
	WriteOnly: `"="`, ReadWrite: "an input that is tied to it", Updated: "an output with a tied input",
}

// mostOperands bounds those that are made up for references when their list is out of sight.
const mostOperands = 1024

// A reading is a call in LLVM's dialect, on its way to a statement.
type reading struct {
	*call
	host.Statement
	tiedTo         map[int]int // the output of each input that has a digit for its constraint
	clobbersMemory bool
	mistakes       diag.List
}

func (c *call) readLLVM() host.Statement {
	r := &reading{call: c, tiedTo: map[int]int{}}
	r.Statement = host.Statement{Dialect: llvmDialect, Reach: host.MaybeCompiled, Escapes: host.Dollars, Unfinished: c.list.IsOpen}
	r.readConstraints()
	r.readTemplate()
	r.excuseDummyOutputs()
	r.readSideEffects()
	r.Check = func(ptx host.PTX) diag.List {
		if !ptx.HasStatements() { // An empty template is as likely to be for another processor.
			return nil
		}
		r.CheckPlainPercents(&r.mistakes, ptx)
		return r.mistakes
	}
	return r.Statement
}

var (
	llvmReference = regexp.MustCompile(`^\$(?:(\d+)|\{(\d+)(?::\w)?\})`)
	// llvmUnknown is a reference with a hole, or an escape that only CPUs have a use for.
	llvmUnknown = regexp.MustCompile(`^\$(\d*\x1a|\{[\w:]*\x1a[\w:\x1a]*\}?|\{:\w+\}|[(|)])`)
)

func (r *reading) readTemplate() {
	const unique = "${:uid}"
	text := r.template
	if r.family == llvmlite {
		text = unescapeIR(text)
	}
	w := host.NewRewriter(text, 0)
	for rest := w.Next("$"); rest != ""; rest = w.Next("$") {
		switch reference, unknown := llvmReference.FindStringSubmatch(rest), llvmUnknown.FindString(rest); {
		case strings.HasPrefix(rest, "$$"):
			w.Replace(2, "$")
		case strings.HasPrefix(rest, unique):
			r.References = append(r.References, w.Refer(len(unique), host.UniqueNumber))
		case unknown != "":
			w.Replace(len(unknown), string(host.Hole))
		case reference != nil:
			number, _ := host.LeadingNumber(reference[1]+reference[2], 10, len(reference[0]))
			r.References = append(r.References, w.Refer(len(reference[0]), r.operandFor(number)))
		default:
			r.readStrayDollar(w, host.WordLength(rest[1:]))
		}
	}
	r.Template = w.Done()
}

func (r *reading) operandFor(number int) int {
	for r.MoreOperands && len(r.Operands) <= number && number < mostOperands {
		name := "$" + strconv.Itoa(len(r.Operands))
		r.Operands = append(r.Operands, host.UnseenOperand(name, r.spanOf(r.arguments[constraintsRole])))
	}
	if output, ok := r.tiedTo[number]; ok {
		return output
	}
	if number >= len(r.Operands) {
		return host.NoOperand
	}
	return number
}

func (r *reading) readStrayDollar(w *host.Rewriter, nameLength int) {
	f := r.mistakes.Add(diag.Error, host.BadTemplate, w.Source(1+nameLength), "a dollar sign starts the number of an operand: one that is meant for PTX is written $$")
	if nameLength == 0 {
		r.References = append(r.References, w.Refer(1, host.Sigil))
		return
	}
	if edit, ok := w.From.Edit(diag.Replace(host.Span{Start: w.At, End: w.At + 1}, "$$")); ok {
		f.Fix("Double the dollar sign", edit)
	}
	w.Keep(1)
}

// unescapeIR reads \0A as a line break, since llvmlite pastes a template into the text of its IR.
func unescapeIR(text *host.Text) *host.Text {
	w := host.NewRewriter(text, 0)
	for rest := w.Next(`\`); rest != ""; rest = w.Next(`\`) {
		if code, digits := host.LeadingNumber(rest[1:], 16, 2); digits == 2 {
			w.Replace(3, string([]byte{byte(code)}))
		} else {
			w.Keep(1)
		}
	}
	return w.Done()
}

// excuseDummyOutputs knows that Triton demands a result even of a fence or a store.
func (r *reading) excuseDummyOutputs() {
	for _, reference := range r.References {
		if reference.Operand >= 0 && r.Operands[reference.Operand].Output {
			return
		}
	}
	for i, operand := range r.Operands {
		r.Operands[i].MayBeUnused = operand.MayBeUnused || operand.Output && r.family == triton
	}
}

// readSideEffects never asks for ~{memory}: a site with side effects orders memory without it.
func (r *reading) readSideEffects() {
	promise := host.Promise{Forbids: isa.Store | isa.Barrier | isa.Volatile | isa.SideEffect, Words: "without side effects"}
	var edit syntax.Edit
	switch last := r.list.Inner.Split(","); {
	case r.word(pureRole) == "True":
		promise.Words, edit = "with is_pure=True", diag.Replace(r.spanOf(r.arguments[pureRole]), "False")
	case r.word(effectsRole) == "False":
		edit = diag.Replace(r.spanOf(r.arguments[effectsRole]), "True")
	case r.effects != "" && r.arguments[effectsRole] == nil && !r.isPartial && len(last) > 0:
		edit = diag.Insert(r.spanOf(last[len(last)-1]).End, ", "+r.effects+"=True")
	default:
		r.Volatile = true
		return
	}
	if promise.Fix = (diag.Fix{Title: "Declare the side effects", Edits: []syntax.Edit{edit}, Certain: true}); !r.clobbersMemory {
		r.Promises = []host.Promise{promise}
	}
}
