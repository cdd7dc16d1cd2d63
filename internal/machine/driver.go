package machine

import "maps"

// The driver gives a kernel two pieces of memory that it does not declare, which cooperative groups use:
// some shared memory for tiles of several warps, and in a cooperative launch the barrier of the grid.

const (
	// The reserved bytes lie below firstShared. Their place is the driver's choice, so any will do.
	reservedStart, reservedBytes = 256, 512
	// gridWorkspaceBytes holds a size, and then the count of the barrier.
	gridWorkspaceBytes = 8
)

func init() {
	reserved := func(offset int64) special {
		return special{value: func(w *Warp, _, _ int) int64 { return int64(w.Block.sharedBase()) + reservedStart + offset }}
	}
	workspace := func(shift int) special {
		return special{value: func(w *Warp, _, _ int) int64 { return int64(uint32(w.run.gridWorkspace >> shift)) }}
	}
	maps.Copy(specials, map[string]special{
		"%reserved_smem_offset_begin": reserved(0),
		"%reserved_smem_offset_0":     reserved(0),
		"%reserved_smem_offset_1":     reserved(64),
		"%reserved_smem_offset_end":   reserved(reservedBytes),
		"%reserved_smem_offset_cap":   fixed(reservedBytes),
		"%envreg1":                    workspace(32),
		"%envreg2":                    workspace(0),
	})
}

func (p *Program) usesReservedShared() bool {
	return p.Specials["%reserved_smem_offset_begin"] || p.Specials["%reserved_smem_offset_0"] || p.Specials["%reserved_smem_offset_1"]
}

// allocateGridWorkspace makes the launch a cooperative one, if the kernel reads both halves of the address.
func (r *run) allocateGridWorkspace() {
	if r.program.Specials["%envreg1"] && r.program.Specials["%envreg2"] {
		// A guessed run lacks the other blocks, so it cannot know their count.
		r.gridWorkspace = r.memory.Allocate(Buffer{Name: "the barrier of the grid", Data: make([]byte, gridWorkspaceBytes), Open: r.Guess != nil})
	}
}
