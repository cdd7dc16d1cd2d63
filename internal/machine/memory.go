package machine

import (
	"bytes"
	"encoding/binary"
	"slices"
	"sort"
	"sync"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// Each space but the global one has its own range of 32-bit addresses, so an
// address shows which space it is in. Adding the window makes it generic.
const (
	firstShared = 1024    // a GPU reserves as much
	maxShared   = 1 << 20 // of one block; the rank of the block is above, from bit 24
	rankShift   = 24
	localBase   = 0x1000_0000
	constBase   = 0x1800_0000
	paramBase   = 0x1a00_0000
	codeBase    = 0x1b00_0000
	windowSize  = 0x1c00_0000

	narrowGlobalBase = 0x4000_0000 // with addresses of 32 bits

	codeStride = 16
	maxStack   = 2 * isa.MaxLocalBytes // for each thread, with the gaps
	frameAlign = 128
)

func (p *Program) isWide() bool { return p.Module.AddressSize == 64 }

func (p *Program) window() uint64 {
	if p.isWide() {
		return 1 << 36
	}
	return 0x2000_0000
}

// spaceOf returns the space of an address below windowSize.
func spaceOf(address uint64) isa.Space {
	switch {
	case address < localBase:
		return isa.Shared
	case address < constBase:
		return isa.Local
	case address < paramBase:
		return isa.Const
	default:
		return isa.Param
	}
}

// A state says what a byte of memory holds.
type state = byte

const (
	known     state = 0
	unwritten state = 1
	unknown   state = 2
	outside   state = 4 // between the variables of a stack
	// These go with unknown.
	readEarly state = 8  // it was read before anything wrote it
	standsIn  state = 16 // the data are what stood in when it was stored, so that all threads agree
)

// A Region is one buffer or variable. Shared ones exist once for each block.
type Region struct {
	Name  string
	Span  syntax.Span // of its declaration, if it has one
	Space isa.Space
	Base  uint64
	Data  []byte
	Block *Block // that owns a shared region
	// Index numbers the global regions of a run, and the others within their cluster.
	Index int
	// Open says that its size and data are not known. What is stored there is forgotten.
	Open bool
	// IsWatched says that races count in it, though it is open.
	IsWatched bool

	stored     map[uint64]uint64 // in such a region, a hash of the last store to each address
	states     []state           // nil if all bytes are known
	guessed    []Guesses         // of each four bytes, as far as any is guessed
	saved      *snapshot
	onHeap     bool
	filledFrom uint64 // one more than the lowest offset that a copy of unknown size went to
}

// A Buffer is an allocation in global memory.
type Buffer struct {
	Name string
	Data []byte
	// Unset says that nothing has written it, and Unknown that its data are not given.
	Unset, Unknown bool
	Open           bool // its size is not known either
}

// Memory is global memory. Buffers lie far apart, so that an overrun is blamed on the right one.
type Memory struct {
	wide    bool
	regions []*Region
}

// NewMemory returns an empty memory with the address size of a program.
func NewMemory(p *Program) *Memory { return &Memory{wide: p.isWide()} }

// Allocate adds a buffer, which keeps its Data, and returns its address.
func (m *Memory) Allocate(b Buffer) uint64 {
	r := &Region{Name: b.Name, Space: isa.Global, Data: b.Data, Open: b.Open}
	switch {
	case b.Unknown:
		r.fillStates(unknown)
	case b.Unset:
		r.fillStates(unwritten)
	}
	return m.add(r).Base
}

func (m *Memory) add(r *Region) *Region {
	r.Index = len(m.regions)
	if m.wide {
		// The low half is large, so that an address that was cut to 32 bits is no other address.
		r.Base = uint64(r.Index+1)<<40 | 0xc000_0000
	} else if r.Base = narrowGlobalBase + 1<<24; r.Index > 0 { // with room for an address before the first
		last := m.regions[r.Index-1]
		r.Base = alignUp(last.Base+uint64(len(last.Data))+1<<20<<(4*bit(last.Open)), 1<<16)
	}
	r.saved = &snapshot{}
	m.regions = append(m.regions, r)
	return r
}

// nearest returns the region that holds an address or is closest to it, or nil if there is none.
func nearest(regions []*Region, address uint64) *Region {
	if len(regions) == 1 {
		return regions[0]
	}
	i := sort.Search(len(regions), func(i int) bool { return regions[i].Base > address })
	switch {
	case len(regions) == 0:
		return nil
	case i == 0:
		return regions[0]
	case i == len(regions):
		return regions[i-1]
	}
	if before := regions[i-1]; address < before.end() || address-before.end() <= regions[i].Base-address {
		return before
	}
	return regions[i]
}

func (r *Region) end() uint64 { return r.Base + uint64(len(r.Data)) }

// openReach is how far from its address an open buffer is taken to extend, in both directions.
const openReach = 1 << 38

func (r *Region) holds(address uint64, size int) bool {
	offset := address - r.Base
	if r.Open {
		return offset+openReach < 2*openReach
	}
	return offset <= uint64(len(r.Data)) && uint64(size) <= uint64(len(r.Data))-offset
}

func (r *Region) fillStates(s state) {
	r.states = slices.Grow(r.states[:0], len(r.Data))[:len(r.Data)]
	fillBytes(r.states, s)
}

func fillBytes(b []byte, value byte) {
	if len(b) > 0 {
		b[0] = value
	}
	for done := 1; done < len(b); done *= 2 {
		copy(b[done:], b[:done])
	}
}

// stateOf returns the union of the states of some bytes.
func (r *Region) stateOf(offset uint64, size int) (union state) {
	if r.Open {
		return unknown
	}
	if r.states == nil {
		return known
	}
	states := r.states[offset:][:size]
	if size == 4 {
		return states[0] | states[1] | states[2] | states[3]
	}
	if size > 64 && bytes.Equal(states[1:], states[:size-1]) { // all are the same
		return states[0]
	}
	var words uint64
	for ; len(states) >= 8; states = states[8:] {
		words |= binary.LittleEndian.Uint64(states)
	}
	for _, s := range states {
		union |= s
	}
	words |= words >> 32
	words |= words >> 16
	return union | state(words|words>>8)
}

// setState marks bytes that were just stored. Memory that has no states takes all for known.
func (r *Region) setState(offset uint64, size int, s state) {
	if r.states == nil && s&unknown != 0 && !r.Open {
		r.fillStates(known)
	}
	switch repeated := uint64(s) * 0x0101_0101_0101_0101; {
	case r.states == nil:
	case size == 4:
		binary.LittleEndian.PutUint32(r.states[offset:], uint32(repeated))
	case size == 8:
		binary.LittleEndian.PutUint64(r.states[offset:], repeated)
	default:
		fillBytes(r.states[offset:][:size], s)
	}
}

// copyFrom moves bytes, with their states, from another region.
func (r *Region) copyFrom(offset uint64, from *Region, fromOffset uint64, size int) {
	switch {
	case r.Open:
	case from.Open:
		r.setState(offset, size, unknown)
	default:
		copy(r.Data[offset:][:size], from.Data[fromOffset:])
		if r.states != nil && from.states != nil {
			copy(r.states[offset:][:size], from.states[fromOffset:])
		} else {
			r.setState(offset, size, from.stateOf(fromOffset, size)&unknown)
		}
	}
}

// blur makes all of a region unknown, after a store to an unknown place in it.
func (r *Region) blur() {
	if r.Space != isa.Local {
		r.fillStates(unknown)
		return
	}
	for i, s := range r.states {
		if s != outside {
			r.states[i] = unknown
		}
	}
}

func (r *Region) load(offset uint64, size int) uint64 {
	switch data := r.Data[offset:]; size {
	case 1:
		return uint64(data[0])
	case 2:
		return uint64(binary.LittleEndian.Uint16(data))
	case 4:
		return uint64(binary.LittleEndian.Uint32(data))
	default:
		return binary.LittleEndian.Uint64(data)
	}
}

func (r *Region) store(offset uint64, size int, value uint64) {
	switch data := r.Data[offset:]; size {
	case 1:
		data[0] = byte(value)
	case 2:
		binary.LittleEndian.PutUint16(data, uint16(value))
	case 4:
		binary.LittleEndian.PutUint32(data, uint32(value))
	default:
		binary.LittleEndian.PutUint64(data, value)
	}
}

// A snapshot is a global region as it was before its first store.
type snapshot struct {
	once         sync.Once
	data, states []byte
}

func (r *Region) save() {
	r.saved.once.Do(func() { r.saved.data, r.saved.states = bytes.Clone(r.Data), bytes.Clone(r.states) })
}

// Restore undoes all that runs have stored.
func (m *Memory) Restore() {
	for _, r := range m.regions {
		if r.saved.data != nil {
			copy(r.Data, r.saved.data)
			r.states = bytes.Clone(r.saved.states)
		}
	}
}
