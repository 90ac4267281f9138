package model

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"
)

// Describe writes what this half holds, for `pleach inspect`.
func (h *Half) Describe(w io.Writer) {
	uses, own, all := make([]int, len(h.Features)), 0, 0
	for _, tree := range h.Trees {
		for _, node := range tree.Nodes {
			all++
			if node.Rule != nil {
				uses[node.Rule.Feature]++
				own++
			}
		}
	}
	roles := [2]string{"the label holder", "the partner"}
	us, them := h.Parties[h.Role], h.Parties[1-h.Role]
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	defer out.Flush()
	fmt.Fprintf(out, "model\t%x\n", h.ID)
	fmt.Fprintf(out, "half of\t%s (%s)\n", us, roles[h.Role])
	fmt.Fprintf(out, "other half\t%s (%s)\n", them, roles[1-h.Role])
	fmt.Fprintf(out, "rows\t%d\ntrees\t%d\n", h.Rows, len(h.Trees))
	for _, setting := range h.Settings.Settings() {
		fmt.Fprintf(out, "%s\t%s\n", setting.Name, setting.Value)
	}
	if h.Role == 0 {
		for class, score := range h.Scores(make([]int64, h.Classes())) {
			fmt.Fprintf(out, "base score\t%.6g", score)
			if len(h.ClassNames) > 0 {
				fmt.Fprintf(out, " for class %s", Printable(h.ClassNames[class]))
			}
			fmt.Fprintln(out)
		}
	}
	fmt.Fprintf(out, "splits\t%d of %s, %d of %s\n", own, us, all-own, them)
	if len(h.Importance) > 0 {
		fmt.Fprint(out, "\ncolumn\tkind\tsplits\ttotal gain\n")
	} else if len(h.Features) > 0 {
		fmt.Fprint(out, "\ncolumn\tkind\tsplits\n")
	}
	for i, feature := range h.Features {
		kind := feature.Kind.String()
		if feature.Kind == Text {
			kind += fmt.Sprintf(", %d categories", len(feature.Categories))
		}
		fmt.Fprintf(out, "%s\t%s\t%d", Printable(feature.Name), kind, uses[i])
		if len(h.Importance) > 0 {
			fmt.Fprintf(out, "\t%.6g", h.Importance[i])
		}
		fmt.Fprintln(out)
	}
	fmt.Fprint(out, "\nSome splits may be decoys: every tree is grown to max_depth, and neither half\n"+
		"says where a branch really ends. Leaf weights are shares, which mean nothing alone.\n")
	if h.Role == 1 && len(h.Importance) > 0 {
		fmt.Fprintf(out, "For regression, or in a job with weights, the gains are in a unit that only %s knows.\n", them)
	}
}

// Printable quotes text from a file if it could upset a terminal.
func Printable(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		return strconv.Quote(text)
	}
	return text
}
