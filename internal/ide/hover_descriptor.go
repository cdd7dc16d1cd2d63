package ide

import (
	"context"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/insight"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/layout"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/internal/trace"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A descriptor is what an operand takes its bits for.
type descriptor struct {
	noun     Text
	describe func(uint64) insight.Description
}

// hoverDescriptor explains a descriptor that is a constant or a register that only ever holds one,
// or a constant on its way into a descriptor.
func (d Document) hoverDescriptor(instruction sem.Instruction, operand sem.Operand) Hover {
	use, isDescriptor := descriptorAt(instruction, operand)
	constant, whole := operand, true
	switch {
	case isDescriptor && operand.IsName():
		constant = d.onlyValue(operand)
	case !isDescriptor && operand.IsConstant():
		use, whole, isDescriptor = d.descriptorMadeBy(instruction)
	}
	value, known := constant.Integer()
	if !isDescriptor || !known {
		return Hover{}
	}
	description := use.describe(uint64(value))
	lead := sentence("%v as %v:", code(compact(constant.Node)), use.noun)
	if !whole {
		lead, description.Warnings = sentence("%v as a part of %v, before other bits join it:", code(compact(constant.Node)), use.noun), nil
	}
	return explainDescriptor(operand, lead, description)
}

// hoverComputedDescriptor explains the first value that a run gave a descriptor, unless the text alone tells that.
func (d Document) hoverComputedDescriptor(path []syntax.Node, values *trace.Values) Hover {
	instruction := d.reader().Instruction(path[0])
	for _, operand := range instruction.Operands() {
		if operand.Span() != path[1].Span() || operand.Want == nil || !values.HasFirst || d.hoverDescriptor(instruction, operand).Text.Plain != "" {
			continue
		}
		if use, ok := descriptorAt(instruction, operand); ok {
			return explainDescriptor(operand, sentence("Its first value as %v:", use.noun), use.describe(values.First))
		}
	}
	return Hover{}
}

func explainDescriptor(operand sem.Operand, lead Text, description insight.Description) Hover {
	var fields, warnings []Text
	for _, field := range description.Fields {
		if field.Name != "" {
			fields = append(fields, sentence("%v: %v", field.Name, field.Text))
		}
	}
	for _, warning := range description.Warnings {
		warnings = append(warnings, sentence("Warning: %v.", warning))
	}
	return Hover{operand.Span(), Paragraphs(lead, bullets(fields), Paragraphs(warnings...)), swizzlePicture(description.Swizzle)}
}

func descriptorAt(instruction sem.Instruction, operand sem.Operand) (descriptor, bool) {
	m, op := instruction.Match, code(instruction.Spelling.Op.Name)
	isMatrix := slices.Contains([]string{"a", "adesc", "bdesc", "sdesc"}, operand.Want.Name) && operand.Want.Type == isa.U64
	switch m.Action {
	case isa.DoWgmma:
		return descriptor{sentence("a matrix descriptor of %v", op), insight.DescribeWgmma}, isMatrix
	case isa.DoTcgen05Mma, isa.DoTcgen05MmaWs, isa.DoTcgen05Copy:
		if operand.Want.Name == "idesc" && slices.Contains(layout.Kinds(), m.MmaKind) {
			describe := func(v uint64) insight.Description { return insight.DescribeInstruction(uint32(v), m.MmaKind) }
			return descriptor{sentence("an instruction descriptor of %v", code(".kind::"+m.MmaKind)), describe}, true
		}
		return descriptor{sentence("a matrix descriptor of %v", op), insight.DescribeTcgen05}, isMatrix
	default:
		return descriptor{}, false
	}
}

// maxCopies bounds a chain of movs, which may be a cycle.
const maxCopies = 4

// onlyValue returns the constant in a register, if the one instruction that writes it is a mov.
func (d Document) onlyValue(operand sem.Operand) sem.Operand {
	for copies := 0; copies < maxCopies && operand.IsName(); copies++ {
		writes := slices.DeleteFunc(d.registerUses(operand, d.whole()), func(u registerUse) bool { return u.access&isa.Write == 0 })
		if len(writes) != 1 || operand.Name().Symbol.Kind() != index.Variable || !writes[0].does(isa.DoMov) || !writes[0].At(0).IsName() {
			return sem.Operand{}
		}
		operand = writes[0].At(1)
	}
	return operand
}

// descriptorMadeBy follows the result of a mov or an or down the text to its use as a descriptor.
// It is whole if nothing else goes into it on the way.
func (d Document) descriptorMadeBy(instruction sem.Instruction) (use descriptor, whole, ok bool) {
	action, end := instruction.Match.Action, instruction.Statement.Span().End
	if action != isa.DoMov && action != isa.DoOr {
		return use, false, false
	}
	whole, result := action == isa.DoMov, instruction.At(0)
	for _, u := range d.registerUses(result, syntax.Span{Start: end, End: end + highlightReach}) {
		for _, operand := range u.Operands() {
			if operand.Span() == u.name && operand.Want != nil {
				if use, ok = descriptorAt(u.Instruction, operand); ok {
					return use, whole, true
				}
			}
		}
		if u.access&isa.Write != 0 {
			if joins := u.does(isa.DoOr) || u.does(isa.DoAdd); !joins || u.At(1).Text() != result.Text() && u.At(2).Text() != result.Text() {
				break
			}
			whole = false
		}
	}
	return use, false, false
}

// A registerUse is an instruction that names a register.
type registerUse struct {
	sem.Instruction
	name   syntax.Span
	access isa.Access // both, if the instruction is too broken to tell
}

func (u registerUse) does(action isa.Action) bool { return u.Fits && u.Match.Action == action }

func (d Document) registerUses(register sem.Operand, within syntax.Span) (uses []registerUse) {
	_, r, ok := d.referentAt(register.Span().Start)
	if !ok || !register.IsName() || !isRegister(r.Symbol) {
		return nil
	}
	found, _ := findMentions(context.Background(), d, r, within, func(m mention) mention { return m }) // Only a cancellation fails.
	reader := d.reader()
	for _, m := range found {
		if m.statement.Kind() == syntax.Instruction {
			use := registerUse{reader.Instruction(m.statement), m.name.Span(), isa.Read | isa.Write}
			if use.Layout != nil || isCall(use.Opcode.Text()) {
				use.access = accessTo(use.Instruction, use.name, true)
			}
			uses = append(uses, use)
		}
	}
	return uses
}
