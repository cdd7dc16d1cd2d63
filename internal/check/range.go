package check

import (
	"fmt"
	"strconv"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// An overrun is a use of a register past the end of its range, such as %r4 for %r<4>.
// Chunks keep them all, so that one fix can cover a whole function without reading it.
type overrun struct {
	name    string
	at      int32 // in the chunk
	written bool
}

// growth is what the overruns of one range ask of it.
type growth struct {
	count   int  // enough for every register that is written
	certain bool // none of them looks like a slip of the fingers, and no other name is in the way
}

func visibleRange(scope index.Scope, stem string, offset int) (index.Symbol, bool) {
	for more := true; more; scope, more = scope.Parent() {
		if symbol, ok := scope.DeclaredRange(stem); ok && symbol.Span().Start < offset {
			return symbol, true
		}
	}
	return index.Symbol{}, false
}

func (c *checker) outOfRange(name syntax.Node, access isa.Access, short index.Symbol) {
	count, _ := short.Range()
	stem, number, _ := index.SplitMember(name.Text())
	if !c.wording {
		c.overruns = append(c.overruns, overrun{name.Text(), int32(name.Span().Start - c.base), access&isa.Write != 0})
	}
	r := c.errorf(diag.RegisterOutOfRange, name.Span(), "%s is outside %s<%d>", name.Text(), stem, count).atMost(mostRepeats, stem)
	if r.Finding == nil {
		return
	}
	if count > 0 {
		r.Append(", which ends at %s%d", stem, count-1)
	}
	grown := c.growthOf(short)
	if number >= grown.count {
		grown = growth{count: number + 1}
	}
	r.declaredAt(short).offer(grown.certain, fmt.Sprintf("Grow the range to %s<%d>", stem, grown.count),
		diag.Replace(sem.VariableOf(short).Count().Span(), strconv.Itoa(grown.count)))
}

func (c *checker) growthOf(short index.Symbol) growth {
	if known, ok := c.growths[short]; ok {
		return known
	}
	count, _ := short.Range()
	members := c.overrunsOf(short)
	grown := growth{count: count, certain: true}
	for number, m := range members {
		if m.written {
			grown.count = max(grown.count, number+1)
		}
		// A lone %r120 is as likely a slip for %r12, and growing the range would hide that.
		if !m.written || m.uses == 1 && number != count && members[number-1].uses == 0 {
			grown.certain = false
		}
	}
	const widestGap = 1000
	grown.certain = grown.certain && grown.count-count <= widestGap*len(members)
	for scope, number := short.Scope(), count; grown.certain && number < grown.count; number++ {
		_, taken := scope.Lookup(short.Name()+strconv.Itoa(number), scope.Span().End)
		grown.certain = !taken
	}
	c.growths[short] = grown
	return grown
}

type memberUses struct {
	uses    int
	written bool
}

// overrunsOf counts the uses of each number past the end of a range.
func (c *checker) overrunsOf(short index.Symbol) map[int]memberUses {
	file, span, members := c.Index.File(), short.Scope().Span(), map[int]memberUses{}
	for i := file.ChunkAt(span.Start); i <= file.ChunkAt(span.End); i++ {
		for _, o := range c.result.latest(i).overruns {
			stem, number, _ := index.SplitMember(o.name)
			if stem != short.Name() {
				continue
			}
			at := file.Chunk(i).Span().Start + int(o.at)
			if own, _ := visibleRange(c.Index.ScopeAt(at), stem, at); own == short {
				members[number] = memberUses{members[number].uses + 1, members[number].written || o.written}
			}
		}
	}
	return members
}
