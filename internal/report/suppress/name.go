package suppress

import (
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/support/nearest"
)

// name is a rule id or a code, in its usual spelling.
type name string

func nameOf(text string) name {
	if code, isCode := diag.ParseCode(text); isCode {
		return name(code)
	}
	return name(strings.ToLower(text))
}

// namesOf returns the names that a report answers to, the most exact first.
func namesOf(r *analysis.Report) []name {
	names := []name{name(r.Rule), name(r.Code)}
	for _, alias := range r.Aliases {
		names = append(names, name(alias))
	}
	return names
}

// hint is empty if some rule answers to the name.
func (n name) hint() string {
	if n == name(analysis.InternalFault) {
		return "an internal fault can be neither hidden nor graded; leave the file out with exclude"
	}
	var ids []string
	for _, rule := range analysis.All() {
		if string(rule.ID) == string(n) || slices.Contains(rule.Codes(), diag.Code(n)) {
			return ""
		}
		ids = append(ids, string(rule.ID))
	}
	if strings.ContainsAny(string(n), " ;\n") {
		return "put commas between the names"
	}
	if meant, near := nearest.To(string(n), ids); near {
		return "no rule has that id; did you mean " + meant + "?"
	}
	return "no rule has that id or code; knvet rules lists them"
}
