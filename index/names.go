package index

import (
	"hash/maphash"
	"math/bits"
)

// A nameTable is an open-addressed hash table from the names of one scope to the ids of their
// first declarations. All are rebuilt whenever a declaration is typed, and Go maps take several
// times as long to fill. One table for all scopes would make each lookup a cache miss.
type nameTable struct {
	first, size int32 // in slots; until those are laid out, size counts the names
}

type slot struct {
	key   uint32
	first int32 // an id plus one, so that zero is an empty slot
}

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

// keyOf gives a name another key as a range, so that equal keys and equal names are a match.
func keyOf(hash uint32, isRange bool) uint32 {
	if isRange {
		return ^hash
	}
	return hash
}

// homeOf returns the scope of a declaration. Even a prototype in a body names a function of the module.
func (x *Index) homeOf(id int32, e *entry) int32 {
	if e.isHeader() {
		return moduleScope
	}
	return x.places[id].scope
}

// tableFor returns the table that holds the name of a declaration.
func (x *Index) tableFor(id int32, e *entry) *nameTable {
	if home := &x.scopes[x.homeOf(id, e)]; home.kind != SectionScope {
		return &home.names
	}
	return &x.debugNames
}

// slot returns the slot that holds a name, or the empty one where it belongs.
func (x *Index) slot(table nameTable, key uint32, name string) *slot {
	for i := key ^ key>>15; ; i++ {
		s := &x.slots[table.first+int32(i)&(table.size-1)]
		if s.first == 0 || s.key == key && x.entry(s.first-1).name == name {
			return s
		}
	}
}

func (x *Index) find(table nameTable, name string, hash uint32, isRange bool) int32 {
	if table.size == 0 {
		return none
	}
	return x.slot(table, keyOf(hash, isRange), name).first - 1
}

// fillNames lays the tables out, once their names are counted, and enters those.
func (x *Index) fillNames() {
	var slots int32
	layOut := func(t *nameTable) {
		if t.size > 0 {
			t.first, t.size = slots, 1<<bits.Len32(uint32(t.size+t.size/2))
			slots += t.size
		}
	}
	layOut(&x.debugNames)
	for i := range x.scopes {
		layOut(&x.scopes[i].names)
	}
	x.slots = make([]slot, slots)
	lastRepeat := map[int32]int32{} // by the first declaration of a name
	for chunk, outline := range x.outlines {
		for i := range *outline {
			e, id := &(*outline)[i], x.firstID[chunk]+int32(i)
			if !e.hasName() {
				continue
			}
			key := keyOf(e.hash, e.count != none)
			s := x.slot(*x.tableFor(id, e), key, e.name)
			if s.first == 0 {
				*s = slot{key, id + 1}
				continue
			}
			last, repeated := lastRepeat[s.first]
			if !repeated {
				last = s.first - 1
			}
			x.repeats[last], lastRepeat[s.first] = id, id
		}
	}
}
