// The AVX2 twins of the kernels in filter.go. Y0 to Y7 hold p3 to q3, as words for 16 lines across the edge.

#include "kernels_amd64.h"

#define DISTANCE(a, b, dst) VPSUBW a, b, dst; VPABSW dst, dst
#define FARTHEST(a, b, dst) DISTANCE(a, b, Y10); VPMAXSW Y10, dst, dst
#define SIGNED(y) VPMINSW Y15, y, y; VPMAXSW Y14, y, y
#define PULL(by, p, q) VPADDW by, p, p; VPSUBW by, q, q

// EIGHTH leaves in Y12 an eighth of the step in Y10, with the given rounding.
#define EIGHTH(rounding) \
	WORDS(rounding, X12, Y12); \
	VPADDW  Y10, Y12, Y12;     \
	VPMINSW Y15, Y12, Y12;     \
	VPSRAW  $3, Y12, Y12

// NEAREST moves p0 and q0 by the step in Y10, and leaves in Y12 how far q0 went.
#define NEAREST \
	EIGHTH(3);          \
	VPADDW Y12, Y3, Y3; \
	EIGHTH(4);          \
	VPSUBW Y12, Y4, Y4

// SHARE pulls two pixels together by the 128ths in Y10, which then grow by Y11.
#define SHARE(p, q) VPSRAW $7, Y10, Y12; PULL(Y12, p, q); VPADDW Y11, Y10, Y10

// FILTER takes its limits at R8. Y8 marks the lines to leave alone, and Y9 those that are busy.
#define FILTER \
	DISTANCE(Y2, Y3, Y9);                       \
	FARTHEST(Y4, Y5, Y9);                       \
	VMOVDQA      Y9, Y8;                        \
	FARTHEST(Y0, Y1, Y8);                       \
	FARTHEST(Y1, Y2, Y8);                       \
	FARTHEST(Y5, Y6, Y8);                       \
	FARTHEST(Y6, Y7, Y8);                       \
	VPBROADCASTW edgeLimits_beside(R8), Y10;    \
	VPCMPGTW     Y10, Y8, Y8;                   \
	VPBROADCASTW edgeLimits_variance(R8), Y10;  \
	VPCMPGTW     Y10, Y9, Y9;                   \
	VPSUBW       Y5, Y2, Y11;                   \
	VPSUBW       Y3, Y4, Y13;                   \
	VPABSW       Y11, Y10;                      \
	VPSRLW       $1, Y10, Y10;                  \
	VPADDW       Y13, Y13, Y12;                 \
	VPADDW       Y12, Y13, Y13;                 \
	VPABSW       Y12, Y12;                      \
	VPADDW       Y12, Y10, Y10;                 \
	VPBROADCASTW edgeLimits_across(R8), Y12;    \
	VPCMPGTW     Y12, Y10, Y10;                 \
	VPOR         Y10, Y8, Y8;                   \
	WORDS(127, X15, Y15);                       \
	WORDS(-128, X14, Y14);                      \
	SIGNED(Y11);                                \
	CMPB         edgeLimits_outer(R8), $0;      \
	JNE          outer;                         \
	VPAND        Y9, Y11, Y11;                  \
	VPADDW       Y13, Y11, Y11;                 \
	SIGNED(Y11);                                \
	VPANDN       Y11, Y8, Y10;                  \
	NEAREST;                                    \
	WORDS(16384, X10, Y10);                     \
	VPMULHRSW    Y10, Y12, Y12;                 \
	VPANDN       Y12, Y9, Y12;                  \
	PULL(Y12, Y2, Y5);                          \
	JMP          filtered;                      \
outer:                                          \
	VPADDW       Y13, Y11, Y11;                 \
	SIGNED(Y11);                                \
	VPANDN       Y11, Y8, Y11;                  \
	VPAND        Y11, Y9, Y10;                  \
	NEAREST;                                    \
	VPANDN       Y11, Y9, Y11;                  \
	VPSLLW       $3, Y11, Y10;                  \
	VPADDW       Y10, Y11, Y11;                 \
	VPSRLW       $1, Y15, Y10;                  \
	VPADDW       Y11, Y10, Y10;                 \
	SHARE(Y1, Y6);                              \
	SHARE(Y2, Y5);                              \
	SHARE(Y3, Y4);                              \
