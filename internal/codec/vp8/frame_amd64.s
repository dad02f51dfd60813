// The AVX2 twins of the kernels in frame.go and colour.go.

#include "kernels_amd64.h"

// func gatherAVX2(dst *byte, n int, at *byte, half, stride int)
TEXT ·gatherAVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ n+8(FP), CX
	MOVQ at+16(FP), SI
	MOVQ half+24(FP), BX
	MOVQ stride+32(FP), DX

rows:
	VMOVQ       (SI), X0
	VMOVHPS     (SI)(BX*1), X0, X0
	PREFETCHT0  64(SI)
	ADDQ        DX, SI
	VMOVQ       (SI), X1
	VMOVHPS     (SI)(BX*1), X1, X1
	PREFETCHT0  64(SI)
	ADDQ        DX, SI
	VINSERTI128 $1, X1, Y0, Y0
	VMOVDQU     Y0, (DI)
	ADDQ        $32, DI
	SUBQ        $32, CX
	JNZ         rows
	VZEROUPPER
	RET

// func scatterAVX2(src *byte, n int, at *byte, half, stride int)
TEXT ·scatterAVX2(SB), NOSPLIT, $0-40
	MOVQ src+0(FP), SI
	MOVQ n+8(FP), CX
	MOVQ at+16(FP), DI
	MOVQ half+24(FP), BX
	MOVQ stride+32(FP), DX

row:
	VMOVDQU    (SI), X0
	VMOVQ      X0, (DI)
	VMOVHPS    X0, (DI)(BX*1)
	PREFETCHT0 64(DI)
	ADDQ       DX, DI
	ADDQ       $16, SI
	SUBQ       $16, CX
	JNZ        row
	RET

// func squaredErrorAVX2(a, b *byte, n int) int
TEXT ·squaredErrorAVX2(SB), NOSPLIT, $0-32
	MOVQ  a+0(FP), SI
	MOVQ  b+8(FP), DI
	MOVQ  n+16(FP), CX
	VPXOR Y0, Y0, Y0

rows:
	VPMOVZXBW -32(SI)(CX*1), Y1
	VPMOVZXBW -32(DI)(CX*1), Y2
	VPMOVZXBW -16(SI)(CX*1), Y3
	VPMOVZXBW -16(DI)(CX*1), Y4
	VPSUBW    Y2, Y1, Y1
	VPSUBW    Y4, Y3, Y3
	VPMADDWD  Y1, Y1, Y1
	VPMADDWD  Y3, Y3, Y3
	VPADDD    Y3, Y1, Y1
	VPADDD    Y1, Y0, Y0
	SUBQ      $32, CX
	JNZ       rows
	SUM
	MOVQ      AX, ret+24(FP)
	VZEROUPPER
	RET

#define TWO_ROWS(offset) \
	VMOVDQU     (SI), X1;               \
	VINSERTI128 $1, (SI)(DX*1), Y1, Y1; \
	LEAQ        (SI)(DX*2), SI;         \
	VPSADBW     offset(DI), Y1, Y1;     \
	VPADDD      Y1, Y0, Y0

// func absoluteErrorAVX2(t *tile, at *byte, stride int) int
TEXT ·absoluteErrorAVX2(SB), NOSPLIT, $0-32
	MOVQ  t+0(FP), DI
	MOVQ  at+8(FP), SI
	MOVQ  stride+16(FP), DX
	VPXOR Y0, Y0, Y0
	TWO_ROWS(0)
	TWO_ROWS(32)
	TWO_ROWS(64)
	TWO_ROWS(96)
	TWO_ROWS(128)
	TWO_ROWS(160)
	TWO_ROWS(192)
	TWO_ROWS(224)
	SUM
	MOVQ  AX, ret+24(FP)
	VZEROUPPER
	RET

#define PAIR(low, high) (((low)&0xffff)+((high)&0xffff)*0x10000)

// WEIGH sums the products of words of blue and red, and of green.
#define WEIGH(blueRed, green, blueRedWeights, greenWeight, dst) \
	VPMADDWD blueRedWeights, blueRed, dst; \
	VPMADDWD greenWeight, green, Y6;       \
	VPADDD   Y6, dst, dst

