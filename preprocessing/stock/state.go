package stock

// state is what a node holds of one slot. The numbers travel in messages.Verdicts.
type state byte

const (
	absent state = iota
	whole
	spent
	truncated
	corrupt
	misnamed
	otherVersion
	otherRole
	otherJob
	otherTable
	states // how many there are
)

func (s state) String() string {
	return [states]string{
		absent:       "missing or of another batch",
		whole:        "whole",
		spent:        "already spent",
		truncated:    "truncated",
		corrupt:      "corrupt",
		misnamed:     "of another batch or slot than the file's name says",
		otherVersion: "made by another version of pleach",
		otherRole:    "made for another party or node",
		otherJob:     "made for another job, or with another --valid",
		otherTable:   "made for another table",
	}[s]
}

// foreign reports a sound slot that another run might still use.
func (s state) foreign() bool { return s >= otherVersion }
