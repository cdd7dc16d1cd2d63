package isa

import "fmt"

// A Protocol is a group of instructions that must be used together, and in a certain order.
type Protocol uint8

// The protocols. The table names them as in protocolsByName.
const (
	NoProtocol             Protocol = iota
	WarpProtocol                    // the lanes in a member mask meet: shfl, vote, bar.warp
	BarrierProtocol                 // the numbered barriers of a block
	ClusterBarrierProtocol          // barrier.cluster
	MbarrierProtocol                // what acts on an mbarrier alone
	AsyncCopyProtocol               // cp.async and its groups
	BulkProtocol                    // bulk and tensor operations, and their groups
	WgmmaProtocol
	Tcgen05Protocol
	FabricProtocol
)

var protocolsByName = map[string]Protocol{
	"warp": WarpProtocol, "barrier": BarrierProtocol, "cluster-barrier": ClusterBarrierProtocol,
	"mbarrier": MbarrierProtocol, "async-copy": AsyncCopyProtocol, "bulk": BulkProtocol,
	"wgmma": WgmmaProtocol, "tcgen05": Tcgen05Protocol, "fabric": FabricProtocol,
}

// Steps is the set of parts that an instruction plays in its protocol.
type Steps uint16

// The steps. The table names them as in stepsByName.
const (
	StepOpen     Steps = 1 << iota // sets the object up, or allocates it
	StepClose                      // ends its life
	StepStart                      // starts asynchronous work
	StepCommit                     // closes the work started so far into a group, or ties it to an mbarrier
	StepFence                      // orders other accesses with the asynchronous work
	StepExpect                     // announces transactions
	StepComplete                   // counts transactions as done
	StepArrive                     // counts as an arrival, now or when earlier work ends
	StepDrop                       // leaves the later phases
	StepWait                       // waits, or tests whether the wait is over
)

var stepsByName = map[string]Steps{
	"open": StepOpen, "close": StepClose, "start": StepStart, "commit": StepCommit, "fence": StepFence,
	"expect": StepExpect, "complete": StepComplete, "arrive": StepArrive, "drop": StepDrop, "wait": StepWait,
}

// Has reports whether s includes any of the given steps.
func (s Steps) Has(some Steps) bool { return s&some != 0 }

// Plays reports whether the match takes any of the given steps of a protocol.
func (m *Match) Plays(p Protocol, some Steps) bool { return m.Protocol == p && m.Steps.Has(some) }

// parseProtocol reads "mbarrier expect arrive".
func (op *Op) parseProtocol(words []string) {
	var ok bool
	if op.Protocol, ok = protocolsByName[words[0]]; !ok {
		panic(fmt.Sprintf("unknown protocol %q", words[0]))
	}
	for _, word := range words[1:] {
		step, ok := stepsByName[word]
		if !ok {
			panic(fmt.Sprintf("unknown step %q", word))
		}
		op.Steps |= step
	}
}
