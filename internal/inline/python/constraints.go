package python

import (
	"strconv"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/host"
)

// letters has the usual one of each class first.
var letters = map[host.Class]string{
	host.Predicate: "b", host.Bits16: "hc", host.Bits32: "r", host.Bits64: "lN", host.Bits128: "q",
	host.Float32: "f", host.Float64: "d", host.Constant: "ni",
}

// genericLetters are those that LLVM has for every processor, and whose text we cannot foresee.
const genericLetters = "moVXsEFpg"

func classOf(letter string) host.Class {
	for class, spellings := range letters {
		if len(letter) == 1 && strings.Contains(spellings, letter) {
			return class
		}
	}
	return host.NoClass
}

// spell has nothing for an operand that is read and written, which takes two constraints.
func spell(b host.Binding) string {
	switch letter := letters[b.Class]; {
	case letter == "" || b.ReadWrite:
		return ""
	case b.EarlyClobber:
		return "=&" + letter[:1]
	case b.WriteOnly:
		return "=" + letter[:1]
	default:
		return letter[:1]
	}
}

// readConstraints reads the list up to its first hole.
func (r *reading) readConstraints() {
	list := r.constraints.String()
	at, previous := 0, ""
	for entry := range strings.SplitSeq(list, ",") {
		span := host.Span{Start: at + len(entry) - len(strings.TrimLeft(entry, " ")), End: at + len(entry)}
		if at += len(entry) + 1; host.HasHoles(entry) {
			r.endInHole()
			return
		}
		if list != "" {
			r.readConstraint(entry, previous, span)
		}
		previous = entry
	}
	if len(r.mistakes) == 0 && !r.Unfinished {
		r.checkCounts()
	}
	r.nameInputs()
}

func (r *reading) endInHole() {
	r.MoreOperands = true
	for i := range r.Operands {
		r.Operands[i].WriteOnly = false // The hole may tie an input to it.
	}
}

func (r *reading) readConstraint(entry, previous string, span host.Span) {
	source, text := r.constraints.Source(span), strings.TrimSpace(entry)
	refuse := func(format string, args ...any) *diag.Finding {
		return r.mistakes.Add(diag.Error, host.BadConstraint, source, format, args...)
	}
	if text == "" {
		source = r.constraints.Source(host.Span{Start: max(0, span.Start-1), End: max(1, span.End)})
		refuse("this comma has no constraint on one side")
		return
	}
	if strings.HasPrefix(text, "~") {
		r.clobbersMemory = r.clobbersMemory || text == "~{memory}"
		r.ForeignTrait = r.ForeignTrait || text != "~{memory}"
		return
	}
	letter := strings.TrimLeft(text, "=+&")
	o := host.Operand{Span: source, Name: "$" + strconv.Itoa(len(r.Operands)), Shown: strconv.Quote(text), Output: text[0] == '=' || text[0] == '+'}
	o.Binding = host.Binding{Class: classOf(letter), WriteOnly: text[0] == '=', ReadWrite: text[0] == '+', EarlyClobber: strings.Contains(text, "&")}
	if _, ok := r.constraints.Edit(diag.Replace(span, text)); ok {
		o.Constraint = source
	}
	switch output, err := strconv.Atoi(text); {
	case strings.HasPrefix(previous, "~") || o.WriteOnly && previous != "" && !strings.ContainsAny(previous, "=+"):
		refuse("%s is out of order: outputs come first, then inputs, then clobbers", o.Shown)
	case o.ReadWrite:
		refuse(`LLVM has no "+": write "=%s", and tie an input to it with the constraint "%d"`, host.Clip(letter), len(r.Operands))
	case o.Output && entry[0] == ' ':
		f := refuse(`with a space before its "=", this counts as an input`)
		if edit, ok := r.constraints.Edit(diag.Replace(host.Span{Start: span.End - len(entry), End: span.Start}, "")); ok {
			f.CertainFix("Remove the space", edit)
		}
	case err == nil && output >= 0:
		if o.MayBeUnused = true; !r.tie(output, &o) {
			refuse("%s ties this input to an output, but there is no free output of that number", o.Shown)
		}
	case o.Class == host.NoClass:
		if r.ForeignTrait = true; len(letter) == 1 && !strings.Contains(genericLetters, letter) {
			refuse(`PTX has no constraint %s: use "h", "r", "l" or "q" for 16, 32, 64 or 128 bits, "f" or "d" for a float, "b" for a predicate, "n" for a constant`, o.Shown)
		}
	case o.Output && !o.Class.IsRegister():
		refuse("an output must be a register, but %s is %s", o.Shown, o.Class)
	}
	r.Operands = append(r.Operands, o)
}

func (r *reading) tie(output int, input *host.Operand) bool {
	if output >= len(r.Operands) || !r.Operands[output].WriteOnly {
		return false
	}
	tied := &r.Operands[output]
	tied.WriteOnly, tied.ReadWrite = false, true
	input.Class, r.tiedTo[len(r.Operands)] = host.AnyText, output
	return true
}

func (r *reading) outputCount() (count int) {
	for count < len(r.Operands) && r.Operands[count].Output {
		count++
	}
	return count
}

// nameInputs gives each input its argument, where they are as many.
func (r *reading) nameInputs() {
	inputs := r.Operands[r.outputCount():]
	if arguments, ok := elements(r.arguments[inputsRole]); ok && len(arguments) == len(inputs) {
		for i, argument := range arguments {
			inputs[i].Expression, inputs[i].Code = r.spanOf(argument), argument.OneLine(r.source)
			inputs[i].Shown += "(" + inputs[i].Code + ")"
		}
	}
}
