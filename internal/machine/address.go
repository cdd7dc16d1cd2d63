package machine

import "github.com/ptx-lsp/ptx-lsp/internal/isa"

func init() {
	define(converter(toGeneric), isa.DoToGeneric)
	define(converter(fromGeneric), isa.DoFromGeneric)
	define(converter(testSpace), isa.DoTestSpace)
	define(converter(mapAddress), isa.DoMapAddress)
	define(converter(getRank), isa.DoGetRank)
}

// converter decodes an instruction that computes with an address, and perhaps with a rank.
func converter(convert func(w *Warp, space isa.Space, address, rank uint64) uint64) decoder {
	return func(in *Instruction) step {
		d, a, rank, space := in.operands[0], in.operands[1], in.operands[len(in.operands)-1], in.Space()
		mask := ^uint64(0)
		if name := a.written.Name(); name.Type != isa.NoType && !name.IsDeclared() || name.IsDeclared() && name.Symbol.Space() == ".reg" {
			mask = lowBits(name.Type.Bits())
		}
		// The name of a variable stands for its address in its own space.
		named := a.written.Name().IsDeclared() && a.written.Name().Symbol.Space() == ".shared" && space == isa.Generic
		return func(w *Warp, lanes Lanes) {
			result, addresses, ranks := &w.worker.results[0], w.source(a, 0), w.source(rank, 0)
			result.Taint = addresses.in(lanes)
			result.add(&ranks.Taint, lanes)
			for lane := range lanes.All() {
				address := addresses.row[lane] & mask
				if named {
					address += w.run.window
				}
				result.row[lane] = convert(w, space, address, ranks.row[lane]&lowBits(32))
			}
			w.target(d, 0).assign(result, lanes)
		}
	}
}

func toGeneric(w *Warp, space isa.Space, address, _ uint64) uint64 {
	switch {
	case space == isa.Global:
		return address
	case space == isa.Shared && uint32(address)>>rankShift == 0:
		address += w.Block.sharedBase()
	}
	// The address may lie a little before its space, until an offset is added.
	return w.run.window + uint64(int32(address))
}

func fromGeneric(w *Warp, space isa.Space, address, _ uint64) uint64 {
	if space == isa.Global {
		return address
	}
	return address - w.run.window
}

func testSpace(w *Warp, space isa.Space, address, _ uint64) uint64 {
	near := address - w.run.window
	switch {
	case near >= windowSize:
		return bit(space == isa.Global && address != 0)
	case space == isa.Shared:
		return bit(near>>rankShift == uint64(w.Block.Rank))
	case space == isa.Global: // the parameters of a kernel lie within the global window
		return bit(spaceOf(near) == isa.Param)
	default:
		return bit(spaceOf(near) == space.Base())
	}
}

const rankBits = (isa.MaxClusterBlocks - 1) << rankShift

// mapAddress accepts any rank, since kernels map addresses that they then do not use.
func mapAddress(_ *Warp, _ isa.Space, address, rank uint64) uint64 {
	return address&^rankBits | min(rank, isa.MaxClusterBlocks-1)<<rankShift
}

func getRank(_ *Warp, _ isa.Space, address, _ uint64) uint64 { return address & rankBits >> rankShift }
