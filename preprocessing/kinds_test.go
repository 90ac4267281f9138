package preprocessing_test

import (
	"math"
	"math/big"

	"github.com/pleach/pleach/internal/ring"
	"github.com/pleach/pleach/preprocessing/correlation"
	"github.com/pleach/pleach/preprocessing/histmask"
)

// A check draws both halves of some correlations and tests their definition, element by
// element. It shares no arithmetic with the code that makes them.
type check func(p *probe)

// checks has every kind at a size that is no multiple of anything.
var checks = []check{
	checkAnd(9, 1), checkAnd(5, 17), checkAnd(3, 128),
	checkComparison(7, 3, 2), checkComparison(9, 1, 1),
	checkProduct(0, 333, 48), checkProduct(1, 333, 1, 13, 64),
	checkFactor(300, 29, 48), checkFactor(1, 45, 52),
	checkScaled(2, 3, 50, 81), checkScaled(1, 40, 2, 65), checkScaled(1, 1, 9, 127),
	checkScaled(1, 2, 130, 81), checkScaled(1, 1, 300, 127), checkScaled(2, 1, 600, 79), checkScaled(1, 1, 600, 125),
	checkLookup(100, 6), checkLookup(70, 8), checkLookup(40, 13),
	checkInterpolation(130, 2, 10, 9, 57), checkInterpolation(65, 1, 6, 1, 64), checkInterpolation(65, 1, 8, 3, 7),
	checkGates(3, 200, 33, false), checkGates(3, 200, 64, true),
	checkHistogramMasks,
}

// loneChecks draw for one element, so that nearly all of a word of flags is padding. That is sent too.
var loneChecks = []check{checkProduct(0, 1, 64), checkLookup(1, 6), checkGates(1, 1, 64, true)}

// probe is what a check works with.
type probe struct {
	next  func(row int) [2]correlation.Source // starts an item
	wrong int
	masks []correlation.Part
}

func (p *probe) equal(bits int, got, want uint64) {
	if (got-want)<<(64-bits) != 0 {
		p.wrong++
	}
}

// mask notes vectors that will hide a value, from a party that does not know them.
func (p *probe) mask(bits int, vectors ...[]uint64) {
	for _, words := range vectors {
		p.masks = append(p.masks, correlation.Part{Words: words, Bits: bits})
	}
}

func draw[T any](p *probe, row int, half func(s correlation.Source, role int) T) (x, y T) {
	sources := p.next(row)
	return half(sources[0], 0), half(sources[1], 1)
}

func bit(words []uint64, i int) uint64 { return words[i/64] >> (i % 64) & 1 }

func checkAnd(words, width int) check {
	return func(p *probe) {
		x, y := draw(p, 0, func(s correlation.Source, _ int) correlation.And { return correlation.DrawAnd(s, words, width) })
		p.mask(64, x.A, y.A)
		for j := range width {
			p.mask(64, x.B[j*words:][:words], y.B[j*words:][:words])
			for w := range words {
				at := j*words + w
				p.equal(64, x.C[at]^y.C[at], (x.A[w]^y.A[w])&(x.B[at]^y.B[at]))
			}
		}
	}
}

func checkComparison(words, terms, width int) check {
	return func(p *probe) {
		x, y := draw(p, 0, func(s correlation.Source, role int) correlation.Comparison {
			return correlation.DrawComparison(s, role, words, terms, width)
		})
		p.mask(64, x.Left...)
		for j := range width {
			p.mask(64, y.Right[j]...)
			for w := range words {
				var want uint64
				for t := range terms {
					want ^= x.Left[t][w] & y.Right[j][t][w]
				}
				p.equal(64, x.Sum[j][w]^y.Sum[j][w], want)
			}
		}
	}
}

func checkProduct(chooser, n int, rings ...int) check {
	return func(p *probe) {
		x, y := draw(p, 0, func(s correlation.Source, role int) correlation.Product {
			return correlation.DrawProduct(s, role, chooser, n, rings)
		})
		if chooser == 1 {
			x, y = y, x
		}
		p.mask(64, x.Choices)
		for j, bits := range rings {
			p.mask(bits, y.Masks[j])
			for i := range n {
				p.equal(bits, x.Shares[j][i]+y.Shares[j][i], bit(x.Choices, i)*y.Masks[j][i])
			}
		}
	}
}

