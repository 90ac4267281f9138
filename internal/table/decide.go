package table

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pleach/pleach/internal/model"
)

// manyNumbers is the most distinct numbers that pass for codes when they outnumber a column's words.
const manyNumbers = 10

// decide settles a column's kind and convention from its tallies,
// and reports whether what it has stored must be read again.
func (r *reader) decide(b *builder) (c Column, again bool, err error) {
	c.Name = r.names[b.index]
	if b.feature != nil {
		c.Name = b.feature.Name
	}
	if c.Kind, err = r.kind(b); err != nil {
		return c, false, err
	}
	used := b.convention
	switch c.Kind {
	case model.Text:
		if again = b.codes == nil; again {
			b.codes = map[string]int32{}
		}
		return c, again, nil
	case model.Date:
		if b.convention, err = r.dateOrder(b); b.total(date).count > b.tallies[date][either].count {
			c.DateOrder = [2]string{"dmy", "mdy"}[b.convention]
			c.Note = [2]string{"day first", "month first"}[b.convention]
		}
		return c, b.convention != used && b.tallies[date][unsure].count > 0, err
	}
	if b.clash.at > 0 {
		return c, false, r.errorAt(b.clash.at, b.index, "%s is not in %c, as earlier cells are; convert the column to one currency", quote(b.clash.text), b.currency)
	}
	b.convention, err = r.decimalMark(b)
	if b.tallies[number][b.convention].count+b.tallies[number][unsure].count > 0 {
		c.Decimal = marks[b.convention]
	}
	if doubt := b.tallies[number][unsure]; doubt.count > 0 && (b.convention == second || strings.Contains(doubt.text, ",")) {
		c.Note = fmt.Sprintf("%s is read as %g", doubt.text, read([]byte(doubt.text)).values[b.convention])
	} else if b.tallies[number][second].count > 0 {
		c.Note = "decimal comma"
	}
	return c, b.convention != used && b.tallies[number][unsure].count > 0, err
}

func (r *reader) kind(b *builder) (model.Kind, error) {
	numbers, dates, words := b.total(number, infinite).count, b.total(date).count, b.total(word).count
	kind, advice := model.Number, "correct it, leave it empty, or read the column as categories with --text "+quote(r.names[b.index])
	switch {
	case b.forced:
		return model.Text, nil
	case b.use == asLabel:
		advice = "correct it, or for classes use the objective binary:logistic or multi:softprob"
	case b.use == asWeight:
		advice = "correct it, or check --weight"
	case b.feature != nil:
		kind, advice = b.feature.Kind, "the model was trained on "+b.feature.Kind.String()+"s here, so correct it or leave it empty"
	case words > numbers+dates && b.fewValuesAmongWords():
		return model.Text, nil
	case dates > numbers:
		kind = model.Date
	}
	stray := b.total(word, date)
	if kind == model.Date {
		stray = b.total(word, number, infinite)
	}
	if stray.count > 0 {
		if _, err := normal([]byte(stray.text)); err != nil {
			return kind, r.errorAt(stray.at, b.index, "%w", err)
		}
		return kind, r.errorAt(stray.at, b.index, "%s is not a %s%s; %s", quote(stray.text), kind, norAre(stray.count-1), advice)
	}
	if endless := b.total(infinite); endless.count > 0 {
		return kind, r.errorAt(endless.at, b.index, "%s is not within ±3.4e38%s; correct it or leave it empty", quote(endless.text), norAre(endless.count-1))
	}
	return kind, nil
}

func norAre(others int) string {
	switch others {
	case 0:
		return ""
	case 1:
		return " (nor is one later cell)"
	}
	return fmt.Sprintf(" (nor are %d later cells)", others)
}

// fewValuesAmongWords is false of amounts beside a word such as "unknown", however often that occurs.
func (b *builder) fewValuesAmongWords() bool {
	values := 0
	for _, category := range b.categories {
		if category.class != word {
			values++
		}
	}
	return values <= manyNumbers || 2*values <= len(b.categories)
}

