package check

import (
	"hash/maphash"

	"github.com/ptx-lsp/ptx-lsp/index"
)

// filter is a Bloom filter of the names that a chunk looked up, found or not.
// A member of a range enters as its stem alone, which keeps the filter sparse.
type filter [32]uint64

var filterSeed = maphash.MakeSeed()

func keyOf(name string) uint64 { return maphash.String(filterSeed, name) }

// keyOfMembers stands for every name that is a stem and a number.
func keyOfMembers(stem string) uint64 { return ^keyOf(stem) }

func (f *filter) add(key uint64) {
	f[key>>6&31] |= 1 << (key & 63)
	f[key>>22&31] |= 1 << (key >> 16 & 63)
}

func (f *filter) has(key uint64) bool {
	return f[key>>6&31]&(1<<(key&63)) != 0 && f[key>>22&31]&(1<<(key>>16&63)) != 0
}

// addName records a name that a single declaration or a range could take over.
func (f *filter) addName(name string) {
	f.add(keyOf(name))
	if stem, _, ok := index.SplitMember(name); ok {
		f.add(keyOf(stem))
	}
}

// LookedUp records a lookup.
func (f *filter) LookedUp(name string, symbol index.Symbol, found bool) {
	if found && len(symbol.Name()) < len(name) {
		f.add(keyOfMembers(symbol.Name()))
	} else {
		f.addName(name)
	}
}

// keysOfDeclarations returns the keys of the lookups that declaring these names can change.
func keysOfDeclarations(names []string) []uint64 {
	var keys []uint64
	for _, name := range names {
		stem, _, _ := index.SplitMember(name)
		keys = append(keys, keyOf(name), keyOfMembers(stem))
	}
	return keys
}
