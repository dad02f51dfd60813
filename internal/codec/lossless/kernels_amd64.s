// The twins of the functions named Portable, which say what each does.

#include "go_asm.h"
#include "textflag.h"

DATA slotMultiplier<>(SB)/4, $const_slotMultiplier
GLOBL slotMultiplier<>(SB), RODATA|NOPTR, $4

// A shuffle that takes the low byte of four entries.
DATA lowBytes<>(SB)/4, $0x0c080400
GLOBL lowBytes<>(SB), RODATA|NOPTR, $4

// func lookUpAVX2(table *slotTable, out *byte, row *uint32, n, stride int) (last int, missed uint8)
TEXT ·lookUpAVX2(SB), NOSPLIT, $0-49
	MOVQ         table+0(FP), BX
	MOVQ         out+8(FP), DI
	MOVQ         row+16(FP), SI
	MOVQ         n+24(FP), R8
	MOVQ         stride+32(FP), R9
	LEAQ         (SI)(R9*8), R9 // two rows down
	VPBROADCASTD slotMultiplier<>(SB), Y6
	VPBROADCASTD lowBytes<>(SB), Y7
	XORL         CX, CX
	VMOVDQU      (SI), Y0

gather:
	VPMULLD      Y6, Y0, Y1
	VPSRLD       $(32-const_slotBits), Y1, Y1
	VPCMPEQD     Y2, Y2, Y2
	VPXOR        Y3, Y3, Y3
	VPGATHERDD   Y2, (BX)(Y1*4), Y3
	VPSHUFB      Y7, Y3, Y1
	VEXTRACTI128 $1, Y1, X2
	VPUNPCKLDQ   X2, X1, X1
	VMOVQ        X1, (DI)(CX*1)
	VPSRLD       $8, Y3, Y3
	VPCMPEQD     Y0, Y3, Y3
	VMOVMSKPS    Y3, AX
	XORL         $0xff, AX
	JNZ          done

	// Groups that only repeat this one's last pixel need no lookup.
	VPBROADCASTD 28(SI)(CX*4), Y4
	VPSRLQ       $56, X1, X1
	VPBROADCASTB X1, X5

next:
	ADDQ       $const_group, CX
	CMPQ       CX, R8
	JGE        end
	PREFETCHT0 (R9)(CX*4)
	VMOVDQU    (SI)(CX*4), Y0
	VPCMPEQD   Y0, Y4, Y1
	VPMOVMSKB  Y1, DX
	INCL       DX
	JNZ        gather
	VMOVQ      X5, (DI)(CX*1)
	JMP        next

end:
	SUBQ $const_group, CX

done:
	MOVQ CX, last+40(FP)
	MOVB AX, missed+48(FP)
	VZEROUPPER
	RET

// A shuffle that turns four pixels into twelve bytes of R, G, B.
DATA rgb<>+0(SB)/8, $0x090a040506000102
DATA rgb<>+8(SB)/8, $0x808080800c0d0e08
GLOBL rgb<>(SB), RODATA|NOPTR, $16

// func packRowAVX2(out *byte, row *uint32, n, stride int)
TEXT ·packRowAVX2(SB), NOSPLIT, $0-32
	MOVQ           out+0(FP), DI
	MOVQ           row+8(FP), SI
	MOVQ           n+16(FP), CX
	MOVQ           stride+24(FP), DX
	VBROADCASTI128 rgb<>(SB), Y1

next:
	PREFETCHT0   (SI)(DX*8)
	VMOVDQU      (SI), Y0
	VPSHUFB      Y1, Y0, Y0
	VMOVDQU      X0, (DI)
	VEXTRACTI128 $1, Y0, 12(DI)
	ADDQ         $32, SI
	ADDQ         $24, DI
	SUBQ         $const_group, CX
	JNZ          next
	VZEROUPPER
	RET

// In searchAVX2: BX is the matcher, CX the position, SI its address, Y0 the 32 bytes there, R8 how many bytes are
// left, DI and R14 the tokens and their number, and R9 the best match so far. Distances are negated.

// RECALL swaps the position into the slot of table for the hash in distance, and leaves the distance to the old one.
#define RECALL(table, distance) \
	SHRQ    $(64-const_maxHashBits), distance; \
	ANDQ    matcher_hashMask(BX), distance;    \
	LEAQ    table(BX)(distance*2), AX;         \
	MOVWLZX (AX), distance;                    \
	MOVW    CX, (AX);                          \
	SUBQ    CX, distance;                      \
	ORQ     $-const_maxDistance, distance

// TRY measures the match at distance into AX, with no branch while it is under 32 bytes, and keeps it if better.
#define TRY(distance, extend, measured) \
	VPCMPEQB  (SI)(distance*1), Y0, Y1; \
	VPMOVMSKB Y1, AX;                   \
	INCL      AX;                       \
	JZ        extend;                   \
	TZCNTL    AX, AX;                   \
