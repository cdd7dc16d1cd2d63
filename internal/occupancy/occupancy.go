// Package occupancy works out how many blocks of a kernel one SM holds at a time, by the rules
// of CUDA's occupancy calculator. It never sees PTX, and never predicts a time.
package occupancy

import (
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
)

// Block is what one block of a kernel asks for.
type Block struct {
	Threads     int64 `json:"threads"`
	Registers   int64 `json:"registers"`   // for each thread
	SharedBytes int64 `json:"sharedBytes"` // static and dynamic
}

// Result is how an SM fills with such blocks. Its JSON is a promise to scripts.
type Result struct {
	Arch string `json:"arch"`
	Block

	Blocks    int64    `json:"blocksPerSM"`
	Warps     int64    `json:"warpsPerSM"`
	MaxWarps  int64    `json:"maxWarpsPerSM"`
	LimitedBy []string `json:"limitedBy"`

	// A block that asks for this much less of both fits once more. Both are zero if nothing would do.
	FewerRegisters   int64 `json:"fewerRegisters"`
	FewerSharedBytes int64 `json:"fewerSharedBytes"`
}

// Of fills an SM of target with blocks. It fails if that SM is not known. A block must have a thread.
func Of(target isa.Target, b Block) (Result, bool) {
	sm, known := target.Multiprocessor()
	if !known {
		return Result{}, false
	}
	warps := (min(b.Threads, isa.MaxBlockThreads) + 31) / 32
	byWarps := sm.Warps / warps
	if b.Threads > isa.MaxBlockThreads {
		byWarps = 0
	}
	byRegisters := func(registers int64) int64 {
		if registers == 0 {
			return math.MaxInt64
		}
		return isa.WarpsForRegisters(registers) / warps
	}
	limits := map[string]int64{"blocks": sm.Blocks, "warps": byWarps, "registers": byRegisters(b.Registers), "shared": sm.BlocksForShared(b.SharedBytes)}
	r := Result{Arch: target.String(), Block: b, Blocks: sm.Blocks, MaxWarps: sm.Warps}
	for _, blocks := range limits {
		r.Blocks = min(r.Blocks, blocks)
	}
	r.Warps = r.Blocks * warps
	for name, blocks := range limits {
		if blocks == r.Blocks {
			r.LimitedBy = append(r.LimitedBy, name)
		}
	}
	slices.Sort(r.LimitedBy)
	if r.Blocks < min(sm.Blocks, byWarps) {
		r.FewerRegisters = excess(b.Registers, byRegisters, r.Blocks+1)
		r.FewerSharedBytes = excess(b.SharedBytes, sm.BlocksForShared, r.Blocks+1)
	}
	return r, true
}

// excess returns by how much an amount must shrink for so many blocks to fit.
func excess(amount int64, blocksFor func(int64) int64, blocks int64) int64 {
	tooMuch := sort.Search(math.MaxInt32, func(n int) bool { return blocksFor(int64(n)) < blocks })
	return max(0, amount-int64(tooMuch-1))
}

var limitWords = map[string]string{"blocks": "the SM's block slots", "warps": "the SM's warp slots", "registers": "registers", "shared": "shared memory"}

// Limit words what keeps a further block out: "limited by registers".
func (r Result) Limit() string {
	if r.Threads > isa.MaxBlockThreads {
		return fmt.Sprintf("a block has at most %d threads", isa.MaxBlockThreads)
	}
	words := make([]string, len(r.LimitedBy))
	for i, name := range r.LimitedBy {
		words[i] = limitWords[name]
	}
	return "limited by " + strings.Join(words, " and ")
}

// Gain words what would let a further block in, or is empty: "5 with 8 registers less".
func (r Result) Gain() string {
	var savings []string
	if r.FewerRegisters > 0 {
		savings = append(savings, phrase.Counted(r.FewerRegisters, "register"))
	}
	if r.FewerSharedBytes > 0 {
		savings = append(savings, phrase.Counted(r.FewerSharedBytes, "shared byte"))
	}
	if savings == nil {
		return ""
	}
	return fmt.Sprintf("%s with %s less", phrase.Counted(r.Blocks+1, "block"), strings.Join(savings, " and "))
}

// Fill words the blocks and warps on one SM.
func (r Result) Fill() string {
	return fmt.Sprintf("%s on each SM of %s, %d of %d warps", phrase.Counted(r.Blocks, "block"), r.Arch, r.Warps, r.MaxWarps)
}
