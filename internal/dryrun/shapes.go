package dryrun

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/machine"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
)

// A shape is a block and a cluster to try.
type shape struct {
	block, cluster sem.Extent
	// hides says that it has too few warps or blocks to show most races. It counts only if it fits better than the others.
	hides bool
}

var (
	commonThreads   = []int64{256, 128, 64, 512, 1024, 32}
	pipelineThreads = []int64{384, 160, 192, 96, 288}
	planes          = []sem.Extent{{16, 16, 1}, {32, 8, 1}, {8, 8, 1}, {32, 32, 1}, {32, 4, 1}, {16, 4, 1}, {8, 4, 1}, {32, 16, 1}, {16, 8, 1}, {64, 4, 1}, {128, 2, 1}, {32, 2, 1}, {4, 4, 1}}
	volumes         = []sem.Extent{{8, 4, 2}, {4, 4, 4}, {8, 8, 4}, {8, 8, 8}, {32, 2, 2}}
	clusters        = []sem.Extent{{2, 1, 1}, {1, 1, 1}, {1, 2, 1}, {4, 1, 1}, {2, 2, 1}, {8, 1, 1}}
	multicasts      = []sem.Extent{{4, 2, 1}, {4, 4, 1}, {2, 4, 1}, {1, 4, 1}} // further clusters
	absent          sem.Extent
	single          = sem.Extent{1, 1, 1}
)

func line(threads int64) sem.Extent { return sem.Extent{threads, 1, 1} }

// shapes returns what to try, the likeliest first.
func (s *search) shapes() (shapes []shape) {
	blocks, groups := s.blocks(), s.clusters()
	for _, cluster := range groups {
		for _, block := range blocks {
			tooSmall := block.Size() <= machine.WarpSize || block.Size() == 2*machine.WarpSize && s.program.Specials["%ntid.x"]
			shapes = append(shapes, shape{block, cluster, len(blocks) > 1 && tooSmall || len(groups) > 1 && cluster == single})
		}
	}
	return shapes
}

func (s *search) blocks() (blocks []sem.Extent) {
	p, most := s.program, s.program.Kernel.Tuning().MaxThreads
	reads := func(axis string) bool { return p.Specials["%tid."+axis] }
	hasRoles := p.Actions.Intersects(isa.SetOf(isa.DoWgmma, isa.DoTcgen05Alloc)) // which go by %tid.x
	switch {
	case s.stated.Block != absent:
		return []sem.Extent{s.stated.Block}
	case !reads("x") && !reads("y") && !reads("z") && !p.Specials["%laneid"] && !p.Specials["%warpid"] && !slices.ContainsFunc(p.Code, synchronises):
		return []sem.Extent{single}
	case hasRoles && reads("z"): // only to number the threads
	case reads("z"):
		if p.Specials["%ntid.x"] && p.Specials["%ntid.y"] { // libraries number the threads so, whatever the block
			blocks = append(blocks, line(256), line(128))
		}
		blocks = slices.Concat(blocks, volumes, planes)
	case reads("y"):
		blocks = slices.Clone(planes)
	}
	if len(blocks) == 0 && p.Actions.Has(isa.DoMbarrierInit) {
		blocks = append(blocks, line(256), line(384))
	}
	for _, threads := range slices.Concat(commonThreads, s.barrierCounts()) {
		blocks = append(blocks, line(threads))
	}
	for _, threads := range pipelineThreads {
		if p.Actions.Has(isa.DoMbarrierInit) || p.Actions.Has(isa.DoWgmma) || p.Actions.Has(isa.DoBarrierArrive) {
			blocks = append(blocks, line(threads))
		}
	}
	if most != absent {
		blocks = s.within(most, blocks)
	}
	var distinct []sem.Extent
	for _, block := range blocks {
		if !slices.Contains(distinct, block) {
			distinct = append(distinct, block)
		}
	}
	return distinct
}

// within returns the blocks that .maxntid suggests. It bounds only the product
// of the axes, and is the true size unless the kernel adapts to any.
func (s *search) within(most sem.Extent, blocks []sem.Extent) []sem.Extent {
	full := slices.DeleteFunc(slices.Clone(blocks), func(b sem.Extent) bool { return b.Size() != most.Size() })
	if most[0] != most.Size() {
		return []sem.Extent{most}
	}
	full = append(full, most)
	if !s.program.Specials["%ntid.x"] && most.Size() < 1024 {
		return full
	}
	return append(full, slices.DeleteFunc(blocks, func(b sem.Extent) bool { return b.Size() >= most.Size() })...)
}

// barrierCounts returns the threads that the named barriers expect.
func (s *search) barrierCounts() (counts []int64) {
	for _, in := range s.program.Code {
		if in.Protocol != isa.BarrierProtocol {
			continue
		}
		for _, o := range in.View.Operands() {
			if n, ok := o.Integer(); ok && o.Want != nil && o.Want.Name == "threads" && n > 0 && n <= 1024 && n%machine.WarpSize == 0 {
				counts = append(counts, n)
			}
		}
	}
	return counts
}

func (s *search) clusters() []sem.Extent {
	p, tuning := s.program, s.program.Kernel.Tuning()
	usesPeers := func(in *machine.Instruction) bool {
		return in.Protocol == isa.ClusterBarrierProtocol || in.Action == isa.DoMapAddress || in.CTAGroup == 2
	}
	if s.stated.Cluster != absent || s.isStated && !tuning.ExplicitCluster || !slices.ContainsFunc(p.Code, usesPeers) && !tuning.ExplicitCluster {
		return []sem.Extent{s.stated.Cluster}
	}
	all := slices.Clone(clusters)
	if slices.ContainsFunc(p.Code, func(in *machine.Instruction) bool { return in.Operand("ctaMask") != nil }) {
		all = append(all, multicasts...)
	}
	return slices.DeleteFunc(all, func(c sem.Extent) bool {
		return tuning.MaxClusterRank > 0 && c.Size() > tuning.MaxClusterRank
	})
}

// clusterBounds are what the ranks that a kernel names have told of its cluster. The masks of
// a multicast reach across it, so the first size that holds them is the right one.
type clusterBounds struct {
	tooSmall []sem.Extent
	size     int64 // or 0
}

func (b *clusterBounds) learn(t *trial) {
	if f := t.fatal(); f != nil && f.Guessed&machine.GuessedCluster != 0 {
		b.tooSmall = append(b.tooSmall, t.cluster)
	} else if slices.Contains(b.tooSmall, clusters[0]) && t.cluster.Size() > clusters[0].Size() && t.misfit() != tooFewThreads {
		b.size = t.cluster.Size()
	}
}

func (b *clusterBounds) exclude(cluster sem.Extent) bool {
	return slices.Contains(b.tooSmall, cluster) || b.size > 0 && cluster.Size() > b.size
}

// synchronises reports whether an instruction ties threads to each other or to asynchronous work.
func synchronises(in *machine.Instruction) bool {
	return in.Protocol != isa.NoProtocol || in.Effects.Has(isa.Aligned)
}
