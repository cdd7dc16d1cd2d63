package trace

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/machine"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
)

// An addressTracker knows which registers of each warp were computed from an address.
// One in shared memory is a small number, which its value alone does not tell from an index.
type addressTracker struct {
	flows []*addressFlow // by PC; nil until the instruction has run
	ids   map[register]int
	holds [][]bool // by warp and id
}

type register struct {
	symbol index.Symbol
	member int
}

// An addressFlow says when the results of an instruction are addresses.
type addressFlow struct {
	results []int
	always  bool
	ifAny   []int // of these is one
}

func (r Run) newAddressTracker() *addressTracker {
	return &addressTracker{make([]*addressFlow, len(r.Program.Code)), map[register]int{}, make([][]bool, r.Blocks*maxWarps)}
}

func (t *addressTracker) id(name sem.Operand) int {
	key := register{name.Name().Symbol, name.Member()}
	if _, known := t.ids[key]; !known {
		t.ids[key] = len(t.ids)
	}
	return t.ids[key]
}

func (t *addressTracker) isAddress(w *machine.Warp, id int) bool {
	holds := t.holds[warpNumber(w)]
	return id < len(holds) && holds[id]
}

func (t *addressTracker) step(s machine.Step) {
	if t.flows[s.In.PC] == nil {
		t.flows[s.In.PC] = t.flowOf(s.In)
	}
	flow, holds := t.flows[s.In.PC], &t.holds[warpNumber(s.Warp)]
	isAddress := flow.always || slices.ContainsFunc(flow.ifAny, func(id int) bool { return t.isAddress(s.Warp, id) })
	for _, id := range flow.results {
		if id >= len(*holds) {
			*holds = append(*holds, make([]bool, id+1-len(*holds))...)
		}
		(*holds)[id] = isAddress
	}
}

func (t *addressTracker) flowOf(in *machine.Instruction) *addressFlow {
	flow := &addressFlow{always: in.Action == isa.DoFromGeneric || in.Action == isa.DoToGeneric || in.Action == isa.DoMapAddress}
	if !in.IsWritten() {
		return flow
	}
	for use := range in.View.Names() {
		if use.Access&isa.Write != 0 && use.Kind() == sem.RegisterOperand {
			flow.results = append(flow.results, t.id(use.Operand))
		}
	}
	for _, i := range addressOperands(in.Action) {
		if operand := in.View.At(i); operand.Kind() == sem.RegisterOperand {
			flow.ifAny = append(flow.ifAny, t.id(operand))
		} else if operand.Kind() == sem.VariableOperand || operand.Kind() == sem.ElementOperand {
			flow.always = true
		}
	}
	return flow
}

// addressOperands returns the operands through which an address stays one.
func addressOperands(action isa.Action) []int {
	switch action {
	case isa.DoMov, isa.DoCvt, isa.DoSub, isa.DoShuffle:
		return []int{1}
	case isa.DoAdd, isa.DoSelp, isa.DoOr, isa.DoXor:
		return []int{1, 2}
	case isa.DoMadLo, isa.DoMadWide, isa.DoMad24Lo:
		return []int{3}
	}
	return nil
}

// isUsedAsAddress reports whether a name is the base of an address in brackets.
func isUsedAsAddress(in *machine.Instruction, name sem.Operand) bool {
	for _, operand := range in.View.Operands() {
		if operand.Kind() == sem.AddressOperand && operand.Base().Span() == name.Span() {
			return in.Protocol != isa.Tcgen05Protocol || operand.Want != nil && operand.Want.Name == "mbar"
		}
	}
	return false
}