measured:                               \
	CMPQ      AX, R8;                   \
	CMOVQGT   R8, AX;                   \
	SHLQ      $16, AX;                  \
	ADDQ      distance, AX;             \
	CMPQ      AX, R9;                   \
	CMOVQGT   AX, R9

#define EXTEND(distance, extend, again, measured) \
extend:                       \
	LEAQ      (SI)(distance*1), R13; \
again:                        \
	ADDQ      $32, AX;        \
	CMPQ      AX, R8;         \
	JGE       measured;       \
	VMOVDQU   (SI)(AX*1), Y1; \
	VPCMPEQB  (R13)(AX*1), Y1, Y1; \
	VPMOVMSKB Y1, DX;         \
	INCL      DX;             \
	JZ        again;          \
	TZCNTL    DX, DX;         \
	ADDQ      DX, AX;         \
	JMP       measured

// func searchAVX2(m *matcher, at int) (start int, found match)
TEXT ·searchAVX2(SB), NOSPLIT, $0-32
	MOVQ m+0(FP), BX
	MOVQ at+8(FP), CX
	MOVQ matcher_plain(BX), SI
	ADDQ CX, SI
	MOVQ (matcher_plain+8)(BX), R8
	SUBQ CX, R8
	MOVQ (matcher_tokens+8)(BX), R14
	MOVQ matcher_tokens(BX), DI

pixel:
	VMOVDQU (SI), Y0
	MOVQ    matcher_shortHash(BX), R10
	MOVQ    $const_hashMultiplier, R11
	IMULQ   (SI), R10
	IMULQ   (SI), R11
	RECALL(matcher_short, R10)
	RECALL(matcher_long, R11)
	XORL    R9, R9
	MOVQ    matcher_pixel(BX), R12
	NEGQ    R12
	TRY(R12, extendRun, measuredRun)
	MOVQ    matcher_row(BX), R12
	CMPQ    R12, CX
	CMOVQGT CX, R12
	NEGQ    R12
	TRY(R12, extendAbove, measuredAbove)
	TRY(R10, extendShort, measuredShort)
	TRY(R11, extendLong, measuredLong)
	MOVQ    R9, AX
	SHRQ    $16, AX
	INCQ    AX
	CMPQ    AX, matcher_least(BX)
	JGE     done

	VPMOVZXBD X0, X1 // four literals, of which one pixel's are kept
	VMOVDQU   X1, (DI)(R14*4)
	MOVQ      matcher_pixel(BX), AX
	ADDQ      AX, R14
	ADDQ      AX, CX
	ADDQ      AX, SI
	SUBQ      AX, R8
	JG        pixel
	XORL      R9, R9

done:
	MOVQ R14, (matcher_tokens+8)(BX)
	MOVQ CX, start+16(FP)
	MOVQ R9, found+24(FP)
	VZEROUPPER
	RET

	EXTEND(R12, extendRun, againRun, measuredRun)
	EXTEND(R12, extendAbove, againAbove, measuredAbove)
	EXTEND(R10, extendShort, againShort, measuredShort)
	EXTEND(R11, extendLong, againLong, measuredLong)

// SPELL looks up the token at offset from SI.
#define SPELL(offset, bits, length) \
	MOVWLZX offset(SI), AX;                                  \
	MOVWLZX (offset+2)(SI), bits;                            \
	MOVWLZX (codebook_tokens+code_scale)(BX)(AX*8), length;  \
	IMULL   length, bits;                                    \
	ADDL    (codebook_tokens+code_bits)(BX)(AX*8), bits;     \
	MOVWLZX (codebook_tokens+code_length)(BX)(AX*8), length

// func putPairsBMI2(w *bitWriter, tokens *token, pairs int, book *codebook)
TEXT ·putPairsBMI2(SB), NOSPLIT, $0-32
	MOVQ w+0(FP), R14
	MOVQ tokens+8(FP), SI
	MOVQ pairs+16(FP), R13
	MOVQ book+24(FP), BX
	MOVQ bitWriter_out(R14), DI
	ADDQ bitWriter_n(R14), DI
	MOVQ bitWriter_pending(R14), DX
	MOVL bitWriter_count(R14), CX

pair:
	SPELL(0, R8, R9)
	SPELL(4, R10, R11)
	SHLXQ R9, R10, R10
	ORQ   R10, R8
	ADDL  R11, R9
	SHLXQ CX, R8, R8
	ORQ   R8, DX
	ADDL  CX, R9
	MOVQ  DX, (DI)
	MOVL  R9, CX
	ANDL  $7, CX
	ANDL  $56, R9
	SHRXQ R9, DX, DX
	SHRL  $3, R9
	ADDQ  R9, DI
	ADDQ  $8, SI
	DECQ  R13
	JNZ   pair

	SUBQ bitWriter_out(R14), DI
	MOVQ DI, bitWriter_n(R14)
	MOVQ DX, bitWriter_pending(R14)
	MOVL CX, bitWriter_count(R14)
	RET
