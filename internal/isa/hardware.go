package isa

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
}

var multiprocessors = map[int]Multiprocessor{
	75: {32, 16, 64 << 10}, 80: {64, 32, 164 << 10}, 86: {48, 16, 100 << 10}, 87: {48, 16, 164 << 10},
	88: {48, 16, 100 << 10}, 89: {48, 24, 100 << 10}, 90: {64, 32, 228 << 10}, 100: {64, 32, 228 << 10},
	103: {64, 32, 228 << 10}, 110: {48, 24, 228 << 10}, 120: {48, 24, 100 << 10}, 121: {48, 24, 100 << 10},
}

// Multiprocessor returns the SM of t's chip, if that is known.
func (t Target) Multiprocessor() (Multiprocessor, bool) {
	sm, known := multiprocessors[t.chip()]
	return sm, known
}

// MaxStaticShared returns how many bytes of .shared variables a kernel can have, if that is known.
func (t Target) MaxStaticShared() (bytes int64, known bool) {
	const portable, reservedForBlock = 48 << 10, 1 << 10
	if t.Suffix() != "a" {
		return portable, t != 0
	}
	sm, known := t.Multiprocessor()
	return sm.SharedBytes - reservedForBlock, known
}

// RegistersForWarps returns how many registers a thread can have if so many warps share an SM.
// Its 65,536 registers lie in four parts, and a warp takes a multiple of 256 from one of them.
func RegistersForWarps(warps int64) int64 {
	const perPart, unit = 16384, 256
	return min(MaxThreadRegisters, perPart/((max(warps, 1)+3)/4)/unit*unit/32)
}
