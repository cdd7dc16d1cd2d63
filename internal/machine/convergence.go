package machine

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// FallsThrough reports whether the next instruction may follow this one.
func (in *Instruction) FallsThrough() bool {
	return in.guard != nil || len(in.Targets) == 0 && !in.Effects.Has(isa.Exit)
}

// Successors yields the PCs in its function that may follow the instruction.
func (in *Instruction) Successors(yield func(int) bool) {
	if !in.FallsThrough() || yield(in.PC+1) {
		slices.Values(in.Targets)(yield)
	}
}

// ClosesLoop reports whether going on to another instruction goes back.
func (in *Instruction) ClosesLoop(to *Instruction) bool { return to.order <= in.order }

// orderForConvergence numbers a function's instructions so that each comes
// after all that lead to it, loops aside, and otherwise as in the text. Lanes
// that part then meet again, though compilers put rare blocks last.
func orderForConvergence(code []*Instruction) {
	entry := code[0].PC
	// successor returns the nth place that an instruction may lead to, or -1.
	successor := func(i, n int) int {
		in := code[i]
		if in.FallsThrough() {
			if n--; n < 0 {
				return i + 1
			}
		}
		if n < len(in.Targets) {
			return in.Targets[n] - entry
		}
		return -1
	}

	// A depth-first search tells the edges that close loops from the others.
	type visit struct{ at, next int }
	entering, finished, seen := make([]int, len(code)), make([]int, len(code)), make([]bool, len(code))
	seen[0] = true
	for stack, time := []visit{{}}, 1; len(stack) > 0; {
		top := &stack[len(stack)-1]
		to := successor(top.at, top.next)
		top.next++
		switch {
		case to < 0:
			finished[top.at], stack = time, stack[:len(stack)-1]
			time++
		case !seen[to]:
			seen[to], stack = true, append(stack, visit{at: to})
			entering[to]++
		case finished[to] > 0:
			entering[to]++
		}
	}

	descending := func(a, b int) int { return b - a }
	for ready, order := []int{0}, 0; len(ready) > 0; order++ {
		i := ready[len(ready)-1]
		ready, code[i].order = ready[:len(ready)-1], order
		for n := 0; successor(i, n) >= 0; n++ {
			if to := successor(i, n); finished[to] < finished[i] {
				if entering[to]--; entering[to] == 0 {
					at, _ := slices.BinarySearchFunc(ready, to, descending)
					ready = slices.Insert(ready, at, to)
				}
			}
		}
	}
}
