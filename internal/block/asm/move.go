package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These are Picks and Lookahead of package block.
const picksPerEntry, lookahead = 10, 16

// gather works on entries of the given number of registers, of size bytes each.
func gather(name string, size, registers int) {
	function(name, "func(dst, src []uint64, table *uint64, picks []uint64, mask uint32)")
	dst, src, table, picks := slice("dst"), slice("src"), pointer("table"), slice("picks")
	mask, keep := Load(Param("mask"), GP32()), vector(8, size)
	entry := func(pick int) Mem {
		at := GP64()
		MOVL(picks.Offset(4*pick), at.As32())
		ANDL(mask, at.As32())
		return table.Idx(at, 1)
	}
	const even, all = 1<<64 - 2, 1<<64 - 1
	VMOVUPS(constant(name+"Keep", even, all, even, all, even, all, even, all), keep)
	repeat("dst", func() {
		for r := range registers {
			VANDPS(src.Offset(r*size), keep, vector(r, size))
		}
		for p := range picksPerEntry {
			if size > 16 { // a table of one lane is small, and faster without
				PREFETCHT0(entry(p + lookahead*picksPerEntry))
			}
			picked := entry(p)
			for r := range registers {
				xor(size, picked.Offset(r*size), vector(r, size), vector(r, size))
			}
		}
		for r := range registers {
			VMOVNTPS(vector(r, size), dst.Offset(r*size))
		}
	}, cursor{dst, registers * size}, cursor{src, registers * size}, cursor{picks, 4 * picksPerEntry})
	SFENCE() // the stores went past the cache, and the goroutine may move to another core
	RET()
}

// halves returns a function that loads word "j" of eight blocks into Z0.
func halves(name string) func(blocks Mem) {
	VPBROADCASTQ(Load(Param("j"), GP64()), reg.Z1)
	VPADDQ(constant(name+"Evens", 0, 2, 4, 6, 8, 10, 12, 14), reg.Z1, reg.Z1)
	return func(blocks Mem) {
		VMOVUPS(blocks, reg.Z0)
		VPERMT2Q(blocks.Offset(64), reg.Z1, reg.Z0)
	}
}

// bitNarrow shifts the first byte of 32 blocks into a register, the even blocks' into one lane
// and the odd ones' into the other. It then interleaves them, and moves the wanted bit to the top of each.
func bitNarrow() {
	function("bitNarrow", "func(dst, src []uint64, shift uint64)")
	dst, src := slice("dst"), slice("src")
	VMOVQ(Load(Param("shift"), GP64()), reg.X1)
	loop("dst", func() {
		for half := range 2 {
			VMOVUPS(src.Offset(512*half), reg.Y0)
			for i := range 16 {
				VMOVUPS(src.Offset(512*half+32*i), reg.Y2)
				VPALIGNR(U8(1), reg.Y0, reg.Y2, reg.Y0)
			}
			bits := GP32()
			VEXTRACTI128(U8(1), reg.Y0, reg.X2)
			VPUNPCKHBW(reg.X2, reg.X0, reg.X3)
			VPUNPCKLBW(reg.X2, reg.X0, reg.X0)
			VINSERTI128(U8(1), reg.X3, reg.Y0, reg.Y0)
			VPSLLQ(reg.X1, reg.Y0, reg.Y0)
			VPMOVMSKB(reg.Y0, bits)
			MOVL(bits, dst.Offset(4*half))
		}
	}, cursor{dst, 8}, cursor{src, 1024})
}

func halfPaired() {
	function("halfPaired", "func(dst, src []uint64, j uint64)")
	dst, src := slice("dst"), slice("src")
	VMOVQ(Load(Param("j"), GP64()), reg.X1)
	VPBROADCASTQ(reg.X1, reg.Y1)
	VPSLLQ(U8(1), reg.Y1, reg.Y1) // VPERMILPD reads bit 1
	loop("dst", func() {
		for i := range 4 {
			for r, pair := range []reg.Register{reg.Y2, reg.Y3} { // blocks 0 and 2, then 1 and 3
				VMOVUPS(src.Offset(64*i+16*r), vector(2+r, 16))
				VINSERTI128(U8(1), src.Offset(64*i+16*r+32), pair, pair)
				VPERMILPD(reg.Y1, pair, pair)
			}
			VBLENDPD(U8(0b1010), reg.Y3, reg.Y2, reg.Y2)
			VMOVUPS(reg.Y2, dst.Offset(32*i))
		}
	}, cursor{dst, 128}, cursor{src, 256})
}

func bitWide() {
	function("bitWide", "func(dst, src []uint64, j, mask uint64)")
	dst, src, load := slice("dst"), slice("src"), halves("bit")
	VPBROADCASTQ(Load(Param("mask"), GP64()), reg.Z2)
	loop("dst", func() {
		for i := range 8 {
			load(src.Offset(128 * i))
			VPTESTMQ(reg.Z2, reg.Z0, reg.K1)
			KMOVB(reg.K1, dst.Offset(i))
		}
	}, cursor{dst, 8}, cursor{src, 1024})
}

func halfWide() {
	function("halfWide", "func(dst, src []uint64, j uint64)")
	dst, src, load := slice("dst"), slice("src"), halves("half")
	loop("dst", func() {
		load(src)
		VMOVUPS(reg.Z0, dst)
	}, cursor{dst, 64}, cursor{src, 128})
}
