package cli

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"github.com/pleach/pleach"
	"github.com/pleach/pleach/internal/engine"
	"github.com/pleach/pleach/internal/job"
	"github.com/pleach/pleach/internal/table"
)

// localFlags run all the nodes of a job here.
type localFlags struct {
	Dealer bool `help:"Start a dealer, instead of running with no third party."`
	reportFlags
}

// run calls party for both parties, and reports on the label holder.
func (f *localFlags) run(a *app, j *job.Job, files paths, party func(ctx context.Context, n *engine.Node, role int) (*pleach.Summary, error)) (*pleach.Summary, error) {
	if err := files.and(f.outputs()).check(); err != nil {
		return nil, err
	}
	var summaries [2]*pleach.Summary
	err := f.report(a, &engine.Node{Job: j}, func(template *engine.Node) (*pleach.Summary, error) {
		nodes, err := engine.NewLocal(*template, f.Dealer)
		if err != nil {
			return nil, err
		}
		err = nodes.Run(a.ctx, func(ctx context.Context, n *engine.Node, role int) (err error) {
			summaries[role], err = party(ctx, n, role)
			return err
		})
		return summaries[0], err
	})
	return summaries[0], err
}

type localTables struct {
	Labelled string `arg:"" help:"The label holder's table."`
	Partner  string `arg:"" help:"The partner's table."`
	Model    string `required:"" placeholder:"DIR" help:"The directory of both halves, holder.model and partner.model."`
}

func (t localTables) half(role int) string {
	return filepath.Join(t.Model, engine.LocalNames[role]+".model")
}

type localTrainCommand struct {
	localTables
	Set   []string `sep:"none" placeholder:"NAME=VALUE" help:"Change a setting of [model], [protocol] or [disclose]. Give it once for each."`
	More  []string `arg:"" optional:"" hidden:"" name:"setting"` // so that --set a=1 b=2 works too
	Valid []string `placeholder:"A,B" help:"Both parties' files of rows to validate on."`
	resultFlags
	trainingFlags
	localFlags
}

func (c *localTrainCommand) Run(a *app) error {
	j := job.Default()
	if err := cmp.Or(j.Set(append(c.Set, c.More...)...), j.Model.Validate()); err != nil {
		return engine.UsageError("--set: " + err.Error())
	}
	summary, err := c.train(a, j)
	if err == nil {
		printTrained(summary, c.Model)
	}
	return err
}

func (c *localTrainCommand) train(a *app, j *job.Job) (*pleach.Summary, error) {
	if len(c.Valid) != 0 && len(c.Valid) != 2 {
		return nil, engine.UsageError("--valid takes the label holder's file and the partner's, as A,B")
	}
	if len(c.Valid) != 0 && !j.MayValidate() {
		return nil, engine.UsageError("--valid opens the loss of each round; allow it with --set validation_loss=true")
	}
	requests := [2]engine.Training{c.request(c.Labelled), {Data: c.data(c.Partner), Seed: c.Seed}}
	j.Protocol.Weights = j.Protocol.Weights || requests[0].Weighted() // there is no other firm to agree with
	holder, partner := &requests[0].Data.Options, &requests[1].Data.Options
	partner.Label, partner.Positive, partner.Weight = "", "", ""
	requests[0].Report, requests[0].HeldOut = c.Report, c.HeldOut
	for role, path := range c.Valid {
		requests[role].Valid = path
	}
	if err := table.DivideNames([2]string{c.Labelled, c.Partner}, [2]*table.Options{holder, partner}); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(c.Model, 0o700); err != nil {
		return nil, err
	}
	files := paths{in: append(c.Valid, c.Labelled, c.Partner), out: []string{c.half(0), c.half(1), c.Report, c.HeldOut}}
	return c.run(a, j, files, func(ctx context.Context, n *engine.Node, role int) (*pleach.Summary, error) {
		requests[role].Model, requests[role].Force = c.half(role), c.Force
		return n.Train(ctx, requests[role])
	})
}

type localPredictCommand struct {
	localTables
	Out string `placeholder:"FILE" help:"Where to write the scores, instead of standard output."`
	fileFlags
	localFlags
}

func (c *localPredictCommand) Run(a *app) error {
	requests := [2]engine.Scoring{{Data: c.data(c.Labelled), Model: c.half(0), Out: c.Out}, {Data: c.data(c.Partner), Model: c.half(1)}}
	files := paths{in: []string{c.Labelled, c.Partner, c.half(0), c.half(1)}, out: []string{c.Out}}
	_, err := c.run(a, job.Default(), files, func(ctx context.Context, n *engine.Node, role int) (*pleach.Summary, error) {
		return predict(ctx, n, requests[role])
	})
	return err
}
