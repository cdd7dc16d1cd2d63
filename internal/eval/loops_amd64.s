//go:build !purego

#include "textflag.h"

// Each loop is unrolled over the 256 bytes of a row. DI is the result, and AX, BX and CX are the sources.
// A step reads its lanes before it writes them, so the result may be a source.

// ROW loads an element of a slice. If there is none it loads nil, whose use panics as the loop in Go would.
#define ROW(base, length, i, to) \
	XORL    to, to    \
	CMPQ    length, $i \
	JLE     2(PC)      \
	MOVQ    (8*i)(base), to

#define ROWS \
	MOVQ out_base+0(FP), SI \
	MOVQ out_len+8(FP), DX  \
	ROW(SI, DX, 0, DI)      \
	MOVQ in_base+24(FP), SI \
	MOVQ in_len+32(FP), DX  \
	ROW(SI, DX, 0, AX)      \
	ROW(SI, DX, 1, BX)      \
	ROW(SI, DX, 2, CX)

// COMPARISON loads the rows of a comparison, its mask into Y13 and its opposite into Y14.
#define COMPARISON \
	MOVQ d+0(FP), DI               \
	MOVQ a+8(FP), AX               \
	MOVQ b+16(FP), BX              \
	VPBROADCASTQ mask+24(FP), Y13  \
	VPBROADCASTQ opposite+40(FP), Y14

#define DONE VZEROUPPER; RET

// FOURS and EIGHTS run a step that handles as many lanes.
#define EIGHTS(step) step(0); step(64); step(128); step(192); DONE
#define FOURS(step) step(0); step(32); step(64); step(96); step(128); step(160); step(192); step(224); DONE

// CONSTANT fills the lanes of Y15.
#define CONSTANT(value) MOVQ value, DX; VMOVQ DX, X15; VPBROADCASTQ X15, Y15

#define BINARY(op, at) VMOVDQU at(AX), Y0; op at(BX), Y0, Y0
#define STORE(at) VMOVDQU Y0, at(DI)

#define ADD(at) BINARY(VPADDQ, at); STORE(at)
TEXT ·addAVX2(SB), NOSPLIT, $0-48
	ROWS; FOURS(ADD)

#define SUBTRACT(at) BINARY(VPSUBQ, at); STORE(at)
TEXT ·subtractAVX2(SB), NOSPLIT, $0-48
	ROWS; FOURS(SUBTRACT)

#define AND(at) BINARY(VPAND, at); STORE(at)
TEXT ·andAVX2(SB), NOSPLIT, $0-48
	ROWS; FOURS(AND)

#define OR(at) BINARY(VPOR, at); STORE(at)
TEXT ·orAVX2(SB), NOSPLIT, $0-48
	ROWS; FOURS(OR)

#define XOR(at) BINARY(VPXOR, at); STORE(at)
TEXT ·xorAVX2(SB), NOSPLIT, $0-48
	ROWS; FOURS(XOR)

#define SHIFT_LEFT(at) VPAND at(BX), Y15, Y1; VMOVDQU at(AX), Y0; VPSLLVQ Y1, Y0, Y0; STORE(at)
TEXT ·shiftLeftAVX2(SB), NOSPLIT, $0-48
	ROWS; CONSTANT($0xFFFFFFFF); FOURS(SHIFT_LEFT)

#define CHOOSE(at) VMOVDQU at(CX), Y1; VPSLLQ $63, Y1, Y1; VMOVDQU at(BX), Y0; VBLENDVPD Y1, at(AX), Y0, Y0; STORE(at)
TEXT ·chooseAVX2(SB), NOSPLIT, $0-48
	ROWS; FOURS(CHOOSE)

#define MASK(at) VPAND at(AX), Y15, Y0; STORE(at)
TEXT ·lowBitAVX2(SB), NOSPLIT, $0-48
	ROWS; CONSTANT($1); FOURS(MASK)

