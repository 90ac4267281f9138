package table

import (
	"slices"
	"strings"

	"github.com/pleach/pleach/internal/model"
)

// categoryCodes gives text the code that scoring reads: its index among a feature's categories, or the next for the rest.
type categoryCodes struct {
	rest              int
	byText, byInteger map[string]int
}

func newCategoryCodes(feature model.Feature) categoryCodes {
	c := categoryCodes{len(feature.Categories), make(map[string]int, len(feature.Categories)+len(feature.Pooled)), map[string]int{}}
	for i, text := range slices.Concat(feature.Categories, feature.Pooled) {
		code := min(i, c.rest)
		c.byText[text] = code
		if integer, ok := plainInteger(text); ok {
			if _, twice := c.byInteger[integer]; twice {
				code = c.rest // training told the spellings apart, so a third is neither
			}
			c.byInteger[integer] = code
		}
	}
	return c
}

// of takes a new spelling of a whole number for the one that training saw: pandas writes 1000.0
// in a column with an empty cell, and spreadsheets and JSON drop the zero of 01000.
func (c categoryCodes) of(text string) float32 {
	code, known := c.byText[text]
	if integer, ok := plainInteger(text); !known && ok {
		code, known = c.byInteger[integer]
	}
	if !known {
		code = c.rest
	}
	return float32(code)
}

// plainInteger returns a whole number less any zeros before it, or after a point.
func plainInteger(text string) (string, bool) {
	whole, fraction, _ := strings.Cut(text, ".")
	digits, _ := strings.CutPrefix(whole, "-")
	if digits == "" || strings.Trim(digits, "0123456789") != "" || strings.Trim(fraction, "0") != "" {
		return "", false
	}
	return whole[:len(whole)-len(digits)] + strings.TrimLeft(digits, "0"), true
}
