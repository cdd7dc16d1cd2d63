package machine

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/eval"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
)

func init() {
	define(decodeAsyncCopy, isa.DoAsyncCopy)
	define(decodeBulkCopy, isa.DoBulkCopy, isa.DoBulkReduce)
	define(decodeAsyncStore, isa.DoStoreAsync, isa.DoReduceAsync)
	define(decodeBulkFill, isa.DoBulkFill)
	define(decodeTryCancel, isa.DoTryCancel)
	define(func(in *Instruction) step { // nothing is ever cancelled
		return func(w *Warp, lanes Lanes) {
			for i := range in.operands[0].slots {
				w.target(in.operands[0], i).fill(0, lanes, Taint{})
			}
		}
	}, isa.DoQueryCancel)
}

func decodeAsyncCopy(in *Instruction) step {
	target, source, size := in.operand("dst"), in.operand("src"), in.operand("size").constant()
	limit, ignore := in.operand("srcSize"), in.operand("ignoreSrc")
	return func(w *Warp, lanes Lanes) {
		var sizes [WarpSize]int
		var unsure Lanes
		for lane := range lanes.All() {
			sizes[lane] = size
		}
		if ignore != nil {
			unsure = w.source(ignore, 0).Unsure()
			for lane := range (lanes & w.holds(ignore)).All() {
				sizes[lane] = 0
			}
		} else if limit != nil {
			r := w.source(limit, 0)
			unsure = r.Unsure()
			for lane := range (lanes &^ unsure).All() {
				if sizes[lane] = int(uint32(r.row[lane])); sizes[lane] > size && limit.written.IsConstant() {
					w.doubt("the source size is larger than the copy") // The checker reports a constant.
				} else if sizes[lane] > size {
					w.fail(w.fault(diag.OutOfBounds, "%s gives a source size of %d for a copy of %d bytes", w.Describe(1<<lane), sizes[lane], size).dependsOn(r.Taint))
				}
			}
		}
		s, a := w.stream(copyStream), &w.worker.access
		time := s.start(w.act(lanes))

		var from [WarpSize]extent
		for rest := lanes &^ unsure; rest != 0; rest &^= a.Lanes {
			var same Lanes
			for lane := range rest.All() {
				same |= Lanes(bit(sizes[lane] == sizes[rest.First()])) << lane
			}
			if a.Lanes = same; sizes[rest.First()] == 0 {
				continue
			}
			if w.addresses(a, source, same, sizes[rest.First()], false); w.resolve(a, isa.Global, same, size) {
				for lane := range a.Lanes.All() {
					from[lane] = extent{Region: a.Region, offset: a.Offset(lane)}
				}
				a.Agent, a.Time = s.agent, time
				w.tell(a)
			}
		}

		w.addresses(a, target, lanes, size, true)
		a.Agent, a.Time = s.agent, time
		for rest := lanes; rest != 0; rest &^= a.Lanes {
			if !w.resolve(a, isa.Shared, rest, size) || a.Taint.Unsure()&a.Lanes != 0 {
				w.storeAnywhere(a, isa.Shared)
				continue
			}
			for lane := range a.Lanes.All() {
				to, n := extent{Region: a.Region, offset: a.Offset(lane), size: size}, sizes[lane]
				if unsure.Has(lane) {
					n = size
				}
				to.part(0, n).copyFrom(from[lane])
				to.part(n, size-n).zero()
			}
			w.Block.Cluster.changes++
			w.tell(a)
		}
	}
}

func (e extent) part(offset, size int) extent {
	e.offset, e.size = e.offset+uint64(offset), size
	return e
}

// isKnown reports whether there are data to compute with, though some may be unwritten.
func (e extent) isKnown() bool { return e.Region != nil && e.stateOf(e.offset, e.size)&unknown == 0 }

func (e extent) bytes() []byte { return e.Data[e.offset:][:e.size] }

func (e extent) forget() {
	if e.Region != nil && e.size > 0 {
		e.setState(e.offset, e.size, unknown)
	}
}

// mayFill stands for a copy of unknown size: nothing after its start is known to be unwritten.
func (e extent) mayFill() {
	if e.Region == nil || e.states == nil || e.filledFrom > 0 && e.filledFrom <= e.offset+1 {
		return
	}
	e.filledFrom = e.offset + 1
	for i, s := range e.states[e.offset:] {
		if s == unwritten || s&readEarly != 0 {
			e.states[e.offset+uint64(i)] = unknown
		}
	}
}

