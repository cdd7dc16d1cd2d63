package ide

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

func (d Document) hoverOpcode(statement syntax.Node, offset int) Hover {
	instruction := d.reader().Instruction(statement)
	opcode, spelling := instruction.Opcode.Span(), instruction.Spelling
	if spelling.Op == nil {
		return Hover{Span: opcode, Text: describeOpFamily(instruction.Opcode.Text())}
	}
	for _, modifier := range slices.Backward(spelling.Modifiers) {
		if span := (syntax.Span{Start: opcode.Start + modifier.Offset, End: opcode.Start + modifier.End()}); span.Contains(offset) {
			return Hover{Span: span, Text: d.describeModifier(instruction, modifier.Word)}
		}
	}
	name := syntax.Span{Start: opcode.Start, End: opcode.Start + len(spelling.Op.Name)}
	if !name.Contains(offset) {
		return Hover{} // White space or a comment may stand before a modifier.
	}
	if instruction.Match == nil {
		return Hover{Span: name, Text: d.describeOp(spelling.Op, spelling.Words(), maxFormsInHover)}
	}
	return Hover{Span: name, Text: d.describeMatch(instruction.Match, instruction.Layout, decode(instruction))}
}

// describeMatch explains one spelling. Without a layout it shows the optional operands too.
func (d Document) describeMatch(m *isa.Match, layout []*isa.Operand, decoded Text) Text {
	if layout == nil {
		layout = m.Operands
	}
	var operands, remarks []Text
	for _, operand := range layout {
		operands = append(operands, describeOperand(m, operand)...)
	}
	for _, objection := range m.Objections {
		if objection.When.Contains(d.Platform) {
			remarks = append(remarks, sentence("Note: %v.", objection.Message))
		}
	}
	return Paragraphs(
		codeBlock("ptx", signatureOf(m, layout).Label),
		decoded,
		join(" ", Prose(m.Form.Op.Doc), Prose(m.Form.Note)),
		bullets(operands),
		join(" ", remarks...),
		d.describeGate(m.Gate),
		manualLink(m.Form.Manual),
	)
}

// describeOperand gives a line for an operand, or one for each of its parts.
func describeOperand(m *isa.Match, operand *isa.Operand) []Text {
	if operand.Parts != nil {
		var lines []Text
		for _, part := range operand.Parts {
			lines = append(lines, describeOperand(m, part)...)
		}
		return lines
	}
	for _, fragment := range m.Fragments() {
		if fragment.Operand == operand {
			return []Text{sentence("%v: matrix %v", code(operand.Name), strings.Replace(fragment.String(), ":", ",", 1))}
		}
	}
	subject, meaning := code(operand.Name), m.Form.Op.OperandMeaning(operand.Name)
	for _, fragment := range m.Fragments() {
		if fragment.Operand == nil && operand.Name == strings.ToLower(fragment.Matrix)+"desc" {
			meaning = "describes matrix " + strings.Replace(fragment.String(), ":", ",", 1)
		}
	}
	if kind := kindOf(operand); kind != "" {
		subject = sentence("%v (%v)", subject, kind)
	}
	return []Text{join(": ", subject, Prose(meaning))}
}

// kindOf words what may stand as an operand: "4 × .f32", "constant 0 to 15".
func kindOf(operand *isa.Operand) string {
	var text string
	switch operand.Kind {
	case isa.Value:
		if text = "." + operand.Type.String(); operand.Count > 0 {
			text = fmt.Sprintf("%d × %s", operand.Count, text)
		}
		if operand.Flags.Has(isa.Wider) {
			text += " or wider"
		}
	case isa.Immediate:
		ranges := make([]string, len(operand.Ranges))
		for i, r := range operand.Ranges {
			ranges[i] = r.String()
		}
		if text = "constant"; len(ranges) > 0 {
			text += " " + isa.OneOf(ranges)
		}
	case isa.Address:
		text = "address"
	case isa.Label:
		text = "label"
	default:
	}
	if operand.Or != nil && kindOf(operand.Or) != text {
		text += ", or " + kindOf(operand.Or)
	}
	if operand.Access == isa.Read|isa.Write {
		text += ", read and written"
	}
	return text
}

