package block

import (
	"math/bits"
	"runtime"
	"unsafe"
)

const (
	// Picks is the number of table entries that Gather adds to each output.
	Picks = 10
	// Lookahead is the number of outputs by which Gather's prefetching runs ahead.
	Lookahead = 16

	cacheLine = 64
)

// Gather sets each entry of dst to that of src, less its blocks' lowest bits,
// XOR Picks entries of table. An entry is lanes blocks (1 or 4),
// and the table holds a power of two of them. picks holds Picks little-endian
// 32-bit numbers for each entry of dst and for Lookahead more; number p selects
// the entry that holds byte p of the table, modulo the table's size.
//
// dst must start on a cache line. It is written past the cache, which is left to the table.
func Gather(dst, src, table, picks []Block, lanes int) {
	mustFit((lanes == 1 || lanes == 4) && len(dst)%Group == 0 && 4*len(picks) >= (len(dst)/lanes+Lookahead)*Picks &&
		bits.OnesCount(uint(len(table))) == 1 && lanes <= len(table) && len(table) <= 1<<28)
	mustFit(len(src) == len(dst) && uintptr(unsafe.Pointer(unsafe.SliceData(dst)))%cacheLine == 0)
	best.gather(dst, src, table, picks, lanes)
}

// Warm brings a table into the cache in order, which is much faster than Gather's misses would.
func Warm(table []Block) {
	var sum uint64
	for i := 0; i < len(table); i += 4 {
		sum ^= table[i][0]
	}
	runtime.KeepAlive(sum)
}

// Bit sets bit i of dst to bit j of src[i], for j < 8 and 64 blocks a word.
func Bit(dst []uint64, src []Block, j int) {
	mustFit(len(src) == 64*len(dst) && 0 <= j && j < 8)
	best.bit(dst, src, j)
}

// Half sets dst[i] to word j of src[i].
func Half(dst []uint64, src []Block, j int) {
	mustFit(len(src) == len(dst) && len(src)%Group == 0 && (j == 0 || j == 1))
	best.half(dst, src, j)
}

func gatherPortable(dst, src, table, picks []Block, lanes int) {
	pairs, mask := Words(picks), uint64(len(table)-lanes)
	for i := range dst {
		sum, lane := Block{src[i][0] &^ 1, src[i][1]}, uint64(i%lanes)
		for _, pair := range pairs[i/lanes*Picks/2:][:Picks/2] {
			sum = sum.Xor(table[pair>>4&mask+lane]).Xor(table[pair>>36&mask+lane])
		}
		dst[i] = sum
	}
}

func bitPortable(dst []uint64, src []Block, j int) {
	half, shift := j>>6&1, j&63
	for i := range dst {
		var word uint64
		for k := range (*[64]Block)(src[64*i:]) {
			word = word>>1 | src[64*i+k][half]>>shift<<63
		}
		dst[i] = word
	}
}

func halfPortable(dst []uint64, src []Block, j int) {
	for i := range src {
		dst[i] = src[i][j&1]
	}
}