// shown returns the convention that a column's own cells show, or either. Asked is the user's choice, or either.
func (r *reader) shown(b *builder, c class, asked sense, flag string) (sense, error) {
	a, z := b.tallies[c][first], b.tallies[c][second]
	switch {
	case asked != either:
		if against := b.tallies[c][1-asked]; against.count > 0 {
			return asked, r.errorAt(against.at, b.index, "%s does not fit %s; correct one of them", quote(against.text), flag)
		}
		return asked, nil
	case a.count > 0 && z.count > 0:
		if a.count > z.count {
			a, z = z, a
		}
		return first, r.errorAt(a.at, b.index, "%s is not written like %s; write the whole column one way", quote(a.text), z.in(r.unit))
	case a.count > 0:
		return first, nil
	case z.count > 0:
		return second, nil
	}
	return either, nil
}

// shownElsewhere returns the one convention that the file's columns show, or either.
func (r *reader) shownElsewhere(c class) sense {
	shows := func(s sense) bool {
		return slices.ContainsFunc(r.builders, func(b *builder) bool { return b.tallies[c][s].count > 0 && b.total(word).count == 0 })
	}
	switch a, z := shows(first), shows(second); {
	case a && !z:
		return first
	case z && !a:
		return second
	}
	return either
}

func pick(choice, firstName, secondName string) sense {
	switch choice {
	case firstName:
		return first
	case secondName:
		return second
	}
	return either
}

// decimalMark asks the user's option, the column, the other columns and the delimiter, in that order.
func (r *reader) decimalMark(b *builder) (sense, error) {
	mark, err := r.shown(b, number, pick(r.options.Decimal, ".", ","), "--decimal "+r.options.Decimal)
	doubt := b.tallies[number][unsure]
	if mark == either && doubt.count > 0 {
		mark = r.shownElsewhere(number)
	}
	switch {
	case mark != either:
		return mark, err
	case doubt.count == 0, r.delimiter == ',', r.delimiter != ';' && !strings.Contains(doubt.text, ","):
		return first, nil
	}
	values := read([]byte(doubt.text)).values
	return first, r.errorAt(doubt.at, b.index, `%s may be %g or %g; say which mark is the decimal one with --decimal "." or --decimal ","`,
		quote(doubt.text), values[0], values[1])
}

// marks spells the decimal mark of each sense that has one.
var marks = [senses]string{first: ".", second: ","}

// fileMark returns the decimal mark of a column that shows none itself, or "" if nothing tells.
func (r *reader) fileMark() string {
	mark := cmp.Or(r.options.Decimal, marks[r.shownElsewhere(number)])
	if mark == "" && r.delimiter == ',' {
		return "."
	}
	return mark
}

// dateOrder asks the user's option, the column, the other columns and training, in that order.
func (r *reader) dateOrder(b *builder) (sense, error) {
	order, err := r.shown(b, date, pick(r.options.DateOrder, "dmy", "mdy"), "--dates "+r.options.DateOrder)
	doubt := b.tallies[date][unsure]
	if order == either && doubt.count > 0 {
		order = r.shownElsewhere(date)
	}
	if order == either && b.feature != nil {
		order = pick(b.feature.DateOrder, "dmy", "mdy")
	}
	switch {
	case order != either:
		return order, err
	case doubt.count == 0:
		return first, nil
	}
	return first, r.errorAt(doubt.at, b.index, "%s may have the day or the month first; say which with --dates dmy or --dates mdy", quote(doubt.text))
}

// finishText sorts the categories, so that the file's order leaves no trace.
// A column of nothing but true and false becomes the numbers 1 and 0.
func (b *builder) finishText(c *Column) {
	truths := make([]float32, len(b.categories))
	boolean := !b.forced
	for i, category := range b.categories {
		value, ok := truth(category.text)
		truths[i], boolean = value, boolean && ok
		c.Categories = append(c.Categories, category.text)
	}
	switch {
	case b.feature != nil:
		c.Values, c.Categories = c.Encode(*b.feature), append(slices.Clone(b.feature.Categories), Rest)
	case boolean:
		c.Kind, c.Values, c.Categories, c.Note = model.Number, recode(c.Values, truths), nil, "true is 1, false is 0"
	default:
		names := sorted(c.Categories)
		c.Values, c.Categories = c.Encode(model.Feature{Kind: model.Text, Categories: names}), names
	}
}
