//go:build !purego

package block

import "golang.org/x/sys/cpu"

//go:generate go run -C asm . -out ../kernels_amd64.s -stubs ../kernels_amd64.go -pkg block

var best = func() tier {
	switch x := &cpu.X86; {
	case !x.HasAES || !x.HasAVX:
		return portable
	case x.HasAVX512F && x.HasAVX512DQ && x.HasAVX512BW && x.HasAVX512VL && x.HasAVX512VAES:
		return wide
	case x.HasAVX2 && hasVAES():
		return paired
	}
	return narrow
}()

func (c *Cipher) setKey(t tier, key Block) {
	if c.tier = t; t == portable {
		c.setKeyPortable(key)
		return
	}
	c.rounds[0] = key
	expandKey(&c.rounds[0][0])
}

func (c *Cipher) encrypt(dst, src []Block, offset Block) {
	switch c.tier {
	case wide:
		encryptWide(&c.rounds[0][0], Words(dst), Words(src), &offset[0])
	case paired:
		encryptPaired(&c.rounds[0][0], Words(dst), Words(src), &offset[0])
	case narrow:
		encryptNarrow(&c.rounds[0][0], Words(dst), Words(src), &offset[0])
	default:
		c.encryptPortable(dst, src, offset)
	}
}

func (c *Cipher) hash(dst []uint64, stride int, src []Block, offset Block) {
	switch c.tier {
	case wide:
		hashWide(&c.rounds[0][0], dst, stride, Words(src), &offset[0])
	case paired:
		hashPaired(&c.rounds[0][0], dst, stride, Words(src), &offset[0])
	case narrow:
		hashNarrow(&c.rounds[0][0], dst, stride, Words(src), &offset[0])
	default:
		c.hashPortable(dst, stride, src, offset)
	}
}

func (c *Cipher) hashApart(low, high []uint64, src []Block, offset Block) {
	switch c.tier {
	case wide:
		hashApartWide(&c.rounds[0][0], low, high, Words(src), &offset[0])
	case paired:
		hashApartPaired(&c.rounds[0][0], low, high, Words(src), &offset[0])
	case narrow:
		hashApartNarrow(&c.rounds[0][0], low, high, Words(src), &offset[0])
	default:
		c.hashApartPortable(low, high, src, offset)
	}
}

func (c *Cipher) count(dst []Block, first uint64) {
	counter := Block{first}
	switch c.tier {
	case wide:
		countWide(&c.rounds[0][0], Words(dst), &counter[0])
	case paired:
		countPaired(&c.rounds[0][0], Words(dst), &counter[0])
	case narrow:
		countNarrow(&c.rounds[0][0], Words(dst), &counter[0])
	default:
		c.countPortable(dst, first)
	}
}

func (c *Cipher) branch(left, right []Block, sums *[Group]Block) {
	switch c.tier {
	case wide:
		branchWide(&c.rounds[0][0], Words(left), Words(right), &sums[0][0])
	case paired:
		branchPaired(&c.rounds[0][0], Words(left), Words(right), &sums[0][0])
	case narrow:
		branchNarrow(&c.rounds[0][0], Words(left), Words(right), &sums[0][0])
	default:
		c.branchPortable(left, right, sums)
	}
}

func (c *Cipher) keystream(dst []Block, first Block, xor bool) {
	switch {
	case c.tier == narrow && xor:
		xorStreamNarrow(&c.rounds[0][0], Words(dst), &first[0])
	case c.tier == narrow:
		fillStreamNarrow(&c.rounds[0][0], Words(dst), &first[0])
	case c.tier == wide && xor:
		xorStreamWide(&c.rounds[0][0], Words(dst), &first[0])
	case c.tier == wide:
		fillStreamWide(&c.rounds[0][0], Words(dst), &first[0])
	case xor:
		xorStreamPaired(&c.rounds[0][0], Words(dst), &first[0])
	default:
		fillStreamPaired(&c.rounds[0][0], Words(dst), &first[0])
	}
}

func (t tier) gather(dst, src, table, picks []Block, lanes int) {
	mask := uint32(16 * (len(table) - lanes))
	switch {
	case t == portable:
		gatherPortable(dst, src, table, picks, lanes)
	case lanes == 1:
		gatherOne(Words(dst), Words(src), &table[0][0], Words(picks), mask)
	case t < wide:
		gatherFourNarrow(Words(dst), Words(src), &table[0][0], Words(picks), mask)
	default:
		gatherFourWide(Words(dst), Words(src), &table[0][0], Words(picks), mask)
	}
}

func (t tier) bit(dst []uint64, src []Block, j int) {
	switch t {
	case wide:
		bitWide(dst, Words(src), uint64(j/64), 1<<(j%64))
	case paired, narrow:
		bitNarrow(dst, Words(src), uint64(7-j))
	default:
		bitPortable(dst, src, j)
	}
}

func (t tier) half(dst []uint64, src []Block, j int) {
	switch t {
	case wide:
		halfWide(dst, Words(src), uint64(j))
	case paired:
		halfPaired(dst, Words(src), uint64(j))
	default:
		halfPortable(dst, src, j)
	}
}