func checkFactor(n, bits, top int) check {
	return func(p *probe) {
		x, y := draw(p, 0, func(s correlation.Source, role int) correlation.Factor {
			return correlation.DrawFactor(s, role, n, bits, top)
		})
		p.mask(64, x.A.Low)
		p.mask(correlation.FactorBits-64, x.A.High)
		p.mask(bits, y.B)
		for i, b := range y.B {
			product := new(big.Int).SetUint64(x.A.High[i])
			product.Lsh(product, 64).Add(product, new(big.Int).SetUint64(x.A.Low[i])).Mul(product, new(big.Int).SetUint64(b))
			want := product.And(product.Rsh(product, uint(correlation.FactorBits-top)), new(big.Int).SetUint64(1<<64-1)).Uint64()
			if off := ring.Signed(x.Top[i]+y.Top[i]-want, top); max(off, -off) > int64(bits/2+1) {
				p.wrong++
			}
		}
	}
}

func checkScaled(terms, runs, length, bits int) check {
	topBits := max(64-4*terms, bits-63)
	join := func(x, y ring.WideVector, i int) *big.Int {
		sum := new(big.Int)
		for _, v := range []ring.WideVector{x, y} {
			high := new(big.Int).SetUint64(v.High[i])
			sum.Add(sum, high.Lsh(high, 64)).Add(sum, new(big.Int).SetUint64(v.Low[i]))
		}
		return sum
	}
	return func(p *probe) {
		x, y := draw(p, 0, func(s correlation.Source, _ int) correlation.Scaled {
			return correlation.DrawScaled(s, terms, runs, length, bits, topBits)
		})
		for t := range terms {
			for _, v := range []ring.WideVector{x.Scalars[t], y.Scalars[t], x.Vectors[t], y.Vectors[t]} {
				p.mask(64, v.Low)
				p.mask(bits-64, v.High)
			}
		}
		for i := range runs * length {
			sum := new(big.Int)
			for t := range terms {
				scalar := join(x.Scalars[t], y.Scalars[t], i/length)
				sum.Add(sum, scalar.Mul(scalar, join(x.Vectors[t], y.Vectors[t], i)))
			}
			top := sum.And(sum.Rsh(sum, uint(bits-topBits)), new(big.Int).SetUint64(1<<64-1)).Uint64()
			if off := ring.Signed(x.Top[i]+y.Top[i]-top, topBits); max(off, -off) > int64(terms*(bits-topBits+1)+1) {
				p.wrong++
			}
		}
	}
}

// hot tests that the i-th shared vector of 2^indexBits bits has a one at index, and nowhere else.
func (p *probe) hot(x, y []uint64, indexBits, i int, index uint64) {
	words := 1 << indexBits / 64
	for w := range words {
		var want uint64
		if uint64(w) == index/64 {
			want = 1 << (index % 64)
		}
		p.equal(64, x[i*words+w]^y[i*words+w], want)
	}
}

func checkLookup(n, indexBits int) check {
	return func(p *probe) {
		x, y := draw(p, 0, func(s correlation.Source, _ int) correlation.Lookup { return correlation.DrawLookup(s, n, indexBits) })
		p.mask(64, x.Index...)
		p.mask(64, y.Index...)
		for i := range n {
			var index uint64
			for j := range indexBits {
				index |= (bit(x.Index[j], i) ^ bit(y.Index[j], i)) << j
			}
			p.hot(x.Hot, y.Hot, indexBits, i, index)
		}
	}
}

