package cost

import (
	"cmp"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/machine"
)

// A Counter observes one run, which must have one worker.
type Counter struct {
	// Lines has an entry for each instruction of the program, by PC.
	Lines []Line

	options Options
	pending [2]pending // what the current instruction has touched of shared and of global memory
	// fixed are the shared arrays whose layout a tensor core or a bulk copy dictates.
	fixed map[string]bool
}

// Options say what to count.
type Options struct {
	// Most is how many requests of an instruction are counted, unless it is zero.
	Most int64
	// RowWidth, if not zero, is the guessed width of a block with several rows. Which rows
	// share a warp is then a guess too, so only the first row of each warp counts.
	RowWidth int
}

// A Line is what was counted for one instruction.
type Line struct {
	In                *machine.Instruction
	Executions, Lanes int64 // by warps, and the sum of their active lanes
	// Accesses has two entries for a copy, or for a generic address that points into both spaces.
	Accesses []*Access
}

// An Access is the requests of one instruction to shared or to global memory.
type Access struct {
	In    *machine.Instruction
	Space isa.Space
	// Cost and Ideal are wavefronts for shared memory, and sectors for global memory.
	Requests, Cost, Ideal int64

	// avoidable is the part of the cost that another layout could save. It leaves out guessed addresses.
	avoidable, avoidableIfGuessed int64
	worst                         sample
	samples                       []sample // the first few in shared memory, which a remedy must suit
	// walks says that later requests, of this warp or another, fall between the lanes of the worst.
	walks bool
}

// A sample is a request as it was made.
type sample struct {
	request
	region string
	base   uint64
	warp   int
	write  bool
	waste  int
}

type pending struct {
	sample
	guessed, unknown bool
}

const samplesKept = 8

// NewCounter returns a counter for a run of a program.
func NewCounter(p *machine.Program, options Options) *Counter {
	c := &Counter{Lines: make([]Line, len(p.Code)), options: options, fixed: map[string]bool{}}
	for pc, in := range p.Code {
		c.Lines[pc].In = in
	}
	return c
}

// Hooks is the counter as one of [machine.Options.Observers].
func (c *Counter) Hooks() machine.Hooks { return machine.Hooks{Access: c.access, Step: c.step} }

var spaces = [2]isa.Space{isa.Shared, isa.Global}

// access gathers a request, which the machine tells region by region.
func (c *Counter) access(a *machine.Access) {
	if a.Region == nil {
		return
	}
	i := slices.Index(spaces[:], a.Region.Space)
	switch a.In.Action {
	case isa.DoLoad, isa.DoStore, isa.DoAtomic, isa.DoReduce, isa.DoAsyncCopy, isa.DoLoadMatrix, isa.DoStoreMatrix:
	default: // The lanes of the others give no addresses of their own.
		if a.Region.Space == isa.Shared && a.Collective && a.Bytes >= 16 {
			c.fixed[a.Region.Name] = true
		}
		return
	}
	if most := c.options.Most; i < 0 || most > 0 && c.Lines[a.In.PC].Executions >= most {
		return
	}
	lanes, p := a.Lanes, &c.pending[i]
	if width := c.options.RowWidth; width > 0 {
		lanes &= machine.AllLanes >> max(0, machine.WarpSize-width+a.Warp.Thread(0)%width)
	}
	if p.lanes == 0 {
		p.region, p.base, p.warp, p.write = a.Region.Name, a.Region.Base, a.Warp.ID(), a.Write
		p.size, p.guessed, p.unknown = 0, false, false
	}
	p.lanes, p.size = p.lanes|lanes, max(p.size, a.Bytes)
	p.guessed = p.guessed || a.Taint.Guessed&^machine.GuessedGrid != 0
	p.unknown = p.unknown || a.Taint.Unsure()&lanes != 0
	for lane := range lanes.All() {
		p.addresses[lane] = a.Region.Base + a.Offset(lane)
	}
}

func (c *Counter) step(s machine.Step) {
	line := &c.Lines[s.In.PC]
	line.Executions++
	line.Lanes += int64(s.Lanes.Count())
	for i := range c.pending {
		if p := &c.pending[i]; p.lanes != 0 {
			if !p.unknown {
				line.accessTo(spaces[i]).add(p)
			}
			p.lanes = 0
		}
	}
}

func (l *Line) accessTo(space isa.Space) *Access {
	for _, a := range l.Accesses {
		if a.Space == space {
			return a
		}
	}
	l.Accesses = append(l.Accesses, &Access{In: l.In, Space: space})
	return l.Accesses[len(l.Accesses)-1]
}

func (a *Access) add(p *pending) {
	var cost, ideal, fewest int
	if a.Space == isa.Shared {
		cost, fewest, _ = p.wavefronts()
		ideal = p.ideal(lineBytes)
	} else {
		cost, ideal = p.sectors(), p.ideal(sectorBytes)
		fewest = ideal
	}
	a.Requests, a.Cost, a.Ideal = a.Requests+1, a.Cost+int64(cost), a.Ideal+int64(ideal)
	if p.waste = cost - fewest; p.guessed {
		a.avoidableIfGuessed += int64(p.waste)
	} else {
		a.avoidable += int64(p.waste)
	}
	if w := &a.worst; a.Requests == 1 || cmp.Or(p.waste-w.waste, w.warp-p.warp) > 0 {
		a.worst = p.sample
	} else if lane := p.lanes.First(); !a.walks && a.Space == isa.Global && p.waste > 0 && w.lanes.Has(lane) {
		moved := distance(p.addresses[lane], w.addresses[lane])
		a.walks = moved > 0 && moved <= lineBytes && moved < w.stride()
	}
	if a.Space == isa.Shared && len(a.samples) < samplesKept {
		a.samples = append(a.samples, p.sample)
	}
}

// Accesses returns those that were counted, the most wasteful first.
func (c *Counter) Accesses() (accesses []*Access) {
	for _, line := range c.Lines {
		accesses = append(accesses, line.Accesses...)
	}
	slices.SortStableFunc(accesses, func(a, b *Access) int {
		return cmp.Or(cmp.Compare(b.Cost-b.Ideal, a.Cost-a.Ideal), cmp.Compare(b.Cost, a.Cost))
	})
	return accesses
}

// Unit names what the cost of an access counts.
func (a *Access) Unit() string {
	if a.Space == isa.Shared {
		return "wavefront"
	}
	return "sector"
}
