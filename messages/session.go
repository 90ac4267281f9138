package messages

// Intent is what the two main nodes tell each other before they match rows.
type Intent struct {
	ByPosition bool     // no ids: row i of one file is row i of the other
	Rows       int      // only with ByPosition
	Validates  bool     // there is a second file to match
	Model      [16]byte // under predict, the run that made this party's half
}

// Shape is what a party discloses of its binned table.
type Shape struct {
	Columns int
	Lines   []int // each feature group's candidate splits, rounded up to a multiple of 32
}
