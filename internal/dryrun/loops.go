package dryrun

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/machine"
)

// An exit is a guarded branch that decides whether a loop goes on.
type exit struct {
	leavesIfTaken bool
	syncs         []int // the PCs at which the loop synchronises, or calls a function that may
	size          int   // of the loop
}

// exitsOf finds the natural loops, and returns the exits by their PC. One that leaves several belongs to the innermost.
func exitsOf(code []*machine.Instruction) map[int]exit {
	entering, latches := map[int][]int{}, map[int][]int{}
	for _, in := range code {
		for to := range in.Successors {
			if to != in.PC+1 {
				entering[to] = append(entering[to], in.PC)
			}
			if in.ClosesLoop(code[to]) {
				latches[to] = append(latches[to], in.PC)
			}
		}
	}
	exits, loopOf := map[int]exit{}, make([]int, len(code))
	for head := range code {
		if latches[head] == nil {
			continue
		}
		body := []int{head}
		loopOf[head] = head + 1
		add := func(pcs ...int) {
			for _, pc := range pcs {
				if loopOf[pc] != head+1 && !code[head].ClosesLoop(code[pc]) {
					loopOf[pc], body = head+1, append(body, pc)
				}
			}
		}
		add(latches[head]...)
		for i := 1; i < len(body); i++ {
			if pc := body[i]; pc > 0 && code[pc-1].FallsThrough() {
				add(pc - 1)
			}
			add(entering[body[i]]...)
		}
		syncs := slices.DeleteFunc(slices.Clone(body), func(pc int) bool {
			return (!synchronises(code[pc]) || code[pc].Protocol == isa.WarpProtocol) && code[pc].Action != isa.DoCall
		})
		for _, pc := range body {
			in := code[pc]
			if in.Action != isa.DoBranch || !in.FallsThrough() {
				continue
			}
			stays, staysIfTaken := loopOf[pc+1] == head+1, loopOf[in.Targets[0]] == head+1
			if old, known := exits[pc]; stays != staysIfTaken && (!known || len(body) < old.size) {
				exits[pc] = exit{stays, syncs, len(body)}
			}
		}
	}
	return exits
}

const (
	unknownTrips = 8  // a loop on unknown data is left after so many
	manyTrips    = 40 // a loop on a guessed size is too long after so many
	fewTrips     = 6  // and too short to come round a ring of stages below so many
)

// A pilot watches the loops of one run, and steers it where data are unknown.
type pilot struct {
	*search
	*setup
	trips map[[2]int]int // by warp and PC
	most  map[int]int    // by PC, for the loops that synchronise
	bound map[int]machine.Guesses
	// roles has, by warp, the sizes that bound its loops which synchronise.
	roles map[int]machine.Guesses
	// guards has, by PC, the guessed sizes and unknown data that a branch depended on.
	guards map[int]machine.Taint
	// splits says that a guessed size sent the lanes of a warp different ways.
	splits bool
	// tooLong are the sizes for which it stopped the run.
	tooLong machine.Guesses
}

func newPilot(s *search, u *setup) *pilot {
	return &pilot{search: s, setup: u, trips: map[[2]int]int{}, most: map[int]int{}, bound: map[int]machine.Guesses{},
		roles: map[int]machine.Guesses{}, guards: map[int]machine.Taint{}}
}

func (p *pilot) branch(s machine.Step, taken machine.Lanes, guard machine.Taint) machine.Lanes {
	unsure := guard.Unsure()
	if unsure == 0 && guard.Guessed&anySize == 0 {
		return taken
	}
	p.splits = p.splits || unsure == 0 && taken != 0 && taken != s.Lanes
	earlier := p.guards[s.In.PC]
	p.guards[s.In.PC] = machine.Taint{Unknown: earlier.Unknown | unsure, Guessed: earlier.Guessed | guard.Guessed&anySize}
	e, isExit := p.exits()[s.In.PC]
	if !isExit {
		return p.avoidTrap(s.In, taken, unsure)
	}
	key, leaving := [2]int{s.Warp.ID(), s.In.PC}, taken
	if !e.leavesIfTaken {
		leaving = s.Lanes &^ taken
	}
	trips := p.trips[key] + 1
	if unsure != 0 && trips >= unknownTrips && unsure&^leaving != 0 {
		if len(e.syncs) > 0 {
			s.Stop("a loop that synchronises goes on for as long as unknown data say")
		}
		if leaving |= unsure; e.leavesIfTaken {
			taken = leaving
		} else {
			taken = s.Lanes &^ leaving
		}
	}
	if shrinkable := p.setup.sizes.above(guard.Guessed, smallSize); trips > manyTrips && shrinkable != 0 && !p.varied {
		p.tooLong = shrinkable
		s.Stop("the guessed sizes make a loop too long")
	}
	if len(e.syncs) > 0 && unsure == 0 {
		p.most[s.In.PC], p.bound[s.In.PC] = max(p.most[s.In.PC], trips), p.bound[s.In.PC]|guard.Guessed&anySize
		p.roles[s.Warp.ID()] |= guard.Guessed & anySize
	}
	if p.trips[key] = trips; leaving == s.Lanes {
		p.trips[key] = 0
	}
	return taken
}

// deciding returns the sizes that a branch depended on.
func (p *pilot) deciding() (sizes machine.Guesses) {
	for _, guard := range p.guards {
		sizes |= guard.Guessed
	}
	return sizes
}

// rolesCountApart reports whether warps take their trips from different parameters, which only the host keeps in step.
func (p *pilot) rolesCountApart() bool {
	common := anySize
	for _, sizes := range p.roles {
		common &= sizes
	}
	return common == 0
}

// tooShort returns the sizes that bound only short loops.
func (p *pilot) tooShort() machine.Guesses {
	var short, long machine.Guesses
	for pc, trips := range p.most {
		if trips < fewTrips {
			short |= p.bound[pc]
		} else {
			long |= p.bound[pc]
		}
	}
	return short &^ long
}

// avoidTrap takes the data to be such that the kernel's own checks of them pass.
func (p *pilot) avoidTrap(in *machine.Instruction, taken, unsure machine.Lanes) machine.Lanes {
	switch {
	case unsure == 0:
		return taken
	case p.traps(in.Targets[0]):
		return taken &^ unsure
	case p.traps(in.PC + 1):
		return taken | unsure
	}
	return taken
}

// traps reports whether a short way leads from an instruction to a trap or a failed assertion, with no choice on it.
func (p *pilot) traps(pc int) bool {
	for range 48 {
		switch in := p.program.Code[pc]; {
		case !in.IsWritten() || in.View.IsGuarded() || in.Action == isa.DoIndexedBranch:
			return false
		case in.Aborts():
			return true
		case in.Action == isa.DoBranch:
			pc = in.Targets[0]
		case !in.FallsThrough():
			return false
		default:
			pc++
		}
	}
	return false
}
