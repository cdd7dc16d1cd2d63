package ide

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/mangled"
	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// SignatureHelp is the ways to write the operands at the cursor.
type SignatureHelp struct {
	Signatures      []Signature
	ActiveSignature int
	ActiveParameter int // past the last if there are too many operands
}

// A Signature names the operands of an instruction, or the parameters of a function.
type Signature struct {
	Label      string
	Doc        Text
	Parameters []Parameter
}

// A Parameter is one operand of a [Signature].
type Parameter struct {
	Span syntax.Span // in the label
	Doc  Text
}

func (s *Signature) addParameter(separator, label string, doc Text) {
	s.Label += separator + label
	s.Parameters = append(s.Parameters, Parameter{syntax.Span{Start: len(s.Label) - len(label), End: len(s.Label)}, doc})
}

// Signatures helps with the operands of the instruction at offset.
func (d Document) Signatures(offset int) (SignatureHelp, bool) {
	at, ok := d.cursorAt(offset)
	if !ok || at.statement.Kind() != syntax.Instruction {
		return SignatureHelp{}, false
	}
	in := at.instruction()
	if in.opcode == "" || len(in.operands) == 0 && (at.isDotted() || at.last().Span.End == at.word.Start) {
		return SignatureHelp{}, false
	}
	if isCall(in.opcode) {
		return d.callSignature(at, in)
	}
	help := SignatureHelp{ActiveSignature: -1, ActiveParameter: nesting(in.operands)[0].item}
	written := d.reader().Instruction(at.statement)
	for _, m := range usableMatches(in.opcode, d.Platform) {
		for _, layout := range m.Layouts {
			signature := signatureOf(m, layout)
			if len(layout) == 0 || slices.ContainsFunc(help.Signatures, signature.sameOperands) {
				continue
			}
			isWritten := written.Fits && m == written.Match && slices.Equal(layout, written.Layout)
			if len(layout) > help.ActiveParameter && (isWritten || help.ActiveSignature < 0) {
				help.ActiveSignature = len(help.Signatures)
			}
			signature.Doc = Prose(m.Form.Op.Doc)
			help.Signatures = append(help.Signatures, signature)
		}
	}
	help.ActiveSignature = max(0, help.ActiveSignature)
	return help, len(help.Signatures) > 0
}

func (s Signature) sameOperands(other Signature) bool {
	return s.Label == other.Label && slices.Equal(s.Parameters, other.Parameters)
}

func signatureOf(m *isa.Match, layout []*isa.Operand) Signature {
	signature, separator := Signature{Label: m.String()}, " "
	for _, operand := range layout {
		label := operand.String()
		if m.Action == isa.DoCall && (label == "results" || label == "arguments") {
			label = "(" + label + ")"
		}
		signature.addParameter(separator, label, join("; ", describeOperand(m, operand)...))
		separator = ", "
	}
	return signature
}

// callSignature shows the callee's own parameters among the arguments, and the parts of a call elsewhere.
func (d Document) callSignature(at cursor, in partialInstruction) (SignatureHelp, bool) {
	levels, name := nesting(in.operands), callee(in.operands)
	if name != "" && len(levels) > 1 {
		if header := d.calledHeader(at, name); header.Exists() {
			signature, separator := Signature{Label: phrase.Clip(name, maxQuoted, "…") + "("}, ""
			if readable := mangled.Full(name); readable != "" {
				signature.Doc = code(phrase.Clip(readable, maxQuoted, "…"))
			}
			for parameter := range header.Child(syntax.Parameters).Children() {
				signature.addParameter(separator, compact(parameter), Text{})
				separator = ", "
			}
			signature.Label += ")"
			return SignatureHelp{[]Signature{signature}, 0, levels[1].item}, true
		}
	}
	call := isa.Lookup(callOp().Name).Matches[0]
	signature := signatureOf(call, call.Operands)
	signature.Doc = Prose(call.Form.Op.Doc)
	active := levels[0].item
	if len(in.operands) == 0 || in.operands[0].Text != "(" {
		active++
	}
	return SignatureHelp{[]Signature{signature}, 0, active}, true
}

// calledHeader returns the header of a function, or the .callprototype that a call through a register names.
func (d Document) calledHeader(at cursor, name string) syntax.Node {
	if function, ok := at.scope.Lookup(name, at.offset); ok && sem.IsFunction(function) {
		return function.Declaration()
	}
	for m := range mentions(at.statement) {
		if prototype, ok := d.lookup(m); ok && prototype.Kind() == index.CallPrototype {
			return sem.DirectiveOf(prototype).Node
		}
	}
	return syntax.Node{}
}
