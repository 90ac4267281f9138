package correlation

import (
	"slices"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pleach/pleach/internal/round"
	"github.com/pleach/pleach/preprocessing/ot"
)

// pipe is a link on which a message waits until its channel has room, or the peer reads it.
type pipe struct{ out, in chan []byte }

func (c pipe) Exchange(out []byte, expect int) (in []byte, err error) {
	var sending sync.WaitGroup
	if len(out) > 0 {
		sending.Go(func() { c.out <- out })
	}
	if expect > 0 {
		in = <-c.in
	}
	sending.Wait()
	return in, nil
}

// makeBoth runs both parties over a link that holds so many unread messages. It returns their costs, less the transfers'.
func makeBoth(t *testing.T, credit int, work func(m *Making)) (costs [2]round.Cost) {
	wires := [2]chan []byte{make(chan []byte, credit), make(chan []byte, credit)}
	var parties sync.WaitGroup
	for role := range 2 {
		parties.Go(func() {
			link := pipe{wires[role], wires[1-role]}
			if transfers, err := ot.New(link, role); assert.NoError(t, err) {
				work(&Making{Role: role, Peer: round.Over(link, &costs[role]), Transfers: transfers})
			}
		})
	}
	parties.Wait()
	return costs
}

func TestTrafficIsAsDocumented(t *testing.T) {
	const n, tail = 64, 9*57 - 9*8/2
	for _, test := range []struct {
		request             Request
		rounds              int
		dealer, each, extra int // bits an element: in all, from each party, and more from party 1
	}{
		{Request{Kind: kindAnd, Count: n / 64, Width: 16}, 0, 16, 0, 0},
		{Request{Kind: kindComparison, Count: n / 64, Depth: 3, Width: 16}, 0, 16, 0, 0},
		{Request{Kind: kindProduct, Count: n, Bits: []int{48, 5}}, 0, 53, 0, 0},
		{Request{Kind: kindScaled, Count: n, Width: 1, Depth: 2, Bits: []int{81, 56}}, 1, 56, 2 * (56*81 - 56*55/2), 0},
		{Request{Kind: kindLookup, Count: n, Depth: 8}, 8, 256, 255, 0},
		{Request{Kind: kindInterpolation, Count: n, Width: 2, Depth: 10, Bits: []int{9, 57}}, 10, 1024 + 3*57, 1023 + 2*tail, tail + 10*11/2},
		{Request{Kind: kindGates, Count: n, Width: 1, Depth: n, Bits: []int{33}}, 0, 33, 0, 0},
		{Request{Kind: kindGates, Count: n, Width: 1, Depth: 1, Bits: []int{33}}, 1, 33, 33, 0},
	} {
		kind, dealing := Builtin().Of(test.request), NewDealing(0, Scope{}, Seeds{})
		dealing.Measure(kind, test.request)
		assert.Equal(t, n*test.dealer/8, dealing.Derived(), kind.Name)
		costs := makeBoth(t, 16, func(m *Making) { m.Run(kind, test.request) })
		assert.Equal(t, round.Cost{Rounds: test.rounds, Sent: n * test.each / 8, Received: n * (test.each + test.extra) / 8}, costs[0], kind.Name)
	}
}

func TestLongRunsAreScaledByDigits(t *testing.T) {
	// With 3 guard bits the ring has 59. Six digits lie below it, and 15 in it; the last of each has 2 and 3 bits.
	const n, corrections, levels = 512, 6*59 + 15*(59+3)/2, 81 - 21
	request := Request{Kind: kindScaled, Count: n, Width: 1, Depth: 1, Bits: []int{81, 56}}
	costs := makeBoth(t, 16, func(m *Making) { m.Run(Builtin().Of(request), request) })
	assert.Equal(t, n*corrections/8+levels*64, costs[0].Sent)
}

// The chooser must get every seed but the one at its digit, which masks the correction.
func TestDigitHidesOneSeed(t *testing.T) {
	const digits, bits = 64, 3
	var crossings [2]Crossing
	makeBoth(t, 16, func(m *Making) { crossings[m.Role] = m.Cross(digits*bits, ot.Rows(seedWords)) })
	for first := 0; first < digits*bits; first += bits {
		all, levels := crossings[0].offerSeeds(first, bits)
		known, digit := crossings[1].takeSeeds(first, bits, levels)
		for x := range all {
			require.Equal(t, x != digit, known[x] == all[x])
			require.Equal(t, x != digit, slices.Contains(known, all[x]))
		}
	}
}

func TestLongCrossingNeedsNoCredit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // in which a deadlock fails at once
		var crossings [2]Crossing
		makeBoth(t, 0, func(m *Making) { crossings[m.Role] = m.Cross(mostAtOnce+64, ot.Bits(1)) })
		for role, own := range crossings {
			other, wrong := crossings[1-role], uint64(0)
			for w, choices := range own.Choices {
				wrong |= own.Chosen[0][w] ^ other.Zero[0][w]&^choices ^ other.One[0][w]&choices
			}
			require.Zero(t, wrong)
		}
	})
}

func TestKindWithoutMakeNeedsADealer(t *testing.T) {
	err := round.Catch(func() { new(Making).Run(Kind{Name: "matrix"}, Request{}) })
	require.ErrorContains(t, err, "need a dealer")
}
