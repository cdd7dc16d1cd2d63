package main

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// atoms can stand alone, in a vector or in an address.
var atoms = strings.Fields(`%p1 %rb1 %rs1 %us1 %h1 %r1 %u1 %s1 %f1 %hx1 %rd1 %ud1 %sd1 %fd1 %rq1
	%p1 %rs1 %r1 %u1 %s1 %f1 %rd1 %ud1 %fd1
	0 1 3 -1 4096 0x100000000 WARP_SZ 1.5 %laneid %clock64 %vr %vf gvar gbuf sbuf cbuf lbuf kptr tex0 surf0 fn0 L0`)

// compounds can only be whole operands.
var compounds = strings.Fields(`_ _ 0f3F800000 %tid.x %vr.x %r1.b0 %r1+1 %rd1+1 %f1+1 gbuf+4 gbuf[1] -%r1 !%p1 !%r1
	{%r1} {%r1,%r2} {%f1,%f2} {%r1,_} [%rd1] [%r1] [sbuf] [gbuf] [256] [%rd1,{%r1}] %r1|%p1 %p1|%p2 _|%p1 %r1|_`)

var atom = regexp.MustCompile(`[%-]?\w+`)

// everyModifier returns the words that ptxas can know, without the many matrix shapes.
var everyModifier = sync.OnceValue(func() []string {
	var words []string
	for _, name := range isa.OpNames() {
		words = append(words, isa.LookupOp(name).Modifiers()...)
	}
	slices.Sort(words)
	return slices.DeleteFunc(slices.Compact(words), func(word string) bool { return strings.HasPrefix(word, "m64") })
})

func (g generator) mutate(d *draft) {
	if g.IntN(2) == 0 {
		g.mutateOpcode(d)
	} else {
		g.mutateOperands(d)
	}
}

func (g generator) mutateOpcode(d *draft) {
	word := pick(g, everyModifier())
	if own := g.op.Modifiers(); own != nil && g.IntN(4) > 0 {
		word = pick(g, own)
	}
	gap, change := 1+g.IntN(len(d.words)), g.IntN(8)
	if len(d.words) == 1 || change < 3 {
		d.words = slices.Insert(d.words, max(gap, strings.Count(g.op.Name, ".")+1), word)
		return
	}
	switch i := 1 + g.IntN(len(d.words)-1); change {
	case 3:
		d.words = slices.Delete(d.words, i, i+1)
	case 4:
		d.words = slices.Insert(d.words, gap, d.words[i])
	case 5:
		j := 1 + g.IntN(len(d.words)-1)
		d.words[i], d.words[j] = d.words[j], d.words[i]
	default:
		d.words[i] = word
	}
}

func (g generator) mutateOperands(d *draft) {
	change := g.IntN(12)
	if len(d.operands) == 0 || change == 0 {
		d.operands = append(d.operands, pick(g, atoms))
		return
	}
	switch i := g.IntN(len(d.operands)); {
	case change == 1:
		d.operands = slices.Delete(d.operands, i, i+1)
	case change < 5:
		d.operands[i] = pick(g, compounds)
	case change < 7: // This retypes a whole vector.
		old, other := pick(g, atom.FindAllString(d.operands[i], -1)), pick(g, atoms)
		d.operands[i] = strings.ReplaceAll(d.operands[i], old, other)
	default:
		at := pick(g, atom.FindAllStringIndex(d.operands[i], -1))
		d.operands[i] = d.operands[i][:at[0]] + pick(g, atoms) + d.operands[i][at[1]:]
	}
}
