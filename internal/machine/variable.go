package machine

import (
	"cmp"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/mangled"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
)

// A variable is one that the program mentions. The parameters of a .func count as local.
type variable struct {
	sem.Variable
	member int
	space  isa.Space
	offset uint64 // in its space or frame; for a global one, its place in the list
}

type variables struct {
	byKey map[slotKey]*variable
	// The lists are in the order of addresses. All dynamic shared arrays start at one address.
	global, constant, parameter, shared, dynamic []*variable
	dynamicOffset                                uint64
}

// gap is the room after each variable, so that an overrun hits nothing.
const gap = 256

func (l *loader) variable(symbol index.Symbol, member int) *variable {
	if definition, ok := symbol.Definition(); ok {
		symbol = definition
	}
	all := &l.variables
	key := slotKey{symbol: symbol, member: member}
	if v := all.byKey[key]; v != nil {
		return v
	}
	v := &variable{Variable: sem.VariableOf(symbol), member: member}
	if all.byKey == nil {
		all.byKey = map[slotKey]*variable{}
	}
	all.byKey[key] = v
	v.space, _ = isa.ParseSpace(v.Space)
	if limit := spaceLimits[v.space]; v.Bytes() < 0 || limit > 0 && v.Bytes() > limit {
		panic(limitAt(symbol.Span(), "%s has more than the %d bytes that a .%s variable can have in a run", symbol.Name(), limit, v.space))
	}
	if v.space != isa.Global && v.Align > maxShared {
		panic(limitAt(symbol.Span(), "%s is aligned to more bytes than a run can give it", symbol.Name()))
	}
	switch {
	case v.space == isa.Param && symbol.Kind() == index.Parameter && l.current.IsKernel():
		all.parameter = appendAfter(all.parameter, v, 4*gap)
	case v.space == isa.Param || v.space == isa.Local:
		l.placeLocal(v)
	case v.space == isa.Const:
		all.constant = appendAfter(all.constant, v, 64*gap)
	case v.space == isa.Shared && (v.IsExtern() || v.IsOpenArray()):
		all.dynamic = append(all.dynamic, v)
	case v.space == isa.Shared:
		all.shared = append(all.shared, v)
	default:
		v.space, v.offset = isa.Global, uint64(len(all.global))
		all.global = append(all.global, v)
	}
	if v.Initializer().Exists() {
		for _, relocation := range v.Image().Relocations {
			if sem.IsFunction(relocation.Symbol) {
				l.function(l.Module.FunctionOf(relocation.Symbol))
			} else {
				l.variable(relocation.Symbol, 0)
			}
		}
	}
	return v
}

var spaceLimits = map[isa.Space]int64{
	isa.Global: 1 << 30, isa.Const: 1 << 20, isa.Param: 64 << 10, isa.Local: isa.MaxLocalBytes, isa.Shared: maxShared,
}

func appendAfter(list []*variable, v *variable, gap uint64) []*variable {
	v.offset = gap
	if len(list) > 0 {
		v.offset += list[len(list)-1].end()
	}
	v.offset = alignUp(v.offset, max(uint64(v.Align), 256))
	return append(list, v)
}

func (l *loader) placeLocal(v *variable) {
	f := l.current
	room := uint64(gap / 4)
	if v.space == isa.Param { // calls have many, and they are not indexed
		room = 0
	}
	v.space, v.offset = isa.Local, alignUp(uint64(len(f.stack))+room, min(uint64(v.Align), frameAlign))
	if v.end() > maxStack {
		panic(limitAt(v.Symbol.Span(), "the local variables of %s take more than %d bytes", f.Name(), maxStack))
	}
	f.stack = append(f.stack, slices.Repeat([]state{outside}, int(v.offset)-len(f.stack))...)
	f.stack = append(f.stack, slices.Repeat([]state{unwritten}, int(v.Bytes()))...)
	f.locals = append(f.locals, v)
}

// placeShared spreads the shared variables as far as descriptors, with their 18 bits, can reach.
// Each starts at a multiple of 1024 if there is room: kernels rely on that for the first one.
func (all *variables) placeShared(p *Program) {
	slices.SortFunc(all.shared, func(a, b *variable) int { return cmp.Compare(a.Symbol.Span().Start, b.Symbol.Span().Start) })
	for _, v := range all.shared {
		p.StaticShared = int64(alignUp(uint64(p.StaticShared), uint64(v.Align))) + v.Bytes()
	}
	if p.StaticShared > maxShared {
		panic(limitAt(p.Kernel.Span(), "%s has %d bytes of shared variables, more than any GPU", p.Kernel.Name(), p.StaticShared))
	}
	spacing := uint64(1024)
	for spacing > 1 && 2*spacing*uint64(len(all.shared)) > 24<<10 {
		spacing /= 2
	}
	next := uint64(firstShared)
	for _, v := range all.shared {
		v.offset = alignUp(next, max(spacing, uint64(v.Align)))
		next = v.end() + spacing
	}
	all.dynamicOffset = alignUp(next, 1024)
	for _, v := range all.dynamic {
		v.offset = all.dynamicOffset
	}
}

// name returns the name that the author gave, without what a C++ compiler adds.
func (v *variable) name() string { return mangled.Own(v.Symbol.Name()) }

func (v *variable) end() uint64 { return v.offset + uint64(v.Bytes()) }

// offsetOf returns the constant bytes that an operand adds to the address of v.
func (v *variable) offsetOf(written sem.Operand) uint64 {
	if written.IsElement() {
		return uint64(written.Offset() * v.ElementBytes())
	}
	return uint64(written.Offset())
}

// addressOf returns the address of a variable in its own space.
func (w *Warp) addressOf(v *variable, f *frame) uint64 {
	switch v.space {
	case isa.Local:
		return localBase + f.base + v.offset
	case isa.Shared:
		return w.Block.sharedBase() + v.offset
	default:
		return w.run.addressOf(v)
	}
}

func alignUp(n, alignment uint64) uint64 { return (n + alignment - 1) / alignment * alignment }
