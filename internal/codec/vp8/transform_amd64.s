// The AVX2 twins of the kernels in transform.go. Y0 to Y3 hold the rows of a strip, or the columns of its blocks.

#include "kernels_amd64.h"

// INTERLEAVE transposes each block. It leaves the halves of a lane's first block in Y4 and Y5, and those of its second
// in Y6 and Y7.
#define INTERLEAVE \
	VPUNPCKLWD Y1, Y0, Y8; \
	VPUNPCKHWD Y1, Y0, Y9; \
	VPUNPCKLWD Y3, Y2, Y0; \
	VPUNPCKHWD Y3, Y2, Y1; \
	VPUNPCKLDQ Y0, Y8, Y4; \
	VPUNPCKHDQ Y0, Y8, Y5; \
	VPUNPCKLDQ Y1, Y9, Y6; \
	VPUNPCKHDQ Y1, Y9, Y7

// ROWS makes rows of such halves.
#define ROWS \
	VPUNPCKLQDQ Y6, Y4, Y0; \
	VPUNPCKHQDQ Y6, Y4, Y1; \
	VPUNPCKLQDQ Y7, Y5, Y2; \
	VPUNPCKHQDQ Y7, Y5, Y3

#define MISS(offset, y) \
	VPMOVZXBW offset(SI), y;  \
	VPMOVZXBW offset(DX), Y4; \
	VPSUBW    Y4, y, y;       \
	VPSLLW    $3, y, y

#define FORWARD4 \
	VPADDW    Y3, Y0, Y4;  \
	VPADDW    Y2, Y1, Y5;  \
	VPSUBW    Y3, Y0, Y6;  \
	VPSUBW    Y2, Y1, Y7;  \
	VPADDW    Y5, Y4, Y0;  \
	VPSUBW    Y5, Y4, Y2;  \
	VPMULHRSW Y15, Y6, Y1; \
	VPMULHRSW Y14, Y7, Y4; \
	VPMULHRSW Y14, Y6, Y3; \
	VPMULHRSW Y15, Y7, Y5; \
	VPADDW    Y6, Y1, Y1;  \
	VPSUBW    Y7, Y3, Y3;  \
	VPADDW    Y4, Y1, Y1;  \
	VPSUBW    Y5, Y3, Y3

#define SCALE(factor) \
	VPMULHRSW factor, Y0, Y0; \
	VPMULHRSW factor, Y1, Y1; \
	VPMULHRSW factor, Y2, Y2; \
	VPMULHRSW factor, Y3, Y3

// func forwardAVX2(dst *block, n int, source, prediction *byte)
TEXT ·forwardAVX2(SB), NOSPLIT, $0-32
	MOVQ dst+0(FP), DI
	MOVQ n+8(FP), CX
	MOVQ source+16(FP), SI
	MOVQ prediction+24(FP), DX
	WORDS(const_forwardCos, X15, Y15)
	WORDS(const_forwardSin, X14, Y14)
	WORDS(2048, X13, Y13) // a 16th

strip:
	MISS(0, Y0)
	MISS(16, Y1)
	MISS(32, Y2)
	MISS(48, Y3)
	FORWARD4
	INTERLEAVE
	ROWS
	FORWARD4
	SCALE(Y13)
	INTERLEAVE
	VPERM2I128 $0x20, Y5, Y4, Y0
	VPERM2I128 $0x20, Y7, Y6, Y1
	VPERM2I128 $0x31, Y5, Y4, Y2
	VPERM2I128 $0x31, Y7, Y6, Y3
	VMOVDQU    Y0, (DI)
	VMOVDQU    Y1, 32(DI)
	VMOVDQU    Y2, 64(DI)
	VMOVDQU    Y3, 96(DI)
	ADDQ       $64, SI
	ADDQ       $64, DX
	ADDQ       $128, DI
	SUBQ       $4, CX
	JNZ        strip
	VZEROUPPER
	RET

// The sine does not fit a signed word, so the product lacks the value itself, which is added back.
#define INVERSE4 \
	VPADDW  Y2, Y0, Y4;  \
	VPSUBW  Y2, Y0, Y5;  \
	VPMULHW Y14, Y1, Y6; \
	VPMULHW Y15, Y3, Y8; \
	VPMULHW Y15, Y1, Y7; \
	VPMULHW Y14, Y3, Y9; \
	VPSUBW  Y3, Y1, Y0;  \
	VPADDW  Y3, Y1, Y2;  \
	VPSUBW  Y8, Y6, Y6;  \
	VPADDW  Y9, Y7, Y7;  \
	VPADDW  Y0, Y6, Y6;  \
	VPADDW  Y2, Y7, Y7;  \
	VPADDW  Y7, Y4, Y0;  \
	VPADDW  Y6, Y5, Y1;  \
	VPSUBW  Y6, Y5, Y2;  \
	VPSUBW  Y7, Y4, Y3

