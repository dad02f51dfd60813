#include "textflag.h"

// The first three kernels walk a row eight pixels at a time and end on its last eight, which may overlap the step before.
// DI tile, SI source, DX source stride in bytes, BX offset of the last eight, CX rows left, Y15 the colour bits.
#define SETUP \
	SHLQ     $2, DX           \
	LEAQ     -32(BX*4), BX    \
	VPCMPEQD Y15, Y15, Y15    \
	VPSRLD   $8, Y15, Y15

// FETCH asks early for a tile's row of pixels. The processor's own fetching stops at each page, and a tile has four.
#define FETCH(ahead, from) \
	PREFETCHT0 ahead(from)       \
	PREFETCHT0 (ahead+64)(from)  \
	PREFETCHT0 (ahead+128)(from) \
	PREFETCHT0 (ahead+192)(from)

// XOR_ROW sets in Y0 each bit in which some pixels of the two rows differ.
#define XOR_ROW \
	VMOVDQU (SI)(BX*1), Y0         \
	VPXOR   (DI)(BX*1), Y0, Y0     \
	XORQ    AX, AX                 \
step:                              \
	VMOVDQU (SI)(AX*1), Y1         \
	VPXOR   (DI)(AX*1), Y1, Y1     \
	VPOR    Y1, Y0, Y0             \
	ADDQ    $32, AX                \
	CMPQ    AX, BX                 \
	JLT     step

// func blockEqualAVX2(tile, src *uint32, stride, w, h int) bool
TEXT ·blockEqualAVX2(SB), NOSPLIT, $0-41
	MOVQ tile+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ stride+16(FP), DX
	MOVQ w+24(FP), BX
	MOVQ h+32(FP), CX
	SETUP

row:
	XOR_ROW
	VPTEST  Y15, Y0
	JNZ     done
	ADDQ    $256, DI
	ADDQ    DX, SI
	DECQ    CX
	JNZ     row

done:
	SETEQ ret+40(FP)
	VZEROUPPER
	RET

// func blockCopyAVX2(tile, src *uint32, stride, w, h int)
TEXT ·blockCopyAVX2(SB), NOSPLIT, $0-40
	MOVQ tile+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ stride+16(FP), DX
	MOVQ w+24(FP), BX
	MOVQ h+32(FP), CX
	SETUP

row:
	FETCH(256, SI) // the next tile's
	XORQ AX, AX

step:
	VPAND   (SI)(AX*1), Y15, Y0
	VMOVDQU Y0, (DI)(AX*1)
	ADDQ    $32, AX
	CMPQ    AX, BX
	JLT     step
	VPAND   (SI)(BX*1), Y15, Y0
	VMOVDQU Y0, (DI)(BX*1)
	ADDQ    $256, DI
	ADDQ    DX, SI
	DECQ    CX
	JNZ     row
	VZEROUPPER
	RET

// func unequalRowsAVX2(a, b *uint32, w, h int) uint64
// No branch depends on the pixels, so loads run far ahead. R8 gathers the rows, and R9 is this row's bit.
TEXT ·unequalRowsAVX2(SB), NOSPLIT, $0-40
	MOVQ a+0(FP), DI
	MOVQ b+8(FP), SI
	MOVQ w+16(FP), BX
	MOVQ h+24(FP), CX
	LEAQ -32(BX*4), BX
	XORQ R8, R8
	MOVQ $1, R9

row:
	FETCH(2048, SI) // eight rows on
	FETCH(2048, DI)
	XOR_ROW
	LEAQ    (R8)(R9*1), AX
	VPTEST  Y0, Y0
	CMOVQNE AX, R8
	ADDQ    R9, R9
	ADDQ    $256, DI
	ADDQ    $256, SI
	DECQ    CX
	JNZ     row
	MOVQ    R8, ret+32(FP)
	VZEROUPPER
	RET

// func unequalColumnsAVX2(a, b *uint32, h int) uint8
// Y0 is set in the columns that have agreed so far. It ends early once none has.
TEXT ·unequalColumnsAVX2(SB), NOSPLIT, $0-25
	MOVQ     a+0(FP), DI
	MOVQ     b+8(FP), SI
	MOVQ     h+16(FP), CX
	VPCMPEQD Y0, Y0, Y0

row:
	VMOVDQU  (SI), Y1
	VPCMPEQD (DI), Y1, Y1
	VPAND    Y1, Y0, Y0
	VPTEST   Y0, Y0
	JZ       done
	ADDQ     $256, DI
	ADDQ     $256, SI
	DECQ     CX
	JNZ      row

done:
	VMOVMSKPS Y0, AX
	NOTL      AX
	MOVB      AX, ret+24(FP)
	VZEROUPPER
	RET
