package cli

import (
	"strings"
	"time"

	"github.com/pleach/pleach"
	"github.com/pleach/pleach/internal/engine"
	"github.com/pleach/pleach/internal/table"
)

// nodeFlags place one process in a job.
type nodeFlags struct {
	Job    string        `required:"" placeholder:"FILE" help:"The job file, the same at every node."`
	Key    string        `required:"" placeholder:"FILE" help:"This node's key. Its fingerprint decides the node's role."`
	Listen string        `placeholder:"ADDRESS" help:"Bind to this address instead of the job's."`
	Wait   time.Duration `default:"${wait=10m}" help:"Give up if the other nodes have not started after this long; 0 waits for ever."`
	Retry  uint          `placeholder:"N" help:"Try up to N more times after losing a node."`
	operatorFlags
	reportFlags
}

// run opens the node, and reports on what work does with it.
func (f *nodeFlags) run(a *app, files paths, work func(*engine.Node) (*pleach.Summary, error)) error {
	if err := files.and(f.outputs()).and(paths{in: []string{f.Job, f.Key, f.recordPath()}}).check(); err != nil {
		return err
	}
	node, err := pleach.Open(f.Job, f.Key)
	if err != nil {
		return err
	}
	node.Listen, node.Wait, node.Retries = f.Listen, f.Wait, int(f.Retry)
	return f.operate(a, node, func() error { return f.report(a, node, work) })
}

// fileFlags say how to read any table.
type fileFlags struct {
	ID       string `name:"id" default:"id" help:"The key column, or several with commas. \"\" aligns rows by position."`
	Encoding string `placeholder:"NAME" help:"The file's encoding if it is not Unicode, such as windows-1252."`
	Decimal  string `placeholder:".|," help:"The decimal mark, where the file could mean either."`
	Dates    string `placeholder:"dmy|mdy" help:"The order of day and month, where a column could mean either."`
}

func (f fileFlags) data(path string) engine.Data {
	options := table.Options{Encoding: f.Encoding, Decimal: f.Decimal, DateOrder: f.Dates}
	if strings.TrimSpace(f.ID) != "" {
		options.ID = strings.Split(f.ID, ",")
	}
	return engine.Data{Path: path, Options: options}
}

// Validate is called by the parser.
func (f fileFlags) Validate() error { return f.data("").Validate() }

// tableFlags say how to read a table for training.
type tableFlags struct {
	Label    string   `placeholder:"COLUMN" help:"The column to predict. Only the label holder passes it."`
	Positive string   `placeholder:"VALUE" help:"The label that counts as 1, if the two are not 0/1, -1/1, true/false or yes/no."`
	Weight   string   `placeholder:"COLUMN" help:"The column of the rows' weights. Only the label holder passes it, and the job needs weights = true."`
	Drop     []string `placeholder:"COLUMN" help:"Leave these columns out."`
	Text     []string `placeholder:"COLUMN" help:"Read these columns as categories, whatever they look like."`
	fileFlags
}

func (f tableFlags) data(path string) engine.Data {
	data := f.fileFlags.data(path)
	data.Label, data.Positive, data.Weight, data.Drop, data.Text = f.Label, f.Positive, f.Weight, f.Drop, f.Text
	return data
}

// Validate is called by the parser.
func (f tableFlags) Validate() error {
	data := f.data("")
	data.Binary = f.Label != "" // until the job is read
	return data.Validate()
}

// trainingFlags are the settings that a party keeps to itself.
type trainingFlags struct {
	ScalePosWeight *float64 `placeholder:"X" help:"Multiply the weight of rows labelled 1. Only the label holder passes it, and the job needs weights = true."`
	BaseScore      *float64 `placeholder:"X" help:"Start from this score instead of the labels' mean. Only the label holder passes it."`
	Seed           *uint64  `placeholder:"N" help:"Repeat this party's samples of rows and columns. Keep it secret."`
	tableFlags
}

func (f trainingFlags) request(path string) engine.Training {
	return engine.Training{Data: f.data(path), ScalePosWeight: f.ScalePosWeight, BaseScore: f.BaseScore, Seed: f.Seed}
}

// resultFlags say what training may write.
type resultFlags struct {
	Report  string `placeholder:"FILE" help:"Write a page on the model, as one HTML file."`
	HeldOut string `placeholder:"FILE" help:"List the ids that valid_fraction holds out, as CSV."`
	Force   bool   `help:"Replace a finished model, or a checkpoint that cannot be resumed."`
}