func checkInterpolation(n, width, indexBits, remainderBits, bits int) check {
	return func(p *probe) {
		x, y := draw(p, 0, func(s correlation.Source, _ int) correlation.Interpolation {
			return correlation.DrawInterpolation(s, n, width, indexBits, remainderBits, bits)
		})
		joined := make([]uint64, n)
		for i := range joined {
			joined[i] = (x.R[i] + y.R[i]) % (1 << (indexBits + remainderBits))
			remainder := joined[i] % (1 << remainderBits)
			p.hot(x.Hot, y.Hot, indexBits, i, joined[i]>>remainderBits)
			p.equal(bits, x.Remainder[i]+y.Remainder[i], remainder)
			for j := range width {
				p.equal(bits, x.Products[j][i]+y.Products[j][i], remainder*(x.Slopes[j][i]+y.Slopes[j][i]))
			}
		}
		p.mask(indexBits+remainderBits, joined)
		p.mask(bits, x.Slopes...)
		p.mask(bits, y.Slopes...)
	}
}

// gate tests a gate's j-th shares against the parties' masks for each row.
func (p *probe) gate(x, y correlation.Gate, j, n, bits int, mask func(party, row int) uint64) {
	for i := range n {
		p.equal(bits, x.Shares[j][i]+y.Shares[j][i], bit(x.Choices, i)*mask(1, i)+bit(y.Choices, i)*mask(0, i))
	}
}

func checkGates(count, n, bits int, constant bool) check {
	return func(p *probe) {
		var masks [2][][]uint64
		x, y := draw(p, 0, func(s correlation.Source, role int) (gates []correlation.Gate) {
			masks[role], gates = correlation.DrawGates(s, count, n, bits, constant)
			return gates
		})
		for k := range count {
			p.mask(64, x[k].Choices, y[k].Choices)
			p.mask(bits, masks[0][k], masks[1][k])
			p.gate(x[k], y[k], 0, n, bits, func(party, row int) uint64 {
				if constant {
					row = 0
				}
				return masks[party][k][row]
			})
		}
	}
}

// nodeMask returns the mask of a heap node's j-th gradient in one row.
func nodeMask(masks [][]uint64, node, j, row int) uint64 {
	if node > 0 && node%2 == 0 {
		return nodeMask(masks, node/2-1, j, row) - nodeMask(masks, node-1, j, row)
	}
	return masks[node+node%2+j][row]
}

// checkHistogramMasks draws one tree's masks: for two shards, and then for each group at each level.
func checkHistogramMasks(p *probe) {
	const depth = 3
	var masks [2][1 << depth][]uint64
	for _, shard := range [][2]int{{0, 2048}, {2048, tableRows - 2048}} {
		x, y := draw(p, shard[0], func(s correlation.Source, _ int) histmask.Rows {
			return histmask.DrawRows(s, shard[1], depth, tableBits)
		})
		halves := [2]histmask.Rows{x, y}
		for node := range 1<<(depth-1) - 1 {
			p.mask(64, x.Gates[node].Choices, y.Gates[node].Choices)
			for j := range 2 {
				p.gate(x.Gates[node], y.Gates[node], j, shard[1], tableBits, func(party, row int) uint64 {
					return nodeMask(halves[party].Masks, node, j, row)
				})
			}
		}
		for party, half := range halves {
			p.mask(tableBits, half.Masks...)
			for v, mask := range half.Masks {
				masks[party][v] = append(masks[party][v], mask...)
			}
		}
	}
	for owner, groups := range table.groups {
		for g, group := range groups {
			for _, level := range []struct{ first, count int }{{0, 2}, {2, 2}, {4, 4}} {
				x, y := draw(p, 0, func(s correlation.Source, _ int) [][]uint64 {
					return histmask.DrawLines(s, owner, g, group.Lines(), level.first, level.count, tableBits)
				})
				for v := range level.count {
					p.lines(x[v], y[v], owner, g, masks[1-owner][level.first+v])
				}
			}
		}
	}
}

// lines tests shares of M·mask, to within eight deviations of the noise.
func (p *probe) lines(x, y []uint64, owner, g int, mask []uint64) {
	splits := table.groups[owner][g].Splits()
	for line := range x {
		noise := x[line] + y[line]
		for row := 0; line < len(splits) && row < tableRows; row++ {
			if int(table.columns[owner][g].Bins[row]) <= splits[line].Bin {
				noise -= mask[row]
			}
		}
		if math.Abs(float64(ring.Signed(noise, tableBits))) > 8*math.Sqrt(10.5*tableRows+170*170) {
			p.wrong++
		}
	}
}
