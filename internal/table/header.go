package table

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/pleach/pleach/internal/model"
)

// A header is the columns' names, some maybe empty.
type header struct {
	names  []string
	folded map[string][]int
}

// A plan gives each column of a file its part.
type plan struct {
	header
	ids      []int
	label    int // -1 for none
	weight   int // -1 for none
	features []int
	unnamed  []int // must stay empty
	notes    []string
}

// required returns the names that the header must hold.
func (o Options) required() []string {
	names := slices.Clone(o.ID)
	if o.Label != "" {
		names = append(names, o.Label)
	}
	if o.Weight != "" && o.Features == nil {
		names = append(names, o.Weight)
	}
	for _, feature := range o.Features {
		names = append(names, feature.Name)
	}
	return names
}

// fold makes "Customer ID" and "customer_id" one name.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '_' || r == '-' {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

func newHeader(record [][]byte) (header, error) {
	h := header{folded: map[string][]int{}}
	if len(record) > MaxColumns {
		return h, fmt.Errorf("there are %d columns; the limit is %d", len(record), MaxColumns)
	}
	for i, cell := range record {
		name, err := normal(trim(cell))
		if err != nil {
			return h, err
		}
		h.names = append(h.names, string(name))
		if key := fold(h.names[i]); len(name) > 0 {
			h.folded[key] = append(h.folded[key], i)
		}
	}
	return h, nil
}

// find prefers the exact name. Advice says what to do if there is none like it.
func (h header) find(name, advice string) (int, error) {
	like := h.folded[fold(name)]
	if exact := slices.DeleteFunc(slices.Clone(like), func(i int) bool { return h.names[i] != name }); len(exact) > 0 {
		like = exact
	}
	switch len(like) {
	case 0:
		return 0, fmt.Errorf("there is no column %q; %s. The columns are %s", name, advice, list(h.names))
	case 1:
		return like[0], nil
	}
	return 0, fmt.Errorf("columns %d and %d are both named %s; rename one", like[0]+1, like[1]+1, quote(name))
}

func list(names []string) string {
	var shown []string
	for _, name := range names[:min(len(names), 12)] {
		shown = append(shown, quote(name))
	}
	if more := len(names) - len(shown); more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), more)
	}
	return strings.Join(shown, ", ")
}

// looksLikeData is true of a line that is mostly numbers, unless they count up as names may.
func (h header) looksLikeData() bool {
	numbers, counting, previous := 0, true, -1
	for _, name := range h.names {
		if class := read([]byte(name)).class; class == number {
			n, err := strconv.Atoi(name)
			numbers, counting, previous = numbers+1, counting && err == nil && (previous < 0 || n == previous+1), n
		}
	}
	return 2*numbers > len(h.names) && !counting
}

func newPlan(h header, o Options) (*plan, error) {
	named := slices.ContainsFunc(o.required(), func(name string) bool { return h.folded[fold(name)] != nil && read([]byte(name)).class != missing })
	if !named && h.looksLikeData() {
		return nil, errors.New("this looks like data; add a first line that names the columns")
	}
	p := &plan{header: h, label: -1, weight: -1}
	taken := map[int]string{}
	take := func(name, flag, advice string) (int, error) {
		i, err := h.find(name, advice)
		if other, twice := taken[i]; err == nil && twice {
			err = fmt.Errorf("column %q is given to both %s and %s", name, other, flag)
		}
		taken[i] = flag
		return i, err
	}
	for _, name := range o.ID {
		i, err := take(name, "--id", `name the key column with --id, or pass --id "" on both sides to align rows by position`)
		if err != nil {
			return nil, err
		}
		p.ids = append(p.ids, i)
	}
	if o.Label != "" {
		var err error
		if p.label, err = take(o.Label, "--label", "check --label"); err != nil {
			return nil, err
		}
	}
	if o.Weight != "" && (o.Features == nil || h.folded[fold(o.Weight)] != nil) { // rows to judge a model on need no weights
		var err error
		if p.weight, err = take(o.Weight, "--weight", "check --weight"); err != nil {
			return nil, err
		}
	}
	if o.Features != nil {
		for _, feature := range o.Features {
			i, err := take(feature.Name, "the model", "the model was trained on it")
			if err != nil {
				return nil, err
			}
			p.features = append(p.features, i)
		}
		return p, nil
	}
	for _, name := range o.Drop {
		if _, err := take(name, "--drop", "check --drop"); err != nil {
			return nil, err
		}
		p.notes = append(p.notes, "dropped "+model.Printable(name))
	}
	return p, p.takeTheRest(taken)
}

// takeTheRest makes features of the columns that no option named.
func (p *plan) takeTheRest(taken map[int]string) error {
	for i, name := range p.names {
		switch _, named := taken[i]; {
		case named:
		case i == 0 && (name == "" || name == "Unnamed: 0"): // row numbers from R or pandas
			p.notes = append(p.notes, "passed over column 1, which has no name")
		case name == "__index_level_0__":
			p.notes = append(p.notes, "passed over "+name+", the row numbers from pandas")
		case name == "":
			p.unnamed = append(p.unnamed, i)
		default:
			if _, err := p.find(name, ""); err != nil {
				return err
			}
			p.features = append(p.features, i)
		}
	}
	return nil
}
