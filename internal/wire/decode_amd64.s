//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define FILL(value, x, y) \
	MOVL         $value, AX; \
	VMOVD        AX, x;      \
	VPBROADCASTB x, y

// KEEP writes those of x's low eight bytes whose bit in R11 is clear, and moves DI and R11 on.
#define KEEP(x) \
	MOVBLZX R11, AX;                             \
	SHRL    $8, R11;                             \
	VMOVQ   shuffleTables_kept(R8)(AX*8), X5;    \
	VPSHUFB X5, x, X5;                           \
	VMOVQ   X5, (DI);                            \
	POPCNTL AX, AX;                              \
	ADDQ    $8, DI;                              \
	SUBQ    AX, DI

// Each block of 32 bytes has every backslash replaced by what its escape stands for, and then
// loses the letters that followed them. No more is written than was read, so out has room.
//
// func decodeAVX2(out, data []byte, tables *shuffleTables) (written, read int)
TEXT ·decodeAVX2(SB), NOSPLIT, $0-72
	MOVQ out_base+0(FP), DI
	MOVQ data_base+24(FP), SI
	MOVQ data_len+32(FP), CX  // the bytes left
	MOVQ tables+48(FP), R8
	XORL R9, R9               // 1 if the block starts with an escape's letter

	VBROADCASTI128 shuffleTables_letters(R8), Y8
	VBROADCASTI128 shuffleTables_meanings(R8), Y9
	FILL(0x5c, X10, Y10)
	FILL(0x0f, X11, Y11)
	FILL(0x02, X12, Y12)
	FILL(0x20, X13, Y13)

block:
	CMPQ CX, $35 // a block, the letter of its last escape, and two bytes for the caller
	JLT  tail

	VMOVDQU   (SI), Y0
	VMOVDQU   1(SI), Y1
	VPSRLW    $1, Y1, Y2
	VPSRLW    $4, Y1, Y3
	VPSUBB    Y3, Y2, Y2
	VPAND     Y11, Y2, Y2
	VPSHUFB   Y2, Y8, Y3
	VPCMPEQB  Y1, Y3, Y3
	VPMOVMSKB Y3, DX         // DX: the bytes before a letter of a two-byte escape
	VPSHUFB   Y2, Y9, Y2
	VPXOR     Y12, Y0, Y3    // as in specials
	VPMINUB   Y13, Y3, Y4
	VPCMPEQB  Y3, Y4, Y3
	VPMOVMSKB Y3, R10        // R10: quotes and control characters
	VPCMPEQB  Y10, Y0, Y3
	VPMOVMSKB Y3, BX         // BX: backslashes
	VPBLENDVB Y3, Y2, Y0, Y0

	// In a run of backslashes, every second one opens an escape. Adding its first bit
	// clears a run that starts at an even place, which tells it from the others.
	ORL  R9, BX
	XORL R9, BX
	LEAL (BX)(BX*1), AX
	NOTL AX
	ANDL BX, AX
	ANDL $0x55555555, AX
	ADDL BX, AX
	XORL $0x55555555, AX
	ANDL AX, BX          // BX: the backslashes that open an escape
	LEAL (R9)(BX*2), R11 // R11: their letters
	MOVL BX, R9
	SHRL $31, R9

	MOVL R11, R12
	NOTL R12      // R12: the bytes to keep
	ANDL R12, R10
	NOTL DX
	ANDL BX, DX
	ORL  R10, DX  // DX: what is left to the caller

	MOVQ         DI, R13
	VEXTRACTI128 $1, Y0, X2
	VPSRLDQ      $8, X0, X1
	VPSRLDQ      $8, X2, X3
	KEEP(X0)
	KEEP(X1)
	KEEP(X2)
	KEEP(X3)

	TESTL DX, DX
	JNZ   stop
	ADDQ  $32, SI
	SUBQ  $32, CX
	JMP   block

stop:
	BSFL    DX, R9
	LEAL    -1(DX), AX
	NOTL    DX
	ANDL    DX, AX           // the bytes before the first that is left
	ANDL    R12, AX
	POPCNTL AX, AX
	LEAQ    (R13)(AX*1), DI

tail:
	ADDQ R9, SI
	SUBQ out_base+0(FP), DI
	SUBQ data_base+24(FP), SI
	MOVQ DI, written+56(FP)
	MOVQ SI, read+64(FP)
	VZEROUPPER
	RET
