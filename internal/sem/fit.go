package sem

import (
	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// The methods in this file and its neighbours judge an operand against a description from the
// table. One that fails returns false and sets r.fault.

// operands returns how many operands in a row, from n on, suit the layout.
func (r *Reader) operands(n syntax.Node, layout []*isa.Operand) int {
	r.seen = Contents{}
	for i, want := range layout {
		if !r.plainlyFits(n, want) && !r.operand(n, want) {
			return i
		}
		n = n.Next()
	}
	return len(layout)
}

// plainlyFits is a shortcut for nine operands in ten: a member of a known range, or a short
// integer. It may say no to an operand that fits, but never yes to one that does not.
func (r *Reader) plainlyFits(n syntax.Node, want *isa.Operand) bool {
	const longestSafeInteger = 18
	switch n.Kind() {
	case syntax.Name:
		stem, number := SplitMember(n.Text())
		known := r.ranges.of(stem)
		return known.has(stem, number) && known.Vector == 1 && want.Plain.HasRegister(known.Type)
	case syntax.Unary:
		if n.Operator() != "-" || n.First().Kind() != syntax.Integer {
			return false
		}
		fallthrough
	case syntax.Integer:
		return want.Plain.HasIntegers() && len(n.Text()) <= longestSafeInteger
	default:
		return false
	}
}

func (r *Reader) operand(n syntax.Node, want *isa.Operand) bool {
	if dropsSecondResult(n, want) && r.opcode.Next() == n {
		n = n.First()
	}
	if want.Or == nil {
		return r.operandAs(n, want)
	}
	var deepest Fault
	for o := want; o != nil; o = o.Or {
		if r.operandAs(n, o) {
			return true
		}
		if o == want || r.fault.depth() > deepest.depth() {
			deepest = r.fault
		}
	}
	r.fault = deepest
	return false
}

// dropsSecondResult imitates ptxas, which drops a discarded one even where there is none: neg.s32 d|_, a;
func dropsSecondResult(n syntax.Node, want *isa.Operand) bool {
	return n.Kind() == syntax.Pair && want.Kind != isa.Pair && n.First().Next().Kind() == syntax.Sink
}

func (r *Reader) operandAs(n syntax.Node, want *isa.Operand) bool {
	switch want.Kind {
	case isa.Value:
		if want.Flags.Has(isa.Padded) {
			return r.padded(n, want)
		}
		if want.Count > 0 {
			return r.vector(n, want)
		}
		return r.scalar(n, want)
	case isa.Immediate:
		return n.IsConstant() && r.constantValue(n, want) || !n.IsConstant() && r.onlyIfUnknown(n, want)
	case isa.Address:
		return r.address(n, want)
	case isa.Label:
		return r.labelOperand(n, want)
	case isa.Pair:
		if n.Kind() != syntax.Pair && want.Parts[1].Optional {
			return r.operand(n, want.Parts[0])
		}
		if n.First().Kind() == syntax.Sink && n.First().Next().Kind() == syntax.Sink {
			return r.fail(OnlySinks, n, want)
		}
		return r.parts(n, syntax.Pair, want)
	case isa.Tuple:
		return r.parts(n, syntax.Address, want)
	default:
		for inner := range n.Walk() {
			if inner.Kind() == syntax.Name {
				r.resolve(inner)
			}
		}
		return true
	}
}

// onlyIfUnknown refuses n unless it is a name of which nothing is known.
func (r *Reader) onlyIfUnknown(n syntax.Node, want *isa.Operand) bool {
	return n.Kind() == syntax.Name && r.resolve(n).IsUnknown() || r.fail(WrongShape, n, want)
}

func (r *Reader) parts(n syntax.Node, kind syntax.Kind, want *isa.Operand) bool {
	if n.Kind() != kind {
		return r.fail(WrongShape, n, want)
	}
	parts := partsFor(n, want)
	for child := n.First(); child.Exists(); child = child.Next() {
		part := parts.next()
		if part == nil {
			return r.fail(WrongShape, n, want)
		}
		if !r.operand(child, part) {
			return false
		}
	}
	return parts.next() == nil || r.fail(WrongShape, n, want)
}

func (r *Reader) labelOperand(n syntax.Node, want *isa.Operand) bool {
	if n.Kind() != syntax.Name {
		return r.fail(WrongShape, n, want)
	}
	kind := index.Label
	if want.Flags.Has(isa.Table) {
		kind = index.BranchTargets
	}
	switch m := r.resolve(n); {
	case m.IsUnknown():
		return true
	case m.Kind != LabelOperand || m.Symbol.Kind() != kind:
		return r.fail(WrongShape, n, want)
	default:
		return kind == index.Label || m.Symbol.Span().Start < n.Span().Start || r.fail(LaterTable, n, want)
	}
}