// LUMA splits 8 pixels into words, and leaves their luma in dst.
#define LUMA(from, blueRed, green, dst) \
	VMOVDQU from, blueRed;              \
	VPSRLW  $8, blueRed, green;         \
	VPAND   Y15, blueRed, blueRed;      \
	WEIGH(blueRed, green, Y14, Y13, dst); \
	VPADDD  Y8, dst, dst;               \
	VPSRLD  $15, dst, dst

// COLUMNS converts 8 pixels of two rows. It leaves words of luma in y (4 of each row to a lane), and double words of
// chroma in uv (U U V V to a lane).
#define COLUMNS(offset, y, uv) \
	LUMA(offset(SI), Y0, Y1, y);        \
	LUMA(offset(SI)(DX*4), Y2, Y3, uv); \
	VPACKSSDW uv, y, y;                 \
	VPADDW    Y2, Y0, Y0;               \
	VPADDW    Y3, Y1, Y1;               \
	WEIGH(Y0, Y1, Y12, Y11, Y2);        \
	WEIGH(Y0, Y1, Y10, Y9, Y3);         \
	VPHADDD   Y3, Y2, uv;               \
	VPADDD    chromaOffset<>(SB), uv, uv; \
	VPSRLD    $17, uv, uv

DATA chromaOffset<>+0(SB)/8, $(const_chromaOffset*0x100000001)
DATA chromaOffset<>+8(SB)/8, $(const_chromaOffset*0x100000001)
DATA chromaOffset<>+16(SB)/8, $(const_chromaOffset*0x100000001)
DATA chromaOffset<>+24(SB)/8, $(const_chromaOffset*0x100000001)
GLOBL chromaOffset<>(SB), RODATA|NOPTR, $32

// These put the packed luma (by double words) and chroma (by bytes) in order.
DATA lumaOrder<>(SB)/8, $0x0703050106020400
GLOBL lumaOrder<>(SB), RODATA|NOPTR, $8
DATA chromaOrder<>+0(SB)/8, $0x0d0c090805040100
DATA chromaOrder<>+8(SB)/8, $0x0f0e0b0a07060302
GLOBL chromaOrder<>(SB), RODATA|NOPTR, $16

// func convertAVX2(dst *tile, pix *uint32, stride int)
TEXT ·convertAVX2(SB), NOSPLIT, $0-24
	MOVQ dst+0(FP), DI
	MOVQ pix+8(FP), SI
	MOVQ stride+16(FP), DX
	WORDS(255, X15, Y15)
	SPLAT(PAIR(const_blueInY, const_redInY), X14, Y14)
	SPLAT(PAIR(const_greenInY, 0), X13, Y13)
	SPLAT(PAIR(const_blueInU, const_redInU), X12, Y12)
	SPLAT(PAIR(const_greenInU, 0), X11, Y11)
	SPLAT(PAIR(const_blueInV, const_redInV), X10, Y10)
	SPLAT(PAIR(const_greenInV, 0), X9, Y9)
	SPLAT(const_lumaOffset, X8, Y8)
	XORQ CX, CX

rows:
	PREFETCHT0   256(SI)
	PREFETCHT0   256(SI)(DX*4)
	COLUMNS(0, Y4, Y5)
	VEXTRACTI128 $1, Y5, X0
	VPACKSSDW    X0, X5, X5
	VMOVDQU      X5, const_lumaBytes(DI)(CX*1) // waits here for a free register
	COLUMNS(32, Y7, Y5)
	VPACKUSWB    Y7, Y4, Y4
	VPMOVZXBD    lumaOrder<>(SB), Y0
	VPERMD       Y4, Y0, Y4
	VMOVDQU      Y4, (DI)(CX*2)
	VEXTRACTI128 $1, Y5, X0
	VPACKSSDW    X0, X5, X5
	VMOVDQU      const_lumaBytes(DI)(CX*1), X0
	VPACKUSWB    X5, X0, X0
	VPSHUFB      chromaOrder<>(SB), X0, X0
	VMOVDQU      X0, const_lumaBytes(DI)(CX*1)
	LEAQ         (SI)(DX*8), SI
	ADDQ         $16, CX
	CMPQ         CX, $const_chromaBytes
	JNE          rows
	VZEROUPPER
	RET
