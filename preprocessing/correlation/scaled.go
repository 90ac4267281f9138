package correlation

import (
	"math/bits"

	"github.com/pleach/pleach/internal/kernel"
	"github.com/pleach/pleach/internal/prg"
	"github.com/pleach/pleach/internal/ring"
	"github.com/pleach/pleach/internal/spare"
	"github.com/pleach/pleach/preprocessing/ot"
)

const kindScaled = "scaled"

// Scaled is Beaver triples of wide words, in which one scalar meets a whole run of a vector.
// Everything is additively shared. Top[i] is the top bits of Σ Scalars[t][i/length]·Vectors[t][i],
// to within a unit for each term and each bit below them, and without bias.
type Scaled struct {
	Scalars, Vectors []ring.WideVector
	Top              []uint64
}

// DrawScaled draws triples for a sum of terms products, on runs of the given length.
// bits is 65 or more, and top is at most 64 and at least bits - 63.
func DrawScaled(s Source, terms, runs, length, bits, top int) (t Scaled) {
	m := s.Draw(Request{Kind: kindScaled, Count: length, Width: runs, Depth: terms, Bits: []int{bits, top}})
	next := func() ring.WideVector { return ring.WideVector{Low: m.Next(), High: m.Next(), Bits: bits} }
	for range terms {
		t.Scalars, t.Vectors = append(t.Scalars, next()), append(t.Vectors, next())
	}
	t.Top = m.Next()
	return t
}

func dealScaled(d *Dealing, r Request) {
	bits := r.Bits[0]
	random := func(n int) func(int) ring.Wide {
		low, high := d.Random(n, 64), d.Random(n, bits-64)
		return func(i int) ring.Wide {
			return ring.Wide{Low: low[0][i], High: high[0][i]}.Add(ring.Wide{Low: low[1][i], High: high[1][i]})
		}
	}
	var scalars, vectors []func(int) ring.Wide
	for range r.Depth {
		scalars, vectors = append(scalars, random(r.Width)), append(vectors, random(r.Width*r.Count))
	}
	d.Share(r.Width*r.Count, r.Bits[1], func(out []uint64) {
		for t := range scalars {
			for run := range r.Width {
				scalar := scalars[t](run)
				for i := run * r.Count; i < (run+1)*r.Count; i++ {
					out[i] += scalar.Mul(vectors[t](i)).Round(bits - r.Bits[1])
				}
			}
		}
	})
}

const (
	// scaledBatch is the elements whose products share a round: 0.4 to 2 MB each way.
	scaledBatch = 4096
	// widestDigit halves a product's traffic twice, and doubles its AES. A short run takes narrower digits, with fewer seeds.
	widestDigit = 4
)

// makeScaled is Gilboa's product. A party's scalar comes from the choices of one transfer a bit, and its digit at
// place k meets what counts of the other's run times 2^k: under bits²/2 bits an element each way, over a digit's bits.
func makeScaled(m *Making, r Request) {
	bits, length := r.Bits[0], r.Count
	random, top := prg.NewSeed().Stream(), spare.Zeros(r.Width*length)
	var products []func(Conn)
	for range r.Depth {
		scalars := ring.NewWideVector(r.Width, bits)
		vector := ring.WideVector{Low: random.Words(r.Width * length), High: random.Words(r.Width * length), Bits: bits}
		m.Kept = append(append(m.Kept, scalars.Halves()...), vector.Halves()...)
		for i := range r.Width {
			run := ring.WideVector{Low: vector.Low[i*length:][:length], High: vector.High[i*length:][:length], Bits: bits}
			products = append(products, func(peer Conn) { scalars.Set(i, m.scale(peer, top[i*length:][:length], r.Bits[1], run)) })
		}
	}
	for step := max(1, scaledBatch/length); len(products) > 0; products = products[min(step, len(products)):] {
		m.Peer.Together(products[:min(step, len(products))]...)
	}
	m.Keep(r.Bits[1], top)
}

// scale draws this party's share of a scalar, and adds its share of the top of scalar·vector to top.
func (m *Making) scale(peer Conn, top []uint64, topBits int, vector ring.WideVector) ring.Wide {
	// A digit below the top bits meets the run shifted down and rounded, and multiplies that error. Guard bits absorb it.
	n := len(top)
	widest := min(max(bits.Len(uint(n))-6, 1), widestDigit)
	guard := min(widest-1, 64-topBits, vector.Bits-topBits)
	ringBits, below := topBits+guard, vector.Bits-topBits-guard
	var places []int
	for k := 0; k < below; k += guard + 1 {
		places = append(places, k)
	}
	for k := below; k < vector.Bits; k += widest {
		places = append(places, k)
	}
	places = append(places, vector.Bits)

	t, cross, shifted := m.Cross(vector.Bits, ot.Rows(seedWords)), spare.Zeros(n), spare.Words(n)
	defer spare.Release(cross, shifted)
	add := func(share []uint64, k int) {
		kernel.AddTimes(cross, share, 1<<max(k-below, 0))
		spare.Release(share)
	}
	var messages []Part
	for d, k := range places[:len(places)-1] {
		y := Part{Words: vector.Low, Bits: vector.Bits - k}
		if k < below {
			for i := range shifted {
				shifted[i] = vector.At(i).Round(below - k)
			}
			y = Part{Words: shifted, Bits: ringBits}
		}
		share, message := t.offerDigit(k, places[d+1]-k, y)
		add(share, k)
		messages = append(messages, message[:]...)
	}
	peer(messages, messages)
	for d, k := range places[:len(places)-1] {
		add(t.takeDigit(k, places[d+1]-k, [2]Part(messages[2*d:])), k)
	}
	ring.Release(messages)

	// Party 0 rounds up and party 1 down, which has no bias.
	scalar, up := ring.Wide{Low: ^t.Choices[0], High: ^t.Choices[1]}, ring.Mask(guard)*uint64(1-m.Role)
	for i, word := range cross {
		top[i] += (word+up)>>(guard&63) + scalar.Mul(vector.At(i)).Round(below+guard)
	}
	return scalar
}
