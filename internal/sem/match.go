package sem

import (
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// match gives in the first form that is legal here and takes its operands, or else the nearest.
func (r *Reader) match(in *Instruction) {
	r.enter(in)
	if !r.fitsFirstForm(in) {
		r.search(in)
	}
	in.Contents = r.seen
}

func (r *Reader) enter(in *Instruction) {
	r.opcode = in.Opcode
	r.ranges.enter(in.scope, in.Opcode.Span().Start)
}

// fitsFirstForm is a shortcut for the usual statement.
func (r *Reader) fitsFirstForm(in *Instruction) bool {
	if len(in.Spelling.Matches) == 0 {
		return false
	}
	m := in.Spelling.Matches[0]
	if m.Objections != nil || !m.Gate.Allows(r.module.Platform) {
		return false
	}
	r.seen = Contents{}
	n := in.Opcode.Next()
	for _, want := range m.Operands {
		if !r.plainlyFits(n, want) && (!n.Exists() || !r.operand(n, want)) {
			return false
		}
		n = n.Next()
	}
	if n.Exists() {
		return false
	}
	in.Match, in.Layout, in.Fits = m, m.Operands, true
	return true
}

func (r *Reader) search(in *Instruction) {
	count, nearest := in.NumOperands(), 0
	for _, m := range in.Spelling.Matches {
		legal := m.LegalOn(r.module.Platform)
		mayExplain := !m.Form.Quirk || in.Spelling.Matches[0].Form.Quirk
		if score := closeness(legal, noLayout, Fault{}); mayExplain && score > nearest {
			in.Match, in.Layout, nearest = m, nil, score
		}
		for _, layout := range m.Layouts {
			if len(layout) != count {
				continue
			}
			passed := r.operands(in.Opcode.Next(), layout)
			if passed == count && legal {
				in.Match, in.Layout, in.Fits = m, layout, true
				return
			}
			if passed == count {
				passed, r.fault = allOperands, Fault{}
			}
			if score := closeness(legal, passed, r.fault); mayExplain && score > nearest {
				in.Match, in.Layout, nearest = m, layout, score
			}
		}
	}
}

// Stand-ins for the number of operands that passed.
const (
	noLayout    = -1
	allOperands = 1 << 10
)

// closeness ranks the forms that fail. One that only its gate stops is nearest, so that the
// message is "needs sm_90" and not "wrong operand". Then come those that are legal here.
func closeness(legal bool, passed int, f Fault) int {
	score := 4*(passed-noLayout) + f.depth() + 1
	if legal {
		score += 2 * allOperands
	}
	return score
}

// alternativeFor picks the first alternative of an operand that has the shape of n.
func alternativeFor(n syntax.Node, want *isa.Operand) *isa.Operand {
	if want.Or == nil {
		return want
	}
	for o := want; o != nil; o = o.Or {
		bracketed := o.Kind == isa.Address || o.Kind == isa.Tuple
		if n.Kind() == syntax.Vector && o.Count == n.NumChildren() ||
			n.Kind() != syntax.Vector && o.Count == 0 && bracketed == (n.Kind() == syntax.Address) {
			return o
		}
	}
	return want
}

// partList goes through the parts of a Pair or Tuple that a node's children stand for.
type partList struct {
	rest     []*isa.Operand
	optional int // how many optional parts are present; they are the first ones
}

func partsFor(n syntax.Node, want *isa.Operand) partList {
	if want == nil || want.Parts == nil {
		return partList{}
	}
	parts := partList{want.Parts, n.NumChildren()}
	for _, part := range want.Parts {
		if !part.Optional {
			parts.optional--
		}
	}
	return parts
}

func (p *partList) next() *isa.Operand {
	for len(p.rest) > 0 {
		part := p.rest[0]
		p.rest = p.rest[1:]
		if !part.Optional {
			return part
		}
		if p.optional > 0 {
			p.optional--
			return part
		}
	}
	return nil
}
