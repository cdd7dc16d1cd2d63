package isa

import (
	"slices"
	"strings"
)

const manualURL = "https://docs.nvidia.com/cuda/parallel-thread-execution/index.html#"

// An Op is an instruction name with its forms. The name includes the dotted words
// that cannot move, as in "mul.lo".
type Op struct {
	Name   string
	Action Action
	Family string // the table file, without its extension
	Doc    string // what it does, as plain sentences
	Manual string // URL of its first section in NVIDIA's manual
	Forms  []*Form

	Protocol Protocol
	Steps    Steps

	scopes     [3]*definitions // the op's own, its file's, the common ones
	conditions []condition
	modifiers  []string
	takes      map[string]bool // the set of modifiers
	classes    map[string]int  // words with the same number keep their order; see class
}

// A Form is one row of the table.
type Form struct {
	Op     *Op
	Note   string // what sets this form apart from the op's others; may be empty
	Manual string // URL of its section in NVIDIA's manual
	Slots  []Slot
	Quirk  bool // ptxas accepts it and the manual lacks it, so it is never shown or offered

	operands string // read anew for each match, since types and lengths depend on the modifiers
	clauses  clauses
	place    string // file and line
}

// A Slot is a place for one modifier.
type Slot struct {
	Words    []string // the choices, without dots
	Optional bool

	variable string
	values   map[string][]string // what a word carries: u16=u32
}

// A condition is a "with" line: clauses for every match that has the modifiers.
type condition struct {
	present, absent [][]string
	clauses         clauses
}

// clauses are what follows the operands of a row, or the modifiers of a condition.
type clauses struct {
	gate         Gate
	effects      Effects
	implied      []string // an ordering and a scope that hold unless others are written
	memory       []memoryClause
	rules        []Rule
	operandRules []string
	objections   []Objection
}

// Meaning says what a modifier, given without its dot, means in this op. It may be empty.
func (op *Op) Meaning(word string) string {
	for _, scope := range op.scopes {
		if meaning, ok := scope.modifiers[word]; ok {
			return oneLine(meaning)
		}
	}
	if t, ok := ParseType(word); ok {
		return strings.ToUpper(t.Description()[:1]) + t.Description()[1:] + "."
	}
	if m, n, k, ok := ParseShape(word); ok {
		return describeShape(m, n, k)
	}
	return ""
}

// OperandMeaning says what the operand with this name is for. It may be empty.
func (op *Op) OperandMeaning(name string) string {
	for _, scope := range op.scopes {
		if meaning, ok := scope.arguments[name]; ok {
			return oneLine(meaning)
		}
	}
	return ""
}

// DocumentedForms returns the forms that are no quirks.
func (op *Op) DocumentedForms() []*Form {
	if i := slices.IndexFunc(op.Forms, func(f *Form) bool { return f.Quirk }); i >= 0 {
		return op.Forms[:i]
	}
	return op.Forms
}

// Modifiers returns every word that some form of op takes, in the table's order.
func (op *Op) Modifiers() []string { return slices.Clip(op.modifiers) }

func (op *Op) addForm(form *Form) {
	op.Forms = append(op.Forms, form)
	for _, slot := range form.Slots {
		for _, word := range slot.Words {
			if !op.takes[word] {
				op.takes[word], op.modifiers = true, append(op.modifiers, word)
			}
		}
	}
}

func (op *Op) mayRepeat(word string) bool {
	for _, scope := range op.scopes {
		if slices.Contains(scope.once, word) {
			return false
		}
		if slices.Contains(scope.repeat, word) {
			return true
		}
	}
	return false
}

// Hides reports whether only quirks take a word, so that nobody should be led to write it.
func (op *Op) Hides(word string) bool {
	return !slices.ContainsFunc(op.DocumentedForms(), func(f *Form) bool {
		return slices.ContainsFunc(f.Slots, func(s Slot) bool { return slices.Contains(s.Words, word) })
	})
}

func (op *Op) ignores(word string) bool {
	for _, scope := range op.scopes {
		if slices.Contains(scope.ignore, word) {
			return !op.takes[word]
		}
	}
	return false
}

const (
	freeClass = iota // modifiers that may stand anywhere
	typeClass
	firstListedClass
)

func (op *Op) class(word string) int {
	if class, ok := op.classes[word]; ok {
		return class
	}
	if _, ok := typesByName[word]; ok {
		return typeClass
	}
	return freeClass
}

// String shows the form in the style of the manual: "add{.ftz}.f32 d, a, b".
func (f *Form) String() string {
	var text strings.Builder
	text.WriteString(f.Op.Name)
	for _, slot := range f.Slots {
		choices := slot.choices()
		switch {
		case slot.Optional:
			choices = "{" + choices + "}"
		case len(slot.Words) > 1:
			choices = "(" + choices + ")"
		}
		text.WriteString(choices)
	}
	separator := " "
	for _, operand := range parseOperands(f, nil) {
		if operand.Optional {
			text.WriteString("{" + separator + operand.String() + "}")
		} else {
			text.WriteString(separator + operand.String())
		}
		separator = ", "
	}
	return text.String()
}

// choices lists the words of the slot, but of a long run of shapes only its start and end.
func (s Slot) choices() string {
	const shown = 4
	if _, _, _, isShape := ParseShape(s.Words[0]); isShape && len(s.Words) > 2*shown {
		return "." + strings.Join(s.Words[:shown], "|.") + "|...|." + s.Words[len(s.Words)-1]
	}
	return "." + strings.Join(s.Words, "|.")
}

// Gate returns what the row itself needs. Its modifiers may need more: see Match.Gate.
func (f *Form) Gate() Gate {
	gate := f.clauses.gate
	for _, c := range f.Op.conditions {
		if len(c.present)+len(c.absent) == 0 {
			gate = gate.And(c.clauses.gate)
		}
	}
	return gate
}