filtered:                                       \
	VPACKUSWB    Y1, Y0, Y0;                    \
	VPACKUSWB    Y3, Y2, Y2;                    \
	VPACKUSWB    Y5, Y4, Y4;                    \
	VPACKUSWB    Y7, Y6, Y6

#define LOAD(y) HALVES(y, Y8); ADDQ DX, SI
#define LOAD_WORDS(y) LOAD(y); VPUNPCKLBW Y15, y, y

// STORE writes two rows of each half.
#define STORE(x, y) \
	VEXTRACTI128 $1, y, X8;       \
	VMOVQ        x, (DI);         \
	VMOVQ        X8, (DI)(BX*1);  \
	ADDQ         DX, DI;          \
	VMOVHPS      x, (DI);         \
	VMOVHPS      X8, (DI)(BX*1);  \
	ADDQ         DX, DI

#define STORE_ALL STORE(X0, Y0); STORE(X2, Y2); STORE(X4, Y4); STORE(X6, Y6)

// func filterTopAVX2(at *byte, half, stride int, l *edgeLimits)
TEXT ·filterTopAVX2(SB), NOSPLIT, $0-32
	MOVQ  at+0(FP), SI
	MOVQ  half+8(FP), BX
	MOVQ  stride+16(FP), DX
	MOVQ  l+24(FP), R8
	LEAQ  (DX*4), AX
	SUBQ  AX, SI
	MOVQ  SI, DI
	VPXOR Y15, Y15, Y15
	LOAD_WORDS(Y0)
	LOAD_WORDS(Y1)
	LOAD_WORDS(Y2)
	LOAD_WORDS(Y3)
	LOAD_WORDS(Y4)
	LOAD_WORDS(Y5)
	LOAD_WORDS(Y6)
	LOAD_WORDS(Y7)
	FILTER
	STORE_ALL
	VZEROUPPER
	RET

// TRANSPOSE takes 8x8 bytes a lane, two interleaved rows to each of Y0, Y2, Y4 and Y6, and leaves two columns in each.
#define TRANSPOSE \
	VPUNPCKLWD Y2, Y0, Y1; \
	VPUNPCKHWD Y2, Y0, Y3; \
	VPUNPCKLWD Y6, Y4, Y5; \
	VPUNPCKHWD Y6, Y4, Y7; \
	VPUNPCKLDQ Y5, Y1, Y0; \
	VPUNPCKHDQ Y5, Y1, Y2; \
	VPUNPCKLDQ Y7, Y3, Y4; \
	VPUNPCKHDQ Y7, Y3, Y6

#define LOAD_AHEAD(y) PREFETCHT0 64(SI); PREFETCHT0 64(SI)(BX*1); LOAD(y)
#define LOAD_PAIR(y) LOAD_AHEAD(y); LOAD_AHEAD(Y1); VPUNPCKLBW Y1, y, y
#define WIDEN(a, b) VPUNPCKHBW Y15, a, b; VPUNPCKLBW Y15, a, a

DATA interleave<>+0(SB)/8, $0x0b030a0209010800
DATA interleave<>+8(SB)/8, $0x0f070e060d050c04
GLOBL interleave<>(SB), RODATA|NOPTR, $16

// func filterLeftAVX2(at *byte, half, stride int, l *edgeLimits)
TEXT ·filterLeftAVX2(SB), NOSPLIT, $0-32
	MOVQ           at+0(FP), SI
	MOVQ           half+8(FP), BX
	MOVQ           stride+16(FP), DX
	MOVQ           l+24(FP), R8
	SUBQ           $4, SI
	MOVQ           SI, DI
	LOAD_PAIR(Y0)
	LOAD_PAIR(Y2)
	LOAD_PAIR(Y4)
	LOAD_PAIR(Y6)
	TRANSPOSE
	VPXOR          Y15, Y15, Y15
	WIDEN(Y0, Y1)
	WIDEN(Y2, Y3)
	WIDEN(Y4, Y5)
	WIDEN(Y6, Y7)
	FILTER
	VBROADCASTI128 interleave<>(SB), Y8
	VPSHUFB        Y8, Y0, Y0
	VPSHUFB        Y8, Y2, Y2
	VPSHUFB        Y8, Y4, Y4
	VPSHUFB        Y8, Y6, Y6
	TRANSPOSE
	STORE_ALL
	VZEROUPPER
	RET
