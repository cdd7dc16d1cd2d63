package ir

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// Literal says that a predicate has a certain value.
type Literal struct {
	Def   DefID
	Holds bool
}

// Opposite says the other thing of the same predicate.
func (l Literal) Opposite() Literal { return Literal{l.Def, !l.Holds} }

// LiteralOf returns what makes a predicate operand true.
func LiteralOf(o *Operand) (Literal, bool) {
	if o == nil || o.Kind != RegisterOperand {
		return Literal{}, false
	}
	return Literal{o.Def, !o.Is(Negated)}, true
}

// EdgeCondition returns what must hold for control to pass from one block to a successor.
func (f *Func) EdgeCondition(from, to BlockID) (Literal, bool) {
	b := &f.Blocks[from]
	if from == Entry || f.Guard(b.Last()) == nil || !f.EndsBlock(b.Last()) {
		return Literal{}, false
	}
	// With one successor, either the other is a trap, or both ways lead to the same block.
	if r := f.Action(b.Last()); r == isa.DoIndexedBranch || r == isa.DoBranch && len(b.Succs) < 2 {
		return Literal{}, false
	}
	taken, ok := LiteralOf(f.Guard(b.Last()))
	if to == b.Succs[len(b.Succs)-1] {
		return taken.Opposite(), ok
	}
	return taken, ok
}

// maxConditions is how many of the branches above a block are considered, nearest first.
const maxConditions = 16

// AppendConditions adds what holds whenever a block runs.
func (f *Func) AppendConditions(literals []Literal, id BlockID) []Literal {
	id = f.Blocks[id].Decided
	for n := 0; id != None && n < maxConditions; n++ {
		from := f.Blocks[id].Dominator.Parent
		condition, _ := f.EdgeCondition(from, id)
		if !slices.Contains(literals, condition) {
			literals = append(literals, condition)
		}
		id = f.Blocks[from].Decided
	}
	return literals
}

// Conditions returns what holds whenever an instruction runs.
func (f *Func) Conditions(at InstrID) []Literal {
	var literals []Literal
	if guard, ok := LiteralOf(f.Guard(at)); ok {
		literals = append(literals, guard)
	}
	return f.AppendConditions(literals, f.BlockOf(at))
}
