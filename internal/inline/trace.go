package inline

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A trace follows the operands through the instructions of one template.
type trace struct {
	*analysis
	function      *ir.Func
	views         []sem.Instruction // kept, since reading one costs as much as it has operands
	reads, writes [][]access        // of each operand, in the order of the text
}

// An access is a reference in an instruction.
type access struct {
	reference
	at ir.InstrID
}

func newTrace(a *analysis, function *ir.Func) *trace {
	t := &trace{a, function, make([]sem.Instruction, function.NumInstrs()), make([][]access, len(a.Operands)), make([][]access, len(a.Operands))}
	for at := range function.ImpliedReturn() {
		t.views[at] = function.View(at)
		written := map[int]bool{}
		for _, o := range function.Operands(at) {
			if o.Kind != ir.RegisterOperand {
				continue
			}
			number, isOperand := a.declarations[function.RegisterSymbol(o.Register()).Span().Start]
			if !isOperand || o.IsWrite() && written[number] {
				continue
			}
			place := t.views[at].Guard()
			if o.Slot != ir.GuardSlot {
				place = t.views[at].At(int(o.Slot))
			}
			r, ok := t.referenceIn(place.Span(), number)
			if ok && o.IsWrite() {
				written[number], t.writes[number] = true, append(t.writes[number], access{r, at})
			} else if ok {
				t.reads[number] = append(t.reads[number], access{r, at})
			}
		}
	}
	return t
}

// referenceIn returns the first reference to an operand in a span of the function.
func (f *fragment) referenceIn(span syntax.Span, number int) (reference, bool) {
	at, _ := f.inTemplate(span)
	for _, r := range f.referencesIn(at) {
		if r.Operand == number {
			return r, true
		}
	}
	return reference{}, false
}

// A guard is @p or @!p. It goes by the name, since another site may declare the predicate.
type guard struct {
	predicate string
	negated   bool
}

var noGuard guard

func (t *trace) guardOf(at ir.InstrID) guard {
	g := t.views[at].Guard()
	return guard{g.Base().Text(), g.Negated()}
}

// hasLostJump reports whether the target of a branch is out of sight.
func (t *trace) hasLostJump() bool {
	for at := range t.function.ImpliedReturn() {
		isLabel := func(o ir.Operand) bool { return o.Kind == ir.LabelOperand }
		if t.function.Opcode(at).Effects.Has(isa.Branch) && !slices.ContainsFunc(t.function.Operands(at), isLabel) {
			return true
		}
	}
	return false
}

// reachesUnwritten reports whether some path leads from the start to an instruction, and passes none of the writes.
func (t *trace) reachesUnwritten(goal ir.InstrID, writes []access) bool {
	barred := make([]bool, t.function.NumInstrs())
	for _, w := range writes {
		barred[w.at] = true
	}
	return t.reachable([]ir.InstrID{0}, barred)[goal]
}

// reachable marks the instructions that can run from the given ones on. A path ends at a barred one.
func (t *trace) reachable(from []ir.InstrID, barred []bool) []bool {
	seen := make([]bool, t.function.NumInstrs())
	for len(from) > 0 {
		at := from[len(from)-1]
		if from = from[:len(from)-1]; !seen[at] && (barred == nil || !barred[at]) {
			from = t.appendSuccessors(from, at)
		}
		seen[at] = true
	}
	return seen
}

func (t *trace) appendSuccessors(list []ir.InstrID, at ir.InstrID) []ir.InstrID {
	f := t.function
	block := &f.Blocks[f.BlockOf(at)]
	if at != block.Last() {
		return append(list, at+1)
	}
	for _, next := range block.Succs {
		if next != f.Exit {
			list = append(list, f.Blocks[next].First)
		}
	}
	return list
}
