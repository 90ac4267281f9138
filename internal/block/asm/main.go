// Command asm writes the amd64 kernels of package block. What each computes is
// stated there, beside its portable twin.
package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func main() {
	ConstraintExpr("!purego")
	hasVAES()
	expandKey()
	for _, t := range []tier{narrow, paired, wide} {
		t.encrypt()
		t.hash()
		t.count()
		t.branch()
		t.hashApart()
		t.keystream("fillStream", false)
		t.keystream("xorStream", true)
	}
	gather("gatherOne", 16, 1)
	gather("gatherFourNarrow", 32, 2)
	gather("gatherFourWide", 64, 1)
	bitNarrow()
	bitWide()
	halfPaired()
	halfWide()
	Generate()
}

// vector returns register i, of the given size in bytes. Registers are placed by
// hand because only AVX-512 can name those from 16 up.
func vector(i, size int) reg.Register {
	spec := map[int]reg.Spec{16: reg.S128, 32: reg.S256, 64: reg.S512}[size]
	return reg.Vector.Lookup(reg.Index(i), spec)
}

func xor(size int, a Op, b, dst reg.Register) {
	if size == 64 {
		VPXORQ(a, b, dst)
	} else {
		VXORPS(a, b, dst)
	}
}

func function(name, signature string) {
	TEXT(name, NOSPLIT, signature)
	Pragma("noescape")
}

func pointer(name string) Mem { return Mem{Base: Load(Param(name), GP64())} }
func slice(name string) Mem   { return Mem{Base: Load(Param(name).Base(), GP64())} }

func constant(name string, words ...uint64) Mem {
	data := GLOBL(name, RODATA|NOPTR)
	for i, word := range words {
		DATA(8*i, U64(word))
	}
	return data
}

// cursor is a pointer and the bytes by which each turn of a loop moves it.
type cursor struct {
	Mem
	step int
}

// loop runs body until the first cursor has passed the named slice, and returns from the function.
func loop(name string, body func(), cursors ...cursor) {
	repeat(name, body, cursors...)
	RET()
}

// repeat is loop without the return.
func repeat(name string, body func(), cursors ...cursor) {
	end := Load(Param(name).Len(), GP64())
	LEAQ(cursors[0].Idx(end, 8), end)
	JMP(LabelRef("test"))
	Label("turn")
	body()
	for _, c := range cursors {
		ADDQ(U32(c.step), c.Base)
	}
	Label("test")
	CMPQ(cursors[0].Base, end)
	JB(LabelRef("turn"))
	VZEROUPPER()
}

func signature(parameters string) string {
	return fmt.Sprintf("func(rounds *uint64, %s)", parameters)
}
