package trace

import (
	"context"
	"fmt"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/machine"
	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// FlowAt tells which warps come to the label or the branch at an offset, and
// which of them take the branch. It returns nil if there is neither.
func (r Run) FlowAt(ctx context.Context, offset int) *Account {
	if path := r.Program.Module.Index.File().Path(offset); len(path) > 0 && path[0].Kind() == syntax.Label {
		if in := r.instructionAfter(offset); in != nil {
			return &Account{Subject: "Who comes to this label", Facts: r.visit(ctx, in).comers()}
		}
	}
	in := r.instructionAt(offset)
	if in == nil || !in.Effects.Has(isa.Branch|isa.Call|isa.Exit) && in.Action != isa.DoReturn {
		return nil
	}
	v := r.visit(ctx, in)
	if !in.View.IsGuarded() {
		return &Account{Subject: "Who comes here", Facts: v.comers()}
	}
	return &Account{Subject: "Who comes here", Facts: append(v.comers(), v.takers()...)}
}

func (r Run) instructionAfter(offset int) *machine.Instruction {
	for _, in := range r.Program.Code {
		if in.Function().Body().Span().Contains(offset) && (!in.IsWritten() || in.Span().Start > offset) {
			return in
		}
	}
	return nil
}

// visits are what each thread did at one instruction.
type visits struct {
	Run
	*passCounter
	came    []bool
	skipped []int // how many of its passes
	// lastSkipped is one more than the latest pass that it skipped, which a retry may take back.
	lastSkipped []int
	unknown     bool // the guard, in some thread
}

func (r Run) visit(ctx context.Context, in *machine.Instruction) *visits {
	v := &visits{Run: r, passCounter: r.newPassCounter(in)}
	v.came, v.skipped, v.lastSkipped = make([]bool, len(v.passes)), make([]int, len(v.passes)), make([]int, len(v.passes))
	v.replay(ctx, r, machine.Hooks{
		Before: v.come,
		Step:   func(s machine.Step) { v.pass(s, false) },
		Skip:   func(s machine.Step) { v.come(s); v.pass(s, true) },
	})
	return v
}

func (v *visits) come(s machine.Step) {
	if s.In != v.at {
		return
	}
	for lane := range s.Lanes.All() {
		v.came[threadNumber(s.Warp, lane)] = true
	}
	for guard := range s.Values {
		v.unknown = v.unknown || s.In.View.IsGuarded() && guard.Unsure() != 0
		break
	}
}

func (v *visits) pass(s machine.Step, skips bool) {
	if s.In != v.at {
		return
	}
	v.count(s, func(_, thread, pass int) {
		if v.lastSkipped[thread] == pass+1 {
			v.skipped[thread], v.lastSkipped[thread] = v.skipped[thread]-1, 0
		}
		if skips {
			v.skipped[thread], v.lastSkipped[thread] = v.skipped[thread]+1, pass+1
		}
	})
}

func (v *visits) comers() []string {
	facts := v.tell("come", func(thread int) int {
		if v.came[thread] {
			return max(1, v.passes[thread]) // It may wait at the instruction for ever.
		}
		return 0
	})
	if facts == nil {
		return []string{"No thread comes."}
	}
	return facts
}

func (v *visits) takers() []string {
	if !slices.Contains(v.came, true) {
		return nil
	}
	facts := v.tell("take it", func(thread int) int { return v.passes[thread] - v.skipped[thread] })
	if facts == nil {
		facts = []string{"No thread takes it."}
	}
	if v.unknown {
		facts = append(facts, "The guard depends on data that are not known, so the run chose a way.")
	}
	return facts
}

// tell words which threads do something, and how many times.
func (v *visits) tell(verb string, times func(thread int) int) (facts []string) {
	var doers []int
	least, most := 0, 0
	for thread := range v.passes {
		if n := times(thread); n > 0 {
			if doers = append(doers, thread); len(doers) == 1 {
				least = n
			}
			least, most = min(least, n), max(most, n)
		}
	}
	groups := groupBy(doers, times)
	if len(groups) > maxGroups {
		return []string{fmt.Sprintf("%s %d to %d times.", v.sentence(doers, verb), least, most)}
	}
	for _, group := range groups {
		often := "once"
		if n := times(group[0]); n > 1 {
			often = phrase.Counted(n, "time")
		}
		facts = append(facts, v.sentence(group, verb)+" "+often+".")
	}
	return facts
}
