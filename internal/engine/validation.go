package engine

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/pleach/pleach/internal/bins"
	"github.com/pleach/pleach/internal/link"
	"github.com/pleach/pleach/internal/model"
	"github.com/pleach/pleach/internal/table"
	"github.com/pleach/pleach/messages"
	"github.com/pleach/pleach/online"
	"github.com/pleach/pleach/online/boost"
)

// commonRows matches the files, and returns the rows to train on and any to validate on.
func (s *session) commonRows(files tables, heldOutPath string) (train, valid *table.Table, err error) {
	// The least holds for validation too: the mean loss of a row or two would show their leaves.
	intent, least := messages.Intent{Validates: files.valid != nil}, s.Job.Protocol.MinOverlap
	rows, err := s.match(files.train, "", intent, least)
	if err != nil {
		return nil, nil, err
	}
	if files.valid != nil {
		validRows, err := s.match(files.valid, " in the --valid files", intent, least)
		if err != nil {
			return nil, nil, fmt.Errorf("in the --valid files: %w", err)
		}
		valid = files.valid.Select(validRows)
	} else if fraction := s.Job.Model.ValidFraction; fraction > 0 {
		if held := heldOut(len(rows), fraction); min(held, len(rows)-held) < least {
			return nil, nil, refusef("valid_fraction leaves %d rows to train on and %d to validate on, and each needs min_overlap = %d", len(rows)-held, held, least)
		}
		var validRows []int
		rows, validRows = holdOut(rows, fraction)
		valid = files.train.Select(validRows)
		s.Monitor.disclose("which common rows are held out for validation", bothParties, len(validRows))
		if heldOutPath != "" {
			if err := table.WriteIDs(heldOutPath, files.train, validRows); err != nil {
				return nil, nil, refuse(ownFault, err)
			}
		}
	}
	return files.train.Select(rows), valid, nil
}

// checkSpread holds the validation weights to min_overlap: a mean that one row dominates shows that row's leaves.
func checkSpread(weights []float64, least int) error {
	var sum, squares float64
	for _, weight := range weights {
		sum, squares = sum+weight, squares+weight*weight
	}
	if effective := sum * sum / max(squares, math.SmallestNonzeroFloat64); weights != nil && effective < float64(least)*(1-1e-9) {
		return fmt.Errorf("a few validation rows have nearly all the weight, so they count as %.1f rows, fewer than min_overlap = %d; "+
			"cap the weights, or pass a --valid file without the weight column", effective, least)
	}
	return nil
}

func heldOut(rows int, fraction float64) int { return int(math.Ceil(fraction*float64(rows) - 1e-9)) }

// holdOut draws the validation rows from a fixed seed, so that both parties, and every run, draw the same.
func holdOut(rows []int, fraction float64) (train, valid []int) {
	random, wanted := rand.NewPCG(1, 2), heldOut(len(rows), fraction)
	for i, row := range rows {
		if random.Uint64()%uint64(len(rows)-i) < uint64(wanted-len(valid)) {
			valid = append(valid, row)
		} else {
			train = append(train, row)
		}
	}
	return train, valid
}

// validation routes the validation rows by the rules that the saved model will have. It returns a digest of them too.
func (t *training) validation() (v boost.Validation, _ [32]byte, err error) {
	if t.valid == nil {
		return v, [32]byte{}, nil
	}
	values := encode(t.valid, t.features)
	v.Left = func(split bins.Split, rows boost.Span) online.PrivateFlags {
		rule := model.RuleFor(t.columns[split.Feature], split)
		return rule.Left(t.features[rule.Feature], values[rule.Feature][rows.First:][:rows.Rows])
	}
	if t.valid.Labels != nil {
		v.Labels, v.Factors, err = t.labels.EncodeValidation(t.layout, t.valid.Labels, t.valid.Weights)
	}
	return v, digest(t.valid.IDs, values, v.Labels, t.valid.Weights), refuse(ownFault, err)
}

// encode returns a table's columns as the features' rules read them.
func encode(t *table.Table, features []model.Feature) [][]float32 {
	values := make([][]float32, len(features))
	for i, feature := range features {
		values[i] = t.Columns[i].Encode(feature)
	}
	return values
}

// improved has the label holder say whether a round's loss is the least so far. Without early stopping, every round counts.
func (s *session) improved(loss, least float64) (bool, error) {
	if s.Job.Model.EarlyStoppingRounds == 0 {
		return true, nil
	}
	lane := s.lane("improved")
	defer lane.Close()
	if s.self.role == 0 {
		return loss < least, link.Tell(lane, loss < least)
	}
	return link.Hear[bool](lane, smallMessage)
}
