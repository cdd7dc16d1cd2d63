package machine

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/layout"
	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
)

func init() { define(decodeTensorCopy, isa.DoTensorCopy, isa.DoTensorReduce) }

// boxAlign is what the address of a box in shared memory is a multiple of.
const boxAlign = 128

// A tensorCopy moves a box between a tensor and shared memory.
type tensorCopy struct {
	shared, tensorMap, base, coordinates *operand
	offsets, halo, mbarrier, ranks       *operand
	rank                                 int
	fourRows, im2col, wide, wide128      bool
	toPair                               bool
}

func decodeTensorCopy(in *Instruction) step {
	c := &tensorCopy{
		shared: in.operand("src"), tensorMap: in.operand("map"), base: in.operand("base"), coordinates: in.operand("coords"),
		offsets: in.operand("offsets"), halo: in.operand("halo"), mbarrier: in.operand("mbar"), ranks: in.operand("ctaMask"),
		fourRows: in.Has("tile::gather4") || in.Has("tile::scatter4"), wide128: in.Has("im2col::w::128"), toPair: in.CTAGroup == 2,
	}
	c.wide = c.halo != nil || in.Has("im2col_no_offs::w")
	c.im2col = c.wide || c.offsets != nil || in.Has("im2col_no_offs")
	if c.rank = len(c.coordinates.slots); c.fourRows {
		c.rank = 2
	}
	if in.operand("sizes") != nil {
		return nil
	}
	copyOne := c.store
	if c.mbarrier != nil {
		c.shared, copyOne = in.operand("dst"), c.load
	}
	return func(w *Warp, lanes Lanes) {
		for lane := range lanes.All() {
			copyOne(w, lane)
		}
	}
}

// boxOf works out what a lane's copy moves.
func (c *tensorCopy) boxOf(w *Warp, lane int, write bool) *box {
	b := &box{tensorMap: w.tensorMapAt(c.tensorMap, lane), warp: w, lane: lane}
	if b.hasBox && (b.Interleave != 0 || c.wide) {
		if b.tensorMap = (tensorMap{}); w.run.Guess == nil {
			w.doubt("interleaved tensors and the modes .im2col::w are not modelled")
		}
	}
	if !b.hasBox { // every box has at least one piece
		b.shared = w.extentOf(c.shared, lane, pieceBytes, boxAlign, write)
		return b
	}
	c.checkMode(b)
	number := func(o *operand, i int) uint64 {
		value, taint, ok := w.valueIfKnown(o, i, lane)
		b.taint.join(taint)
		b.hasTensor = b.hasTensor && ok
		return value
	}
	var corner, offsets layout.Point
	for i := range c.coordinates.slots {
		corner[i] = int64(int32(number(c.coordinates, i)))
	}
	for i := 0; c.offsets != nil && i < len(c.offsets.slots); i++ {
		offsets[i] = int64(uint16(number(c.offsets, i)))
	}
	if c.base != nil {
		b.Address = number(c.base, 0)
	}
	if bits := corner[0] * int64(b.Type.Bits()); b.hasTensor && !c.im2col && bits%128 != 0 {
		w.fail(w.fault(diag.MisalignedAccess, "%s starts the box at element %d of a row, but that must be a multiple of 16 bytes", w.Describe(1<<lane), corner[0]).dependsOn(b.taint))
	}
	switch b.count = b.BoxRows(); {
	case c.fourRows:
		x := corner[0]
		b.count, b.rows = 4, slices.Values([]layout.Point{{x, corner[1]}, {x, corner[2]}, {x, corner[3]}, {x, corner[4]}})
	case c.im2col:
		b.rows = b.Pixels(corner, offsets)
	default:
		b.rows = b.Tile(corner)
	}
	// A swizzle may move the pieces of the last row anywhere within its span.
	b.shared = w.extentOf(c.shared, lane, int(alignUp(uint64(b.size()), uint64(b.span()))), boxAlign, write)
	return b
}

