package online

import (
	"github.com/pleach/pleach/internal/kernel"
	"github.com/pleach/pleach/internal/ring"
	"github.com/pleach/pleach/internal/spare"
	"github.com/pleach/pleach/preprocessing/correlation"
)

// Keep returns each x where owner's flag is set and 0 elsewhere, for up to 16 vectors
// of one length. It costs one round, and half of a Select.
func (p *Party) Keep(owner int, flags PrivateFlags, xs ...Share) []Share {
	results := p.finishProducts(p.startProduct(owner, flags, xs))[0]
	if p.Role() == owner {
		for j, z := range results {
			kernel.AddIf(z.Words, xs[j].Words, flags)
		}
	}
	return results
}

// Scale returns factors·x / 2^shift modulo 2^valueBits, where party 0 knows the factors. It needs
// |x| < 2^(x.Bits-2), shift ≤ x.Bits < 63, valueBits > 32 and valueBits + shift ≤ 96. It costs two rounds.
// Its error has no bias, and is at most half a unit for each bit of x, and two more.
func (p *Party) Scale(factors Private, x Share, shift, valueBits int) Share {
	// Party 1 hands its share less b to party 0, which leaves b as its share. Party 0 opens its factor less a.
	n, below := x.Len(), correlation.FactorBits-valueBits
	triple := correlation.DrawFactor(p, p.Role(), n, x.Bits, valueBits)
	factor := func(i int) ring.Wide {
		return ring.Wide{Low: factors[i]}.Mul(ring.Wide{Low: 1 << ((below - shift) & 63)})
	}
	d, e := blank(n, x.Bits), ring.NewWideVector(n, correlation.FactorBits)
	if p.Role() == 0 {
		for i := range factors {
			e.Set(i, factor(i).Sub(triple.A.At(i)))
		}
		p.conn(e.Halves(), []ring.Vector{d.vector()})
	} else {
		kernel.Sub(d.Words, x.Words, triple.B)
		p.conn([]ring.Vector{d.vector()}, e.Halves())
	}

	// As in unwrap, x = u - offset + b - 2^Bits·t₁·(1 - t₀), where u is party 0's share plus offset,
	// read as signed, and the t are the top bits of u and b.
	z, offset := Share{triple.Top, valueBits}, int64(1)<<(x.Bits-2)
	tops, perTop := make(PrivateFlags, ring.BitWords(n)), Zeros(n, valueBits)
	for i := range factors {
		u := ring.Signed(x.Words[i]+d.Words[i]+uint64(offset), x.Bits)
		z.Words[i] += factor(i).Mul(ring.Wide{Low: uint64(u - offset), High: uint64((u - offset) >> 63)}).Round(below)
		perTop.Words[i] = factors[i] << ((x.Bits - shift) & 63) &^ uint64(u>>63)
	}
	for i, b := range triple.B {
		z.Words[i] += e.At(i).Mul(ring.Wide{Low: b}).Round(below)
		ring.XorBit(tops, i, b>>((x.Bits-1)&63))
	}
	z.addTimes(p.finishProducts(p.startProduct(1, tops, []Share{perTop}))[0][0], -1)
	Release(d, perTop)
	ring.Release(e.Halves())
	spare.Release(triple.A.Low, triple.A.High, triple.B)
	return z
}

// Square returns x², in one round. It costs a Pick for each bit of the ring.
func (p *Party) Square(x Share) Share {
	// (x₀ + x₁)² = x₀² + x₁² + the sum of x₀·2^(k+1) over the set bits k of x₁.
	var products []product
	for k, plane := range kernel.Planes(x.Words, x.Bits-1) {
		products = append(products, p.startProduct(1, plane, []Share{x.Narrow(x.Bits - k - 1)}))
	}
	z := Zeros(x.Len(), x.Bits)
	for i, word := range x.Words {
		z.Words[i] = word * word
	}
	for k, picked := range p.finishProducts(products...) {
		z.addTimes(picked[0], 2<<k)
	}
	return z
}
