package block

import (
	"crypto/aes"
	"encoding/binary"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// eachTier checks every form that this processor has against the same plain definition.
func eachTier(t *testing.T, check func(t *testing.T, tier tier, random *rand.Rand)) {
	for tier := portable; tier <= best; tier++ {
		t.Run(fmt.Sprint("tier", tier), func(t *testing.T) { check(t, tier, rand.New(rand.NewPCG(1, 2))) })
	}
}

// blocks returns n blocks, half of whose words are edge values.
func blocks(random *rand.Rand, n int) []Block {
	edges, words := []uint64{0, 1, 1 << 63, 1<<32 - 1, 1<<64 - 1}, make([]uint64, 2*n)
	for i := range words {
		if words[i] = random.Uint64(); random.IntN(2) == 0 {
			words[i] = edges[random.IntN(len(edges))]
		}
	}
	return View(words)
}

func plainAES(t *testing.T, key, x Block) Block {
	encode := func(b Block) []byte {
		return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, b[0]), b[1])
	}
	c, err := aes.NewCipher(encode(key))
	require.NoError(t, err)
	out := encode(x)
	c.Encrypt(out, out)
	return Block{binary.LittleEndian.Uint64(out), binary.LittleEndian.Uint64(out[8:])}
}

func TestCipher(t *testing.T) {
	eachTier(t, func(t *testing.T, tier tier, random *rand.Rand) {
		for _, n := range []int{0, Group, 5 * Group} {
			for _, first := range []uint64{0, 1<<32 - 7, 1<<64 - 7, random.Uint64()} {
				key, offset, src := blocks(random, 1)[0], blocks(random, 1)[0], blocks(random, n)
				var c Cipher
				c.setKey(tier, key)
				encrypted, counted, stride := blocks(random, n), blocks(random, n), 2+random.IntN(4)
				hashed := Words(blocks(random, n*stride))
				wantHashed := slices.Clone(hashed)
				nodes := slices.Concat(src, blocks(random, n))
				tweaked := slices.Clone(src)
				c.Encrypt(encrypted, src, offset)
				c.Tweak(tweaked, tweaked, first)
				c.Hash(hashed, stride, src, offset)
				low, high := make([]uint64, n), make([]uint64, n)
				c.HashApart(low, high, src, offset)
				c.Count(counted, first)
				sums := c.Branch(nodes)

				var want [Group]Block
				for i, x := range src {
					counter, sigma := Block{first + uint64(i)}, Block{x[1], x[0] ^ x[1]}
					left := plainAES(t, key, sigma).Xor(sigma)
					require.Equal(t, plainAES(t, key, x.Xor(offset)), encrypted[i])
					require.Equal(t, plainAES(t, key, x.Xor(counter)).Xor(x), tweaked[i])
					*(*Block)(wantHashed[i*stride:]) = plainAES(t, key, x.Xor(offset)).Xor(x.Xor(offset))
					require.Equal(t, wantHashed[i*stride:][:2], []uint64{low[i], high[i]})
					require.Equal(t, plainAES(t, key, counter), counted[i])
					require.Equal(t, []Block{left, left.Xor(x)}, []Block{nodes[i], nodes[n+i]})
					want[i%Group] = want[i%Group].Xor(left)
				}
				require.Equal(t, want, sums)
				require.Equal(t, wantHashed, hashed)
			}
		}
	})
}

func TestKeystream(t *testing.T) {
	eachTier(t, func(t *testing.T, tier tier, random *rand.Rand) {
		for _, low := range []uint64{0, 1<<32 - 7, 1<<64 - 7, random.Uint64()} {
			key, high := blocks(random, 1)[0], random.Uint64()
			var k Keystream
			k.start(tier, [16]byte(key.bytes()), [16]byte(binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, high), low)))
			before := blocks(random, 5*Group)
			got := slices.Clone(before)
			k.Draw(got[:2*Group], false)
			k.Draw(got[2*Group:], true)
			clear(before[:2*Group])
			for i := range got {
				count, carry := bits.Add64(low, uint64(i), 0)
				counter := Block{bits.ReverseBytes64(high + carry), bits.ReverseBytes64(count)}
				require.Equal(t, plainAES(t, key, counter).Xor(before[i]), got[i])
			}
		}
	})
}

