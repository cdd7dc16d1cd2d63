package index

import (
	"hash/maphash"
	"math/bits"
)

// nameTable is an open-addressed hash table from a scope and a name to the id
// of its first declaration. It is rebuilt whenever a declaration is typed, and
// a Go map takes several times as long to fill.
type nameTable []slot

type slot struct {
	key   uint32
	first int32 // an id plus one, so that zero is an empty slot
}

// debugScope holds the labels of all sections.
const debugScope = -2

func newNameTable(names int) nameTable { return make(nameTable, 1<<bits.Len(uint(names+names/2))) }

// hashName is FNV-1a, which is quickest for short names. Mangled ones have hundreds of bytes.
func hashName(name string) uint32 {
	if len(name) > 16 {
		return uint32(maphash.String(seed, name))
	}
	hash := uint32(2166136261)
	for i := range len(name) {
		hash = (hash ^ uint32(name[i])) * 16777619
	}
	return hash
}

// keyOf gives one name a different key in each scope, and another as a range,
// so that equal keys and equal names are a match.
func keyOf(scope int32, hash uint32, isRange bool) uint32 {
	scope *= 2
	if isRange {
		scope++
	}
	return hash ^ uint32(scope)*0x9E3779B1
}

// slot returns the slot that holds a name, or the empty one where it belongs.
func (x *Index) slot(key uint32, name string) *slot {
	mask := uint32(len(x.names) - 1)
	for i := key ^ key>>15; ; i++ {
		s := &x.names[i&mask]
		if s.first == 0 || s.key == key && x.entry(s.first-1).name == name {
			return s
		}
	}
}

func (x *Index) find(scope int32, name string, hash uint32, isRange bool) int32 {
	return x.slot(keyOf(scope, hash, isRange), name).first - 1
}

func (b *builder) insert(scope, id int32, e *entry) {
	key := keyOf(scope, e.hash, e.count != none)
	s := b.slot(key, e.name)
	if s.first == 0 {
		*s = slot{key, id + 1}
		return
	}
	last, repeated := b.lastRepeat[s.first]
	if !repeated {
		last = s.first - 1
	}
	b.repeats[last], b.lastRepeat[s.first] = id, id
}
