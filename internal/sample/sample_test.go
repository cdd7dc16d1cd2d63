package sample

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/facts"
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/internal/testenv"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// standsFor reports whether a read of def can get the value that write gave.
func standsFor(f *Set, def, write ir.DefID, seen map[ir.DefID]bool) bool {
	if def == write || seen[def] {
		return def == write
	}
	seen[def] = true
	switch f.Defs[def].Kind {
	case ir.ByGuarded:
		return standsFor(f, f.Defs[def].Link, write, seen)
	case ir.ByPhi:
		return slices.ContainsFunc(f.Arguments(def), func(argument ir.DefID) bool { return standsFor(f, argument, write, seen) })
	default:
		return false
	}
}

func TestEveryRunAgreesWithTheAnalyses(t *testing.T) {
	testenv.Property(t, func(r *rapid.T) {
		f := analysed(t, testenv.RandomKernel(r))
		for thread := range 8 {
			m, hasLooped, previous := &machine{Set: f, thread: thread}, false, ir.InstrID(ir.None)
			m.run(func(at ir.InstrID) {
				hasLooped, previous = hasLooped || previous != ir.None && !f.Precedes(previous, at), at
				if !hasLooped && f.Guard(at) == nil && f.Small().Executing(at, First).Of(thread) == Absent {
					r.Fatalf("thread %d executes instruction %d", thread, at)
				}
				for _, o := range f.Operands(at) {
					if o.IsRead() {
						compareRead(r, m, at, &o, hasLooped)
					}
				}
			})
		}
	})
}

func compareRead(r *rapid.T, m *machine, at ir.InstrID, o *ir.Operand, hasLooped bool) {
	if !standsFor(m.Set, o.Def, m.lastWrite[o.Register()], map[ir.DefID]bool{}) {
		r.Fatalf("instruction %d reads a write that its definition does not stand for", at)
	}
	actual, v := m.registers[o.Register()], m.ValueOfDef(o.Def)
	if m.lastWrite[o.Register()] == ir.Undefined && !v.Is(facts.Unset) {
		r.Fatalf("instruction %d reads an unset register as %+v", at, v)
	}
	if !actual.OK || v.Is(facts.Unset) {
		return
	}
	if uint32(actual.N-v.Offset)&uint32(1<<min(32, v.Zeros)-1) != 0 || v.IsConstant() && uint32(actual.N) != uint32(v.Offset) {
		r.Fatalf("instruction %d reads %d as %+v", at, actual.N, v)
	}
	if sampled := m.Small().valuesAt(at, o, First).Of(m.thread); !hasLooped && sampled.OK && uint32(sampled.N) != uint32(m.read(o).N) {
		r.Fatalf("thread %d reads %d at instruction %d, but the sample says %d", m.thread, m.read(o).N, at, sampled.N)
	}
}

// analysed returns the first function of text with its graph, definitions and values.
func analysed(t *testing.T, text string) *Set {
	ix := index.Build(syntax.Parse(text))
	f := ir.Lower(t.Context(), sem.NewModule(ix, sem.Options{}), slices.Collect(ix.Functions())[0])
	if !f.Link() || f.Incomplete {
		t.Fatalf("cannot analyse\n%s", text)
	}
	return NewSet(facts.Of(f))
}

// machine runs one thread on registers, with no help from the definitions.
type machine struct {
	*Set
	thread    int
	registers []facts.Known
	lastWrite []ir.DefID // by register
}

func (m *machine) read(o *ir.Operand) facts.Known {
	switch o.Kind {
	case ir.RegisterOperand:
		return m.registers[o.Register()].NegatedIf(o.Is(ir.Negated))
	case ir.SpecialOperand:
		return facts.KnownAs(int64(m.thread))
	default:
		return facts.KnownAs(o.Bits())
	}
}

// run calls visit before each instruction, until it meets a branch on an unset predicate.
func (m *machine) run(visit func(at ir.InstrID)) {
	m.registers, m.lastWrite = make([]facts.Known, m.NumRegisters), make([]ir.DefID, m.NumRegisters)
	for at, steps := ir.InstrID(0), 0; steps < 200; at, steps = at+1, steps+1 {
		visit(at)
		if guard := m.Guard(at); guard != nil {
			if !m.read(guard).OK {
				return
			}
			if m.read(guard).Is(false) {
				continue
			}
		}
		switch op := m.Opcode(at); op.Action {
		case isa.DoReturn:
			return
		case isa.DoBranch:
			at = m.Labels[m.Operand(at, 0).Label()].At - 1
		default:
			sources := [3]values{zeros, zeros, zeros}
			for i := range op.NumSources() {
				sources[i] = values{m.read(m.Operand(at, uint8(i+1)))}
			}
			dest := m.Operand(at, 0)
			m.Evaluate(op, m.registers[dest.Register():][:1], &sources)
			m.lastWrite[dest.Register()] = dest.Def
		}
	}
}
