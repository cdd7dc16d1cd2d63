package isa

import (
	"fmt"
	"slices"
	"strconv"
)

// A Match is a form with its modifiers chosen.
type Match struct {
	Form     *Form
	Operands []*Operand
	Layouts  [][]*Operand // Operands, with the optional ones present or absent in every way

	Action   Action
	Protocol Protocol
	Steps    Steps
	Effects  Effects
	Types    []Type   // the type modifiers, in order
	Spaces   []Space  // the state spaces that it names, in order: a copy's destination, then its source
	Vector   int      // 2, 4 or 8 with a modifier such as .v4, and otherwise 1
	Ordering Ordering // as written, or else the default of the op
	Scope    Scope    // likewise
	CTAGroup int      // 1 or 2 with .cta_group, and otherwise 0
	MmaKind  string   // what follows .kind::

	Gate         Gate          // all of Requirements at once
	Requirements []Requirement // the parts of Gate, for saying which modifier needs what
	Objections   []Objection
	Rules        []Rule   // those that were applied, for their descriptions
	OperandRules []string // names of further checks, which need the operands

	traits Traits
	memory []memoryClause // applied last, when the types and spaces are known
	chosen []string       // the word in each slot of Form, or ""
}

// A Requirement is a gate with its cause.
type Requirement struct {
	Modifier string // empty if the form as a whole needs it
	Gate     Gate
}

// An Objection is something wrong with a spelling that fits a form.
type Objection struct {
	Verdict  Verdict
	Modifier string // the one at fault; may be empty
	Message  string
	When     Gate // the platforms on which it holds
}

// A Verdict is the weight of an objection.
type Verdict uint8

// The verdicts. The table names them as in verdictsByName.
const (
	Rejected     Verdict = iota // ptxas reports an error
	Deprecated                  // ptxas warns that the form will go
	Warned                      // ptxas warns of something else
	Uncompilable                // ptxas lets it pass when checking, but cannot compile it
)

var verdictsByName = map[string]Verdict{
	"reject": Rejected, "deprecated": Deprecated, "warn": Warned, "uncompilable": Uncompilable,
}

// choose makes the match that has these words in the form's slots.
func (f *Form) choose(chosen []string) *Match {
	m := &Match{Form: f, Action: f.Op.Action, Protocol: f.Op.Protocol, Steps: f.Op.Steps, Vector: 1, chosen: chosen}
	m.Operands = parseOperands(f, m)
	m.apply(f.clauses, "")
	for _, c := range f.Op.conditions {
		if modifier, holds := c.test(m); holds {
			m.apply(c.clauses, modifier)
		}
	}
	for _, word := range chosen {
		m.interpret(word)
	}
	for _, c := range m.memory {
		c.apply(m)
	}
	return m
}

// interpret records what a modifier says, if it means the same in every op.
func (m *Match) interpret(word string) {
	if t, ok := typesByName[word]; ok {
		m.Types = append(m.Types, t)
	} else if space, ok := ParseSpace(word); ok {
		m.Spaces = append(m.Spaces, space)
	} else if ordering, ok := orderingsByName[word]; ok {
		m.Ordering = ordering
	} else if scope, ok := scopesByName[word]; ok {
		m.Scope = scope
	} else if IsVectorSize(word) {
		m.Vector = numberIn(word)
	} else {
		m.noteTraits(word)
	}
}

// Space returns the first state space that the match names, or Generic.
func (m *Match) Space() Space {
	if len(m.Spaces) == 0 {
		return Generic
	}
	return m.Spaces[0]
}

// test reports whether the condition holds, and the first modifier that it asks for.
func (c condition) test(m *Match) (modifier string, holds bool) {
	for _, words := range slices.Backward(c.present) {
		i := slices.IndexFunc(words, m.Has)
		if i < 0 {
			return "", false
		}
		modifier = words[i]
	}
	for _, words := range c.absent {
		if slices.ContainsFunc(words, m.Has) {
			return "", false
		}
	}
	return modifier, true
}

func (m *Match) apply(c clauses, modifier string) {
	m.Effects |= c.effects
	m.memory = append(m.memory, c.memory...)
	for _, word := range c.implied {
		m.interpret(word)
	}
	m.OperandRules = append(m.OperandRules, c.operandRules...)
	m.require(modifier, c.gate)
	for _, objection := range c.objections {
		objection.Modifier = modifier
		m.Objections = append(m.Objections, objection)
	}
	for _, rule := range c.rules {
		m.Rules = append(m.Rules, rule)
		rule.apply(m)
	}
}

// Refusal returns the first objection that makes the match an error on p, or nil.
// It does not look at the gate.
func (m *Match) Refusal(p Platform) *Objection {
	for i := range m.Objections {
		if o := &m.Objections[i]; o.Verdict == Rejected && o.When.Contains(p) {
			return o
		}
	}
	return nil
}

// LegalOn reports whether ptxas accepts the match on p, given the right operands.
func (m *Match) LegalOn(p Platform) bool { return m.Gate.Allows(p) && m.Refusal(p) == nil }

// Has reports whether the modifier, given without its dot, was chosen.
func (m *Match) Has(word string) bool { return word != "" && slices.Contains(m.chosen, word) }

// Operand returns the operand with this name, or nil. It does not look into pairs and tuples.
func (m *Match) Operand(name string) *Operand {
	for _, o := range m.Operands {
		if o.Name == name {
			return o
		}
	}
	return nil
}

// Word returns the modifier bound to a variable of the row, or "".
func (m *Match) Word(variable string) string {
	for i, slot := range m.Form.Slots {
		if slot.variable == variable {
			return m.chosen[i]
		}
	}
	return ""
}

// field evaluates "T", "T.bits", "T.1" or "S.n". It is "" if the variable's slot is empty.
func (m *Match) field(variable, name string) string {
	i := slices.IndexFunc(m.Form.Slots, func(s Slot) bool { return s.variable == variable })
	if i < 0 {
		panic(fmt.Sprintf("the row binds no variable %s", variable))
	}
	word := m.chosen[i]
	if name == "" || word == "" {
		return word
	}
	if n := numberIn(name); n > 0 {
		if values := m.Form.Slots[i].values[word]; n <= len(values) {
			return values[n-1]
		}
		return word
	}
	rows, columns, depth, _ := ParseShape(word)
	n, ok := map[string]int{"m": rows, "n": columns, "k": depth, "bits": typesByName[word].Bits()}[name]
	if !ok {
		panic(fmt.Sprintf("unknown field %s.%s", variable, name))
	}
	return strconv.Itoa(n)
}

// String returns the opcode with its modifiers in the table's order.
func (m *Match) String() string { return join(m.Form.Op.Name, m.chosen) }

// join spells an opcode. It skips empty words.
func join(name string, words []string) string {
	for _, word := range words {
		if word != "" {
			name += "." + word
		}
	}
	return name
}
