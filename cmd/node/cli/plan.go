package cli

import (
	"fmt"
	"os"
	"text/tabwriter"

	"github.com/dustin/go-humanize"

	"github.com/pleach/pleach/internal/engine"
	"github.com/pleach/pleach/internal/job"
	"github.com/pleach/pleach/internal/table"
)

type planCommand struct {
	Job       string `required:"" placeholder:"FILE" help:"The job file."`
	Rows      int    `required:"" placeholder:"N" help:"The rows that both parties have."`
	Features  []int  `required:"" placeholder:"A,B" help:"The label holder's feature columns, and the partner's."`
	ValidRows int    `placeholder:"N" help:"The rows that both parties' --valid files have."`
	Complete  bool   `help:"No cell is empty, which halves the candidate splits."`
}

// Validate is called by the parser.
func (c *planCommand) Validate() error {
	switch {
	case c.Rows < 1 || c.ValidRows < 0 || max(c.Rows, c.ValidRows) > table.MaxRows:
		return fmt.Errorf("--rows and --valid-rows must be from 1 to %d", table.MaxRows)
	case len(c.Features) != 2 || min(c.Features[0], c.Features[1]) < 0 || max(c.Features[0], c.Features[1]) > table.MaxColumns:
		return fmt.Errorf("--features takes two counts from 0 to %d, such as 10,25", table.MaxColumns)
	}
	return nil
}

func (c *planCommand) Run(a *app) error {
	j, err := job.Load(c.Job)
	if err != nil {
		return err
	}
	node := engine.Node{Job: j, Extensions: a.extensions}
	e, err := node.Estimate(engine.Size{Rows: c.Rows, ValidRows: c.ValidRows, Columns: [2]int(c.Features), Complete: c.Complete})
	if err != nil {
		return err
	}
	fmt.Printf("%d trees of depth %d on %d rows and %d + %d columns\n\n", j.Model.Rounds*j.Model.Classes(), j.Model.MaxDepth, c.Rows, c.Features[0], c.Features[1])
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	bytes := func(what, bound string, n int64) {
		fmt.Fprintf(out, "%s\t%s\t%s\t(%d bytes)\n", what, bound, humanize.Bytes(uint64(n)), n)
	}
	bytes("matching traffic", "at most", e.Matching)
	bytes("preprocessing traffic", "at most", e.Offline)
	bytes("online traffic", "at most", e.Online)
	fmt.Fprintf(out, "online rounds\tat most\t%d\t\n", e.Rounds)
	for role, party := range j.Parties {
		bytes("disk for stock at "+party.Name, "at most", e.Disk[role])
	}
	bytes("memory of the busiest node", "about", e.Memory)
	fmt.Fprintln(out, "\nTraffic counts both ways, between the parties and to any dealer. Matching grows with ids that only one party has.")
	return out.Flush()
}
