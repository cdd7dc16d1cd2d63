package inline

import (
	"sort"

	"github.com/ptx-lsp/ptx-lsp/internal/check"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// An instruction is one of a template, with what it does to the C++ operands.
type instruction struct {
	check.Instruction
	statement     syntax.Node
	guard         guard
	reads, writes []reference
}

// A guard is @p or @!p. The zero guard always holds.
type guard struct {
	predicate string
	negated   bool
}

func (g guard) excludes(other guard) bool {
	return g.predicate == other.predicate && g.negated != other.negated
}

// instructions returns those that are understood, and whether that is all of the template.
func (f *fragment) instructions() (understood []instruction, complete bool) {
	matcher := check.NewMatcher(f.index, f.checkOptions(f.platform))
	complete = len(f.holes) == 0
	for s := range f.statements() {
		if s.Kind() != syntax.Instruction {
			continue
		}
		matched, fits := matcher.Match(s)
		if at, _ := f.inTemplate(s.Span()); !fits || s.Broken() || overlapsAny(at, f.holes) {
			complete = false
			continue
		}
		in := instruction{Instruction: matched, statement: s}
		if g := s.Child(syntax.Guard); g.Exists() {
			in.guard = guard{g.First().Text(), g.Operator() == "!"}
		}
		f.collectAccesses(&in)
		understood = append(understood, in)
	}
	return understood, complete
}

func (f *fragment) collectAccesses(in *instruction) {
	for use := range in.Names() {
		r, ok := f.referenceOf(use.Name)
		if !ok {
			continue
		}
		access := use.Access
		if results := in.Opcode.Next(); in.Match.Effects.Has(isa.Call) && results.Kind() == syntax.List && results.Span().Contains(use.Name.Span().Start) {
			access = isa.Write
		}
		if access&isa.Read != 0 {
			in.reads = append(in.reads, r)
		}
		if access&isa.Write != 0 {
			in.writes = append(in.writes, r)
		}
	}
}

// referenceOf returns the reference to a register operand that a node is.
func (f *fragment) referenceOf(name syntax.Node) (reference, bool) {
	at, _ := f.inTemplate(name.Span())
	if found := f.referencesIn(at); name.Kind() == syntax.Name && len(found) == 1 && found[0].ptx == at && found[0].operand != noOperand {
		return found[0], true
	}
	return reference{}, false
}

// successors returns, for each instruction, those that can run next. len(instructions) is
// the end of the template. It fails for a jump whose target is out of sight.
func (f *fragment) successors(instructions []instruction) ([][]int, bool) {
	next := make([][]int, len(instructions))
	for i, in := range instructions {
		effects := in.Match.Effects
		if in.guard != (guard{}) || !effects.Has(isa.Branch|isa.Exit) {
			next[i] = append(next[i], i+1)
		}
		if !effects.Has(isa.Branch) {
			continue
		}
		target := in.Opcode.Next()
		label, ok := f.index.Resolve(target.Text(), target.Span().Start)
		if !ok || in.Spelling.Op.Name != "bra" {
			return nil, false
		}
		after := sort.Search(len(instructions), func(i int) bool { return instructions[i].statement.Span().Start > label.Span().Start })
		next[i] = append(next[i], after)
	}
	return next, true
}

// walk visits, once each, the instructions that can be reached from the given ones,
// and goes on past those for which visit returns true. It reports whether it reached the end.
func walk(successors [][]int, from []int, visit func(int) bool) (reachesEnd bool) {
	seen := make([]bool, len(successors)+1)
	for pending := append([]int(nil), from...); len(pending) > 0; pending = pending[1:] {
		i := pending[0]
		if seen[i] {
			continue
		}
		if seen[i] = true; i < len(successors) && visit(i) {
			pending = append(pending, successors[i]...)
		}
	}
	return seen[len(successors)]
}
