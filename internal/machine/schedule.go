package machine

import (
	"cmp"
	"context"
	"slices"
)

// maxResidentWarps is about what a large GPU holds at a time.
const maxResidentWarps = multiprocessors * 64

// work runs clusters until there is none left. It starts a further one early
// only if those that it has wait for global memory.
func (k *worker) work(ctx context.Context) {
	var err error
	defer func() {
		k.result.Steps, k.result.Effort, k.result.Incomplete = k.steps, k.steps+k.effort, cmp.Or(k.result.Incomplete, err)
		if k.result.Incomplete != nil {
			k.run.stopped.Store(true)
		}
	}()
	defer catch(&err)
	var resident []*Cluster
	for stuck := true; k.result.Incomplete == nil; {
		if stuck {
			cluster := k.admit(resident)
			if cluster == nil {
				if len(resident) > 0 {
					resident[0].explainHang(k.run.next.Load() < k.run.clusters)
				}
				return
			}
			resident = append(resident, cluster)
		}
		stuck = true
		// The newest runs first and alone while it can, so that a barrier of the grid costs linear time.
		for _, c := range slices.Backward(resident) {
			before := c.changes
			if err = c.advance(ctx); err != nil {
				return
			}
			if c.broken || c.live > 0 && !c.pollsGlobal() {
				c.explainHang(false)
				k.run.stopped.Store(true)
				return
			}
			if c.live > 0 && c.changes != before && c == resident[len(resident)-1] && k.mayAdmit(resident) {
				stuck = true
				break
			}
			stuck = stuck && c.changes == before
		}
		resident = slices.DeleteFunc(resident, func(c *Cluster) bool { return c.live == 0 && c.retire() })
		stuck = stuck || len(resident) == 0
	}
}

func (k *worker) mayAdmit(resident []*Cluster) bool {
	return !k.run.stopped.Load() && k.run.next.Load() < k.run.clusters &&
		(len(resident) == 0 || (len(resident)+1)*resident[0].warps <= maxResidentWarps)
}

func (k *worker) admit(resident []*Cluster) *Cluster {
	if k.mayAdmit(resident) {
		if index := k.run.next.Add(1) - 1; index < k.run.clusters {
			return newCluster(k, index)
		}
	}
	return nil
}

const (
	// patience is how many rounds asynchronous work may stay in flight while warps are busy.
	patience = 1024
	// hopeless is how many rounds warps may poll mbarriers in vain. It exceeds what a bounded retry tries.
	hopeless = 64
)

// advance gives each warp its turn, round after round, until all have exited or nothing can change.
// Asynchronous work lands as late as it can, so that all that depends on it shows.
func (c *Cluster) advance(ctx context.Context) error {
	k := c.worker
	var states cycleFinder
	for c.idleRounds = 0; c.live > 0 && !c.broken; c.round++ {
		steps, changes, busy := k.steps, c.changes, false
		for _, w := range c.Warps {
			if w.Live == 0 {
				continue
			}
			before := k.steps
			w.poll.mbarrier, w.poll.flag = nil, nil
			w.turn()
			k.recycle()
			busy = busy || k.steps != before && w.poll.mbarrier == nil
			w.poll.moved = k.steps != before
			if c.broken {
				return nil
			}
			if limit := k.run.MaxSteps; limit > 0 && k.steps+k.effort >= limit {
				return ErrSteps
			}
		}
		if c.round%16 == 0 && ctx.Err() != nil || k.steps-steps > 1024 && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if len(c.inFlight) > 0 && (c.changes == changes && (!busy || c.idleRounds >= 2) || c.round-c.inFlight[0].round > patience) {
			c.land()
		}
		if c.changes != changes {
			c.idleRounds, states = 0, cycleFinder{}
			continue
		}
		c.idleRounds++
		switch {
		case len(c.inFlight) > 0:
		case k.steps == steps && c.idleRounds > 1, !busy && c.idleRounds > hopeless:
			return nil
		case busy && c.idleRounds >= 4 && c.pollsGlobal() && k.run.next.Load() < k.run.clusters,
			busy && c.idleRounds >= hopeless && c.pollsGlobal() && k.residents > 1:
			return nil
		case busy && c.idleRounds >= 4 && states.repeats(c.fingerprint()):
			return nil
		}
	}
	return nil
}

func (c *Cluster) pollsGlobal() bool {
	return slices.ContainsFunc(c.Warps, func(w *Warp) bool { return w.Live != 0 && w.poll.flag != nil && w.poll.global })
}

// A cycleFinder notices that a sequence repeats, by Brent's method.
type cycleFinder struct {
	saved        uint64
	since, bound int
}

func (f *cycleFinder) repeats(state uint64) bool {
	if f.bound > 0 && state == f.saved {
		return true
	}
	if f.since++; f.since > f.bound {
		f.saved, f.since, f.bound = state, 0, 2*f.bound+1
	}
	return false
}

// fingerprint is a hash of all that the threads keep for themselves.
func (c *Cluster) fingerprint() (hash uint64) {
	mix := func(value uint64) { hash = (hash ^ hash>>32 ^ value) * 0x9e37_79b9_7f4a_7c15 }
	for _, w := range c.Warps {
		if w.Live == 0 || !w.poll.moved {
			continue
		}
		for _, p := range w.paths {
			mix(uint64(p.pc)<<32 | uint64(p.lanes))
			mix(uint64(p.frame.depth))
			for f := p.frame; f != nil; f = f.parent {
				for s, r := range f.registers {
					for lane := 0; r != f.function.registers[s] && lane < WarpSize; lane++ {
						mix(r.row[lane])
					}
				}
			}
		}
		for lane := 0; w.stacks != nil && lane < WarpSize; lane++ {
			for data := w.stacks[lane].Data; len(data) > 0; data = data[1:] {
				mix(uint64(data[0]))
			}
		}
	}
	return hash
}