func (c *tensorCopy) checkMode(b *box) {
	w, who := b.warp, b.warp.Describe
	switch mode := map[bool]string{false: "tiled", true: "im2col"}; {
	case b.Rank != c.rank:
		w.fail(w.fault(diag.BadDescriptor, "%s copies in %s, but the tensor map has %d", who(1<<b.lane), phrase.Counted(c.rank, "dimension"), b.Rank))
	case b.Im2col != c.im2col:
		w.fail(w.fault(diag.BadDescriptor, "%s copies in %s mode, but the tensor map is for %s mode", who(1<<b.lane), mode[c.im2col], mode[b.Im2col]))
	case c.fourRows && b.Box[1] != 1:
		w.fail(w.fault(diag.BadDescriptor, "%s copies four single rows, but the box of the tensor map has %d rows", who(1<<b.lane), b.Box[1]))
	}
}

// A delivery is a block that receives a box, with the mbarrier that learns of it.
type delivery struct {
	rank int // or -1 for the block that the address names
	*mbarrier
}

// deliveries returns false if an mbarrier is not yet initialised.
func (c *tensorCopy) deliveries(w *Warp, lane int) (all []delivery, ok bool) {
	address := c.mbarrier
	if c.toPair { // it may lie in the peer, whatever the space of the box
		inCluster, want, memory := *address, *address.want, *address.want.Memory
		memory.Space, want.Memory, inCluster.want, address = isa.SharedCluster, &memory, &want, &inCluster
	}
	e := w.mbarrierExtent(address, lane)
	if c.ranks == nil {
		b := w.mbarrierAt(e, 1<<lane)
		return []delivery{{-1, b}}, b != nil
	}
	ranks, _ := w.uniform(c.ranks, 1<<lane)
	for rank := range Lanes(ranks).All() {
		signalled := rank
		if c.toPair {
			signalled = rank&^1 | e.Block.Rank&1
		}
		b := w.mbarrierAt(w.inBlock(e, signalled, 1<<lane), 1<<lane)
		if all = append(all, delivery{rank, b}); b == nil {
			return nil, false
		}
	}
	return all, true
}

func (c *tensorCopy) load(w *Warp, lane int) {
	deliveries, ok := c.deliveries(w, lane)
	if !ok {
		w.park(1 << lane)
		return
	}
	b, bytes := c.boxOf(w, lane, true), unsized
	if b.hasBox {
		bytes = b.count * int(b.Box[0]) * b.Type.Bits() / 8 // padding does not count
	}
	for i, d := range deliveries {
		to := b.shared
		if d.rank >= 0 {
			to = w.inBlock(to, d.rank, 1<<lane)
		} else if to.Region != nil && to.Block != d.block && (!c.toPair || to.Block.Rank^d.block.Rank != 1) {
			w.fail(w.fault(MbarrierMisuse, "%s copies to block %s, but the mbarrier lies in block %s", w.Describe(1<<lane), to.Block, d.block))
		}
		if !b.hasBox {
			to.mayFill()
		}
		agent, time := w.transaction(d.mbarrier)
		if i == 0 {
			b.fetch(agent, time)
		}
		b.deliver(to)
		w.touch(b.certain(to), 1<<lane, true, agent, time)
		w.send(d.mbarrier, 1<<lane, signal{bytes: bytes, agent: agent, time: time})
	}
}

func (c *tensorCopy) store(w *Warp, lane int) {
	b := c.boxOf(w, lane, false)
	read, write := w.stream(bulkReadStream), w.stream(bulkWriteStream)
	w.touch(b.certain(b.shared), 1<<lane, false, read.agent, read.start(w.act(1<<lane)))
	if time := write.start(w.act(1 << lane)); b.hasTensor {
		w.checkCopied(b.shared, 1<<lane)
		b.send(write.agent, time)
	}
}
