#include "textflag.h"

// STEP adds four rows of a column of a, times the element of b in X4, to a sum.
#define STEP(offset, sum) \
	MOVUPS offset(AX), X5; \
	MULPS  X4, X5;         \
	ADDPS  X5, sum

// A column of d stays in X0 to X3 while k runs. This needs only SSE, which every amd64 has.
TEXT ·addDense(SB), NOSPLIT, $0-72
	MOVQ d_base+0(FP), DI
	MOVQ d_len+8(FP), R8
	LEAQ (DI)(R8*4), R8
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), R9
	LEAQ (SI)(R9*4), R9
	MOVQ b_base+48(FP), BX

column:
	MOVUPS 0(DI), X0
	MOVUPS 16(DI), X1
	MOVUPS 32(DI), X2
	MOVUPS 48(DI), X3
	MOVQ   SI, AX

depth:
	MOVSS  (BX), X4
	SHUFPS $0, X4, X4
	STEP(0, X0)
	STEP(16, X1)
	STEP(32, X2)
	STEP(48, X3)
	ADDQ   $4, BX
	ADDQ   $64, AX
	CMPQ   AX, R9
	JB     depth

	MOVUPS X0, 0(DI)
	MOVUPS X1, 16(DI)
	MOVUPS X2, 32(DI)
	MOVUPS X3, 48(DI)
	ADDQ   $64, DI
	CMPQ   DI, R8
	JB     column
	RET
