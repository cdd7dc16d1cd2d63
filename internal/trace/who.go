package trace

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/machine"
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
		return decimal(n)
	})
}

// warps words some warps, which are in order.
func (r Run) warps(numbers []int) string { return r.members("warp", numbers, maxWarps, decimal) }

func decimal(n int) string { return fmt.Sprint(n) }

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
			return list(noun, members, name)
		} else if ranks != nil {
			parts = append(parts, list(noun, members, name)+" of "+list("block", ranks, decimal))
		}
	}
	return strings.Join(parts, ", and ")
}

// list gives "warp 3", "warps 0 to 3 and 8", "threads 0, 32, 64 … 352", or for a set without order "threads 0, 5, 7 and 20 more".
func list(noun string, numbers []int, name func(int) string) string {
	if len(numbers) == 1 {
		return noun + " " + name(numbers[0])
	}
	type span struct{ first, length int }
	var spans []span
	for i, n := range numbers {
		if i == 0 || n != numbers[i-1]+1 {
			spans = append(spans, span{first: n})
		}
		spans[len(spans)-1].length++
	}
	var words []string
	var counts []int // of the numbers in each word
	regular := true
	for i, s := range spans {
		regular = regular && s.length == spans[0].length && (i < 2 || s.first-spans[i-1].first == spans[1].first-spans[0].first)
		if s.length == 2 {
			words, counts = append(words, name(s.first), name(s.first+1)), append(counts, 1, 1)
		} else if words, counts = append(words, name(s.first)), append(counts, s.length); s.length > 1 {
			words[len(words)-1] += " to " + name(s.first+s.length-1)
		}
	}
	switch last := len(words) - 1; {
	case last == 0:
		return noun + "s " + words[0]
	case last < 5:
		return fmt.Sprintf("%ss %s and %s", noun, strings.Join(words[:last], ", "), words[last])
	case regular:
		return fmt.Sprintf("%ss %s … %s", noun, strings.Join(words[:3], ", "), words[last])
	}
	return fmt.Sprintf("%ss %s and %d more", noun, strings.Join(words[:3], ", "), len(numbers)-counts[0]-counts[1]-counts[2])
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
			return capitalized(r.threads(threads)) + " " + conjugate(verb, len(threads))
		}
		warps = append(warps, lanes[0]/machine.WarpSize)
	}
	return capitalized(r.warps(warps)) + " " + conjugate(verb, len(warps))
}

func capitalized(text string) string { return strings.ToUpper(text[:1]) + text[1:] }
