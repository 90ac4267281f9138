package cli

import (
	"context"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/pleach/pleach"
	"github.com/pleach/pleach/internal/engine"
	"github.com/pleach/pleach/internal/table"
)

type dealerCommand struct{ nodeFlags }

func (c *dealerCommand) Run(a *app) error {
	return c.run(a, paths{}, func(n *engine.Node) (*pleach.Summary, error) { return n.Deal(a.ctx) })
}

type workerCommand struct {
	Stock string `placeholder:"DIR" help:"Keep any stock here, instead of at the path that the party's main node uses."`
	nodeFlags
}

// workerGCPercent keeps a worker's heap close to what it uses. Workers are there to spread memory,
// and a heap of plain vectors is cheap to collect.
const workerGCPercent = 40

func (c *workerCommand) Run(a *app) error {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(workerGCPercent)
	}
	return c.run(a, paths{}, func(n *engine.Node) (*pleach.Summary, error) { return n.Work(a.ctx, c.Stock) })
}

type preprocessCommand struct {
	Data  string `required:"" placeholder:"FILE" help:"This party's table, as training will get it."`
	Stock string `required:"" placeholder:"DIR" help:"The directory to fill or top up."`
	Valid string `placeholder:"FILE" help:"This party's validation rows, as training will get them."`
	Spare int    `placeholder:"N" help:"Make N more rounds than the job has, so that training can retry. Both parties pass the same N."`
	trainingFlags
	nodeFlags
}

func (c *preprocessCommand) Run(a *app) error {
	return c.run(a, paths{in: []string{c.Data, c.Valid}}, func(n *engine.Node) (*pleach.Summary, error) {
		request := c.request(c.Data)
		request.Valid, request.Stock, request.Spare = c.Valid, c.Stock, c.Spare
		summary, err := n.Preprocess(a.ctx, request)
		if err == nil {
			fmt.Printf("%s holds stock for %d trees on %d rows\n", c.Stock, summary.Trees, summary.Rows)
		}
		return summary, err
	})
}

type trainCommand struct {
	Data  string `required:"" placeholder:"FILE" help:"This party's table."`
	Model string `required:"" placeholder:"FILE" help:"Where to save this party's half of the model."`
	Stock string `placeholder:"DIR" help:"Use stock from preprocess, and run the online phase alone."`
	Valid string `placeholder:"FILE" help:"This party's rows to validate on. Both parties pass it, or neither."`
	resultFlags
	trainingFlags
	nodeFlags
}

func (c *trainCommand) Run(a *app) error {
	files := paths{in: []string{c.Data, c.Valid}, out: []string{c.Model, c.Report, c.HeldOut}}
	return c.run(a, files, func(n *engine.Node) (*pleach.Summary, error) {
		request := c.request(c.Data)
		request.Valid, request.Model, request.Stock, request.Force = c.Valid, c.Model, c.Stock, c.Force
		request.Report, request.HeldOut = c.Report, c.HeldOut
		summary, err := n.Train(a.ctx, request)
		if err == nil {
			printTrained(summary, c.Model)
		}
		return summary, err
	})
}

func printTrained(summary *pleach.Summary, path string) {
	fmt.Printf("grew %d trees on %d rows in %.1f s; saved %s with %d trees\n", summary.Trees, summary.Rows, summary.Seconds, path, summary.SavedTrees)
	if v := summary.Validation; v != nil {
		fmt.Printf("validation %s %.6g on %d rows, for the saved model of %d rounds\n", v.Name(), v.Loss, v.Rows, v.SavedRound)
	}
}

type predictCommand struct {
	Data  string `required:"" placeholder:"FILE" help:"This party's columns for the rows to score."`
	Model string `required:"" placeholder:"FILE" help:"This party's half of the model."`
	Out   string `placeholder:"FILE" help:"Where the label holder writes the scores, instead of standard output."`
	fileFlags
	nodeFlags
}

func (c *predictCommand) Run(a *app) error {
	files := paths{in: []string{c.Data, c.Model}, out: []string{c.Out}}
	return c.run(a, files, func(n *engine.Node) (*pleach.Summary, error) {
		return predict(a.ctx, n, engine.Scoring{Data: c.data(c.Data), Model: c.Model, Out: c.Out})
	})
}

func predict(ctx context.Context, n *engine.Node, request engine.Scoring) (*pleach.Summary, error) {
	scores, summary, err := n.Predict(ctx, request)
	if err == nil && scores.Table != nil && request.Out == "" {
		err = table.PrintScores(os.Stdout, scores.Table, scores.Classes, scores.Values)
	}
	return summary, err
}
