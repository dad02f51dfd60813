// The twins of addBlockPortable and putTokensPortable.

#include "go_asm.h"
#include "textflag.h"

// PRESENT adds to R8 the coefficients left in two rows, whose zeros are at R9 and whose zigzagBits are at R10.
#define PRESENT(row) \
	MOVBLZX (2*row)(R9), AX;              \
	MOVBLZX (2*row+1)(R9), CX;            \
	ORQ     (2048*row)(R10)(AX*8), R8;    \
	ORQ     (2048*row+2048)(R10)(CX*8), R8

// func addBlockBMI(t *tokenizer, p *pair, side, component int)
TEXT ·addBlockBMI(SB), NOSPLIT, $0-32
	MOVQ t+0(FP), BX
	MOVQ p+8(FP), SI
	MOVQ side+16(FP), AX
	LEAQ pair_zeros(SI)(AX*2), R9
	SHLQ $4, AX
	ADDQ AX, SI                      // the block's first coefficient
	LEAQ ·zigzagBits(SB), R10
	XORL R8, R8
	PRESENT(0)
	PRESENT(2)
	PRESENT(4)
	PRESENT(6)

	MOVQ    tokenizer_tokens(BX), DI
	MOVQ    (tokenizer_tokens+8)(BX), R12
	LEAQ    ·valueTokens(SB), R10
	LEAQ    ·zigzagOffsets(SB), R11
	MOVQ    component+24(FP), CX
	MOVWLZX (SI), AX
	MOVWLZX tokenizer_lastDC(BX)(CX*2), DX
	MOVW    AX, tokenizer_lastDC(BX)(CX*2)
	SUBL    DX, AX
	ANDL    $const_valueMask, AX
	NEGL    CX
	SBBL    R9, R9
	ANDL    $const_chromaTable, R9   // the table
	MOVL    (R10)(AX*4), AX
	ORL     R9, AX
	MOVL    AX, (DI)(R12*4)
	INCQ    R12
	ORL     $const_acTable, R9
	XORL    DX, DX                   // the last position visited
	TESTQ   R8, R8
	JZ      end

coefficient:
	NOTL    DX
	MOVL    DX, CX
	TZCNTQ  R8, DX
	ADDL    DX, CX                   // the zeros before it
	MOVBLZX (R11)(DX*1), AX
	MOVWLZX (SI)(AX*2), AX
	ANDL    $const_valueMask, AX
	CMPL    CX, $16
	JAE     skip

add:
	SHLL  $4, CX
	ORL   (R10)(AX*4), CX
	ORL   R9, CX
	MOVL  CX, (DI)(R12*4)
	INCQ  R12
	BLSRQ R8, R8
	JNZ   coefficient

end:
	MOVL R9, (DI)(R12*4)             // endOfBlock, kept unless the last position was visited
	CMPL DX, $63
	ADCQ $0, R12
	MOVQ R12, (tokenizer_tokens+8)(BX)
	RET

skip:
	LEAL const_sixteenZeros(R9), R13
	MOVL R13, (DI)(R12*4)
	INCQ R12
	SUBL $16, CX
	CMPL CX, $16
	JAE  skip
	JMP  add

// SHIFT_IN appends the token at offset from SI to DX, and counts its bits in CX.
#define SHIFT_IN(offset) \
	MOVWLZX offset(SI), AX;            \
	MOVWLZX (offset+2)(SI), R8;        \
	MOVL    code_length(BX)(AX*8), R9; \
	ORL     code_bits(BX)(AX*8), R8;   \
	SHLXQ   R9, DX, DX;                \
	ORQ     R8, DX;                    \
	ADDL    R9, CX

// Two tokens take at most 54 bits, so one store serves both.
// func putPairsBMI(w *bitWriter, tokens *token, pairs int, book *codebook)
TEXT ·putPairsBMI(SB), NOSPLIT, $0-32
	MOVQ w+0(FP), R10
	MOVQ tokens+8(FP), SI
	MOVQ pairs+16(FP), R11
	MOVQ book+24(FP), BX
	MOVQ bitWriter_out(R10), R12
	MOVQ bitWriter_n(R10), DI
	MOVQ bitWriter_pending(R10), DX
	MOVL bitWriter_count(R10), CX

pair:
	SHIFT_IN(0)
	SHIFT_IN(4)
	MOVL   CX, AX
	NEGL   AX
	SHLXQ  AX, DX, AX
	BSWAPQ AX
	MOVQ   AX, (R12)(DI*1)
	MOVL   CX, AX
	SHRL   $3, AX
	ADDQ   AX, DI
	ANDL   $7, CX
	ADDQ   $8, SI
	DECQ   R11
	JNZ    pair

	MOVQ DI, bitWriter_n(R10)
	MOVQ DX, bitWriter_pending(R10)
	MOVL CX, bitWriter_count(R10)
	RET
