package isa

import "math"

// WarpSize is the number of lanes in a warp.
const WarpSize = 32

// The limits of every GPU since sm_50.
const (
	MaxBlockThreads    = 1024
	MaxBlockDepth      = 64 // threads in z
	MaxClusterBlocks   = 16 // with the attribute for non-portable sizes; 8 without
	MaxThreadRegisters = 255
	MaxLocalBytes      = 512 << 10 // for each thread
	MaxConstantBytes   = 64 << 10  // in a module
	MaxTextures        = 256       // in a kernel
	MaxSurfaces        = 32
	MaxSamplers        = 32
)

// Multiprocessor is what one SM holds at a time.
type Multiprocessor struct {
	Warps, Blocks int64
	SharedBytes   int64

	// A block takes the shared bytes that it asks for and these, rounded up to a multiple of the unit.
	reservedBytes, sharedUnit int64
}

func sinceAmpere(warps, blocks, sharedKiB int64) Multiprocessor {
	return Multiprocessor{warps, blocks, sharedKiB << 10, 1024, 128}
}

var multiprocessors = map[int]Multiprocessor{
	75: {32, 16, 64 << 10, 0, 256},
	80: sinceAmpere(64, 32, 164), 86: sinceAmpere(48, 16, 100), 87: sinceAmpere(48, 16, 164), 88: sinceAmpere(48, 16, 100),
	89: sinceAmpere(48, 24, 100), 90: sinceAmpere(64, 32, 228), 100: sinceAmpere(64, 32, 228), 103: sinceAmpere(64, 32, 228),
	110: sinceAmpere(48, 24, 228), 120: sinceAmpere(48, 24, 100), 121: sinceAmpere(48, 24, 100),
}

// BlocksForShared returns how many blocks with so many shared bytes the SM has memory for.
func (sm Multiprocessor) BlocksForShared(bytes int64) int64 {
	taken := roundUp(min(bytes, sm.SharedBytes+1)+sm.reservedBytes, sm.sharedUnit)
	if taken == 0 {
		return math.MaxInt64
	}
	return sm.SharedBytes / taken
}

func roundUp(n, unit int64) int64 { return (n + unit - 1) / unit * unit }

// Multiprocessor returns the SM of t's chip, if that is known.
func (t Target) Multiprocessor() (Multiprocessor, bool) {
	sm, known := multiprocessors[t.chip()]
	return sm, known
}

// AllocatedShared returns the shared bytes that a block gets if it asks for so many, without those that are reserved.
func (t Target) AllocatedShared(bytes int64) int64 {
	if 30 <= t.Number() && t.Number() < 80 {
		return roundUp(bytes, 256)
	}
	return roundUp(bytes, 128)
}

// MaxStaticShared returns how many bytes of .shared variables a kernel can have, if that is known.
func (t Target) MaxStaticShared() (bytes int64, known bool) {
	const portable = 48 << 10
	if t.Suffix() != "a" {
		return portable, t != 0
	}
	return t.MaxShared()
}

// MaxShared returns how many bytes of shared memory a block can have on t's chip, if that is known.
func (t Target) MaxShared() (bytes int64, known bool) {
	sm, known := t.Multiprocessor()
	return sm.SharedBytes - sm.reservedBytes, known
}

// The 65,536 registers of an SM lie in four parts, and a warp takes a multiple of 256 from one of them.
const registerParts, registersPerPart, registerUnit = 4, 16384, 256

// RegistersForWarps returns how many registers a thread can have if so many warps share an SM.
func RegistersForWarps(warps int64) int64 {
	perWarp := registersPerPart / (roundUp(max(warps, 1), registerParts) / registerParts)
	return min(MaxThreadRegisters, perWarp/registerUnit*registerUnit/WarpSize)
}

// WarpsForRegisters returns how many warps an SM has registers for, if each thread takes so many, at least one.
func WarpsForRegisters(registers int64) int64 {
	if registers > MaxThreadRegisters {
		return 0
	}
	return registersPerPart / roundUp(registers*WarpSize, registerUnit) * registerParts
}
