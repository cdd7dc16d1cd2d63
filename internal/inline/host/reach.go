package host

import "github.com/ptx-lsp/ptx-lsp/internal/isa"

// Targets has one bit for each isa.Target.
type Targets uint64

// EveryTarget is the full set.
const EveryTarget = ^Targets(0)

// Has reports whether t is in s.
func (s Targets) Has(t isa.Target) bool { return s&(1<<t) != 0 }

// First returns the oldest target of s that passes a test, or zero.
func (s Targets) First(passes func(isa.Target) bool) isa.Target {
	for t := range isa.Targets() {
		if s.Has(t) && passes(t) {
			return t
		}
	}
	return 0
}

// A Reach says for which targets a statement is compiled.
type Reach struct {
	Possible, Certain Targets
	ForClang          bool // it depends on the compiler, so nvcc may never see it
}

// MaybeCompiled is the reach of code that a program may choose by its target at run time.
var MaybeCompiled = Reach{Possible: EveryTarget}

// And returns the reach of what needs both.
func (r Reach) And(other Reach) Reach {
	return Reach{r.Possible & other.Possible, r.Certain & other.Certain, r.ForClang || other.ForClang}
}
