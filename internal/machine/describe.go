package machine

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
)

// Describe names the first of some lanes, as "thread 5", with its block where there are several.
func (w *Warp) Describe(lanes Lanes) string {
	return "thread " + formatPlace(place(w.Thread(lanes.First()%WarpSize), w.run.Block), w.run.Block) + w.Block.suffix()
}

// String names the warp, with its block where there are several.
func (w *Warp) String() string { return fmt.Sprintf("warp %d%s", w.Index, w.Block.suffix()) }

func (b *Block) String() string { return formatPlace(b.ID, b.Cluster.run.Grid) }

// DescribeWarpOf names a warp of another cluster of the run.
func (c *Cluster) DescribeWarpOf(cluster int64, id int) string {
	w := c.Warps[id]
	return fmt.Sprintf("warp %d of block %s", w.Index, formatPlace(c.run.blockID(cluster, w.Block.Rank), c.run.Grid))
}

func (b *Block) suffix() string {
	if run := b.Cluster.run; len(b.Cluster.Blocks) == 1 && run.clusters == 1 {
		return ""
	}
	return " of block " + b.String()
}

func formatPlace(p [3]int64, within sem.Extent) string {
	switch {
	case within[2] > 1:
		return fmt.Sprintf("(%d,%d,%d)", p[0], p[1], p[2])
	case within[1] > 1:
		return fmt.Sprintf("(%d,%d)", p[0], p[1])
	default:
		return fmt.Sprint(p[0])
	}
}

// String lists the lanes, as "lanes 0 to 15 and 20".
func (l Lanes) String() string { return l.List("lane") }

// List words a set of up to 32 numbers after a noun.
func (l Lanes) List(noun string) string {
	return phrase.Numbers(noun, slices.Collect(l.All()), strconv.Itoa)
}
