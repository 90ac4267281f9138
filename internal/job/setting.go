package job

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pleach/pleach/messages"
)

// Limits of the settings that size a model.
const (
	MaxRounds  = 10_000
	MaxDepth   = 10
	MaxBin     = 1024
	MaxClasses = 64
)

// A setting ties a name in the job file to its field and its range.
type setting struct {
	name  string
	wants string // completes "must be ..."
	get   func() string
	parse func(text string) error
	valid func() bool
}

func (m *Model) settings() []setting {
	const million, fraction = "a number from 0 to 1000000", "a number above 0 and at most 1"
	return []setting{
		choice("objective", &m.Objective, Logistic, SquaredError, Softprob),
		whole("num_boost_round", &m.Rounds, 1, MaxRounds),
		whole("max_depth", &m.MaxDepth, 1, MaxDepth),
		whole("max_bin", &m.MaxBin, 2, MaxBin),
		number("eta", &m.Eta, math.SmallestNonzeroFloat64, 1, fraction),
		number("lambda", &m.Lambda, 0, 1e6, million),
		number("gamma", &m.Gamma, 0, math.MaxFloat64, "a finite number, 0 or more"),
		number("min_child_weight", &m.MinChildWeight, 0, 1e6, million),
		optional(whole("num_class", &m.NumClass, 2, MaxClasses)),
		number("subsample", &m.Subsample, math.SmallestNonzeroFloat64, 1, fraction),
		number("colsample_bytree", &m.ColsampleByTree, math.SmallestNonzeroFloat64, 1, fraction),
		whole("early_stopping_rounds", &m.EarlyStoppingRounds, 0, MaxRounds),
		number("valid_fraction", &m.ValidFraction, 0, 0.9, "a number from 0 to 0.9"),
	}
}

func (d *Disclose) settings() []setting {
	return []setting{
		boolean("validation_loss", &d.ValidationLoss),
		boolean("validation_scores", &d.ValidationScores),
		boolean("importance", &d.Importance),
	}
}

func (j *Job) settings() []setting {
	return slices.Concat(j.Model.settings(), j.Protocol.settings(), j.Disclose.settings())
}

func (p *Protocol) settings() []setting {
	return []setting{
		choice("method", &p.Method, Masked, Indicator),
		whole("min_overlap", &p.MinOverlap, 1, 16_000_000),
		boolean("weights", &p.Weights),
	}
}

func choice(name string, field *string, choices ...string) setting {
	return setting{
		name: name, wants: `"` + strings.Join(choices, `" or "`) + `"`,
		get:   func() string { return *field },
		parse: func(text string) error { *field = canonical(strings.Trim(text, `"`), valueAliases); return nil },
		valid: func() bool { return slices.Contains(choices, *field) },
	}
}

func whole(name string, field *int, low, high int) setting {
	return setting{
		name: name, wants: fmt.Sprintf("a whole number from %d to %d", low, high),
		get:   func() string { return strconv.Itoa(*field) },
		parse: func(text string) (err error) { *field, err = strconv.Atoi(text); return err },
		valid: func() bool { return low <= *field && *field <= high },
	}
}

func number(name string, field *float64, low, high float64, wants string) setting {
	return setting{
		name: name, wants: wants,
		get:   func() string { return strconv.FormatFloat(*field+0, 'g', -1, 64) }, // adding 0 turns -0 into 0
		parse: func(text string) (err error) { *field, err = strconv.ParseFloat(text, 64); return err },
		valid: func() bool { return low <= *field && *field <= high },
	}
}

func boolean(name string, field *bool) setting {
	return setting{
		name: name, wants: "true or false",
		get:   func() string { return strconv.FormatBool(*field) },
		parse: func(text string) (err error) { *field, err = strconv.ParseBool(text); return err },
		valid: func() bool { return true },
	}
}

// optional lets a number be 0, which stands for not given.
func optional(s setting) setting {
	inRange := s.valid
	s.valid = func() bool { return s.get() == "0" || inRange() }
	return s
}

func (s setting) refusal(value string) error {
	if text, quoted := strings.CutPrefix(value, `"`); quoted {
		return fmt.Errorf("%s must be %s, not the text %q", s.name, s.wants, strings.TrimSuffix(text, `"`))
	}
	return fmt.Errorf("%s must be %s, not %q", s.name, s.wants, value)
}

func show(settings []setting) []messages.Setting {
	list := make([]messages.Setting, len(settings))
	for i, s := range settings {
		list[i] = messages.Setting{Name: s.name, Value: s.get()}
	}
	return list
}

func checkSettings(section string, settings []setting) error {
	for _, s := range settings {
		if !s.valid() {
			return &keyError{section + "." + s.name, s.refusal(s.get())}
		}
	}
	return nil
}

func names(settings []setting) string {
	list := make([]string, len(settings))
	for i, s := range settings {
		list[i] = s.name
	}
	return strings.Join(list, ", ")
}

// An assigner changes settings under any of their names, but under only one name each.
type assigner struct {
	settings []setting
	listing  string            // introduces their names in an error
	given    map[string]string // the name that each was given under
}

func (a assigner) assign(name, value string) error {
	ours := canonical(name, nameAliases)
	i := slices.IndexFunc(a.settings, func(s setting) bool { return s.name == ours })
	if i < 0 {
		return unknown(name, a.listing+" "+names(a.settings))
	}
	if other, twice := a.given[ours]; twice && other != name {
		return fmt.Errorf("%s and %s are the same setting; keep one of them", other, name)
	}
	s := a.settings[i]
	if a.given[ours], s.name = name, name; s.parse(value) != nil || !s.valid() {
		return s.refusal(value)
	}
	return nil
}

// Set changes settings of [model], [protocol] or [disclose], each given as "max_depth=4".
// After an error the job is unchanged. Validate checks that the settings suit each other.
func (j *Job) Set(assignments ...string) error {
	changed := *j
	a := assigner{changed.settings(), "the settings are", map[string]string{}}
	for _, assignment := range assignments {
		name, value, found := strings.Cut(assignment, "=")
		if !found {
			return fmt.Errorf("%q is not NAME=VALUE, such as max_depth=4", assignment)
		}
		if err := a.assign(strings.TrimSpace(name), strings.TrimSpace(value)); err != nil {
			return err
		}
	}
	*j = changed
	return nil
}

// Validate checks that every setting is in its range, and suits the objective.
func (m Model) Validate() error {
	switch {
	case m.Objective == Softprob && m.NumClass == 0:
		return errorAt("model.objective", "the objective %s needs num_class, the number of classes", Softprob)
	case m.Objective != Softprob && m.NumClass != 0:
		return errorAt("model.num_class", "num_class needs the objective %s; set that, or remove num_class", Softprob)
	}
	return checkSettings("model", m.settings())
}
