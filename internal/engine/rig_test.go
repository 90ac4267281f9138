package engine_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pleach/pleach/internal/engine"
	"github.com/pleach/pleach/internal/job"
	"github.com/pleach/pleach/internal/link/remote"
	"github.com/pleach/pleach/internal/metrics"
	"github.com/pleach/pleach/internal/model"
	"github.com/pleach/pleach/internal/reference"
	"github.com/pleach/pleach/internal/synth"
	"github.com/pleach/pleach/internal/table"
)

const (
	holder  = "holder"
	partner = "partner"
	dealer  = "dealer"

	regression = "objective=" + job.SquaredError
	weighted   = "weights=true"
	// scoreTolerance is in probability, or in deviations of the labels.
	scoreTolerance = 3e-4
	hang           = 3 * time.Minute
)

var parties = [2]string{holder, partner}

// setup is the nodes and settings of a job. The zero value has a dealer and no workers.
type setup struct {
	twoParty bool
	workers  [2]int
	settings []string
}

// rig runs commands on all the nodes of a job, in this process.
type rig struct {
	setup
	t       *testing.T
	dir     string
	data    [2]engine.Data
	options [2]engine.Training // without their files
	stock   bool
	force   bool
	// adjust, if set, changes each node before a command. stop interrupts that node.
	adjust func(name string, n *engine.Node, stop func())
}

func newRig(t *testing.T, s setup) *rig {
	r := &rig{setup: s, t: t, dir: t.TempDir()}
	for role, name := range parties {
		r.data[role] = engine.Data{Path: r.path(name, "table"), Options: table.Options{ID: []string{"id"}}}
	}
	r.data[0].Label = "y"
	return r
}

// generate fills in a small table's options. A column has a bin for each value, as the audit needs.
func generate(o synth.Options) *synth.Data {
	o.Rows, o.Levels, o.Columns = cmp.Or(o.Rows, 256), 7, cmp.Or(o.Columns, [2]int{2, 2})
	return synth.Generate(o)
}

func (r *rig) write(d *synth.Data) *rig {
	require.NoError(r.t, d.Write(r.data[0].Path, r.data[1].Path))
	return r
}

// path returns one of a node's files.
func (r *rig) path(node, file string) string { return filepath.Join(r.dir, node+"."+file) }

func (r *rig) job() *job.Job {
	j := job.Default()
	require.NoError(r.t, j.Set("num_boost_round=2", "max_depth=2", "max_bin=8"))
	require.NoError(r.t, j.Set(r.settings...))
	return j
}

func (r *rig) nodes() map[string]*engine.Node {
	configs, err := remote.Loopback(make([]string, 3+r.workers[0]+r.workers[1])...)
	require.NoError(r.t, err)
	j, nodes := r.job(), map[string]*engine.Node{}
	add := func(name string) job.Node {
		config := configs[len(nodes)]
		nodes[name] = &engine.Node{Job: j, Key: config.Key}
		return job.Node{Address: config.Self.Address, Fingerprint: config.Self.Fingerprint}
	}
	for role, name := range parties {
		j.Parties[role] = job.Party{Name: name, Node: add(name), Labels: role == 0}
		for i := range r.workers[role] {
			j.Parties[role].Workers = append(j.Parties[role].Workers, add(fmt.Sprintf("%s-%d", name, i+1)))
		}
	}
	if !r.twoParty {
		j.Dealer = new(add(dealer))
	}
	return nodes
}

// outcome is how each node's command ended.
type outcome struct {
	summaries map[string]*metrics.Summary
	errs      map[string]error
}

func (o outcome) err() error { return errors.Join(slices.Collect(maps.Values(o.errs))...) }

type partyCommand func(ctx context.Context, n *engine.Node, role int) (*metrics.Summary, error)

