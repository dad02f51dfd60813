// What the AVX2 kernels share. Where a register holds a row of a window, each lane holds one half.

#include "go_asm.h"
#include "textflag.h"

// SPLAT sets every double word of a register, and WORDS every word. Both use AX.
#define SPLAT(value, x, y) MOVL $(value), AX; VMOVD AX, x; VPBROADCASTD x, y
#define WORDS(value, x, y) SPLAT(((value)&0xffff)*0x10001, x, y)

// HALVES loads the 8 bytes at SI to the low lane, and those at SI+BX to the high lane.
#define HALVES(y, spare) VPBROADCASTQ (SI), y; VPBROADCASTQ (SI)(BX*1), spare; VPBLENDD $0xf0, spare, y, y

// PUT_ROW stores the 16 words of a register as bytes at DI.
#define PUT_ROW(x, y) VPACKUSWB y, y, y; VPERMQ $0x08, y, y; VMOVDQU x, (DI)

// SUM adds the double words of Y0 into AX.
#define SUM \
	VEXTRACTI128 $1, Y0, X1;    \
	VPADDD       X1, X0, X0;    \
	VPSHUFD      $0x4e, X0, X1; \
	VPADDD       X1, X0, X0;    \
	VPSHUFD      $0xb1, X0, X1; \
	VPADDD       X1, X0, X0;    \
	VMOVD        X0, AX
