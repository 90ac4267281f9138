package correlation

import (
	"github.com/pleach/pleach/internal/kernel"
	"github.com/pleach/pleach/internal/prg"
	"github.com/pleach/pleach/internal/ring"
	"github.com/pleach/pleach/internal/spare"
	"github.com/pleach/pleach/preprocessing/ot"
)

const kindFactor = "factor"

// FactorBits is the ring of a Factor's left operand.
const FactorBits = 96

// Factor is triples for a private fixed-point factor and a private integer. Party 0 holds A and party 1
// holds B, with nothing above its bits. Both hold additive shares of the top bits of A·B
// modulo 2^FactorBits, to within half a unit for each bit of B, and without bias.
type Factor struct {
	A      ring.WideVector
	B, Top []uint64
}

// DrawFactor draws n triples whose B has the given bits, and whose Top has 33 to 64.
func DrawFactor(s Source, role, n, bits, top int) (f Factor) {
	m := s.Draw(Request{Kind: kindFactor, Count: n, Bits: []int{bits, top}})
	if role == 0 {
		f.A = ring.WideVector{Low: m.Next(), High: m.Next(), Bits: FactorBits}
	} else {
		f.B = m.Next()
		for i := range f.B {
			f.B[i] &= ring.Mask(bits)
		}
	}
	f.Top = m.Next()
	return f
}

func dealFactor(d *Dealing, r Request) {
	a := ring.WideVector{Low: d.Private(0, r.Count, 64), High: d.Private(0, r.Count, FactorBits-64)}
	b := d.Private(1, r.Count, r.Bits[0])
	d.Share(r.Count, r.Bits[1], func(out []uint64) {
		for i := range out {
			out[i] = a.At(i).Mul(ring.Wide{Low: b[i] & ring.Mask(r.Bits[0])}).Round(FactorBits - r.Bits[1])
		}
	})
}

// makeFactor is Gilboa's product, in one round. B is the choices of one transfer a bit, and transfer k carries the top of A·2^k.
func makeFactor(m *Making, r Request) {
	n, top, corrections := r.Count, spare.Zeros(r.Count), make([]Part, r.Bits[0])
	defer func() { ring.Release(corrections) }()
	if m.Role == 0 {
		random := prg.NewSeed().Stream()
		a := ring.WideVector{Low: random.Words(n), High: random.Words(n), Bits: FactorBits}
		for k := range corrections {
			zero, one := m.Offer(n, ot.Columns(1))
			kernel.Sub(one[0], zero[0], one[0])
			addShifted(one[0], a, FactorBits-r.Bits[1]-k)
			kernel.Sub(top, top, zero[0])
			spare.Release(zero...)
			corrections[k] = Part{Words: one[0], Bits: r.Bits[1]}
		}
		m.Peer(corrections, nil)
		m.Kept = append(m.Kept, a.Halves()...)
	} else {
		choices := make([][]uint64, len(corrections))
		for k := range corrections {
			var chosen [][]uint64
			choices[k], chosen = m.Choose(n, ot.Columns(1))
			kernel.Add(top, top, chosen[0])
			corrections[k] = Part{Words: chosen[0], Bits: r.Bits[1]}
		}
		m.Peer(nil, corrections)
		for k, correction := range corrections {
			kernel.AddIf(top, correction.Words, choices[k])
		}
		m.Keep(r.Bits[0], kernel.FromPlanes(choices, n))
	}
	m.Keep(r.Bits[1], top)
}

// addShifted adds x / 2^shift, rounded, to dst. The shift lies within ±63.
func addShifted(dst []uint64, x ring.WideVector, shift int) {
	if shift <= 0 {
		kernel.AddTimes(dst, x.Low, 1<<-shift)
		return
	}
	low, high := x.Low[:len(dst)], x.High[:len(dst)]
	for i := range dst {
		dst[i] += ring.Wide{Low: low[i], High: high[i]}.Round(shift)
	}
}
