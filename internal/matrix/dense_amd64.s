#include "textflag.h"

// STEP adds the column of a in Y8 and Y9, times an element of b, to a column of d.
// It does not fuse, so that every host gives the same bits.
#define STEP(element, top, bottom) \
	VBROADCASTSS element, Y10;        \
	VMULPS       Y10, Y8, Y11;        \
	VMULPS       Y10, Y9, Y12;        \
	VADDPS       Y11, top, top;       \
	VADDPS       Y12, bottom, bottom

// Four columns of d stay in Y0 to Y7 while k runs.
TEXT ·addDenseWithAVX(SB), NOSPLIT, $0-72
	MOVQ d_base+0(FP), DI
	MOVQ d_len+8(FP), R8
	LEAQ (DI)(R8*4), R8
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), CX
	LEAQ (SI)(CX*4), R9
	MOVQ b_base+48(FP), BX
	SHRQ $2, CX            // the bytes of a column of b
	LEAQ (CX)(CX*2), DX

columns:
	VMOVUPS 0(DI), Y0
	VMOVUPS 32(DI), Y1
	VMOVUPS 64(DI), Y2
	VMOVUPS 96(DI), Y3
	VMOVUPS 128(DI), Y4
	VMOVUPS 160(DI), Y5
	VMOVUPS 192(DI), Y6
	VMOVUPS 224(DI), Y7
	MOVQ    SI, AX

depth:
	VMOVUPS 0(AX), Y8
	VMOVUPS 32(AX), Y9
	STEP((BX), Y0, Y1)
	STEP((BX)(CX*1), Y2, Y3)
	STEP((BX)(CX*2), Y4, Y5)
	STEP((BX)(DX*1), Y6, Y7)
	ADDQ    $4, BX
	ADDQ    $64, AX
	CMPQ    AX, R9
	JB      depth

	VMOVUPS Y0, 0(DI)
	VMOVUPS Y1, 32(DI)
	VMOVUPS Y2, 64(DI)
	VMOVUPS Y3, 96(DI)
	VMOVUPS Y4, 128(DI)
	VMOVUPS Y5, 160(DI)
	VMOVUPS Y6, 192(DI)
	VMOVUPS Y7, 224(DI)
	ADDQ    DX, BX
	ADDQ    $256, DI
	CMPQ    DI, R8
	JB      columns
	VZEROUPPER
	RET
