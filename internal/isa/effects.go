package isa

import (
	"fmt"
	"strings"
)

// Effects is the set of things that an instruction does besides writing its operands.
type Effects uint16

// The effects. The table names them as in effectsByName.
const (
	Branch     Effects = 1 << iota // may jump to a label
	Call                           // calls a function
	Exit                           // leaves the function or ends the thread
	Load                           // reads memory
	Store                          // writes memory
	Barrier                        // waits for other threads of the block or cluster
	Aligned                        // every thread of the warp must execute it together
	Divergent                      // its result may differ by thread even if its sources do not
	Uniform                        // its result is the same in every thread that takes part
	Volatile                       // its result may differ between executions with the same sources
	CarryIn                        // reads the carry flag
	CarryOut                       // writes the carry flag
	SideEffect                     // changes some other state, so it matters even if its result is unused
)

var effectsByName = map[string]Effects{
	"branch": Branch, "call": Call, "exit": Exit, "load": Load, "store": Store, "barrier": Barrier,
	"aligned": Aligned, "divergent": Divergent, "uniform": Uniform, "volatile": Volatile,
	"carry-in": CarryIn, "carry-out": CarryOut, "side-effect": SideEffect,
}

// Has reports whether e includes any of the given effects.
func (e Effects) Has(some Effects) bool { return e&some != 0 }

func parseEffects(text string) Effects {
	var all Effects
	for name := range strings.FieldsSeq(text) {
		effect, ok := effectsByName[name]
		if !ok {
			panic(fmt.Sprintf("unknown effect %q", name))
		}
		all |= effect
	}
	return all
}
