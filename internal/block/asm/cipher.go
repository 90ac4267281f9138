package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const groupBytes = 16 * 16

// tier is a register size, and the registers that are encrypted together. Those from 0 up hold
// AES states, 10 and 11 scratch values, 12 to 14 constants and 15 a round key.
// The wide tier keeps all round keys, in 16 to 26.
type tier struct {
	name          string
	size, streams int
}

var narrow, paired, wide = tier{"Narrow", 16, 8}, tier{"Paired", 32, 8}, tier{"Wide", 64, 4}

func (t tier) reg(i int) reg.Register        { return vector(i, t.size) }
func (t tier) xor(a Op, b, dst reg.Register) { xor(t.size, a, b, dst) }

// broadcast copies a block to all of register i.
func (t tier) broadcast(block Mem, i int) reg.Register {
	switch t {
	case wide:
		VBROADCASTI32X4(block, t.reg(i))
	case paired:
		VBROADCASTI128(block, t.reg(i))
	default:
		VMOVUPS(block, t.reg(i))
	}
	return t.reg(i)
}

// stage is the work on one register before or after AES. at is its offset in the group.
type stage func(at int, state reg.Register)

// begin starts a function, and returns what encrypts one group of blocks.
func (t tier) begin(name, parameters string) (group func(before, after stage)) {
	function(name+t.name, signature(parameters))
	rounds := pointer("rounds")
	key := func(round int) reg.Register { return t.broadcast(rounds.Offset(16*round), 15) }
	if t == wide {
		for round := range 11 {
			t.broadcast(rounds.Offset(16*round), 16+round)
		}
		key = func(round int) reg.Register { return t.reg(16 + round) }
	}
	return func(before, after stage) {
		for start := 0; start < groupBytes; start += t.streams * t.size {
			each := func(s stage) {
				for i := range t.streams {
					s(start+i*t.size, t.reg(i))
				}
			}
			each(before)
			for round := range 11 {
				k := key(round)
				each(func(_ int, state reg.Register) {
					switch round {
					case 0:
						t.xor(k, state, state)
					case 10:
						VAESENCLAST(k, state, state)
					default:
						VAESENC(k, state, state)
					}
				})
			}
			each(after)
		}
	}
}

// counter counts in the low word of each block, from the parameter "first".
// Each call of next moves it on by one register of blocks.
func (t tier) counter(name string) (value reg.Register, next func()) {
	data := constant(name+t.name+"Steps", uint64(t.size/16), 0, 0, 0, 1, 0, 2, 0, 3, 0)
	value, step := t.broadcast(pointer("first"), 12), t.broadcast(data, 13)
	VPADDQ(data.Offset(16), value, value)
	return value, func() { VPADDQ(step, value, value) }
}

func (t tier) encrypt() {
	group := t.begin("encrypt", "dst, src []uint64, offset *uint64")
	dst, src, offset := slice("dst"), slice("src"), t.broadcast(pointer("offset"), 12)
	loop("dst", func() {
		group(
			func(at int, state reg.Register) { t.xor(src.Offset(at), offset, state) },
			func(at int, state reg.Register) { VMOVUPS(state, dst.Offset(at)) })
	}, cursor{dst, groupBytes}, cursor{src, groupBytes})
}

// loadAhead starts a hash. Its input comes from memory a piece at a time, so it fetches the next 8 KiB piece meanwhile.
func (t tier) loadAhead(src Mem, offset reg.Register) stage {
	return func(at int, state reg.Register) {
		if at%64 == 0 {
			PREFETCHT1(src.Offset(at + 8<<10))
		}
		t.xor(src.Offset(at), offset, state)
	}
}

func (t tier) hash() {
	group := t.begin("hash", "dst []uint64, stride int, src []uint64, offset *uint64")
	dst, src, offset := slice("dst"), slice("src"), t.broadcast(pointer("offset"), 12)
	stride := Load(Param("stride"), GP64())
	loop("src", func() {
		group(t.loadAhead(src, offset), func(at int, state reg.Register) {
			t.xor(src.Offset(at), offset, t.reg(10))
			t.xor(t.reg(10), state, state)
			for i := range t.size / 16 {
				switch {
				case i == 0:
					VMOVUPS(vector(int(reg.ToPhysical(state).PhysicalIndex()), 16), dst)
				case t == wide:
					VEXTRACTI32X4(U8(i), state, dst)
				default:
					VEXTRACTI128(U8(i), state, dst)
				}
				LEAQ(dst.Idx(stride, 8), dst.Base)
			}
		})
	}, cursor{src, groupBytes})
}

