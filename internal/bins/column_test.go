package bins

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

var nan = float32(math.NaN())

func newRandom() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func generate(n int, value func() float32) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = value()
	}
	return values
}

func sizes(c Column) []int {
	sizes := make([]int, c.Count+1)
	for _, bin := range c.Bins {
		sizes[bin]++
	}
	return sizes[:c.Count]
}

func TestNumericInvariants(t *testing.T) {
	random := newRandom()
	edges := []float32{0, float32(math.Copysign(0, -1)), nan, -nan, math.MaxFloat32, -math.MaxFloat32, 3e38, 1e-45, -1e-45, 1}
	kinds := []func() float32{
		func() float32 { return float32(random.NormFloat64()) },
		func() float32 { return float32(int(random.ExpFloat64() * 9)) },
		func() float32 { return -float32(int(1 / random.Float64())) },
		func() float32 { return math.Float32frombits(random.Uint32() &^ (1 << 23)) },
		func() float32 { return edges[random.IntN(len(edges))] },
		func() float32 { return float32(random.IntN(3)) },
		func() float32 { return nan },
	}
	for trial := range 1500 {
		one, other, share := kinds[random.IntN(len(kinds))], kinds[random.IntN(len(kinds))], random.Float64()
		values := generate(random.IntN(1<<random.IntN(13)), func() float32 {
			if random.Float64() < share {
				return one()
			}
			return other()
		})
		maxBin := []int{2, 3, 8, 16, 33, 256, 1024}[random.IntN(7)]
		c, distinct := Numeric(values, maxBin), map[float32]int{}
		for i, value := range values {
			want := c.Count
			if !math.IsNaN(float64(value)) {
				want = slices.IndexFunc(c.Cuts, func(cut float32) bool { return value < cut })
				distinct[value]++
			}
			if int(c.Bins[i]) != want {
				t.Fatalf("trial %d: %v is in bin %d of cuts %v", trial, value, c.Bins[i], c.Cuts)
			}
		}
		fewest := min(maxBin, len(distinct))
		present, commonest := 0, 0
		for _, count := range distinct {
			present, commonest = present+count, max(commonest, count)
		}
		if len(distinct) > maxBin && 4*commonest <= present { // XGBoost's cuts can run out of values
			fewest = 2
		}
		if c.Count < fewest || c.Count > maxBin || len(c.Cuts) != c.Count || slices.Contains(sizes(c), 0) {
			t.Fatalf("trial %d: %d values and max_bin %d gave bins of %v", trial, len(distinct), maxBin, sizes(c))
		}
		if c.Missing != slices.Contains(c.Bins, uint16(c.Count)) {
			t.Fatalf("trial %d: Missing is wrong", trial)
		}
		for b, cut := range c.Cuts {
			if b < c.Count-1 && distinct[cut] == 0 || math.IsInf(float64(cut), 0) && distinct[math.MaxFloat32] == 0 {
				t.Fatalf("trial %d: bad cut %v", trial, cut)
			}
		}
		random.Shuffle(len(values), func(i, j int) { values[i], values[j] = values[j], values[i] })
		if !slices.Equal(Numeric(values, maxBin).Cuts, c.Cuts) {
			t.Fatalf("trial %d: the cuts depend on the order of rows", trial)
		}
	}
}

func TestNumericSharesRowsEvenly(t *testing.T) {
	ramp := make([]float32, 700)
	for i := range ramp {
		ramp[i] = float32(i)
	}
	for _, c := range []struct {
		common float32
		times  int
		want   []int
	}{
		{0, 0, []int{100, 100, 100, 100, 100, 100, 100}},
		{-1, 9000, []int{9000, 100, 100, 100, 100, 100, 100, 100}},
		{219.5, 9000, []int{110, 110, 9000, 96, 96, 96, 96, 96}},
		{1e6, 9000, []int{100, 100, 100, 100, 100, 100, 100, 9000}},
	} {
		values := append(slices.Repeat([]float32{c.common}, c.times), ramp...)
		if got := sizes(Numeric(values, len(c.want))); !slices.Equal(got, c.want) {
			t.Errorf("with %v %d times: bins of %v, want %v", c.common, c.times, got, c.want)
		}
	}
}

// The cuts are XGBoost 3.4.2's, from get_quantile_cut.
func TestNumericCutsAsXGBoost(t *testing.T) {
	values := make([]float32, 200)
	for i := range values {
		values[i] = float32(i * i / 1500)
	}
	if got, want := Numeric(values, 12).Cuts[:11], []float32{1, 2, 3, 4, 5, 6, 8, 11, 15, 18, 22}; !slices.Equal(got, want) {
		t.Errorf("cuts of %v, want %v", got, want)
	}
}

func BenchmarkNumeric(b *testing.B) {
	random := newRandom()
	values := generate(1_000_000, func() float32 { return float32(random.NormFloat64()) })
	for b.Loop() {
		Numeric(values, 16)
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(values)), "ns/row")
}
