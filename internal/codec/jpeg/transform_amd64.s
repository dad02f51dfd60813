// The AVX2 twins of the kernels in transform.go, which explains the arithmetic.
// A register holds one row of a pair: the left block in its low lane, the right block in its high lane.

#include "go_asm.h"
#include "textflag.h"

#define BLUE (const_blue*pair__size)
#define RED (const_red*pair__size)

// Each word twice, because a 32-bit broadcast is a plain load.
#define WORDS(name, value) DATA name<>(SB)/4, $(value*0x10001); GLOBL name<>(SB), RODATA|NOPTR, $4

WORDS(centre, 256)
WORDS(redInLuma, const_redInLuma)
WORDS(blueInLuma, const_blueInLuma)
WORDS(redInBlue, const_redInBlue)
WORDS(blueInRed, const_blueInRed)
WORDS(quarter, const_quarter)
WORDS(cos4, const_cos4)
WORDS(cos6, const_cos6)
WORDS(cos2Less6, const_cos2Less6)
WORDS(cos2Plus6, const_cos2Plus6)

// Shuffles that widen four pixels to words: B B B B G G G G, and R R R R in the low half.
DATA blueGreen<>+0(SB)/8, $0x800c800880048000
DATA blueGreen<>+8(SB)/8, $0x800d800980058001
GLOBL blueGreen<>(SB), RODATA|NOPTR, $16
DATA reds<>(SB)/8, $0x800e800a80068002
GLOBL reds<>(SB), RODATA|NOPTR, $8

// func convertAVX2(dst *planes, pix *uint32, stride int)
TEXT ·convertAVX2(SB), NOSPLIT, $0-24
	MOVQ           dst+0(FP), DI
	MOVQ           pix+8(FP), SI
	MOVQ           stride+16(FP), DX
	VBROADCASTI128 blueGreen<>(SB), Y8
	VPBROADCASTQ   reds<>(SB), Y9
	VPBROADCASTD   centre<>(SB), Y10
	VPBROADCASTD   redInLuma<>(SB), Y11
	VPBROADCASTD   blueInLuma<>(SB), Y12
	VPBROADCASTD   redInBlue<>(SB), Y13
	VPBROADCASTD   blueInRed<>(SB), Y14
	MOVQ           $8, CX

row:
	PREFETCHT0  128(SI)
	VMOVDQU     (SI), X0
	VMOVDQU     16(SI), X1
	VINSERTI128 $1, 32(SI), Y0, Y0 // pixels 0-3, 8-11
	VINSERTI128 $1, 48(SI), Y1, Y1 // pixels 4-7, 12-15
	VPSHUFB     Y8, Y0, Y2
	VPSHUFB     Y8, Y1, Y3
	VPSHUFB     Y9, Y0, Y0
	VPSHUFB     Y9, Y1, Y1
	VPUNPCKLQDQ Y1, Y0, Y0
	VPUNPCKHQDQ Y3, Y2, Y1         // G
	VPUNPCKLQDQ Y3, Y2, Y2
	VPSUBW      Y1, Y0, Y0         // R - G
	VPSUBW      Y1, Y2, Y2         // B - G

	VPADDW    Y1, Y1, Y1
	VPSUBW    Y10, Y1, Y1
	VPMULHRSW Y11, Y0, Y3
	VPMULHRSW Y12, Y2, Y4
	VPADDW    Y3, Y1, Y1
	VPADDW    Y4, Y1, Y1
	VMOVDQU   Y1, (DI)
	VPMULHRSW Y13, Y0, Y3
	VPSUBW    Y3, Y2, Y3
	VMOVDQU   Y3, BLUE(DI)
	VPMULHRSW Y14, Y2, Y4
	VPSUBW    Y4, Y0, Y4
	VMOVDQU   Y4, RED(DI)

	LEAQ (SI)(DX*4), SI
	ADDQ $32, DI
	DECQ CX
	JNZ  row
	VZEROUPPER
	RET

// HALVE averages rows 2*from and 2*from+1 of src into row to of the pair at BLUE(DI).
#define HALVE(src, from, to) \
	VMOVDQU   (BLUE+64*from)(src), Y0;        \
	VMOVDQU   (RED+64*from)(src), Y1;         \
	VPADDW    (BLUE+64*from+32)(src), Y0, Y0; \
	VPADDW    (RED+64*from+32)(src), Y1, Y1;  \
	VPHADDW   Y1, Y0, Y0;                     \
	VPERMQ    $0xd8, Y0, Y0;                  \
	VPMULHRSW Y2, Y0, Y0;                     \
	VMOVDQU   Y0, (BLUE+32*to)(DI)

// func halveChromaAVX2(upper, lower *planes)
TEXT ·halveChromaAVX2(SB), NOSPLIT, $0-16
	MOVQ         upper+0(FP), DI
	MOVQ         lower+8(FP), SI
	VPBROADCASTD quarter<>(SB), Y2
	HALVE(DI, 0, 0)
	HALVE(DI, 1, 1)
	HALVE(DI, 2, 2)
	HALVE(DI, 3, 3)
	HALVE(SI, 0, 4)
	HALVE(SI, 1, 5)
	HALVE(SI, 2, 6)
	HALVE(SI, 3, 7)
	VZEROUPPER
	RET

#define BUTTERFLY(a, b, sum, difference) \
	VPSUBW b, a, difference; \
	VPADDW b, a, sum

