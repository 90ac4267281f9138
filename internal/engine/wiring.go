package engine

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/pleach/pleach/actors"
	"github.com/pleach/pleach/actors/indicator"
	"github.com/pleach/pleach/internal/job"
	"github.com/pleach/pleach/internal/prg"
	"github.com/pleach/pleach/messages"
	"github.com/pleach/pleach/online/boost"
	"github.com/pleach/pleach/preprocessing/correlation"
	"github.com/pleach/pleach/preprocessing/histmask"
)

// extensions returns what changes the masked method's steps: the job's method, then the caller's own.
func (n *Node) extensions() []actors.Extension {
	if n.Job.Protocol.Method == job.Indicator {
		return append([]actors.Extension{indicator.Extension()}, n.Extensions...)
	}
	return n.Extensions
}

func (n *Node) handlers(site *boost.Site) boost.Handlers {
	var plugins []boost.Plugin
	for _, extension := range n.extensions() {
		if extension.Steps != nil {
			plugins = append(plugins, extension.Steps)
		}
	}
	return boost.NewSteps(site, plugins...).Handlers()
}

// kinds returns every kind of correlation, with the histogram masks of one place.
func (n *Node) kinds(masks *histmask.Maker) correlation.Kinds {
	kinds := append(correlation.Builtin(), masks.Kinds()...)
	for _, extension := range n.extensions() {
		kinds = append(kinds, extension.Kinds...)
	}
	return kinds
}

// blankKinds serves to measure correlations, not to make them.
func (n *Node) blankKinds() correlation.Kinds { return n.kinds(histmask.NewMaker(prg.Seed{})) }

// settings lists all that the nodes of a run must agree on.
func (n *Node) settings() []messages.Setting {
	return slices.Concat(n.Job.Settings(), n.actorTypes(), n.kindVersions())
}

func (n *Node) actorTypes() (settings []messages.Setting) {
	handlers := n.handlers(boost.NewSite(n.layout(0, 0, [2]messages.Shape{}), 0, 0, nil, boost.Labels{}))
	for _, step := range slices.Sorted(maps.Keys(handlers)) {
		actor := handlers[step].ActorType()
		settings = append(settings, messages.Setting{Name: "actor type of step " + step, Value: fmt.Sprintf("%s@%d", actor.Name, actor.Version)})
	}
	return settings
}

func (n *Node) kindVersions() (versions []messages.Setting) {
	for _, kind := range n.blankKinds() {
		versions = append(versions, messages.Setting{Name: "version of correlation " + kind.Name, Value: strconv.Itoa(kind.Version)})
	}
	return versions
}

func (n *Node) layout(rows, validRows int, shapes [2]messages.Shape) *boost.Layout {
	m := n.Job.Model
	return &boost.Layout{
		Rows: rows, ValidRows: validRows, Weighted: n.Job.Protocol.Weights, Cells: cells(n.Job),
		Columns: [2]int{shapes[0].Columns, shapes[1].Columns}, Lines: [2][]int{shapes[0].Lines, shapes[1].Lines},
		Settings: boost.Settings{
			Logistic: m.Objective != job.SquaredError, Classes: m.NumClass, Trees: m.Rounds, Depth: m.MaxDepth,
			Eta: m.Eta, Lambda: m.Lambda, Gamma: m.Gamma, MinChildWeight: m.MinChildWeight, Importance: n.Job.Disclose.Importance,
			Subsample: math.Mod(m.Subsample, 1), ColumnSample: math.Mod(m.ColsampleByTree, 1), // all is 0 there
		},
	}
}
