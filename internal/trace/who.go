package trace

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/machine"
	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
)

// threads words some threads, which are in order.
func (r Run) threads(numbers []int) string {
	return r.members("thread", numbers, maxThreads, func(n int) string {
		place := r.place(n)
		switch {
		case r.Block[2] > 1:
			return fmt.Sprintf("(%d,%d,%d)", place[0], place[1], place[2])
		case r.Block[1] > 1:
			return fmt.Sprintf("(%d,%d)", place[0], place[1])
		}
		return strconv.Itoa(n)
	})
}

// warps words some warps, which are in order.
func (r Run) warps(numbers []int) string { return r.members("warp", numbers, maxWarps, strconv.Itoa) }

// place returns the values of axisNames in a thread.
func (r Run) place(thread int) [len(axisNames)]int {
	x, y, n := int(r.Block[0]), int(r.Block[1]), thread%maxThreads
	return [...]int{n % x, n / x % y, n / (x * y), thread / maxThreads}
}

var axisNames = [...]string{"tid.x", "tid.y", "tid.z", "cluster_ctarank"}

// members names the blocks only in a cluster, and together where they have the same members.
func (r Run) members(noun string, numbers []int, perBlock int, name func(int) string) string {
	inBlock := make([][]int, r.Blocks)
	for _, n := range numbers {
		inBlock[n/perBlock] = append(inBlock[n/perBlock], n%perBlock)
	}
	var parts []string
	for rank, members := range inBlock {
		var ranks []int
		for other := rank; other < r.Blocks && members != nil; other++ {
			if slices.Equal(inBlock[other], members) {
				ranks, inBlock[other] = append(ranks, other), nil
			}
		}
		if ranks != nil && r.Blocks == 1 {
			return phrase.Numbers(noun, members, name)
		} else if ranks != nil {
			parts = append(parts, phrase.Numbers(noun, members, name)+" of "+phrase.Numbers("block", ranks, strconv.Itoa))
		}
	}
	return strings.Join(parts, ", and ")
}

// conjugate gives a verb the number of its subject.
func conjugate(verb string, subjects int) string {
	if subjects > 1 {
		return verb
	}
	if first, rest, ok := strings.Cut(verb, " "); ok {
		return first + "s " + rest
	}
	return verb + "s"
}

// sentence says that some threads do something. It speaks of warps if they are whole.
func (r Run) sentence(threads []int, verb string) string {
	var warps []int
	for _, lanes := range groupBy(threads, func(thread int) int { return thread / machine.WarpSize }) {
		if len(lanes) < machine.WarpSize {
			return phrase.Capitalized(r.threads(threads)) + " " + conjugate(verb, len(threads))
		}
		warps = append(warps, lanes[0]/machine.WarpSize)
	}
	return phrase.Capitalized(r.warps(warps)) + " " + conjugate(verb, len(warps))
}
