package machine

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/eval"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

func init() {
	define(decodeShuffle, isa.DoShuffle)
	define(decodeVote, isa.DoVote)
	define(decodeMatch, isa.DoMatch)
	define(decodeRedux, isa.DoRedux)
	define(func(in *Instruction) step { return collective(in, func(*meeting) {}) }, isa.DoWarpSync)
	define(func(in *Instruction) step {
		return collective(in, func(m *meeting) {
			leader := m.lanes.First()
			m.give("d", Taint{}, func(int) uint64 { return uint64(leader) })
			m.give("p", Taint{}, func(lane int) uint64 { return bit(lane == leader) })
		})
	}, isa.DoElect)
	define(func(in *Instruction) step {
		return func(w *Warp, lanes Lanes) { w.set(in.operands[0], lanes, uint64(lanes), Taint{}) }
	}, isa.DoActiveMask)
}

// A party is the lanes that come to a meeting through one instruction.
type party struct {
	in    *Instruction
	frame *frame
	lanes Lanes
}

// A meeting is lanes that execute a collective together, though not always through the same instruction.
type meeting struct {
	*Warp
	parties []party
	lanes   Lanes
	taken   int // scratch registers
}

// gather returns the meeting of some lanes with the other live members. If
// not all have come, it parks the lanes and reports false.
func (w *Warp) gather(lanes, members Lanes) (meeting, bool) {
	m := meeting{Warp: w, parties: append(w.worker.parties[:0], party{w.in, w.frame, lanes}), lanes: lanes}
	if w.worker.parties = m.parties; members&w.Live == lanes {
		return m, true
	}
	code := w.run.program.Code
	joins := func(p path) bool {
		in := code[p.pc]
		return p.members == members && (in.Match == w.in.Match || in.Protocol == isa.BarrierProtocol && in.Action == w.in.Action)
	}
	for _, p := range w.paths {
		if joins(p) {
			m.parties, m.lanes = append(m.parties, party{code[p.pc], p.frame, p.lanes}), m.lanes|p.lanes
		}
	}
	if members&w.Live&^m.lanes != 0 {
		w.parkFor(lanes, members)
		return m, false
	}
	return m, true
}

// disperse lets the lanes that waited for a meeting go on.
func (m *meeting) disperse() {
	w := m.Warp
	for _, p := range m.parties[1:] {
		w.paths = slices.DeleteFunc(w.paths, func(other path) bool { return other.lanes == p.lanes })
	}
	for _, p := range m.parties[1:] {
		w.move(path{lanes: p.lanes, pc: p.in.PC + 1, frame: p.frame})
		w.worker.executed[p.in.PC]++
		w.tellStep(Step{w, p.in, p.lanes, p.frame})
	}
}

// take returns a copy of what each lane gives for an operand.
func (m *meeting) take(name string) *register {
	all := &m.worker.results[m.taken]
	m.taken++
	all.Taint = Taint{}
	for _, p := range m.parties {
		o := p.in.operand(name)
		if all.assign(p.frame.registers[o.slots[0]], p.lanes); o.negated {
			for lane := range p.lanes.All() {
				all.row[lane] ^= 1
			}
		}
	}
	return all
}

// give writes a result to the lanes that want it.
func (m *meeting) give(name string, taint Taint, value func(lane int) uint64) {
	for _, p := range m.parties {
		if o := p.in.operand(name); o != nil {
			d := m.writable(p.frame, o.slots[0])
			for lane := range p.lanes.All() {
				d.row[lane] = value(lane)
			}
			d.Taint.assign(taint, p.lanes)
		}
	}
}