// hashApart takes the registers in twos, whose low and high words fill one register each.
func (t tier) hashApart() {
	group := t.begin("hashApart", "low, high, src []uint64, offset *uint64")
	low, high, src, offset := slice("low"), slice("high"), slice("src"), t.broadcast(pointer("offset"), 12)
	var previous reg.Register
	if t == wide {
		VMOVUPS(constant("evensThenOdds", 0, 2, 4, 6, 1, 3, 5, 7), t.reg(13))
	}
	store := func(unpack func(...Op), state reg.Register, to Mem) {
		unpack(state, previous, t.reg(10))
		switch t {
		case paired:
			VPERMQ(U8(0b11_01_10_00), t.reg(10), t.reg(10))
		case wide:
			VPERMQ(t.reg(10), t.reg(13), t.reg(10))
		}
		VMOVUPS(t.reg(10), to)
	}
	loop("src", func() {
		group(t.loadAhead(src, offset), func(at int, state reg.Register) {
			t.xor(src.Offset(at), offset, t.reg(10))
			t.xor(t.reg(10), state, state)
			if at/t.size%2 == 1 {
				store(VPUNPCKLQDQ, state, low.Offset((at-t.size)/2))
				store(VPUNPCKHQDQ, state, high.Offset((at-t.size)/2))
			}
			previous = state
		})
	}, cursor{src, groupBytes}, cursor{low, groupBytes / 2}, cursor{high, groupBytes / 2})
}

func (t tier) count() {
	group := t.begin("count", "dst []uint64, first *uint64")
	dst := slice("dst")
	value, next := t.counter("count")
	loop("dst", func() {
		group(
			func(_ int, state reg.Register) { VMOVAPS(value, state); next() },
			func(at int, state reg.Register) { VMOVUPS(state, dst.Offset(at)) })
	}, cursor{dst, groupBytes})
}

// keystream is count with the bytes of each counter reversed. It may XOR into dst.
func (t tier) keystream(name string, xor bool) {
	group := t.begin(name, "dst []uint64, first *uint64")
	dst, reverse := slice("dst"), t.broadcast(constant(name+t.name+"Reverse", 0x08090a0b0c0d0e0f, 0x0001020304050607), 14)
	value, next := t.counter(name)
	loop("dst", func() {
		group(func(_ int, state reg.Register) {
			VPSHUFB(reverse, value, state)
			next()
		}, func(at int, state reg.Register) {
			if xor {
				t.xor(dst.Offset(at), state, state)
			}
			VMOVUPS(state, dst.Offset(at))
		})
	}, cursor{dst, groupBytes})
}

// branch parks σ(x) in the right child's place while AES runs.
func (t tier) branch() {
	group := t.begin("branch", "dst, right []uint64, sums *uint64")
	left, right, sums := slice("dst"), slice("right"), pointer("sums")
	high, scratch := t.broadcast(constant("high"+t.name, 0, 1<<64-1), 12), t.reg(10)
	loop("dst", func() {
		group(func(at int, state reg.Register) {
			VPSHUFD(U8(0b01_00_11_10), left.Offset(at), scratch)
			VANDPS(left.Offset(at), high, state)
			t.xor(scratch, state, state)
			VMOVUPS(state, right.Offset(at))
		}, func(at int, state reg.Register) {
			t.xor(right.Offset(at), state, state)
			t.xor(left.Offset(at), state, scratch)
			VMOVUPS(state, left.Offset(at))
			VMOVUPS(scratch, right.Offset(at))
			t.xor(sums.Offset(at), state, state)
			VMOVUPS(state, sums.Offset(at))
		})
	}, cursor{left, groupBytes}, cursor{right, groupBytes})
}

// expandKey derives ten round keys from the first, as in FIPS 197.
func expandKey() {
	function("expandKey", "func(rounds *uint64)")
	rounds, key, assist, shifted := pointer("rounds"), reg.X0, reg.X1, reg.X2
	VMOVUPS(rounds, key)
	for i, roundConstant := range []U8{1, 2, 4, 8, 16, 32, 64, 128, 0x1b, 0x36} {
		VAESKEYGENASSIST(roundConstant, key, assist)
		VPSHUFD(U8(0xff), assist, assist)
		for _, bytes := range []U8{4, 8} { // each 32-bit word becomes the XOR of those up to it
			VPSLLDQ(bytes, key, shifted)
			VPXOR(shifted, key, key)
		}
		VPXOR(assist, key, key)
		VMOVUPS(key, rounds.Offset(16*(i+1)))
	}
	RET()
}

// hasVAES reads the feature bit, which package cpu reports only along with AVX-512.
func hasVAES() {
	TEXT("hasVAES", NOSPLIT, "func() bool")
	MOVL(U32(7), reg.EAX)
	XORL(reg.ECX, reg.ECX)
	CPUID()
	BTL(U8(9), reg.ECX)
	SETCS(reg.AL)
	Store(reg.AL, ReturnIndex(0))
	RET()
}
