package engine

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/pleach/pleach/internal/bins"
	"github.com/pleach/pleach/internal/link"
	"github.com/pleach/pleach/internal/model"
	"github.com/pleach/pleach/internal/ring"
	"github.com/pleach/pleach/internal/table"
	"github.com/pleach/pleach/messages"
	"github.com/pleach/pleach/online/boost"
)

// training is a party's table as training needs it: matched, in the common order, and binned.
type training struct {
	layout   *boost.Layout
	columns  []bins.Column
	features []model.Feature
	classes  []string
	labels   boost.Labels
	digest   [32]byte // of the ids and bins; it stays on this side

	valid  *table.Table // nil with no validation
	common *table.Table // the training rows, kept only for the label holder's report
}

// prepare matches and bins the tables, which it uses up, and agrees on the layout.
func (s *session) prepare(request Training, files *tables) (*training, error) {
	common, valid, err := s.commonRows(*files, request.HeldOut)
	if *files = (tables{}); err != nil {
		return nil, err
	}
	common.Weights = request.weights(common)
	if err := cmp.Or(common.CheckLabels(), request.checkBase(common, s.Job.Model)); err != nil {
		return nil, refuse(ownFault, fmt.Errorf("on the rows in common: %w", err))
	}
	if valid != nil {
		if err := checkSpread(valid.Weights, s.Job.Protocol.MinOverlap); err != nil {
			return nil, refuse(ownFault, err)
		}
	}
	t := bin(common, s.Job.Model.MaxBin)
	s.summary.Rows, s.summary.Binning = common.Rows, time.Since(s.matched).Seconds()
	if t.valid = valid; request.Report != "" && valid != nil && s.self.role == 0 {
		t.common = common
	}
	shapes, err := s.tradeShapes(t.columns)
	if err != nil {
		return nil, err
	}
	if t.layout = s.layout(common.Rows, 0, shapes); valid != nil {
		t.layout.ValidRows = valid.Rows
	}
	if t.layout.TooLight(common.Weights) {
		s.log.Warn("the weights add up to too little for any split under min_child_weight, so the model will be a constant; scale them to a mean of 1")
	}
	if common.Labels != nil {
		t.labels, t.classes = boost.NewLabels(t.layout, common.Labels, common.Weights, request.BaseScore), common.Source.Classes
	}
	return t, s.checkLimits(t.layout)
}

func (s *session) tradeShapes(columns []bins.Column) (shapes [2]messages.Shape, err error) {
	mine := messages.Shape{Columns: len(columns)}
	for _, matrix := range matrices(columns) {
		mine.Lines = append(mine.Lines, matrix.Lines())
	}
	lane := s.lane("shape")
	defer lane.Close()
	shapes[s.self.role] = mine
	if shapes[1-s.self.role], err = link.Ask[messages.Shape](lane, mine, smallMessage); err == nil {
		s.discloseShapes(shapes)
	}
	return shapes, err
}

func bin(common *table.Table, maxBin int) *training {
	n := len(common.Columns)
	t := &training{columns: make([]bins.Column, n), features: make([]model.Feature, n)}
	digests := make([][32]byte, n+1)
	var cores errgroup.Group
	cores.SetLimit(runtime.GOMAXPROCS(0))
	for i := range n {
		cores.Go(func() error {
			t.columns[i], t.features[i] = common.Columns[i].Bin(maxBin)
			shape := t.columns[i]
			shape.Bins = nil
			digests[i] = digest(shape, t.features[i], sha256.Sum256(ring.Bytes(t.columns[i].Bins)))
			return nil
		})
	}
	digests[n] = digest(common.IDs)
	_ = cores.Wait() // none fails
	t.digest = digest(digests)
	return t
}

// digest hashes values through msgpack, which keeps their boundaries.
func digest(values ...any) [32]byte { return sha256.Sum256(messages.Encode(values)) }

// matrices cuts columns into feature groups.
func matrices(columns []bins.Column) (groups []*bins.Group) {
	for group := range slices.Chunk(columns, boost.GroupColumns) {
		groups = append(groups, bins.NewGroup(group, len(groups)*boost.GroupColumns))
	}
	return groups
}
