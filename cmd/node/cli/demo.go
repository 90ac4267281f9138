package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/pleach/pleach"
	"github.com/pleach/pleach/internal/engine"
	"github.com/pleach/pleach/internal/job"
	"github.com/pleach/pleach/internal/reference"
	"github.com/pleach/pleach/internal/synth"
)

const (
	demoTrainingRows = 10_000
	demoTestRows     = 5_000
)

type demoCommand struct{ localFlags }

func (c *demoCommand) Run(a *app) error {
	dir, err := os.MkdirTemp("", "pleach-demo")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	all := synth.Generate(synth.Options{Seed: 1, Rows: demoTrainingRows + demoTestRows, Columns: [2]int{4, 6}, Missing: 0.02})
	known, unseen := all.Slice(0, demoTrainingRows), all.Slice(demoTrainingRows, demoTrainingRows+demoTestRows)
	tables := localTables{Labelled: filepath.Join(dir, "holder.csv"), Partner: filepath.Join(dir, "partner.csv"), Model: dir}
	j := job.Default()
	j.Model.Rounds, j.Model.MaxDepth, j.Model.MaxBin = 15, 4, 16

	if err := known.Write(tables.Labelled, tables.Partner); err != nil {
		return err
	}
	trainer := localTrainCommand{localTables: tables, localFlags: c.localFlags}
	trainer.Label, trainer.ID = "y", "id"
	trained, err := trainer.train(a, j)
	if err != nil {
		return err
	}

	if err := unseen.Write(tables.Labelled, tables.Partner); err != nil {
		return err
	}
	var scores [2]engine.Scores
	c.Summary, c.Trace, c.Profile = "", "", "" // those describe the training
	scored, err := c.run(a, j, paths{}, func(ctx context.Context, n *engine.Node, role int) (summary *pleach.Summary, err error) {
		data := pleach.Table([]string{tables.Labelled, tables.Partner}[role], "")
		scores[role], summary, err = n.Predict(ctx, engine.Scoring{Data: data, Model: tables.half(role)})
		return summary, err
	})
	if err != nil {
		return err
	}

	alone := reference.Predict(reference.Train(known.Columns[0], known.Labels, j.Model), unseen.Columns[0], demoTestRows)
	fmt.Printf("Trained %d trees on %d rows in %.1f s, and scored %d new rows in %.1f s.\n\n",
		trained.Trees, trained.Rows, trained.Seconds, scored.Rows, scored.Seconds)
	fmt.Printf("%-46s AUC\n", "model")
	fmt.Printf("%-46s %.4f\n", fmt.Sprintf("the label holder's %d columns alone", len(all.Columns[0])), reference.AUC(alone, unseen.Labels, nil))
	fmt.Printf("%-46s %.4f\n", fmt.Sprintf("joint, with the partner's %d kept private", len(all.Columns[1])), reference.AUC(scores[0].Values, unseen.Labels, nil))
	return nil
}