func (e extent) zero() {
	if e.Region != nil && !e.Open && e.size > 0 {
		clear(e.bytes())
		e.setState(e.offset, e.size, known)
	}
}

// copyFrom fills e with as many bytes from the start of another extent.
func (e extent) copyFrom(from extent) {
	if from.Region == nil {
		e.forget()
	} else if e.Region != nil {
		e.Region.copyFrom(e.offset, from.Region, from.offset, e.size)
	}
}

// reduceFrom combines each element of e with that of another extent.
func (e extent) reduceFrom(from extent, size int, combine func(old, b, c uint64) uint64) {
	if from.size = e.size; !e.isKnown() || !from.isKnown() {
		e.forget()
		return
	}
	for i := uint64(0); i < uint64(e.size); i += uint64(size) {
		e.store(e.offset+i, size, combine(e.load(e.offset+i, size), from.load(from.offset+i, size), 0))
	}
}

// checkCopied reports a copy to global memory of which nothing was written. Parts of a tile may be padding.
func (w *Warp) checkCopied(from extent, lanes Lanes) {
	if from.Region == nil || from.states == nil || from.size == 0 || w.run.Guess != nil && !w.run.Guess.ReportsUnwritten {
		return
	}
	for _, s := range from.states[from.offset:][:from.size] {
		if s != unwritten {
			return
		}
	}
	w.Report(w.fault(UnwrittenValue, "%s copies %s at offset %d of %s to global memory, but nothing wrote them",
		w.Describe(lanes), phrase.Counted(from.size, "byte"), from.offset, from.Name))
}

// bulkSize returns the size that a lane gives for a bulk operation.
func (w *Warp) bulkSize(o *operand, lane, multiple int) (int, Taint) {
	size, taint := w.uniform(o, 1<<lane)
	if size%uint64(multiple) != 0 {
		w.fail(w.fault(diag.MisalignedAccess, "%s gives a size of %d bytes, which is no multiple of %d", w.Describe(1<<lane), size, multiple).dependsOn(taint))
	}
	return int(min(size, 1<<31)), taint
}

// sizedExtent is [Warp.extentOf] for a size that may be guessed.
func (w *Warp) sizedExtent(o *operand, lane, size, align int, write bool, taint Taint) extent {
	a := &w.worker.access
	w.addresses(a, o, 1<<lane, size, write)
	a.Taint.add(&taint, 1<<lane)
	return w.resolveExtent(a, o.space(), lane, align)
}

func decodeBulkCopy(in *Instruction) step {
	target, source, bytes := in.operand("dst"), in.operand("src"), in.operand("size")
	mbar, ranks, byteMask := in.operand("mbar"), in.operand("ctaMask"), in.operand("byteMask")
	left, right := in.operand("left"), in.operand("right")
	move := func(to, from extent, _ uint64) { to.copyFrom(from) }
	if in.Action == isa.DoBulkReduce {
		combine, size := eval.AtomicOn(in.Match, in.Types[0], in.Space().Base()), in.Types[0].Bits()/8
		move = func(to, from extent, _ uint64) { to.reduceFrom(from, size, combine) }
	} else if byteMask != nil {
		move = func(to, from extent, mask uint64) {
			for i := range to.size {
				if mask>>(i%16)&1 != 0 {
					to.part(i, 1).copyFrom(from.part(i, 1))
				}
			}
		}
	}
	return func(w *Warp, lanes Lanes) {
		for lane := range lanes.All() {
			var barriers []*mbarrier
			if mbar != nil {
				if barriers = w.mbarriersOf(mbar, ranks, 1<<lane); barriers == nil {
					w.park(1 << lane)
					continue
				}
			}
			size, taint := w.bulkSize(bytes, lane, 16)
			var mask, before, after uint64
			if byteMask != nil {
				mask, _ = w.uniform(byteMask, 1<<lane)
			}
			if left != nil {
				before, _ = w.uniform(left, 1<<lane)
				after, _ = w.uniform(right, 1<<lane)
			}
			to := w.sizedExtent(target, lane, size, 16, true, taint)
			var from extent
			if skip := int(min(before+after, uint64(size))); skip == 0 {
				from = w.sizedExtent(source, lane, size, 16, false, taint)
			} else { // the ends may lie outside the buffer
				from = w.extentAt(isa.Global, w.source(source, 0).row[lane]+source.offset+before, w.source(source, 0).in(1<<lane), lane, size-skip, 1, false)
			}
			if mbar == nil {
				read, write := w.stream(bulkReadStream), w.stream(bulkWriteStream)
				w.checkCopied(from, 1<<lane)
				move(to, from, mask)
				w.touch(from, 1<<lane, false, read.agent, read.start(w.act(1<<lane)))
				if time := write.start(w.act(1 << lane)); byteMask == nil {
					w.touch(to, 1<<lane, true, write.agent, time)
				}
			}
			for _, b := range barriers {
				to := to
				if ranks != nil {
					to = w.inBlock(to, b.block.Rank, 1<<lane)
				}
				agent, time := w.transaction(b)
				if from.size != size {
					to.zero()
				}
				move(to.part(int(min(before, uint64(size))), from.size), from, mask)
				w.touch(from, 1<<lane, false, agent, time)
				w.touch(to, 1<<lane, true, agent, time)
				b.guessed |= taint.Guessed
				w.send(b, 1<<lane, signal{bytes: size, agent: agent, time: time})
			}
		}
	}
}