// collective makes the step of an instruction with a member mask. Each lane may name other members.
func collective(in *Instruction, compute func(*meeting)) step {
	mask := in.operand("membermask")
	return func(w *Warp, lanes Lanes) {
		for rest := lanes; rest != 0; {
			same, members := rest, rest
			if mask != nil && w.decides(w.source(mask, 0), rest, mask, "is a member mask") {
				var value uint64
				value, same = w.source(mask, 0).group(rest, lowBits(32))
				if members = Lanes(value); same&^members != 0 {
					w.fail(w.fault(diag.MemberMask, "%s executes %s, but its member mask %#08x leaves it out",
						w.Describe(same&^members), in.View.Name(), value).dependsOn(w.source(mask, 0).in(same)))
				}
			}
			if m, ok := w.gather(same, members); ok {
				compute(&m)
				w.meet(m.lanes)
				m.disperse()
			}
			rest &^= same
		}
	}
}

func decodeShuffle(in *Instruction) step {
	up, down, butterfly := in.Is(isa.ShufflesUp), in.Has("down"), in.Has("bfly")
	return collective(in, func(m *meeting) {
		a, b, c := m.take("a"), m.take("b"), m.take("c")
		var from [WarpSize]int
		var inRange Lanes
		steering := b.Taint
		steering.add(&c.Taint, m.lanes)
		taint := a.spread(m.lanes)
		taint.Unknown, taint.Unwritten = 0, 0
		for lane := range m.lanes.All() {
			distance, segment := int(b.row[lane]&31), int(c.row[lane]>>8&31)
			bound := lane&segment | int(c.row[lane]&31)&^segment
			source := lane&segment | distance&^segment
			switch {
			case up:
				source = lane - distance
			case down:
				source = lane + distance
			case butterfly:
				source = lane ^ distance
			}
			if from[lane] = lane; up && source >= bound || !up && source <= bound {
				from[lane], inRange = source, inRange|1<<lane
			}
			if !m.lanes.Has(from[lane]) {
				taint.Unwritten, taint.origin = taint.Unwritten|1<<lane, int32(in.PC+1)
			}
			taint.Unknown |= a.Unknown >> from[lane] & 1 << lane
			taint.Unwritten |= a.Unwritten >> from[lane] & 1 << lane
		}
		taint.add(&steering, m.lanes)
		m.give("d", taint, func(lane int) uint64 { return a.row[from[lane]] })
		m.give("p", steering, func(lane int) uint64 { return bit(inRange.Has(lane)) })
	})
}

func decodeVote(in *Instruction) step {
	all, some, uniform := in.Has("all"), in.Has("any"), in.Has("uni")
	return collective(in, func(m *meeting) {
		a := m.take("a")
		ayes := a.truth() & m.lanes
		result := uint64(ayes)
		if all || some || uniform {
			result = bit(ayes == m.lanes || some && ayes != 0 || uniform && ayes == 0)
		}
		m.give("d", a.spread(m.lanes), func(int) uint64 { return result })
	})
}

func decodeMatch(in *Instruction) step {
	width, all := lowBits(in.Types[0].Bits()), in.Has("all")
	return collective(in, func(m *meeting) {
		a := m.take("a")
		var matches [WarpSize]Lanes
		for rest := m.lanes; rest != 0; {
			_, same := a.group(rest, width)
			for lane := range same.All() {
				if !all || same == m.lanes {
					matches[lane] = same
				}
			}
			rest &^= same
		}
		m.give("d", a.spread(m.lanes), func(lane int) uint64 { return uint64(matches[lane]) })
		m.give("p", a.spread(m.lanes), func(lane int) uint64 { return bit(matches[lane] != 0) })
	})
}

func decodeRedux(in *Instruction) step {
	combine, selects := eval.Atomic(in.Match), in.Has("min") || in.Has("max")
	return collective(in, func(m *meeting) {
		a, first := m.take("a"), m.lanes.First()
		result := a.row[first]
		for lane := range m.lanes.All() {
			if lane != first || selects {
				result = combine(result, a.row[lane], 0)
			}
		}
		m.give("d", a.spread(m.lanes), func(int) uint64 { return result })
	})
}