#define ADD_ROWS(offset, a, b) \
	VPMOVZXBW offset(DI), Y4;      \
	VPMOVZXBW (offset+16)(DI), Y5; \
	VPADDW    Y4, a, a;            \
	VPADDW    Y5, b, b;            \
	VPACKUSWB b, a, a;             \
	VPERMQ    $0xd8, a, a;         \
	VMOVDQU   a, offset(DI)

// func inverseAVX2(pix *byte, blocks *block, n int)
TEXT ·inverseAVX2(SB), NOSPLIT, $0-24
	MOVQ pix+0(FP), DI
	MOVQ blocks+8(FP), SI
	MOVQ n+16(FP), CX
	WORDS(const_inverseCos, X15, Y15)
	WORDS(const_inverseSin, X14, Y14)
	WORDS(4096, X13, Y13) // an 8th

strip:
	VMOVDQU     (SI), X4
	VMOVDQU     16(SI), X5
	VMOVDQU     32(SI), X6
	VMOVDQU     48(SI), X7
	VINSERTI128 $1, 64(SI), Y4, Y4
	VINSERTI128 $1, 80(SI), Y5, Y5
	VINSERTI128 $1, 96(SI), Y6, Y6
	VINSERTI128 $1, 112(SI), Y7, Y7
	ROWS
	INVERSE4
	INTERLEAVE
	ROWS
	INVERSE4
	SCALE(Y13)
	INTERLEAVE
	ROWS
	ADD_ROWS(0, Y0, Y1)
	ADD_ROWS(32, Y2, Y3)
	ADDQ        $128, SI
	ADDQ        $64, DI
	SUBQ        $4, CX
	JNZ         strip
	VZEROUPPER
	RET

// func surveyAVX2(marks *uint16, blocks *block, n int, thresholds *block) blockSet
TEXT ·surveyAVX2(SB), NOSPLIT, $0-36
	MOVQ    marks+0(FP), DI
	MOVQ    blocks+8(FP), SI
	MOVQ    n+16(FP), CX
	MOVQ    thresholds+24(FP), AX
	VMOVDQU (AX), Y2
	VMOVDQU ·zigzag(SB), X3
	XORL    BX, BX
	ADDQ    CX, CX

block:
	LEAQ         (CX*8), AX
	VPABSW       -32(SI)(AX*2), Y0
	VPCMPGTW     Y2, Y0, Y0
	VEXTRACTI128 $1, Y0, X1
	VPACKSSWB    X1, X0, X0
	VPSHUFB      X3, X0, X0
	VPMOVMSKB    X0, AX
	MOVW         AX, -2(DI)(CX*1)
	NEGL         AX                // carries unless it is 0
	ADCL         BX, BX
	SUBQ         $2, CX
	JNZ          block
	MOVL         BX, ret+32(FP)
	VZEROUPPER
	RET

#define GUESS(offset, y) \
	VPABSW   offset(SI), y; \
	VPMINSW  Y15, y, Y5;    \
	VPADDW   Y5, y, y;      \
	VPSRLW   $1, y, y;      \
	VPMADDWD Y5, y, y

// func estimateAVX2(scores *int32, blocks *block, n, knee int) int
TEXT ·estimateAVX2(SB), NOSPLIT, $0-40
	MOVQ         scores+0(FP), DI
	MOVQ         blocks+8(FP), SI
	MOVQ         n+16(FP), CX
	MOVQ         knee+24(FP), AX
	VMOVD        AX, X15
	VPBROADCASTW X15, Y15
	VPXOR        Y0, Y0, Y0

strip:
	GUESS(0, Y1)
	GUESS(32, Y2)
	GUESS(64, Y3)
	GUESS(96, Y4)
	VPHADDD      Y2, Y1, Y1
	VPHADDD      Y4, Y3, Y3
	VPHADDD      Y3, Y1, Y1
	VPADDD       Y1, Y0, Y0
	VEXTRACTI128 $1, Y1, X2
	VPADDD       X2, X1, X1
	VMOVDQU      X1, (DI)
	ADDQ         $128, SI
	ADDQ         $16, DI
	SUBQ         $4, CX
	JNZ          strip
	SUM
	MOVQ         AX, ret+32(FP)
	VZEROUPPER
	RET

// func energyAVX2(b *block) int
TEXT ·energyAVX2(SB), NOSPLIT, $0-16
	MOVQ     b+0(FP), SI
	VMOVDQU  (SI), Y0
	VPMADDWD Y0, Y0, Y0
	SUM
	MOVQ     AX, ret+8(FP)
	VZEROUPPER
	RET
