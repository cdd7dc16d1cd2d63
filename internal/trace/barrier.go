package trace

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/machine"
	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
)

// BarrierAt tells who arrives and who waits at the barriers that the instruction at an offset uses.
// It returns nil if that uses none.
func (r Run) BarrierAt(ctx context.Context, offset int) *Account {
	in := r.instructionAt(offset)
	if in == nil || !usesBarrier(in) {
		return nil
	}
	roles := r.roles(ctx)
	var names []string
	for _, role := range roles {
		if role.in == in {
			names = append(names, role.barrier)
		}
	}
	if names == nil {
		return &Account{Subject: "Who uses this barrier", Facts: []string{"No warp uses one here."}}
	}
	return r.tellRoles(slices.DeleteFunc(roles, func(role *role) bool { return !slices.Contains(names, role.barrier) }))
}

// BarriersIn is [Run.BarrierAt] for the mbarriers in a variable. It returns nil if there are none.
func (r Run) BarriersIn(ctx context.Context, variable string) *Account {
	if !r.Program.Actions.Has(isa.DoMbarrierInit) {
		return nil
	}
	return r.tellRoles(slices.DeleteFunc(r.roles(ctx), func(role *role) bool {
		rest, ok := strings.CutPrefix(role.barrier, variable)
		return !ok || rest != "" && rest[0] != '[' && rest[0] != '+'
	}))
}

func usesBarrier(in *machine.Instruction) bool {
	return in.Protocol == isa.BarrierProtocol || in.Protocol == isa.ClusterBarrierProtocol || in.View.Operand("mbar").Exists()
}

// A role is all that one instruction did, in one way, with one barrier.
type role struct {
	roleKey
	lanes map[int]machine.Lanes // by warp
	phase int                   // the latest
}

type roleKey struct {
	in      *machine.Instruction
	kind    machine.EventKind
	barrier string
}

// roles returns them in the order in which they were first played.
func (r Run) roles(ctx context.Context) (roles []*role) {
	known := map[roleKey]*role{}
	r.Replay(ctx, machine.Hooks{Sync: func(e machine.Event) {
		if e.Barrier == "" || e.Kind == machine.Passes && e.In.Protocol == isa.BarrierProtocol {
			return // Its arrival says it all.
		}
		key := roleKey{e.In, e.Kind, e.Barrier}
		if known[key] == nil {
			known[key] = &role{key, map[int]machine.Lanes{}, e.Phase}
			roles = append(roles, known[key])
		}
		known[key].lanes[warpNumber(e.Warp)] |= e.Lanes
		known[key].phase = max(known[key].phase, e.Phase)
	}})
	return roles
}

func (r Run) tellRoles(roles []*role) *Account {
	if len(roles) == 0 {
		return nil
	}
	a := &Account{Subject: "Who uses " + barrierNames(roles)}
	slices.SortStableFunc(roles, func(a, b *role) int { return cmp.Compare(roleOrder(a.kind), roleOrder(b.kind)) })
	type wording struct{ before, after string }
	type fact struct {
		wording
		line int
	}
	var facts []fact
	for _, group := range groupBy(roles, func(each *role) roleKey {
		if each.kind == machine.Hangs {
			return each.roleKey
		}
		return roleKey{in: each.in, kind: each.kind}
	}) {
		first, threads := group[0], threadsIn(group)
		f := fact{wording{before: r.sentence(threads, first.verb())}, r.lineOf(statementOf(first.in))}
		if first.kind == machine.Hangs {
			f.after = fmt.Sprintf(", for phase %d of %s", first.phase, quoted(first.barrier))
		} else if first.kind == machine.Arrives && len(threads) > 1 {
			f.after = fmt.Sprintf(" (%d threads)", len(threads))
		}
		facts = append(facts, f)
	}
	for _, alike := range groupBy(facts, func(f fact) wording { return f.wording }) {
		var lines []int
		for _, f := range alike {
			lines = append(lines, f.line)
		}
		slices.Sort(lines)
		a.Facts = append(a.Facts, fmt.Sprintf("%s at %s%s.", alike[0].before, phrase.Numbers("line", slices.Compact(lines), strconv.Itoa), alike[0].after))
	}
	return a
}

func threadsIn(roles []*role) []int {
	threads := map[int]bool{}
	for _, each := range roles {
		for warp, lanes := range each.lanes {
			for lane := range lanes.All() {
				threads[warp*machine.WarpSize+lane] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(threads))
}

func roleOrder(kind machine.EventKind) int {
	return slices.Index([]machine.EventKind{machine.Hangs, machine.Initialises, machine.Arrives, machine.Signals, machine.Passes}, kind)
}

func (k roleKey) verb() string {
	switch {
	case k.kind == machine.Hangs:
		return "wait for ever"
	case k.kind == machine.Initialises:
		return "initialise it"
	case k.kind == machine.Signals:
		return "start work that completes on it"
	case k.kind == machine.Passes, k.in.Protocol == isa.BarrierProtocol && k.in.Action != isa.DoBarrierArrive:
		return "wait"
	}
	return "arrive"
}

func barrierNames(roles []*role) string {
	var names []string
	for _, same := range groupBy(roles, func(each *role) string { return each.barrier }) {
		names = append(names, quoted(same[0].barrier))
	}
	if last := len(names) - 1; last > 3 {
		return strings.Join(names[:2], ", ") + " … " + names[last]
	}
	return strings.Join(names, ", ")
}

// quoted marks the name of an mbarrier as code. The others are words, such as "barrier 1".
func quoted(barrier string) string {
	if strings.Contains(barrier, " ") {
		return barrier
	}
	return "`" + barrier + "`"
}
