// Package job reads the file that all nodes of a run share: who takes part,
// and what they train. Nothing in it is secret.
package job

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/pleach/pleach/messages"
)

// The objectives, under XGBoost's names, and the protocol's methods.
const (
	Logistic     = "binary:logistic"
	SquaredError = "reg:squarederror"
	Softprob     = "multi:softprob"

	Masked    = "masked"
	Indicator = "indicator"
)

// Node is one process: where it listens, and the key that it must hold.
type Node struct {
	Address     string `toml:"address,omitempty"`
	Fingerprint string `toml:"fingerprint"`
}

// Party is one of the two organisations.
type Party struct {
	Name string `toml:"name"`
	Node
	Labels  bool   `toml:"labels,omitempty"`
	Workers []Node `toml:"worker,omitempty"`
}

// Model holds the training settings, with XGBoost's meanings.
type Model struct {
	Objective      string  `toml:"objective"`
	Rounds         int     `toml:"num_boost_round"`
	MaxDepth       int     `toml:"max_depth"`
	MaxBin         int     `toml:"max_bin"`
	Eta            float64 `toml:"eta"`
	Lambda         float64 `toml:"lambda"`
	Gamma          float64 `toml:"gamma"`
	MinChildWeight float64 `toml:"min_child_weight"`

	NumClass            int     `toml:"num_class,omitempty"` // 0 unless the objective is Softprob
	Subsample           float64 `toml:"subsample"`
	ColsampleByTree     float64 `toml:"colsample_bytree"`
	EarlyStoppingRounds int     `toml:"early_stopping_rounds,omitempty"` // 0 is off
	ValidFraction       float64 `toml:"valid_fraction,omitempty"`        // of the common rows; 0 is off
}

// Classes returns the number of margins in a row, which is the number of trees in a round.
func (m Model) Classes() int { return max(m.NumClass, 1) }

// Disclose lists what training may open beyond its minimum.
type Disclose struct {
	ValidationLoss   bool `toml:"validation_loss"`   // the mean of each round
	ValidationScores bool `toml:"validation_scores"` // of the saved model, to the label holder
	Importance       bool `toml:"importance"`        // gain by feature, to its owner
}

// Protocol holds the settings that change how the trees are computed, but not the trees.
type Protocol struct {
	Method     string `toml:"method"`
	MinOverlap int    `toml:"min_overlap"` // fewest common ids to train on
	// Weights has every row's gradients multiplied by a private weight, so that the frames do not show whether any is not 1.
	Weights bool `toml:"weights"`
}

// Job is a whole job file.
type Job struct {
	Parties  [2]Party // the label holder first, whatever the file's order
	Dealer   *Node    // nil with no third party
	Model    Model
	Protocol Protocol
	Disclose Disclose
}

// MayValidate reports whether the job allows the validation loss to be opened.
// A setting that needs validation asks for the loss by itself.
func (j *Job) MayValidate() bool {
	return j.Disclose.ValidationLoss || j.Disclose.ValidationScores || j.Model.EarlyStoppingRounds > 0 || j.Model.ValidFraction > 0
}

// Default returns a job with the default settings and no nodes.
func Default() *Job {
	return &Job{
		Model: Model{
			Objective: Logistic, Rounds: 30, MaxDepth: 5, MaxBin: 32,
			Eta: 0.3, Lambda: 1, MinChildWeight: 1, Subsample: 1, ColsampleByTree: 1,
		},
		Protocol: Protocol{Method: Masked, MinOverlap: 10},
	}
}

// Settings lists all that the nodes of a run must agree on: everything but addresses.
// Equal jobs give equal lists, however their files spell them.
func (j *Job) Settings() []messages.Setting {
	var list []messages.Setting
	add := func(name, value string) { list = append(list, messages.Setting{Name: name, Value: value}) }
	for i, party := range j.Parties {
		role := [2]string{"label holder", "partner"}[i]
		add(role+"'s name", party.Name)
		add(role+"'s fingerprint", party.canonicalFingerprint())
		add(role+"'s workers", strconv.Itoa(len(party.Workers)))
		for w, worker := range party.Workers {
			add(fmt.Sprintf("fingerprint of the %s's worker %d", role, w+1), worker.canonicalFingerprint())
		}
	}
	dealer := "none"
	if j.Dealer != nil {
		dealer = j.Dealer.canonicalFingerprint()
	}
	add("dealer", dealer)
	return append(list, show(j.settings())...)
}

// Settings lists the training settings under their names in the job file, num_class only if it is set.
func (m Model) Settings() []messages.Setting {
	return slices.DeleteFunc(show(m.settings()), func(s messages.Setting) bool { return s.Name == "num_class" && m.NumClass == 0 })
}
