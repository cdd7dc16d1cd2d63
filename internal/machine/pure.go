package machine

import (
	"github.com/ptx-lsp/ptx-lsp/internal/eval"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
)

// A pureForm is all that the evaluator needs to know of an instruction.
type pureForm struct {
	match  *isa.Match
	count  int
	shapes [6]eval.Shape
}

// A pure instruction computes registers from registers.
type pure struct {
	compute          eval.Func
	sources, targets []*slot
	not              int // the source that is a negated predicate, or -1
	action           isa.Action
	width            uint64 // the bits of its type
	elementwise      bool   // each target is a copy of one source
}

func (l *loader) pure(in *Instruction) step {
	form := pureForm{match: in.Match, count: len(in.View.Layout)}
	if form.count > len(form.shapes) {
		return nil
	}
	p := &pure{not: -1, action: in.Action, elementwise: in.Action == isa.DoMov && in.Vector > 1}
	if len(in.Types) > 0 {
		p.width = lowBits(in.Types[0].Bits())
	}
	for i, o := range in.operands {
		if i < form.count {
			form.shapes[i] = shapeOf(o)
		}
		p.add(o)
		for _, part := range o.parts {
			p.add(part)
		}
	}
	compute, known := l.compiled[form]
	if !known {
		compute, _ = eval.Compile(in.Match, in.View.Layout, form.shapes[:form.count])
		l.compiled[form] = compute
	}
	if p.compute = compute; compute == nil {
		return nil
	}
	return p.step
}

func shapeOf(o *operand) (shape eval.Shape) {
	switch o.written.Kind() {
	case sem.PairOperand, sem.VectorOperand:
		shape.Count = o.written.Len()
	case sem.RegisterOperand, sem.SpecialOperand:
		if name := o.written.Name(); name.Vector == 1 {
			shape.Selector = o.written.Selector()
		} else if len(o.slots) > 1 {
			shape.Count = int(name.Vector)
		}
		shape.Negated = o.negated && o.want.Type != isa.Pred
	}
	return shape
}

func (p *pure) add(o *operand) {
	for i := range o.slots {
		if o.isWritten() {
			p.targets = append(p.targets, &o.slots[i])
		} else {
			if o.negated && o.want.Type == isa.Pred {
				p.not = len(p.sources)
			}
			p.sources = append(p.sources, &o.slots[i])
		}
	}
}

func (p *pure) step(w *Warp, lanes Lanes) {
	scratch, registers := w.worker, w.frame.registers
	if len(p.sources) > len(scratch.sources) || len(p.targets) > len(scratch.targets) {
		scratch.makeRoom(max(len(p.sources), len(p.targets)))
	}
	sources, targets := scratch.sources[:len(p.sources)], scratch.targets[:len(p.targets)]
	var taint Taint
	for i, s := range p.sources {
		r := registers[*s]
		sources[i] = &r.row
		taint.add(&r.Taint, lanes)
	}
	if p.not >= 0 {
		for lane, value := range sources[p.not] {
			scratch.row[lane] = ^value & 1
		}
		sources[p.not] = &scratch.row
	}
	unsure := taint.Unsure() != 0
	if unsure {
		p.narrow(&taint, registers)
	}
	if lanes == AllLanes && (!unsure || !p.elementwise) {
		for i, s := range p.targets {
			r := w.writable(w.frame, *s)
			targets[i], r.Taint = &r.row, taint
		}
		p.compute(targets, sources)
		return
	}
	for i := range targets {
		targets[i], scratch.results[i].Taint = &scratch.results[i].row, taint
		if p.elementwise && len(sources) == len(targets) {
			scratch.results[i].Taint = registers[*p.sources[i]].Taint
		}
	}
	p.compute(targets, sources)
	for i, s := range p.targets {
		w.writable(w.frame, *s).assign(&scratch.results[i], lanes)
	}
}

// narrow clears the lanes of a taint whose result does not depend on the unsure source.
func (p *pure) narrow(t *Taint, registers []*register) {
	source := func(i int) *register { return registers[*p.sources[i]] }
	absorb := func(value uint64) {
		for i := range 2 {
			r := source(i)
			for lane := range (t.Unsure() &^ r.Unsure()).All() {
				if r.row[lane]&p.width == value&p.width && p.not != i {
					t.Unknown &^= 1 << lane
					t.Unwritten &^= 1 << lane
				}
			}
		}
	}
	switch p.action {
	case isa.DoSelp:
		a, b, c := source(0), source(1), source(2)
		first := c.truth()
		if p.not >= 0 {
			first = ^first
		}
		t.Unknown = a.Unknown&first | b.Unknown&^first | c.Unknown
		t.Unwritten = a.Unwritten&first | b.Unwritten&^first | c.Unwritten
		return
	case isa.DoMov, isa.DoPrmt, isa.DoBfi: // compilers pack values with padding that nothing wrote
		for i := range p.sources {
			if p.action == isa.DoMov || i < 2 {
				t.Unwritten &= source(i).Unwritten
			}
		}
		return
	case isa.DoAnd, isa.DoMulLo, isa.DoMulWide:
		absorb(0)
	case isa.DoOr:
		absorb(p.width)
		if source(0).masked || source(1).masked { // this sets a bit field, and the other bits may stay unused
			t.Unwritten &= source(0).Unwritten & source(1).Unwritten
		}
	}
	t.computed, t.masked = true, p.action == isa.DoAnd && p.width > 1
}