func TestGather(t *testing.T) {
	eachTier(t, func(t *testing.T, tier tier, random *rand.Rand) {
		for _, lanes := range []int{1, 4} {
			for _, entries := range []int{1, 2, 1 << 17} {
				const n = 64
				table, src, dst := blocks(random, entries*lanes), blocks(random, n*lanes), NewTable(n*lanes)
				picks, want := blocks(random, (n+Lookahead)*Picks/4), slices.Clone(src)
				for i := range want {
					want[i][0] &^= 1
					for p := i / lanes * Picks; p < (i/lanes+1)*Picks; p++ {
						pick := int(uint32(Words(picks)[p/2] >> (p % 2 * 32)))
						want[i] = want[i].Xor(table[pick/(16*lanes)%entries*lanes+i%lanes])
					}
				}
				tier.gather(dst, src, table, picks, lanes)
				require.Equal(t, want, dst)
			}
		}
	})
}

func TestBitAndHalf(t *testing.T) {
	eachTier(t, func(t *testing.T, tier tier, random *rand.Rand) {
		src := blocks(random, 3*64)
		for j := range 128 {
			bits, halves := []uint64{1, 2, 3}, make([]uint64, len(src))
			tier.bit(bits, src, j%8)
			tier.half(halves, src, j/64)
			for i, x := range src {
				require.Equal(t, x[0]>>(j%8)&1, bits[i/64]>>(i%64)&1)
				require.Equal(t, x[j/64], halves[i])
			}
		}
	})
}

func TestLengthsAreChecked(t *testing.T) {
	var c Cipher
	c.SetKey(Block{})
	b := NewTable(128)
	for _, misuse := range []func(){
		func() { c.Encrypt(b[:32], b[:16], Block{}) },
		func() { c.Tweak(b[:17], b[:17], 0) },
		func() { c.Hash(Words(b[64:]), 2, b[:17], Block{}) },
		func() { c.Hash(Words(b[64:])[:46], 3, b[:16], Block{}) },
		func() { new(Keystream).Draw(b[:1], false) },
		func() { c.HashApart(Words(b[64:]), Words(b[96:])[:15], b[:16], Block{}) },
		func() { c.Count(b[:1], 0) },
		func() { c.Branch(b[:Group]) },
		func() { Gather(b[:16], b[:16], b[:3], b, 1) },
		func() { Gather(b[:16], b[:16], b[:4], b[:79], 1) },
		func() { Gather(b[:16], b[:16], b[:2], b, 4) },
		func() { Gather(b[:16], b[:15], b[:4], b, 1) },
		func() { Gather(b[1:17], b[:16], b[:4], b, 1) },
		func() { Bit(Words(b)[:3], b, 0) },
		func() { Half(Words(b)[:16], b[:32], 0) },
	} {
		require.Panics(t, misuse)
	}
}

func BenchmarkKernels(b *testing.B) {
	const n = 512
	src, dst := make([]Block, n), make([]Block, 2*n)
	for tier := portable; tier <= best; tier++ {
		var c Cipher
		c.setKey(tier, Block{1, 2})
		for _, k := range []struct {
			name string
			call func()
		}{
			{"SetKey", func() { c.setKey(tier, Block{1, 2}) }},
			{"Hash", func() { c.Hash(Words(dst), 2, src, Block{}) }},
			{"Count", func() { c.Count(dst[:n], 0) }},
			{"Branch", func() { c.Branch(dst) }},
			{"Bit", func() { tier.bit(Words(dst)[:n/64], src, 1) }},
			{"Half", func() { tier.half(Words(dst)[:n], src, 1) }},
		} {
			b.Run(fmt.Sprint(k.name, "/tier", tier), func(b *testing.B) {
				for b.Loop() {
					k.call()
				}
			})
		}
	}
}
