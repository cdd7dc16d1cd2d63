package isa

// An Ordering says how an access or a fence orders the other accesses of its thread.
type Ordering uint8

// The orderings. A .volatile access is Relaxed, with ScopeSystem.
const (
	Weak Ordering = iota
	Relaxed
	Acquire
	Release
	AcqRel
	SeqCst // of fence.sc and membar
)

var orderingsByName = map[string]Ordering{
	"weak": Weak, "relaxed": Relaxed, "acquire": Acquire, "release": Release, "acq_rel": AcqRel, "sc": SeqCst,
}

// Acquires reports whether later accesses cannot move before one with this ordering.
func (o Ordering) Acquires() bool { return o == Acquire || o >= AcqRel }

// Releases reports whether earlier accesses cannot move after one with this ordering.
func (o Ordering) Releases() bool { return o >= Release }

// A Scope is the set of threads for which an ordering holds. Each includes those before it.
type Scope uint8

// The scopes.
const (
	NoScope Scope = iota
	ScopeCTA
	ScopeCluster
	ScopeGPU
	ScopeSystem
)

var scopesByName = map[string]Scope{"cta": ScopeCTA, "cluster": ScopeCluster, "gpu": ScopeGPU, "sys": ScopeSystem}
