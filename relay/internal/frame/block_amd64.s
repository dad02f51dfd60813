#include "textflag.h"

// Both kernels walk a row eight pixels at a time and end on its last eight, which may overlap the step before.
// DI tile, SI source, DX source stride in bytes, BX offset of the last eight, CX rows left, Y15 the colour bits.
#define SETUP \
	SHLQ     $2, DX           \
	LEAQ     -32(BX*4), BX    \
	VPCMPEQD Y15, Y15, Y15    \
	VPSRLD   $8, Y15, Y15

// func blockEqualAVX2(tile, src *uint32, stride, w, h int) bool
TEXT ·blockEqualAVX2(SB), NOSPLIT, $0-41
	MOVQ tile+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ stride+16(FP), DX
	MOVQ w+24(FP), BX
	MOVQ h+32(FP), CX
	SETUP

row:
	VMOVDQU (SI)(BX*1), Y0
	VPXOR   (DI)(BX*1), Y0, Y0
	XORQ    AX, AX

step:
	VMOVDQU (SI)(AX*1), Y1
	VPXOR   (DI)(AX*1), Y1, Y1
	VPOR    Y1, Y0, Y0
	ADDQ    $32, AX
	CMPQ    AX, BX
	JLT     step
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
