package limits

import (
	"cmp"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

const (
	impossibleLaunch diag.Code = "impossible-launch"
	ignoredBound     diag.Code = "ignored-launch-bound"
)

// fewestRegisters is what ptxas raises a smaller .maxnreg to.
const fewestRegisters = 24

// registerCap is how many registers the header of a kernel leaves a thread.
type registerCap struct {
	count int64
	cause sem.Directive // absent if only the hardware limits it
	fixed bool          // every thread starts with so many, which setmaxnreg needs to know
}

// MaxRegisters returns the most registers that ptxas gives a thread of a kernel.
func MaxRegisters(m *sem.Module, kernel sem.Function) int64 {
	return (&checker{Module: m, blamed: map[syntax.Span]bool{}}).launchBounds(kernel).count
}

// launchBounds checks the directives of a kernel, and returns what follows from those that ptxas keeps.
func (c *checker) launchBounds(kernel sem.Function) registerCap {
	c.requiredShape(kernel)
	required, maxnreg := kernel.Directive(".reqntid"), kernel.Directive(".maxnreg")
	threads := cmp.Or(required, kernel.Directive(".maxntid"))
	warps := (threads.Extent().Size() + 31) / 32
	blocks := c.residentBlocks(threads, warps, kernel.Directive(".minnctapersm"))
	limit := registerCap{count: isa.MaxThreadRegisters, fixed: maxnreg.Exists() || blocks > 0}
	// A bare .maxntid yields to .maxnreg, since a smaller block can still be launched.
	if count := isa.RegistersForWarps(warps * max(blocks, 1)); count < limit.count && count >= fewestRegisters && (blocks > 0 || required.Exists() || !maxnreg.Exists()) {
		limit.count, limit.cause = count, threads
	}
	if count := c.maxRegisters(maxnreg); count < limit.count {
		limit.count, limit.cause = count, maxnreg
	}
	return limit
}

func (c *checker) requiredShape(kernel sem.Function) {
	threads, cluster := kernel.Directive(".reqntid"), kernel.Directive(".reqnctapercluster")
	switch block := threads.Extent(); {
	case block.Size() > isa.MaxBlockThreads:
		c.warnf(impossibleLaunch, threads.Span(), "this asks for %d threads, but a block has at most %d, so every launch fails", block.Size(), isa.MaxBlockThreads)
	case block[2] > isa.MaxBlockDepth:
		c.warnf(impossibleLaunch, threads.Span(), "this asks for %d threads in z, but a block has at most %d, so every launch fails", block[2], isa.MaxBlockDepth)
	}
	if blocks := cluster.Extent().Size(); blocks > isa.MaxClusterBlocks {
		c.warnf(impossibleLaunch, cluster.Span(), "this asks for %d blocks, but a cluster has at most %d, so every launch fails", blocks, isa.MaxClusterBlocks)
	}
}

// residentBlocks returns the number of a .minnctapersm, or 0 if there is none that counts.
func (c *checker) residentBlocks(threads sem.Directive, warps int64, minimum sem.Directive) int64 {
	target, blocks := c.Platform.Target, minimum.Integer(0)
	switch sm, known := target.Multiprocessor(); {
	case !threads.Exists():
	case known && warps > sm.Warps:
		c.warnf(ignoredBound, threads.Span(), "an SM of %s holds only %d threads, so ptxas ignores this", target, 32*sm.Warps)
	case known && blocks > sm.Blocks:
		c.warnf(ignoredBound, minimum.Span(), "an SM of %s holds only %d blocks, so ptxas ignores this", target, sm.Blocks)
	case known && blocks*warps > sm.Warps:
		c.warnf(ignoredBound, minimum.Span(), "%d blocks of this size have %d warps, but an SM of %s holds only %d, so ptxas ignores this",
			blocks, blocks*warps, target, sm.Warps).Note(threads.Span(), "the size of a block")
	default:
		return blocks
	}
	return 0
}

func (c *checker) maxRegisters(maxnreg sem.Directive) int64 {
	_, known := c.Platform.Target.Multiprocessor()
	switch count := maxnreg.Integer(0); {
	case count > isa.MaxThreadRegisters:
		c.warnf(ignoredBound, maxnreg.Span(), "a thread has at most %d registers, so ptxas ignores this", isa.MaxThreadRegisters)
	case count > 0 && count < fewestRegisters && known:
		c.warnf(ignoredBound, maxnreg.Span(), "ptxas raises this to %d registers, the fewest that it compiles for", fewestRegisters)
		return fewestRegisters
	case count > 0:
		return count
	}
	return isa.MaxThreadRegisters
}
