package isa

import "fmt"

// A Rule is Go code for what rows and "with" lines cannot say. It runs once for each match
// of a row that names it, and may object, add a gate or change the operands.
type Rule struct {
	Description string // one sentence, for hover
	apply       func(*Match)
}

// rules is filled by the init function of each family's rules file.
var rules = map[string]Rule{}

func defineRule(name, description string, apply func(*Match)) {
	rules[name] = Rule{description, apply}
}

// require adds a gate that a modifier, or with "" the whole form, needs.
func (m *Match) require(modifier string, gate Gate) {
	if gate.ways != nil {
		m.Requirements = append(m.Requirements, Requirement{modifier, gate})
		m.Gate = m.Gate.And(gate)
	}
}

// reject makes the match an error everywhere, and blames a modifier, or with "" the whole opcode.
func (m *Match) reject(modifier, format string, args ...any) {
	m.Objections = append(m.Objections, Objection{Modifier: modifier, Message: fmt.Sprintf(format, args...)})
}

// Type returns the type bound to a variable of the row, or NoType.
func (m *Match) Type(variable string) Type { return typesByName[m.Word(variable)] }