func decodeAsyncStore(in *Instruction) step {
	mbar := in.operand("mbar")
	if mbar == nil && in.Action == isa.DoStoreAsync {
		return decodeStore(in)
	} else if mbar == nil {
		return decodeAtomic(in)
	}
	u := updateOf(in)
	return func(w *Warp, lanes Lanes) {
		for lane := range lanes.All() {
			barriers := w.mbarriersOf(mbar, nil, 1<<lane)
			if barriers == nil {
				w.park(1 << lane)
				continue
			}
			agent, time := w.transaction(barriers[0])
			a := &w.worker.access
			if w.addresses(a, u.address, 1<<lane, u.bytes(), true); !w.resolve(a, u.space, 1<<lane, a.Bytes) {
				w.storeAnywhere(a, u.space)
			} else if a.Region == nil || a.Region.Block != barriers[0].block {
				w.fail(w.fault(diag.WrongAddressSpace, "%s gives an address that is not in the same block's shared memory as the mbarrier", w.Describe(1<<lane)))
			} else {
				if in.Action == isa.DoStoreAsync {
					w.store(a, u.data, u.size)
				} else {
					w.update(a, u)
				}
				a.Agent, a.Time = agent, time
				w.tell(a)
			}
			w.send(barriers[0], 1<<lane, signal{bytes: u.bytes(), agent: agent, time: time})
		}
	}
}

func decodeBulkFill(in *Instruction) step {
	return func(w *Warp, lanes Lanes) {
		for lane := range lanes.All() {
			size, taint := w.bulkSize(in.operand("size"), lane, 8)
			e := w.sizedExtent(in.operand("a"), lane, size, 8, true, taint)
			e.zero()
			w.touch(e, 1<<lane, true, w.order.agent, w.order.time)
		}
	}
}

// decodeTryCancel makes every request fail, as a GPU may: each cluster then does its own work.
func decodeTryCancel(in *Instruction) step {
	toAll := in.Has("multicast::cluster::all")
	return func(w *Warp, lanes Lanes) {
		for lane := range lanes.All() {
			mbar, answer := w.mbarrierExtent(in.operand("mbar"), lane), w.extentOf(in.operand("answer"), lane, 16, 16, true)
			var barriers []*mbarrier
			for _, block := range w.Block.Cluster.Blocks {
				if toAll || block == w.Block {
					barriers = append(barriers, w.mbarrierAt(w.inBlock(mbar, block.Rank, 1<<lane), 1<<lane))
				}
			}
			if slices.Contains(barriers, nil) {
				w.park(1 << lane)
				continue
			}
			for _, b := range barriers {
				agent, time := w.transaction(b)
				to := w.inBlock(answer, b.block.Rank, 1<<lane)
				to.zero()
				w.touch(to, 1<<lane, true, agent, time)
				w.send(b, 1<<lane, signal{bytes: to.size, agent: agent, time: time})
			}
		}
	}
}
