package isa

import "strings"

// Traits is a set of things that modifiers say. Analyses ask for these, and never for a word.
type Traits uint16

// The traits.
const (
	Clamps         Traits = 1 << iota // the result, to its range or at zero
	ReadOnly                          // nothing writes the memory that it loads while the kernel runs
	Exchanges                         // an atomic that stores its source, whatever was there
	Compares                          // an atomic that stores only if the old value is the expected one
	Multicast                         // acts on several blocks of the cluster
	InBulkGroup                       // its end is awaited with cp.async.bulk.wait_group
	CountsBytes                       // its end counts as transactions at an mbarrier
	AsyncProxy                        // a proxy fence for bulk copies and matrix products
	ShufflesUp                        // from a lower lane
	ShufflesByLane                    // from a lane that it names
	AwaitsGrids                       // a griddepcontrol that waits, and does not launch
	SetsSwizzle                       // of a tensor map
	SetsSwizzleAtom
)

// traitsByWord has a modifier whole, or up to its first "::".
var traitsByWord = map[string]Traits{
	"sat": Clamps, "relu": Clamps, "nc": ReadOnly, "proxy::readonly": ReadOnly, "exch": Exchanges, "cas": Compares,
	"multicast": Multicast, "bulk_group": InBulkGroup, "async": AsyncProxy,
	"mbarrier::complete_tx::bytes": CountsBytes, "mbarrier::complete_tx::16B": CountsBytes,
	"up": ShufflesUp, "idx": ShufflesByLane, "wait": AwaitsGrids,
	"swizzle_mode": SetsSwizzle, "swizzle_atomicity": SetsSwizzleAtom,
}

// Is reports whether the match has any of the given traits.
func (m *Match) Is(some Traits) bool { return m.traits&some != 0 }

func (m *Match) noteTraits(word string) {
	stem, value, _ := strings.Cut(word, "::")
	m.traits |= traitsByWord[word] | traitsByWord[stem]
	switch stem {
	case "cta_group":
		m.CTAGroup = numberIn(value)
	case "kind":
		m.MmaKind = value
	}
}

// Shape returns the modifier that gives the shape of a matrix instruction, or "".
func (m *Match) Shape() string { return m.Word("S") }

// permuteModes holds the plain selectors that a mode of prmt stands for, by the two low bits of c.
var permuteModes = map[string]*[4]uint16{
	"f4e":  {0x3210, 0x4321, 0x5432, 0x6543},
	"b4e":  {0x5670, 0x6701, 0x7012, 0x0123},
	"rc8":  {0x0000, 0x1111, 0x2222, 0x3333},
	"ecl":  {0x3210, 0x3211, 0x3222, 0x3333},
	"ecr":  {0x0000, 0x1110, 0x2210, 0x3210},
	"rc16": {0x1010, 0x3232, 0x1010, 0x3232},
}

// PermuteSelector returns what turns the operand c of a prmt into four nibbles that each pick a byte.
func (m *Match) PermuteSelector() func(c uint64) uint16 {
	for _, word := range m.chosen {
		if selectors := permuteModes[word]; selectors != nil {
			return func(c uint64) uint16 { return selectors[c&3] }
		}
	}
	return func(c uint64) uint16 { return uint16(c) }
}
