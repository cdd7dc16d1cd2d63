package machine

import "slices"

// shareTemporaries lets the registers that live within one basic block take
// turns in a few slots. Compilers name thousands, which would not fit a cache.
func shareTemporaries(f *function, code []*Instruction) {
	const pinned = -1
	type life struct{ block, last int }
	lives := make([]life, len(f.registers))
	for s, r := range f.registers {
		if r != unset {
			lives[s].block = pinned
		}
	}
	for _, p := range f.presets {
		lives[p.slot].block = pinned
	}
	entered := make([]bool, len(code))
	for _, in := range code {
		for _, pc := range in.Targets {
			entered[pc-f.entry] = true
		}
	}
	formals := &Instruction{operands: slices.Concat(f.parameters, f.results)}
	formals.eachSlot(func(s *slot, _ bool) { lives[*s].block = pinned })
	block := 1
	for i, in := range code {
		if entered[i] {
			block++
		}
		in.eachSlot(func(s *slot, replaces bool) {
			switch life := &lives[*s]; {
			case life.block == 0 && replaces:
				life.block, life.last = block, i
			case life.block == block:
				life.last = i
			default:
				life.block = pinned
			}
		})
	}

	renamed := make([]slot, len(lives)) // one more than the new slot
	var registers []*register
	var free, ending []slot
	rename := func(s *slot, now int) {
		old := *s
		if renamed[old] == 0 {
			if lives[old].block != pinned && len(free) > 0 {
				renamed[old], free = free[len(free)-1]+1, free[:len(free)-1]
			} else {
				registers = append(registers, f.registers[old])
				renamed[old] = slot(len(registers))
			}
		}
		*s = renamed[old] - 1
		if life := &lives[old]; life.block != pinned && life.last == now {
			life.last = -1
			ending = append(ending, *s)
		}
	}
	formals.eachSlot(func(s *slot, _ bool) { rename(s, 0) })
	for i := range f.presets {
		rename(&f.presets[i].slot, 0)
	}
	for i, in := range code {
		in.eachSlot(func(s *slot, _ bool) { rename(s, i) })
		free, ending = append(free, ending...), ending[:0]
	}
	f.registers = registers
}

// eachSlot visits the registers of an instruction, the sources first, and
// says of each whether the instruction surely replaces its value.
func (in *Instruction) eachSlot(visit func(s *slot, replaces bool)) {
	for _, written := range [...]bool{false, true} {
		one := func(o *operand) {
			if o != nil && o.isReplaced() == written {
				for i := range o.slots {
					visit(&o.slots[i], written && in.guard == nil)
				}
			}
		}
		one(in.guard)
		for _, s := range in.sums {
			one(&s.terms)
			if !written { // as a source alone, it keeps a slot of its own
				visit(&s.result, false)
			}
		}
		for _, o := range in.operands {
			one(o)
			for _, part := range o.parts {
				one(part)
			}
		}
	}
}
