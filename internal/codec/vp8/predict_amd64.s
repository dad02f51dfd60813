// The AVX2 twins of the kernels in interpolate.go, intra.go and subblock.go.

#include "kernels_amd64.h"

// The taps go in pairs whose products fit a word: 0 with 5, 1 with 2, and 3 with 4.
#define TAPS \
	VPBROADCASTB (R8), Y15;     \
	VPBROADCASTB 5(R8), Y14;    \
	VPUNPCKLBW   Y14, Y15, Y15; \
	VPBROADCASTW 1(R8), Y14;    \
	VPBROADCASTW 3(R8), Y13;    \
	WORDS(256, X12, Y12)

// BLEND weighs such pairs of pixels in Y0, Y1 and Y2, and stores the row. A sum that saturates is over 255 anyway.
#define BLEND \
	VPMADDUBSW Y15, Y0, Y0; \
	VPMADDUBSW Y14, Y1, Y1; \
	VPMADDUBSW Y13, Y2, Y2; \
	VPADDW     Y1, Y0, Y0;  \
	VPADDSW    Y2, Y0, Y0;  \
	VPMULHRSW  Y12, Y0, Y0; \
	PUT_ROW(X0, Y0);        \
	ADDQ       $16, DI

DATA pairs<>+0(SB)/8, $0x0803070206010500
DATA pairs<>+8(SB)/8, $0x0c070b060a050904
DATA pairs<>+16(SB)/8, $0x0504040303020201
DATA pairs<>+24(SB)/8, $0x0908080707060605
DATA pairs<>+32(SB)/8, $0x0706060505040403
DATA pairs<>+40(SB)/8, $0x0b0a0a0909080807
GLOBL pairs<>(SB), RODATA|NOPTR, $48

// func blendAcrossAVX2(dst *byte, n int, at *byte, half, stride int, t *taps)
TEXT ·blendAcrossAVX2(SB), NOSPLIT, $0-48
	MOVQ           dst+0(FP), DI
	MOVQ           n+8(FP), CX
	MOVQ           at+16(FP), SI
	MOVQ           half+24(FP), BX
	MOVQ           stride+32(FP), DX
	MOVQ           t+40(FP), R8
	TAPS
	VBROADCASTI128 pairs<>+0(SB), Y9
	VBROADCASTI128 pairs<>+16(SB), Y10
	VBROADCASTI128 pairs<>+32(SB), Y11

row:
	VMOVDQU     -2(SI), X2
	VINSERTI128 $1, -2(SI)(BX*1), Y2, Y2
	ADDQ        DX, SI
	VPSHUFB     Y9, Y2, Y0
	VPSHUFB     Y10, Y2, Y1
	VPSHUFB     Y11, Y2, Y2
	BLEND
	SUBQ        $16, CX
	JNZ         row
	VZEROUPPER
	RET

#define NEXT_ROW(y) HALVES(y, Y0); ADDQ DX, SI

// func blendDownAVX2(dst *byte, n int, at *byte, half, stride int, t *taps)
TEXT ·blendDownAVX2(SB), NOSPLIT, $0-48
	MOVQ dst+0(FP), DI
	MOVQ n+8(FP), CX
	MOVQ at+16(FP), SI
	MOVQ half+24(FP), BX
	MOVQ stride+32(FP), DX
	MOVQ t+40(FP), R8
	TAPS
	SUBQ DX, SI
	SUBQ DX, SI
	NEXT_ROW(Y3)
	NEXT_ROW(Y4)
	NEXT_ROW(Y5)
	NEXT_ROW(Y6)
	NEXT_ROW(Y7)

row:
	NEXT_ROW(Y8)
	VPUNPCKLBW Y8, Y3, Y0
	VPUNPCKLBW Y5, Y4, Y1
	VPUNPCKLBW Y7, Y6, Y2
	BLEND
	VMOVDQA    Y4, Y3
	VMOVDQA    Y5, Y4
	VMOVDQA    Y6, Y5
	VMOVDQA    Y7, Y6
	VMOVDQA    Y8, Y7
	SUBQ       $16, CX
	JNZ        row
	VZEROUPPER
	RET

// LEFT fills each lane with words of the pixel to the left of its half.
#define LEFT \
	VPBROADCASTB -1(SI), Y0;        \
	VPBROADCASTB -1(SI)(R8*1), Y1;  \
	VPBLENDD     $0xf0, Y1, Y0, Y0; \
	VPSRLW       $8, Y0, Y0;        \
	ADDQ         DX, SI

// func predictFromLeftAVX2(dst *byte, n int, at *byte, half, stride, side int, sloped bool)
TEXT ·predictFromLeftAVX2(SB), NOSPLIT, $0-49
	MOVQ       dst+0(FP), DI
	MOVQ       n+8(FP), CX
	MOVQ       at+16(FP), SI
	MOVQ       half+24(FP), BX
	MOVQ       stride+32(FP), DX
	MOVQ       side+40(FP), R8
	SUBQ       DX, SI
	HALVES(Y2, Y0)
	VPXOR      Y0, Y0, Y0
	VPUNPCKLBW Y0, Y2, Y2
	LEFT
	VPSUBW     Y0, Y2, Y2
	CMPB       sloped+48(FP), $0
	JNE        row
	VPXOR      Y2, Y2, Y2