TEXT ·extendUnsignedAVX2(SB), NOSPLIT, $0-48
	ROWS; CONSTANT($0xFFFFFFFF); FOURS(MASK)

#define EXTEND_SIGNED(at) VPMULDQ at(AX), Y15, Y0; STORE(at)
TEXT ·extendSignedAVX2(SB), NOSPLIT, $0-48
	ROWS; CONSTANT($1); FOURS(EXTEND_SIGNED)

#define MULTIPLY_SIGNED(at) BINARY(VPMULDQ, at); STORE(at)
TEXT ·multiplySignedAVX2(SB), NOSPLIT, $0-48
	ROWS; FOURS(MULTIPLY_SIGNED)

#define MULTIPLY_UNSIGNED(at) BINARY(VPMULUDQ, at); STORE(at)
TEXT ·multiplyUnsignedAVX2(SB), NOSPLIT, $0-48
	ROWS; FOURS(MULTIPLY_UNSIGNED)

#define MULTIPLY_ADD_SIGNED(at) BINARY(VPMULDQ, at); VPADDQ at(CX), Y0, Y0; STORE(at)
TEXT ·multiplyAddSignedAVX2(SB), NOSPLIT, $0-48
	ROWS; FOURS(MULTIPLY_ADD_SIGNED)

#define MULTIPLY_ADD_UNSIGNED(at) BINARY(VPMULUDQ, at); VPADDQ at(CX), Y0, Y0; STORE(at)
TEXT ·multiplyAddUnsignedAVX2(SB), NOSPLIT, $0-48
	ROWS; FOURS(MULTIPLY_ADD_UNSIGNED)

#define SHIFT_RIGHT_SIGNED(at) BINARY(VPSRAVD, at); STORE(at)
TEXT ·shiftRightSignedAVX2(SB), NOSPLIT, $0-48
	ROWS; FOURS(SHIFT_RIGHT_SIGNED)

#define SHIFT_RIGHT_UNSIGNED(at) BINARY(VPSRLVD, at); STORE(at)
TEXT ·shiftRightUnsignedAVX2(SB), NOSPLIT, $0-48
	ROWS; FOURS(SHIFT_RIGHT_UNSIGNED)

// The processor passes on the first NaN of a, b and c, as the plain definition does.
#define ADD_DOUBLES(at) BINARY(VADDPD, at); STORE(at)
TEXT ·addDoublesAVX2(SB), NOSPLIT, $0-48
	ROWS; FOURS(ADD_DOUBLES)

#define SUBTRACT_DOUBLES(at) BINARY(VSUBPD, at); STORE(at)
TEXT ·subtractDoublesAVX2(SB), NOSPLIT, $0-48
	ROWS; FOURS(SUBTRACT_DOUBLES)

#define MULTIPLY_DOUBLES(at) BINARY(VMULPD, at); STORE(at)
TEXT ·multiplyDoublesAVX2(SB), NOSPLIT, $0-48
	ROWS; FOURS(MULTIPLY_DOUBLES)

#define FMA_DOUBLES(at) VMOVUPD at(AX), Y1; VMOVUPD at(CX), Y0; VFMADD231PD at(BX), Y1, Y0; STORE(at)
TEXT ·fmaDoublesAVX2(SB), NOSPLIT, $0-48
	ROWS; FOURS(FMA_DOUBLES)

// WORDS gathers the low halves of eight lanes, in an order that STORE_WORDS undoes. Y14 must be zero.
#define WORDS(at, row, to) VMOVUPS at(row), to; VSHUFPS $0x88, (at+32)(row), to, to
#define STORE_WORDS(at) VUNPCKLPS Y14, Y0, Y1; VUNPCKHPS Y14, Y0, Y0; VMOVUPS Y1, at(DI); VMOVUPS Y0, (at+32)(DI)

