package limits

import (
	"cmp"
	"maps"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
)

const (
	sharedTooLarge   diag.Code = "shared-too-large"
	constantTooLarge diag.Code = "constant-too-large"
	localTooLarge    diag.Code = "local-too-large"
	tooManyTextures  diag.Code = "too-many-textures"
)

// inventory is what the declarations say. It spares most modules a look at their instructions.
type inventory struct {
	constants     []sem.Variable
	shared, local map[index.Scope][]sem.Variable // by function, or the module
	commonShared  int64                          // the most that can lie outside kernels
	handles       int                            // textures, surfaces and samplers
}

func inventoryOf(m *sem.Module) inventory {
	all := inventory{shared: map[index.Scope][]sem.Variable{}, local: map[index.Scope][]sem.Variable{}}
	for symbol := range m.Index.Symbols() {
		space := symbol.Space()
		if _, isRange := symbol.Range(); space == ".reg" || symbol.Kind() != index.Variable || space == ".param" || isRange || symbol.Broken() {
			continue
		}
		v, owner := sem.VariableOf(symbol), symbol.Scope().Outermost()
		switch {
		case v.Type.Class() == isa.Opaque:
			all.handles++
		case v.IsExtern():
		case space == ".const":
			all.constants = append(all.constants, v)
		case space == ".local":
			all.local[owner] = append(all.local[owner], v)
		case space == ".shared":
			all.shared[owner] = append(all.shared[owner], v)
			if f, inFunction := owner.Function(); !inFunction || f.Kind() != index.Kernel {
				all.commonShared += mostBytes(v)
			}
		}
	}
	return all
}

// mostBytes is the room that variables take in the worst order.
func mostBytes(variables ...sem.Variable) (bytes int64) {
	for _, v := range variables {
		bytes += v.Bytes() + v.Align
	}
	return bytes
}

// overflow lays variables out as ptxas does, and returns the first that ends past the limit.
// Those with a linkage come first, then the module's others, then those of functions, and last the unused.
func overflow(variables []sem.Variable, unused func(sem.Variable) bool, limit int64) (first sem.Variable, total int64, found bool) {
	rank := func(v sem.Variable) int {
		switch {
		case v.Declaration.Linkage() != "":
			return 0
		case v.Symbol.Scope().Kind() == index.ModuleScope:
			return 1
		case !unused(v):
			return 2
		default:
			return 3
		}
	}
	for _, v := range slices.SortedFunc(slices.Values(variables), func(a, b sem.Variable) int {
		return cmp.Or(rank(a)-rank(b), a.Symbol.Span().Start-b.Symbol.Span().Start)
	}) {
		align := max(v.Align, 1)
		if total = (total+align-1)/align*align + v.Bytes(); total > limit && !found {
			first, found = v, true
		}
	}
	return first, total, found
}

func never(sem.Variable) bool { return false }

func (c *checker) constantMemory() {
	if v, total, found := overflow(c.constants, never, isa.MaxConstantBytes); found && c.Platform.Target.Number() >= 20 {
		c.warnf(constantTooLarge, v.Symbol.Span(), "the .const variables take %d bytes, but a module can have %d, so it does not compile; move a table to .global",
			total, isa.MaxConstantBytes)
	}
}

func (c *checker) localMemory(f sem.Function) {
	declared := c.local[f.Body()]
	if mostBytes(declared...) <= isa.MaxLocalBytes {
		return
	}
	used := slices.DeleteFunc(slices.Clone(declared), func(v sem.Variable) bool { return !c.usesOf(f).names[v.Symbol] })
	if v, total, found := overflow(used, never, isa.MaxLocalBytes); found {
		c.warnf(localTooLarge, v.Symbol.Span(), "the .local variables of %s take %d bytes, but a thread can have %d, so every launch fails",
			f.Name(), total, isa.MaxLocalBytes)
	}
}

func (c *checker) sharedMemory(kernel sem.Function) {
	target := c.Platform.Target
	limit, known := target.MaxStaticShared()
	if !known || mostBytes(c.shared[kernel.Body()]...)+c.commonShared <= limit {
		return
	}
	var variables []sem.Variable
	for _, f := range c.reach(kernel) {
		variables = append(variables, c.shared[f.Body()]...)
	}
	named := c.namedFrom(kernel)
	for symbol := range named {
		if symbol.Space() == ".shared" && symbol.Scope().Kind() == index.ModuleScope && !sem.VariableOf(symbol).IsExtern() {
			variables = append(variables, sem.VariableOf(symbol))
		}
	}
	v, total, found := overflow(variables, func(v sem.Variable) bool { return !named[v.Symbol] }, limit)
	if !found {
		return
	}
	f := c.warnf(sharedTooLarge, v.Symbol.Span(), "the .shared variables of %s take %d bytes, but a kernel for %s can declare %d, so it does not compile",
		kernel.Name(), total, target, limit)
	if target.Suffix() != "a" {
		f.Append("; use an .extern .shared array, whose size the launch gives")
	}
	if v.Symbol.Scope().Outermost() != kernel.Body() {
		f.Note(kernel.Span(), "this kernel uses it")
	}
}

// namedFrom returns the variables and functions that a kernel and its callees name.
func (c *checker) namedFrom(kernel sem.Function) map[index.Symbol]bool {
	named := map[index.Symbol]bool{}
	for _, f := range c.reach(kernel) {
		maps.Copy(named, c.usesOf(f).names)
	}
	return named
}

var handleLimits = []struct {
	declared, noun string
	most           int
}{{".texref", "textures", isa.MaxTextures}, {".surfref", "surfaces", isa.MaxSurfaces}, {".samplerref", "samplers", isa.MaxSamplers}}

func (c *checker) textures(kernel sem.Function) {
	if c.handles <= min(isa.MaxTextures, isa.MaxSurfaces, isa.MaxSamplers) {
		return
	}
	counts := map[string]int{}
	for symbol := range c.namedFrom(kernel) {
		if symbol.Kind() == index.Variable {
			counts[symbol.Type()]++
		}
	}
	for _, limit := range handleLimits {
		if count := counts[limit.declared]; count > limit.most {
			c.warnf(tooManyTextures, kernel.Span(), "%s names %d %s, but a kernel can have %d, so it does not compile; pass .u64 handles instead",
				kernel.Name(), count, limit.noun, limit.most)
		}
	}
}
