package flow

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/ptx-lsp/ptx-lsp/internal/testenv"
)

// reaches is the slow twin of the dominator trees.
func reaches(f *function, from, to, avoided blockID) bool {
	seen := map[blockID]bool{avoided: true}
	for pending := []blockID{from}; len(pending) > 0; pending = pending[1:] {
		if id := pending[0]; !seen[id] {
			if id == to {
				return true
			}
			seen[id], pending = true, append(pending, f.blocks[id].succs...)
		}
	}
	return false
}

func TestDominatorsAndLoopsFollowTheirDefinitions(t *testing.T) {
	testenv.Property(t, func(r *rapid.T) {
		f := analysed(t, randomKernel(r))
		for _, a := range f.order {
			var latches []blockID
			for _, pred := range f.blocks[a].preds {
				if !reaches(f, entry, pred, a) {
					latches = append(latches, pred)
				}
			}
			for _, b := range f.order {
				if want := !reaches(f, entry, b, a); f.dominates(a, b) != want {
					r.Fatalf("%d dominates %d: want %v", a, b, want)
				}
				if want := reaches(f, b, f.exit, none) && !reaches(f, b, f.exit, a); f.postDominates(a, b) != want {
					r.Fatalf("%d post-dominates %d: want %v", a, b, want)
				}
				want := slices.ContainsFunc(latches, func(latch blockID) bool { return a == b || reaches(f, b, latch, a) })
				if f.inLoop(b, a) != want {
					r.Fatalf("%d is in the loop of %d: want %v", b, a, want)
				}
			}
		}
	})
}

// standsFor reports whether a read of def can get the value that write gave.
func standsFor(f *function, def, write defID, seen map[defID]bool) bool {
	if def == write || seen[def] {
		return def == write
	}
	seen[def] = true
	switch f.defs[def].kind {
	case byGuarded:
		return standsFor(f, f.defs[def].link, write, seen)
	case byPhi:
		return slices.ContainsFunc(f.arguments(def), func(argument defID) bool { return standsFor(f, argument, write, seen) })
	default:
		return false
	}
}

func TestEveryRunAgreesWithTheAnalyses(t *testing.T) {
	testenv.Property(t, func(r *rapid.T) {
		f := analysed(t, randomKernel(r))
		for thread := range 8 {
			m, hasLooped, previous := &machine{function: f, thread: thread}, false, instrID(none)
			m.run(func(at instrID) {
				hasLooped, previous = hasLooped || previous != none && !f.precedes(previous, at), at
				if !hasLooped && f.guard(at) == nil && f.smallSample().executing(at, firstTurn).of(thread) == absent {
					r.Fatalf("thread %d executes instruction %d", thread, at)
				}
				for _, o := range f.operands(at) {
					if o.isRead() {
						compareRead(r, m, at, &o, hasLooped)
					}
				}
			})
		}
	})
}

func compareRead(r *rapid.T, m *machine, at instrID, o *operand, hasLooped bool) {
	if !standsFor(m.function, o.def, m.lastWrite[o.id], map[defID]bool{}) {
		r.Fatalf("instruction %d reads a write that its definition does not stand for", at)
	}
	actual, v := m.registers[o.id], m.values[o.def]
	if m.lastWrite[o.id] == undefined && !v.is(unset) {
		r.Fatalf("instruction %d reads an unset register as %+v", at, v)
	}
	if !actual.ok || v.is(unset) {
		return
	}
	if uint32(actual.n-v.offset)&uint32(1<<min(32, v.zeros)-1) != 0 || v.isConstant() && uint32(actual.n) != uint32(v.offset) {
		r.Fatalf("instruction %d reads %d as %+v", at, actual.n, v)
	}
	if sampled := m.smallSample().valuesAt(at, o, firstTurn).of(m.thread); !hasLooped && sampled.ok && uint32(sampled.n) != uint32(m.read(o).n) {
		r.Fatalf("thread %d reads %d at instruction %d, but the sample says %d", m.thread, m.read(o).n, at, sampled.n)
	}
}

func TestEvaluate(t *testing.T) {
	for _, c := range []struct {
		opcode        string
		operands      int
		a, b, c, want int64
	}{
		{"add.u32", 3, 0x7fffffff, 1, 0, -0x80000000},
		{"mul.wide.u32", 3, -1, 2, 0, 0x1fffffffe},
		{"mul.wide.s32", 3, -1, 2, 0, -2},
		{"mad.wide.u16", 4, 0xffff, 2, 1, 0x1ffff},
		{"shr.u32", 3, -16, 28, 0, 15},
		{"shr.s32", 3, -16, 40, 0, -1},
		{"shl.b32", 3, 1, 32, 0, 0},
		{"bfe.u32", 4, 0x1234, 4, 8, 0x23},
		{"min.u32", 3, -1, 5, 0, 5},
		{"min.s32", 3, -1, 5, 0, -1},
		{"rem.u32", 3, 17, 5, 0, 2},
		{"cvt.u64.u32", 2, -1, 0, 0, 0xffffffff},
		{"cvt.s64.s32", 2, -1, 0, 0, -1},
		{"setp.lt.u64", 3, -1, 0, 0, 0},
		{"setp.lt.and.s32", 4, -1, 0, 1, 1},
		{"not.pred", 2, 1, 0, 0, 0},
	} {
		if got, ok := newOpcode(c.opcode, c.operands).evaluate(c.a, c.b, c.c); !ok || got != c.want {
			t.Errorf("%s of %d, %d, %d = %d (%v), want %d", c.opcode, c.a, c.b, c.c, got, ok, c.want)
		}
	}
	if _, ok := newOpcode("div.u32", 3).evaluate(1, 0, 0); ok {
		t.Error("division by zero has a value")
	}
}