// CANONICAL replaces each NaN in Y0 by the one that SINGLES put in Y15.
#define SINGLES ROWS; VPXOR Y14, Y14, Y14; CONSTANT($0x7FFFFFFF7FFFFFFF)
#define CANONICAL VCMPPS $3, Y0, Y0, Y1; VBLENDVPS Y1, Y15, Y0, Y0
#define ARITHMETIC(op, at) WORDS(at, AX, Y0); WORDS(at, BX, Y1); op Y1, Y0, Y0; CANONICAL; STORE_WORDS(at)

#define ADD_SINGLES(at) ARITHMETIC(VADDPS, at)
TEXT ·addSinglesAVX2(SB), NOSPLIT, $0-48
	SINGLES; EIGHTS(ADD_SINGLES)

#define SUBTRACT_SINGLES(at) ARITHMETIC(VSUBPS, at)
TEXT ·subtractSinglesAVX2(SB), NOSPLIT, $0-48
	SINGLES; EIGHTS(SUBTRACT_SINGLES)

#define MULTIPLY_SINGLES(at) ARITHMETIC(VMULPS, at)
TEXT ·multiplySinglesAVX2(SB), NOSPLIT, $0-48
	SINGLES; EIGHTS(MULTIPLY_SINGLES)

#define FMA_SINGLES(at) WORDS(at, AX, Y1); WORDS(at, BX, Y2); WORDS(at, CX, Y0); VFMADD231PS Y2, Y1, Y0; CANONICAL; STORE_WORDS(at)
TEXT ·fmaSinglesAVX2(SB), NOSPLIT, $0-48
	SINGLES; EIGHTS(FMA_SINGLES)

#define TO_HALVES(at) WORDS(at, AX, Y0); CANONICAL; VCVTPS2PH $0, Y0, X0; VPMOVZXWD X0, Y0; STORE_WORDS(at)
TEXT ·toHalvesAVX2(SB), NOSPLIT, $0-48
	SINGLES; EIGHTS(TO_HALVES)

#define FROM_HALVES(at) \
	WORDS(at, AX, Y0)          \
	VPBLENDW $0xAA, Y14, Y0, Y0 \
	VEXTRACTI128 $1, Y0, X1    \
	VPACKUSDW X1, X0, X0       \
	VCVTPH2PS X0, Y0           \
	CANONICAL                  \
	STORE_WORDS(at)
TEXT ·fromHalvesAVX2(SB), NOSPLIT, $0-48
	SINGLES; EIGHTS(FROM_HALVES)

#define MASKED(at) VPAND at(AX), Y13, Y0; VPAND at(BX), Y13, Y1
#define VERDICT(at) VPSRLQ $63, Y0, Y0; VPXOR Y14, Y0, Y0; STORE(at)

#define EQUAL(at) MASKED(at); VPCMPEQQ Y1, Y0, Y0; VERDICT(at)
TEXT ·equalAVX2(SB), NOSPLIT, $0-48
	COMPARISON; FOURS(EQUAL)

// The processor compares with a sign, so the top bit is flipped too.
#define LESS(at) MASKED(at); VPXOR Y15, Y0, Y0; VPXOR Y15, Y1, Y1; VPCMPGTQ Y0, Y1, Y0; VERDICT(at)
TEXT ·lessAVX2(SB), NOSPLIT, $0-48
	MOVQ flip+32(FP), CX
	BTCQ $63, CX
	COMPARISON; CONSTANT(CX); FOURS(LESS)

// Doubling drops the sign, and subtracting one makes zero the largest.
#define SMALLEST(at) WORDS(at, AX, Y1); VPADDD Y1, Y1, Y1; VPADDD Y14, Y1, Y1; VPMINUD Y1, Y0, Y0
TEXT ·hasSubnormalAVX2(SB), NOSPLIT, $0-9
	MOVQ     singles+0(FP), AX
	VPCMPEQD Y14, Y14, Y14
	CONSTANT($0x00FFFFFF00FFFFFF)
	VMOVDQU  Y15, Y0
	SMALLEST(0); SMALLEST(64); SMALLEST(128); SMALLEST(192)
	VPXOR    Y15, Y0, Y0
	VPTEST   Y0, Y0
	SETNE    ret+8(FP)
	VZEROUPPER
	RET