row:
	LEFT
	VPADDW Y2, Y0, Y0
	PUT_ROW(X0, Y0)
	ADDQ   $16, DI
	SUBQ   $16, CX
	JNZ    row
	VZEROUPPER
	RET

// Shuffles of a rim: its sides alone, and for each pixel of a block the one above, the one to the left, and the corner.
DATA sides<>+0(SB)/8, $0x0908070604030201
DATA sides<>+8(SB)/8, $0x8080808080808080
GLOBL sides<>(SB), RODATA|NOPTR, $16
DATA aboves<>+0(SB)/8, $0x0908070609080706
DATA aboves<>+8(SB)/8, $0x0908070609080706
GLOBL aboves<>(SB), RODATA|NOPTR, $16
DATA lefts<>+0(SB)/8, $0x0303030304040404
DATA lefts<>+8(SB)/8, $0x0101010102020202
GLOBL lefts<>(SB), RODATA|NOPTR, $16

#define PICK(offset) \
	VPSHUFB ·picks+offset(SB), Y3, Y0;       \
	VPSHUFB ·picks+(offset+192)(SB), Y4, Y1; \
	VPOR    Y1, Y0, Y0

// func lineUpAVX2(dst *lineup, at *byte, stride int, beyond *byte)
TEXT ·lineUpAVX2(SB), NOSPLIT, $0-32
	MOVQ dst+0(FP), DI
	MOVQ at+8(FP), SI
	MOVQ stride+16(FP), DX
	MOVQ beyond+24(FP), BX

	// The rim, in X0.
	MOVQ    SI, CX
	SUBQ    DX, CX
	VMOVD   (CX), X0
	VPINSRD $1, (BX), X0, X0
	VPINSRB $8, 3(BX), X0, X0
	VPSLLDQ $6, X0, X0
	VPINSRB $5, -1(CX), X0, X0
	VPINSRB $4, -1(SI), X0, X0
	VPINSRB $3, -1(SI)(DX*1), X0, X0
	LEAQ    (SI)(DX*2), SI
	VPINSRB $2, -1(SI), X0, X0
	VPINSRB $1, -1(SI)(DX*1), X0, X0
	VPINSRB $0, -1(SI)(DX*1), X0, X0

	// Means of two in Y4, and of three in Y3: the outer two are averaged rounding down.
	VPSRLDQ     $1, X0, X1
	VPSLLDQ     $1, X0, X2
	VPAVGB      X1, X0, X4
	VPAVGB      X1, X2, X3
	VPXOR       X1, X2, X2
	WORDS(0x0101, X5, X5)
	VPAND       X5, X2, X2
	VPSUBB      X2, X3, X3
	VPAVGB      X0, X3, X3
	VPSHUFB     sides<>(SB), X0, X1
	VPXOR       X2, X2, X2
	VPSADBW     X2, X1, X1
	VPSRLW      $2, X1, X1
	VPAVGW      X2, X1, X1
	VPSLLDQ     $15, X1, X1
	VPSLLDQ     $1, X3, X3
	VPALIGNR    $1, X3, X2, X3
	VPOR        X1, X3, X3
	VINSERTI128 $1, X3, Y3, Y3
	VINSERTI128 $1, X4, Y4, Y4

	// True motion, in X5: what the left pixel has over the corner is added, and what it lacks is taken away.
	VPSHUFB      aboves<>(SB), X0, X5
	VPSHUFB      lefts<>(SB), X0, X1
	VPBROADCASTB -1(CX), X2
	VPSUBUSB     X2, X1, X6
	VPSUBUSB     X1, X2, X7
	VPADDUSB     X6, X5, X5
	VPSUBUSB     X7, X5, X5

	// Its rows go to the second block of the first strip.
	VPMOVZXDQ X5, Y5
	VPSLLQ    $32, Y5, Y5
	VPERMQ    $0x10, Y5, Y6
	VPERMQ    $0x32, Y5, Y7
	PICK(0)
	VPBLENDD  $0x22, Y6, Y0, Y0
	VMOVDQU   Y0, (DI)
	PICK(32)
	VPBLENDD  $0x22, Y7, Y0, Y0
	VMOVDQU   Y0, 32(DI)
	PICK(64)
	VMOVDQU   Y0, 64(DI)
	PICK(96)
	VMOVDQU   Y0, 96(DI)
	PICK(128)
	VMOVDQU   Y0, 128(DI)
	PICK(160)
	VMOVDQU   Y0, 160(DI)
	VZEROUPPER
	RET

#define REPEAT(offset) \
	VPBROADCASTD offset(SI), X0;     \
	VMOVDQU      X0, offset(DI);     \
	VMOVDQU      X0, (offset+64)(DI); \
	VMOVDQU      X0, (offset+128)(DI)

// func repeatAVX2(dst *lineup, rows *byte)
TEXT ·repeatAVX2(SB), NOSPLIT, $0-16
	MOVQ dst+0(FP), DI
	MOVQ rows+8(FP), SI
	REPEAT(0)
	REPEAT(16)
	REPEAT(32)
	REPEAT(48)
	RET