// COLUMNS transforms Y0-Y7 in place, with the cosines in Y12-Y15.
// Its first four steps leave s0-s3 in Y0-Y3 and d0-d3 in Y8-Y11.
#define COLUMNS \
	BUTTERFLY(Y0, Y7, Y0, Y8);  \
	BUTTERFLY(Y1, Y6, Y1, Y9);  \
	BUTTERFLY(Y2, Y5, Y2, Y10); \
	BUTTERFLY(Y3, Y4, Y3, Y11); \
	BUTTERFLY(Y0, Y3, Y0, Y5);  \
	BUTTERFLY(Y1, Y2, Y1, Y7);  \
	BUTTERFLY(Y0, Y1, Y0, Y4);  \
	VPADDW    Y5, Y7, Y7;       \
	VPMULHRSW Y12, Y7, Y7;      \
	BUTTERFLY(Y5, Y7, Y2, Y6);  \
	VPADDW    Y10, Y11, Y11;    \
	VPADDW    Y9, Y10, Y10;     \
	VPADDW    Y8, Y9, Y9;       \
	VPMULHRSW Y12, Y10, Y10;    \
	VPSUBW    Y9, Y11, Y1;      \
	VPMULHRSW Y13, Y1, Y1;      \
	VPMULHRSW Y14, Y11, Y11;    \
	VPMULHRSW Y15, Y9, Y3;      \
	VPADDW    Y1, Y11, Y11;     \
	VPADDW    Y3, Y9, Y9;       \
	VPADDW    Y1, Y9, Y9;       \
	BUTTERFLY(Y8, Y10, Y8, Y5); \
	BUTTERFLY(Y8, Y9, Y1, Y7);  \
	BUTTERFLY(Y5, Y11, Y5, Y3)

#define WEAVE(low, high, a, b, first, second) \
	high b, a, second; \
	low  b, a, first

// TRANSPOSE turns both blocks in Y0-Y7.
#define TRANSPOSE \
	WEAVE(VPUNPCKLWD, VPUNPCKHWD, Y0, Y1, Y0, Y8);     \
	WEAVE(VPUNPCKLWD, VPUNPCKHWD, Y2, Y3, Y2, Y9);     \
	WEAVE(VPUNPCKLWD, VPUNPCKHWD, Y4, Y5, Y4, Y10);    \
	WEAVE(VPUNPCKLWD, VPUNPCKHWD, Y6, Y7, Y6, Y11);    \
	WEAVE(VPUNPCKLDQ, VPUNPCKHDQ, Y8, Y9, Y8, Y7);     \
	WEAVE(VPUNPCKLDQ, VPUNPCKHDQ, Y10, Y11, Y10, Y9);  \
	WEAVE(VPUNPCKLDQ, VPUNPCKHDQ, Y0, Y2, Y0, Y11);    \
	WEAVE(VPUNPCKLDQ, VPUNPCKHDQ, Y4, Y6, Y4, Y5);     \
	WEAVE(VPUNPCKLQDQ, VPUNPCKHQDQ, Y0, Y4, Y0, Y1);   \
	WEAVE(VPUNPCKLQDQ, VPUNPCKHQDQ, Y11, Y5, Y2, Y3);  \
	WEAVE(VPUNPCKLQDQ, VPUNPCKHQDQ, Y8, Y10, Y4, Y5);  \
	VPUNPCKLQDQ Y9, Y7, Y6;                            \
	VPUNPCKHQDQ Y9, Y7, Y7

#define QUANTISE(r, y) \
	VPABSW   r, Y8;                                             \
	VPADDW   Y8, Y8, Y8;                                        \
	VPADDW   (y*divisors__size+divisors_half)(SI), Y8, Y8;       \
	VPMULHUW (y*divisors__size+divisors_reciprocal)(SI), Y8, Y8; \
	VPMULHUW (y*divisors__size+divisors_shift)(SI), Y8, Y8;      \
	VPSIGNW  r, Y8, r;                                          \
	VMOVDQU  r, (32*y)(DI)

// FINISH quantises and stores rows y and y+1, and marks their zeros. Y9 is zero.
#define FINISH(a, b, y) \
	QUANTISE(a, y);      \
	QUANTISE(b, (y+1));  \
	VPACKSSWB b, a, a;   \
	VPCMPEQB  Y9, a, a;  \
	VPMOVMSKB a, AX;     \
	MOVL      AX, (pair_zeros+2*y)(DI)

// func transformAVX2(p *pair, q *quantiser)
TEXT ·transformAVX2(SB), NOSPLIT, $0-16
	MOVQ         p+0(FP), DI
	MOVQ         q+8(FP), SI
	VPBROADCASTD cos4<>(SB), Y12
	VPBROADCASTD cos6<>(SB), Y13
	VPBROADCASTD cos2Less6<>(SB), Y14
	VPBROADCASTD cos2Plus6<>(SB), Y15
	VMOVDQU      (DI), Y0
	VMOVDQU      32(DI), Y1
	VMOVDQU      64(DI), Y2
	VMOVDQU      96(DI), Y3
	VMOVDQU      128(DI), Y4
	VMOVDQU      160(DI), Y5
	VMOVDQU      192(DI), Y6
	VMOVDQU      224(DI), Y7
	COLUMNS
	TRANSPOSE
	COLUMNS
	VPXOR        Y9, Y9, Y9
	FINISH(Y0, Y1, 0)
	FINISH(Y2, Y3, 2)
	FINISH(Y4, Y5, 4)
	FINISH(Y6, Y7, 6)
	VZEROUPPER
	RET
