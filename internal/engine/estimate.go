package engine

import (
	"slices"

	"github.com/pleach/pleach/internal/job"
	"github.com/pleach/pleach/internal/psi"
	"github.com/pleach/pleach/messages"
	"github.com/pleach/pleach/online/boost"
	"github.com/pleach/pleach/preprocessing"
	"github.com/pleach/pleach/preprocessing/dealer"
	"github.com/pleach/pleach/preprocessing/histmask"
	"github.com/pleach/pleach/preprocessing/lwe"
	"github.com/pleach/pleach/preprocessing/ot"
	"github.com/pleach/pleach/preprocessing/stock"
)

// Size is all that an estimate knows of the tables.
type Size struct {
	Rows, ValidRows int // in common
	Columns         [2]int
	Complete        bool // no cell is empty, which halves the candidate splits
}

// Estimate is what training will take. All but Memory are upper bounds. Bytes count
// both ways, on the links between the parties and to a dealer.
type Estimate struct {
	Matching, Offline, Online int64
	Rounds                    int      // online
	Disk                      [2]int64 // of each party's stock
	Memory                    int64    // of the busiest node
}

// Frames add at most frameBytes to each chunk of a message.
const frameBytes = 96

func framed(bytes, count int) int64 {
	return int64(bytes + (bytes/messages.MaxChunk+count)*frameBytes)
}

// Estimate rehearses a round on the largest tables of a size. It needs no key and no other node.
func (n *Node) Estimate(size Size) (e Estimate, err error) {
	if fraction := n.Job.Model.ValidFraction; fraction > 0 && heldOut(size.Rows, fraction) == size.Rows {
		return e, refusef("valid_fraction leaves none of the %d common rows to train on", size.Rows)
	}
	l := n.largestLayout(size)
	if err := n.checkLimits(l); err != nil {
		return e, err
	}
	rehearsal, err := n.rehearse(l)
	if err != nil {
		return e, err
	}
	rounds := int64(l.Trees)
	e.Matching = framed(psi.Traffic(size.Rows), 0) + 2*smallMessage
	if size.ValidRows > 0 {
		e.Matching += framed(psi.Traffic(size.ValidRows), 0) + smallMessage
	}
	// Checkpoints and early stopping add a few small messages a round; what is opened at the end takes three more rounds.
	e.Online = rounds*framed(rehearsal.Cost.Sent+rehearsal.Cost.Received, 2*rehearsal.Sends+8) +
		framed(8*(l.Outputs()*l.ValidRows+size.Columns[0]+size.Columns[1])+2*smallMessage, 3)
	e.Rounds = l.Trees*rehearsal.Cost.Rounds + 3
	for place, items := range rehearsal.Items {
		plan := preprocessing.Plan{Items: items, Total: l.Trees * len(items)}
		sizes, err := plan.Measure(n.blankKinds())
		if err != nil {
			return e, err
		}
		for role := range e.Disk {
			e.Disk[role] += rounds * stock.SlotBytes(sizes, role)
		}
		offline, err := n.offlineTraffic(l, place, plan)
		if err != nil {
			return e, err
		}
		e.Offline, e.Memory = e.Offline+offline, max(e.Memory, memory(l, place, sizes))
	}
	return e, nil
}

func (n *Node) largestLayout(size Size) *boost.Layout {
	perColumn, shapes := n.Job.Model.MaxBin, [2]messages.Shape{}
	if !size.Complete {
		perColumn = 2*perColumn + 1
	}
	for role, columns := range size.Columns {
		shapes[role].Columns = columns
		for ; columns > 0; columns -= boost.GroupColumns {
			shapes[role].Lines = append(shapes[role].Lines, (min(columns, boost.GroupColumns)*perColumn+31)&^31)
		}
	}
	if size.ValidRows == 0 {
		size.ValidRows = heldOut(size.Rows, n.Job.Model.ValidFraction)
		size.Rows -= size.ValidRows
	}
	return n.layout(size.Rows, size.ValidRows, shapes)
}

func (n *Node) offlineTraffic(l *boost.Layout, place int, plan preprocessing.Plan) (total int64, err error) {
	for _, lines := range slices.Concat(l.Lines[0], l.Lines[1]) {
		if l.SpanOf(place).Rows > 0 && n.Job.Protocol.Method == job.Masked {
			once, perTree := histmask.Traffic(lines, l.Depth, l.GradientBits())
			total += framed(once, 1) + int64(l.Trees*l.Outputs())*framed(perTree, l.Depth)
		}
	}
	total += smallMessage + int64(l.Trees)*1024 // for agreeing on stock
	if n.Job.Dealer != nil {
		return total + 2*framed(len(messages.Encode(plan)), 2) + int64(l.Trees)*framed(dealer.Traffic(plan, n.blankKinds()), 2*len(plan.Items)), nil
	}
	demand, err := preprocessing.TwoPartyDemand(plan.Items, n.blankKinds())
	transfers := ot.Traffic(l.Trees*demand.Transfers, preprocessing.Producers)
	return total + int64(l.Trees)*framed(demand.Bytes, 2*demand.Rounds) + framed(transfers, transfers/4096), err
}

// memory adds up a place's table, masks and largest steps, and leaves the collector room.
func memory(l *boost.Layout, place int, sizes []preprocessing.Size) int64 {
	const runtime = 200 << 20
	largest := slices.MaxFunc(sizes, func(a, b preprocessing.Size) int { return a.Memory - b.Memory }).Memory
	perRow := 100 + 8*max(l.Columns[0], l.Columns[1]) + 16*l.Outputs() + 20<<l.Depth
	live := l.SpanOf(place).Rows*perRow + 8*lwe.Degree*(l.AllLines(0)+l.AllLines(1)) + headStart + 3*largest
	return runtime + 2*int64(live)
}
