package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"text/tabwriter"

	"github.com/pleach/pleach/bench/report"
	"github.com/pleach/pleach/internal/cluster"
	"github.com/pleach/pleach/internal/synth"
)

// option is one way to train other than the default.
type option struct {
	name     string
	settings []string
	flags    []string // the label holder's
	classes  int
}

// The default runs twice, to show the noise. --weight runs the same protocol as --scale-pos-weight.
var options = []option{
	{name: "default"},
	{name: "weights", settings: []string{"weights=true"}, flags: []string{"--scale-pos-weight=3"}},
	{name: "subsample", settings: []string{"subsample=0.8"}},
	{name: "colsample_bytree", settings: []string{"colsample_bytree=0.8"}},
	{name: "importance", settings: []string{"importance=true"}},
	{name: "base score and report", flags: []string{"--base-score=0.4", "--report=" + os.DevNull}},
	{name: "a fifth for validation", settings: []string{"valid_fraction=0.2"}},
	{name: "default again"},
	{name: "4 classes", settings: []string{"objective=multi:softprob", "num_class=4"}, classes: 4},
}

type optionsCommand struct {
	Workload string   `arg:"" default:"typical" enum:"small,medium,large,wide,typical" help:"One of ${enum}."`
	Only     []string `placeholder:"OPTION" help:"Time only the default and these, by their names in the table."`
	sizeFlags
	setupFlags
	rigFlags
}

func (c *optionsCommand) Validate() error {
	// Options are timed with their preprocessing.
	c.Sources = slices.DeleteFunc(c.Sources, func(source string) bool { return source == report.Stock })
	for _, name := range c.Only {
		if !slices.ContainsFunc(options, func(o option) bool { return o.name == name }) {
			return fmt.Errorf("--only: there is no option %q", name)
		}
	}
	return errors.Join(c.sizeFlags.check(), c.setupFlags.check())
}

func (c *optionsCommand) Run(ctx context.Context) error {
	w, out := c.apply(report.Workloads[c.Workload]), tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	defer out.Flush()
	fmt.Fprintln(out, "run\toption\tms a tree\tof the default\tMB a tree")
	chosen := slices.DeleteFunc(slices.Clone(options), func(o option) bool {
		return len(c.Only) > 0 && o.name != options[0].name && !slices.Contains(c.Only, o.name)
	})
	return c.use(ctx, func(r *rig) error {
		for _, setup := range c.setups() {
			runs, err := inTurns(chosen, c.Repeat, func(o option) (report.Result, error) {
				run, err := r.trainWith(ctx, w, setup, o)
				if err != nil {
					err = fmt.Errorf("%s: %w", o.name, err)
				}
				return report.Result{Train: run}, err
			}, report.Result.SecondsPerTree)
			if err != nil {
				return err
			}
			for i, run := range runs {
				seconds := run.SecondsPerTree()
				fmt.Fprintf(out, "%s\t%s\t%.0f\t%.0f%%\t%.0f\n", setup.Name(w), chosen[i].name, 1000*seconds,
					100*seconds/runs[0].SecondsPerTree(), run.MBPerTree())
			}
		}
		return nil
	})
}

func (r *rig) trainWith(ctx context.Context, w report.Workload, setup report.Setup, o option) (report.Run, error) {
	progress("  %s: %s", setup.Name(w), o.name)
	tables := r.tables("generated", "y")
	data := synth.Generate(synth.Options{Seed: w.Seed, Rows: w.Rows, Columns: w.Columns, Missing: w.Missing, Classes: o.classes})
	if err := data.Write(tables.Paths[0], tables.Paths[1]); err != nil {
		return nil, err
	}
	w.Trees = max(w.Trees/max(o.classes, 1), 1)
	t, err := r.newTrial(w, setup, o.settings...)
	if err != nil {
		return nil, err
	}
	defer t.close()
	return t.run(ctx, t.Train(tables).With(cluster.Holder, o.flags...))
}
