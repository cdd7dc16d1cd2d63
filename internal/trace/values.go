package trace

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/machine"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
)

// Values is what a register held at one instruction.
type Values struct {
	Account
	// First is the first value that any thread had, if HasFirst says that it is known.
	First    uint64
	HasFirst bool
}

// ValuesAt tells the values of the register that is named at an offset: after the
// instruction if that writes it, and otherwise before. It returns nil if there is no register.
func (r Run) ValuesAt(ctx context.Context, offset int) *Values {
	in := r.instructionAt(offset)
	if in == nil {
		return nil
	}
	name, ok := registerAt(in, offset)
	if !ok {
		return nil
	}
	c := &valueRecorder{passCounter: r.newPassCounter(in), name: name, addresses: r.newAddressTracker(), usedAsAddress: isUsedAsAddress(in, name)}
	c.id, c.held = c.addresses.id(name), make([][]sample, len(c.passes))
	hooks := machine.Hooks{Before: c.before, Step: c.step}
	if in.View.IsGuarded() && in.View.Guard().Base().Span() == name.Span() {
		hooks.Skip = func(s machine.Step) { c.before(s); c.record(s) }
	}
	c.replay(ctx, r, hooks)
	return c.values(r)
}

func registerAt(in *machine.Instruction, offset int) (sem.Operand, bool) {
	if guard := in.View.Guard().Base(); in.View.IsGuarded() && guard.Span().Contains(offset) {
		return guard, true
	}
	for use := range in.View.Names() {
		if kind := use.Kind(); use.Span().Contains(offset) && (kind == sem.RegisterOperand || kind == sem.SpecialOperand) {
			return use.Operand, true
		}
	}
	return sem.Operand{}, false
}

// maxPasses shows two laps of a ring of six stages.
const maxPasses = 12

// A sample is one element of a register in one thread.
type sample struct {
	thread int
	bits   uint64
	// region is what an address points into, and bits then count from its start.
	region string
	// doubt says why the bits mean nothing, if they do.
	doubt string
}

type valueRecorder struct {
	*passCounter
	name          sem.Operand
	addresses     *addressTracker
	id            int
	usedAsAddress bool

	notation         notation
	written, guessed bool
	first            *uint64
	held             [][]sample            // by thread and element
	samples          [maxPasses][][]sample // by pass, thread and element
}

func (c *valueRecorder) before(s machine.Step) {
	if s.In == c.at {
		c.hold(s, false)
	}
}

func (c *valueRecorder) step(s machine.Step) {
	if c.addresses.step(s); s.In == c.at {
		c.hold(s, true)
		c.record(s)
	}
}

// hold reads the register if it is written, or if it is not.
func (c *valueRecorder) hold(s machine.Step, written bool) {
	for v := range s.Values {
		if v.Written != written || v.Name.Span() != c.name.Span() {
			continue
		}
		if c.notation.Type == nil {
			c.notation, c.written = notationOf(v.Name), written
		}
		c.guessed = c.guessed || v.Guessed != 0
		for lane := range s.Lanes.All() {
			if thread := threadNumber(s.Warp, lane); c.passes[thread] < maxPasses {
				if v.Element == 0 {
					c.held[thread] = nil
				}
				c.held[thread] = append(c.held[thread], c.sample(s.Warp, v, lane))
			}
		}
	}
}

func (c *valueRecorder) sample(w *machine.Warp, v machine.Value, lane int) sample {
	s := sample{thread: threadNumber(w, lane), bits: c.notation.cut(v.Row[lane])}
	switch {
	case v.Unwritten.Has(lane):
		return sample{thread: s.thread, doubt: "not set"}
	case v.Unknown.Has(lane):
		return sample{thread: s.thread, doubt: "not known"}
	case c.first == nil:
		c.first = new(s.bits)
	}
	if c.notation.isInteger() && (s.bits>>32 != 0 || c.usedAsAddress || c.addresses.isAddress(w, c.id)) {
		if region, start := w.Pointee(s.bits); region != nil {
			// In a formula, "the buffer of argument 2" is "argument 2".
			s.region, s.bits = strings.TrimPrefix(strings.TrimPrefix(region.Name, "the buffer "), "of "), s.bits-start
			if region.Block != nil && region.Block != w.Block {
				s.region += fmt.Sprint(" of block ", region.Block.Rank)
			}
		}
	}
	return s
}

func (c *valueRecorder) record(s machine.Step) {
	if s.In != c.at {
		return
	}
	c.count(s, func(_, thread, pass int) {
		if pass < maxPasses {
			if c.samples[pass] == nil {
				c.samples[pass] = make([][]sample, len(c.passes))
			}
			c.samples[pass][thread] = c.held[thread]
		}
	})
}

func (c *valueRecorder) values(r Run) *Values {
	v := &Values{Account: Account{Subject: "`" + c.name.Text() + "` here"}}
	total := slices.Max(c.passes)
	if total == 0 {
		v.Facts = []string{"No thread executes this."}
		return v
	}
	if c.written {
		v.Subject = "`" + c.name.Text() + "` after this"
	}
	if c.first != nil {
		v.First, v.HasFirst = *c.first, true
	}
	elements := len(slices.MaxFunc(c.held, func(a, b []sample) int { return len(a) - len(b) }))
	for element := range elements {
		passes := make([][]pattern, min(total, maxPasses))
		for pass := range passes {
			passes[pass] = r.fold(c.column(pass, element), c.notation)
		}
		for _, fact := range wordPasses(passes, total) {
			if elements > 1 {
				fact = fmt.Sprintf("Element %d: %s", element, strings.ToLower(fact[:1])+fact[1:])
			}
			v.Facts = append(v.Facts, fact)
		}
	}
	if c.guessed && v.HasFirst {
		v.Subject += " (it depends on a guessed size or grid)"
	}
	return v
}

// column returns one element of the register in all threads that made a pass.
func (c *valueRecorder) column(pass, element int) (column []sample) {
	for thread, elements := range c.samples[pass] {
		if pass < c.passes[thread] && element < len(elements) {
			column = append(column, elements[element])
		}
	}
	return column
}