func (d Document) describeModifier(instruction sem.Instruction, word string) Text {
	op, m := instruction.Spelling.Op, instruction.Match
	if !slices.Contains(op.Modifiers(), word) {
		return Text{}
	}
	meaning := sentence("%v in %v: %v", code("."+word), code(op.Name), op.Meaning(word))
	if m == nil {
		return Paragraphs(meaning, manualLink(op.Manual))
	}
	var gate isa.Gate
	for _, requirement := range m.Requirements {
		if requirement.Modifier == word {
			gate = gate.And(requirement.Gate)
		}
	}
	return Paragraphs(meaning, rolesOf(m, word), d.describeGate(gate), manualLink(m.Form.Manual))
}

// rolesOf says which operands or matrices a type or a shape applies to.
func rolesOf(m *isa.Match, word string) Text {
	t, isType := isa.ParseType(word)
	var fragments, operands []Text
	for _, fragment := range m.Fragments() {
		if word == m.Shape() || isType && fragment.Element == t {
			fragments = append(fragments, Prose(fragment.String()))
		}
	}
	for _, operand := range m.Operands {
		if isType && operand.Type == t {
			operands = append(operands, code(operand.Name))
		}
	}
	if fragments != nil || operands == nil {
		return bullets(fragments)
	}
	return sentence("The type of %v.", join(", ", operands...))
}

const maxFormsInHover = 6

// describeOp explains an op whose spelling is not complete, with the forms that take the words so far.
func (d Document) describeOp(op *isa.Op, words []string, mostForms int) Text {
	forms := formsTaking(op, words)
	if forms == nil {
		forms = op.DocumentedForms()
	}
	var lines []string
	gate := forms[0].Gate()
	for _, form := range forms {
		gate = gate.Or(form.Gate())
	}
	for _, form := range forms {
		var remark string
		if needs := form.Gate().String(); needs != gate.String() {
			remark = "  // " + needs
		}
		line := wrapForm(form.String(), remark)
		if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	if more := len(lines) - mostForms; more > 1 {
		lines = append(lines[:mostForms], fmt.Sprintf("// %d more forms: ptx-lsp doc %s", more, op.Name))
	}
	needs := join(" ", d.describeGate(gate), Prose("Single modifiers can need a later version or target than their form."))
	if len(op.Modifiers()) <= 1 {
		needs = d.describeGate(gate)
	}
	return Paragraphs(Prose(op.Doc), codeBlock("ptx", strings.Join(lines, "\n")), needs, manualLink(cmp.Or(forms[0].Manual, op.Manual)))
}

// wrapForm breaks a long form between its modifiers, and within a choice only if that overflows a line by itself.
func wrapForm(form, remark string) string {
	const width, indent = 80, "    "
	spelling, _, _ := strings.Cut(form, " ")
	operands := form[len(strings.TrimSuffix(spelling, "{")):]
	var pieces []string
	for _, slot := range slotOfForm.FindAllString(form[:len(form)-len(operands)], -1) {
		if len(indent+slot) > width {
			pieces = append(pieces, wordOfForm.FindAllString(slot, -1)...)
		} else {
			pieces = append(pieces, slot)
		}
	}
	lines := []string{""}
	for _, piece := range append(pieces, operands, remark) {
		if last := &lines[len(lines)-1]; piece == "" || len(*last+piece) <= width {
			*last += piece
		} else {
			lines = append(lines, indent+strings.TrimLeft(piece, " "))
		}
	}
	return strings.Join(lines, "\n")
}

var (
	// slotOfForm matches an optional modifier, a choice of modifiers, or a run of fixed ones.
	slotOfForm = regexp.MustCompile(`[{(]?[^{}()]+[})]?`)
	wordOfForm = regexp.MustCompile(`[{(]?\.*[^.]+`)
)

func formsTaking(op *isa.Op, words []string) []*isa.Form {
	var forms []*isa.Form
	for _, form := range op.DocumentedForms() {
		lacks := func(word string) bool {
			return !slices.ContainsFunc(form.Slots, func(slot isa.Slot) bool { return slices.Contains(slot.Words, word) })
		}
		if !slices.ContainsFunc(words, lacks) {
			forms = append(forms, form)
		}
	}
	return forms
}

// describeOpFamily lists the ops whose names go on from a text such as "mbarrier".
func describeOpFamily(start string) Text {
	var members []Text
	for _, name := range isa.OpNames() {
		if strings.HasPrefix(name, start+".") || strings.HasPrefix(name, start+"::") {
			members = append(members, sentence("%v: %v.", code(name), firstSentence(isa.LookupOp(name).Doc)))
		}
	}
	return bullets(members)
}