func (r *rig) run(withDealer bool, command partyCommand) outcome {
	ctx, cancel := context.WithTimeout(r.t.Context(), hang)
	defer cancel()
	o := outcome{map[string]*metrics.Summary{}, map[string]error{}}
	var mu sync.Mutex
	var all sync.WaitGroup
	for name, n := range r.nodes() {
		if name == dealer && !withDealer {
			continue
		}
		ctx, stop := context.WithCancel(ctx)
		if r.adjust != nil {
			r.adjust(name, n, stop)
		}
		all.Go(func() {
			defer stop()
			var summary *metrics.Summary
			var err error
			switch name {
			case holder, partner:
				summary, err = command(ctx, n, slices.Index(parties[:], name))
			case dealer:
				summary, err = n.Deal(ctx)
			default:
				summary, err = n.Work(ctx, r.path(name, "stock"))
			}
			mu.Lock()
			defer mu.Unlock()
			o.summaries[name], o.errs[name] = summary, err
		})
	}
	all.Wait()
	require.NoError(r.t, ctx.Err(), "the nodes hung: %v", o.errs)
	return o
}

// preprocess fills the stock, which later training then uses.
func (r *rig) preprocess() outcome {
	r.stock = true
	return r.must(r.run(true, func(ctx context.Context, n *engine.Node, role int) (*metrics.Summary, error) {
		return n.Preprocess(ctx, r.request(role))
	}))
}

func (r *rig) tryTraining() outcome {
	return r.run(!r.stock, func(ctx context.Context, n *engine.Node, role int) (*metrics.Summary, error) {
		return n.Train(ctx, r.request(role))
	})
}

func (r *rig) request(role int) engine.Training {
	request := r.options[role]
	request.Data, request.Model, request.Force = r.data[role], r.path(parties[role], "model"), r.force
	if r.stock {
		request.Stock = r.path(parties[role], "stock")
	}
	return request
}

func (r *rig) train() outcome { return r.must(r.tryTraining()) }

func (r *rig) predict() ([]float64, outcome) {
	var scores [2]engine.Scores
	o := r.must(r.run(true, func(ctx context.Context, n *engine.Node, role int) (summary *metrics.Summary, err error) {
		data := r.data[role]
		data.Label, data.Positive, data.Weight = "", "", ""
		scores[role], summary, err = n.Predict(ctx, engine.Scoring{Data: data, Model: r.path(parties[role], "model")})
		return summary, err
	}))
	require.Zero(r.t, scores[1], "the partner gets no scores")
	return scores[0].Values, o
}

func (r *rig) must(o outcome) outcome {
	r.t.Helper()
	require.NoError(r.t, o.err())
	return o
}

func (r *rig) model() *model.Joined {
	var halves [2]*model.Half
	for role, name := range parties {
		var err error
		halves[role], err = model.Load(r.path(name, "model"))
		require.NoError(r.t, err)
	}
	joined, err := model.Join(halves[0], halves[1])
	require.NoError(r.t, err)
	return joined
}

func (r *rig) audit(columns [][]float32, labels []float64) {
	r.t.Helper()
	m, settings := r.model(), r.job().Model
	require.Len(r.t, m.Trees, settings.Rounds)
	findings := reference.Audit(m, columns, labels, settings)
	require.True(r.t, findings.Passed(), "%v", findings)
	require.Greater(r.t, findings.Nodes, len(m.Trees), "no tree has a split")
}

// requireScores holds scores to the joined model's, in the clear.
func (r *rig) requireScores(scores []float64, columns [][]float32, labels []float64) {
	r.t.Helper()
	m, unit := r.model(), 1.0
	if m.Settings.Objective == job.SquaredError {
		unit = reference.Deviation(labels)
	}
	require.False(r.t, slices.ContainsFunc(scores, math.IsNaN))
	require.InDeltaSlice(r.t, reference.Predict(m, columns, len(labels)), scores, scoreTolerance*unit)
}

// splits lists each tree's rules, by the turns that lead to them.
func splits(m *model.Joined) map[string]model.Rule {
	rules := map[string]model.Rule{}
	var visit func(b *model.Branch, path string)
	visit = func(b *model.Branch, path string) {
		if !b.IsLeaf() {
			rules[path] = b.Rule
			visit(b.Left, path+"L")
			visit(b.Right, path+"R")
		}
	}
	for i, root := range m.Trees {
		visit(root, fmt.Sprintf("%d/", i))
	}
	return rules
}

// parallel starts a test, which runs under -short only if it is brief.
func parallel(t *testing.T, brief bool) {
	if testing.Short() && !brief {
		t.Skip("not in a short run")
	}
	t.Parallel()
}
