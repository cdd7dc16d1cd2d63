package check

import (
	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/parallel"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// Lowest is the lowest header under which some statements pass their gates.
type Lowest struct {
	isa.Platform
	ForVersion, ForTarget Need // the first that rules out anything lower; zero if nothing does
}

// A Need is an instruction, or other use of PTX, that only some platforms allow.
type Need struct {
	What string
	At   syntax.Span
	gate isa.Gate
}

// LowestFor returns the lowest target for the statements in span, and the lowest version with that target.
// Where the module's own header does, neither is above it. It fails if no platform has all that they use.
func LowestFor(ix *index.Index, span syntax.Span) (Lowest, bool) {
	m := readModule(ix, Options{})
	all := needsIn(m, span)
	p, found := all.gate.Lowest(m.Platform)
	if found && !all.gate.Allows(m.Platform) {
		// The operands of an instruction that its gate stopped have yet to be seen.
		m.Platform = p
		all = needsIn(m, span)
		p, found = all.gate.Lowest(p)
	}
	if !found {
		return Lowest{}, false
	}
	lowest := Lowest{Platform: p}
	highest := isa.Platform{Version: p.Target.Since(), Target: firstTarget}
	for _, need := range all.list {
		if own, _ := need.gate.Lowest(p); own.Target > highest.Target {
			lowest.ForTarget, highest.Target = need, own.Target
		}
		if version, _ := need.gate.FirstVersion(isa.Platform{Target: p.Target}); version > highest.Version {
			lowest.ForVersion, highest.Version = need, version
		}
	}
	lowest.ForVersion.What, lowest.ForTarget.What = clip(lowest.ForVersion.What), clip(lowest.ForTarget.What)
	if lowest.ForVersion.What == "" { // The target itself takes that version.
		lowest.ForVersion = lowest.ForTarget
	}
	return lowest, true
}

const firstTarget isa.Target = 1

// needs are those that narrow the gate of all before them, in the order of the text.
type needs struct {
	gate isa.Gate
	list []Need
}

func (n *needs) add(need Need) {
	if !n.gate.Within(need.gate) {
		n.gate, n.list = n.gate.And(need.gate), append(n.list, need)
	}
}

// needsIn checks the statements again, and keeps the gates that they meet in place of their findings.
func needsIn(m *module, span syntax.Span) (all needs) {
	file := m.Index.File()
	first := file.ChunkAt(span.Start)
	chunks := make([]needs, file.ChunkAt(span.End)-first+1)
	parallel.For(len(chunks), func(i int) {
		c, chunk := &checker{needs: &chunks[i]}, file.Chunk(first+i).Span()
		c.start(m)
		for s := range file.StatementsIn(syntax.Span{Start: max(span.Start, chunk.Start), End: min(span.End, chunk.End)}) {
			c.enter(s)
			c.check(s)
		}
	})
	for _, chunk := range chunks {
		for _, need := range chunk.list {
			all.add(need)
		}
	}
	return all
}

// noteNeeds adds those of an instruction that fits, which never reach require.
func (c *checker) noteNeeds(in sem.Instruction) {
	if !c.needs.gate.Within(in.Match.Gate) {
		c.needs.add(Need{in.Name(), in.Opcode.Span(), gateOf(in)})
	}
	for use := range in.Names() {
		if special := use.Name().Special; special != nil {
			c.needs.add(Need{special.Name, use.Span(), special.Gate})
		}
	}
}
