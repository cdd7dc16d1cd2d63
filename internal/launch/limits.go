package launch

import (
	"cmp"
	"fmt"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
)

// The limits that every target since sm_30 has.
var (
	largestGrid  = sem.Extent{1<<31 - 1, 65535, 65535}
	largestBlock = sem.Extent{1024, 1024, 64}
)

const (
	maxThreads = 1024
	// MaxShared is the most shared memory that a block has on any GPU.
	MaxShared = 227 << 10
	// maxCluster needs the attribute for non-portable sizes; any GPU with clusters has 8.
	maxCluster        = 16
	firstWithClusters = 90
)

// Complete fills in the block and cluster that the kernel requires, and returns a
// [*Mistake] for a launch that the driver would refuse. What is still left out is no mistake.
func (r *Request) Complete(module *sem.Module, kernel sem.Function, staticShared int64) error {
	tuning := kernel.Tuning()
	r.Block, r.Cluster = cmp.Or(r.Block, tuning.RequiredThreads), cmp.Or(r.Cluster, tuning.RequiredCluster)
	return cmp.Or(
		checkAxes("grid", r.Grid, largestGrid),
		r.checkBlock(tuning),
		r.checkCluster(module, tuning),
		r.checkShared(module.Platform.Target, staticShared),
	)
}

func checkAxes(flag string, e, largest sem.Extent) error {
	for axis, length := range e {
		if length > largest[axis] {
			return blame(flag, "--%s %s is too large: a %[1]s reaches at most %[3]d in %c", flag, FormatExtent(e), largest[axis], 'x'+axis)
		}
	}
	return nil
}

func (r *Request) checkBlock(tuning sem.Tuning) error {
	block, threads := FormatExtent(r.Block), r.Block.Size()
	switch {
	case threads > maxThreads:
		return blame("block", "--block %s is too large: a block has at most %d threads", block, maxThreads)
	case tuning.RequiredThreads != absent && r.Block != tuning.RequiredThreads:
		return blame("block", "--block %s differs from the kernel's .reqntid %s", block, FormatExtent(tuning.RequiredThreads))
	case tuning.MaxThreads != absent && threads > tuning.MaxThreads.Size():
		return blame("block", "--block %s is too large: the kernel's .maxntid allows %d threads", block, tuning.MaxThreads.Size())
	}
	return checkAxes("block", r.Block, largestBlock)
}

func (r *Request) checkCluster(module *sem.Module, tuning sem.Tuning) error {
	cluster, blocks, target := FormatExtent(r.Cluster), r.Cluster.Size(), module.Platform.Target
	switch {
	case r.Cluster == absent:
		return nil
	case blocks > 1 && target != 0 && target.Number() < firstWithClusters:
		return blame("cluster", "--cluster needs sm_%d or later, and the file is for %s", firstWithClusters, target)
	case blocks > maxCluster:
		return blame("cluster", "--cluster %s is too large: a cluster has at most %d blocks", cluster, maxCluster)
	case tuning.RequiredCluster != absent && r.Cluster != tuning.RequiredCluster:
		return blame("cluster", "--cluster %s differs from the kernel's .reqnctapercluster %s", cluster, FormatExtent(tuning.RequiredCluster))
	case tuning.MaxClusterRank != 0 && blocks > tuning.MaxClusterRank:
		return blame("cluster", "--cluster %s is too large: the kernel's .maxclusterrank allows %d blocks", cluster, tuning.MaxClusterRank)
	}
	for axis, length := range r.Grid {
		if r.Cluster[axis] > 0 && length%r.Cluster[axis] != 0 {
			return blame("grid", "--grid %s counts blocks, and is no whole number of clusters of %s", FormatExtent(r.Grid), cluster)
		}
	}
	return nil
}

func (r *Request) checkShared(target isa.Target, static int64) error {
	most, known := target.MaxShared()
	where := "on " + target.String()
	if !known { // An old target is mostly compiled for a newer GPU when it is loaded.
		most, where = MaxShared, "on any GPU"
	}
	switch {
	case r.Shared == 0 || r.Shared <= most-static:
		return nil
	case static > 0:
		where += fmt.Sprintf(", and the kernel declares %d of them", static)
	}
	return blame("shared", "--shared %d is too large: a block has at most %d bytes %s", r.Shared, most, where)
}