// Y12 holds the first address, and Y11 the next four that are expected. Y9 gathers the spread, and Y8 what is unexpected.
#define DISPLACE(at) \
	VPADDQ at(AX), Y14, Y0; VPAND Y13, Y0, Y0; STORE(at) \
	VPXOR Y0, Y12, Y1; VPOR Y1, Y9, Y9                   \
	VPXOR Y0, Y11, Y1; VPOR Y1, Y8, Y8; VPADDQ Y10, Y11, Y11
TEXT ·displaceAVX2(SB), NOSPLIT, $0-49
	MOVQ to+0(FP), DI; MOVQ from+8(FP), AX
	VPBROADCASTQ offset+16(FP), Y14; VPBROADCASTQ mask+24(FP), Y13; VPBROADCASTQ stride+32(FP), Y10
	VPBROADCASTQ (AX), Y12; VPADDQ Y14, Y12, Y12; VPAND Y13, Y12, Y12
	VPXOR Y9, Y9, Y9; VPXOR Y8, Y8, Y8
	VPBLENDD $0xCC, Y10, Y9, Y11; VPADDQ Y10, Y10, Y10 // the stride in lanes 1 and 3
	VPBLENDD $0xF0, Y10, Y9, Y1; VPADDQ Y10, Y10, Y10  // twice that in lanes 2 and 3
	VPADDQ Y1, Y11, Y11; VPADDQ Y12, Y11, Y11
	DISPLACE(0); DISPLACE(32); DISPLACE(64); DISPLACE(96); DISPLACE(128); DISPLACE(160); DISPLACE(192); DISPLACE(224)
	VEXTRACTI128 $1, Y9, X1; VPOR X1, X9, X9; VPSRLDQ $8, X9, X1; VPOR X1, X9, X9; VMOVQ X9, spread+40(FP)
	VPTEST Y8, Y8; SETEQ even+48(FP)
	DONE

#define WIDEN(at) VPMOVZXDQ (at/2)(AX), Y0; STORE(at)
TEXT ·widenAVX2(SB), NOSPLIT, $0-16
	MOVQ to+0(FP), DI; MOVQ from+8(FP), AX; FOURS(WIDEN)

#define NARROW(at) \
	VMOVDQU at(AX), Y0; VSHUFPS $0x88, (at+32)(AX), Y0, Y0; VPERMQ $0xD8, Y0, Y0 \
	VPCMPEQD (at/2)(DI), Y0, Y1; VMOVDQU Y0, (at/2)(DI)                          \
	VMOVMSKPS Y1, DX; SHLL $(at/8), DX; ORL DX, CX
TEXT ·narrowAVX2(SB), NOSPLIT, $0-20
	MOVQ to+0(FP), DI; MOVQ from+8(FP), AX; XORL CX, CX
	NARROW(0); NARROW(64); NARROW(128); NARROW(192)
	MOVL CX, same+16(FP); DONE

#define LOW_BITS(at) VMOVDQU at(AX), Y0; VPSLLQ $63, Y0, Y0; VMOVMSKPD Y0, DX; SHLL $(at/8), DX; ORL DX, CX
TEXT ·lowBitsAVX2(SB), NOSPLIT, $0-12
	MOVQ r+0(FP), AX; XORL CX, CX
	LOW_BITS(0); LOW_BITS(32); LOW_BITS(64); LOW_BITS(96); LOW_BITS(128); LOW_BITS(160); LOW_BITS(192); LOW_BITS(224)
	MOVL CX, bits+8(FP); DONE
