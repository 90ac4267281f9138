package engine

import (
	"fmt"
	"math"
	"slices"

	"github.com/pleach/pleach/internal/job"
	"github.com/pleach/pleach/internal/model"
	"github.com/pleach/pleach/internal/prg"
	"github.com/pleach/pleach/internal/reference"
	"github.com/pleach/pleach/internal/table"
)

// Training is one party's request to train, or to preprocess for that.
type Training struct {
	Data    Data
	Valid   string // a file like Data's with rows to validate on; both parties give one, or neither
	Model   string // where to save this party's half; checkpoints go beside it
	Stock   string // the directory that Preprocess fills; empty trains with no stock
	Spare   int    // rounds of stock that Preprocess makes beyond the job's, for training to retry on
	Force   bool   // replace a finished model, or a checkpoint that cannot be resumed
	Report  string // where to write a page on the model, if anywhere
	HeldOut string // where to list the ids that valid_fraction holds out, if anywhere

	// These stay out of the job, where they would tell the partner of the labels and the sample. Each may be nil.
	ScalePosWeight *float64 // multiplies the weight of rows labelled 1
	BaseScore      *float64 // the score before the first tree, in place of the labels' mean
	Seed           *uint64  // makes the samples of rows and columns repeatable; it serves nothing else
}

// Weighted reports whether the request gives rows weights, which the job must allow for.
func (r Training) Weighted() bool { return r.Data.Weight != "" || r.ScalePosWeight != nil }

// check holds the request against the job and this party's role.
func (r Training) check(j *job.Job, role int) error {
	holder, objective := j.Parties[0].Name, j.Model.Objective
	within := func(x *float64, low, high float64) bool { return x == nil || low < *x && *x < high }
	var fault string
	switch {
	case role == 0 && r.Data.Label == "":
		fault = fmt.Sprintf("the job gives %s the labels, so it must pass --label", holder)
	case role == 1 && (r.Data.Label != "" || r.Weighted() || r.BaseScore != nil):
		fault = fmt.Sprintf("only %s, which the job gives the labels, may pass --label, --weight, --scale-pos-weight or --base-score", holder)
	case r.Data.Positive != "" && objective != job.Logistic:
		fault = "--positive is for " + job.Logistic
	case r.ScalePosWeight != nil && objective != job.Logistic, !within(r.ScalePosWeight, 0, 1e9):
		fault = "--scale-pos-weight is for " + job.Logistic + ", and must be above 0 and below 1e9"
	case r.Weighted() && !j.Protocol.Weights:
		fault = "--weight and --scale-pos-weight need weights = true under [protocol] in every node's job; otherwise the traffic would show that they are used"
	case r.BaseScore != nil && objective == job.Softprob:
		fault = "--base-score is not for " + job.Softprob + ", which starts from each class's share"
	case objective == job.Logistic && !within(r.BaseScore, 0, 1), !within(r.BaseScore, -math.MaxFloat32, math.MaxFloat32):
		fault = "--base-score must be a finite number, and for " + job.Logistic + " lie between 0 and 1"
	case r.Valid != "" && !j.MayValidate():
		fault = "--valid opens the loss of each round, so the job must allow it: add validation_loss = true under [disclose]"
	case r.Valid != "" && j.Model.ValidFraction > 0:
		fault = "the job sets valid_fraction, so --valid has no use; drop one of them"
	case r.HeldOut != "" && j.Model.ValidFraction == 0:
		fault = "--held-out lists the rows that valid_fraction holds out, and the job does not set that"
	case r.Valid == "" && j.Model.ValidFraction == 0 && j.Model.EarlyStoppingRounds > 0:
		fault = "early_stopping_rounds needs rows to validate on: pass --valid, or set valid_fraction"
	default:
		return nil
	}
	return UsageError(fault)
}

// tables is a party's files as they were read.
type tables struct{ train, valid *table.Table }

func (s *session) readTables(r Training) (files tables, err error) {
	if err := r.check(s.Job, s.self.role); err != nil {
		return files, err
	}
	data := r.Data
	data.Options = LabelOptions(data.Options, s.Job.Model)
	if files.train, err = s.read(data); err != nil || r.Valid == "" {
		return files, err
	}
	data.Path, data.KnownClasses, data.Features = r.Valid, files.train.Source.Classes, []model.Feature{}
	for _, c := range files.train.Columns {
		data.Features = append(data.Features, model.Feature{Name: c.Name, Kind: c.Kind, Categories: c.Categories, DateOrder: c.DateOrder})
	}
	files.valid, err = s.read(data)
	return files, err
}

// LabelOptions returns options that read any labels as the objective needs them.
func LabelOptions(o table.Options, m job.Model) table.Options {
	if o.Label != "" {
		o.Binary, o.Classes = m.Objective == job.Logistic, m.NumClass
	}
	return o
}

// maxBaseDistance is in deviations of the labels. Margins are scaled to the distance, so a longer one would cost precision.
const maxBaseDistance = 8

func (r Training) checkBase(t *table.Table, m job.Model) error {
	if r.BaseScore == nil || m.Objective != job.SquaredError {
		return nil
	}
	if mean := reference.Mean(t.Labels, t.Weights); math.Abs(*r.BaseScore-mean) > maxBaseDistance*reference.Deviation(t.Labels) {
		return fmt.Errorf("--base-score is over %d deviations from the labels' mean of %.6g; leave it out to start from the mean", maxBaseDistance, mean)
	}
	return nil
}

// weights returns each row's weight, or nil if all count alike.
func (r Training) weights(t *table.Table) []float64 {
	if r.ScalePosWeight == nil {
		return t.Weights
	}
	weights := slices.Repeat([]float64{1}, t.Rows)
	copy(weights, t.Weights)
	for row, label := range t.Labels {
		if label == 1 {
			weights[row] *= *r.ScalePosWeight
		}
	}
	return weights
}

func (r Training) sampleSeed() prg.Seed {
	if r.Seed == nil {
		return prg.NewSeed()
	}
	return digest("sample", *r.Seed)
}
