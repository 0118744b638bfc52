package suppress

import (
	"strings"
	"sync"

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

type nameIndex struct {
	known map[name]bool
	ids   []string
}

var ruleNames = sync.OnceValue(func() nameIndex {
	index := nameIndex{known: map[name]bool{}}
	for _, rule := range analysis.All() {
		index.ids = append(index.ids, string(rule.ID))
		index.known[name(rule.ID)] = true
		for _, code := range rule.Codes() {
			index.known[name(code)] = true
		}
	}
	return index
})

// hint is empty if some rule answers to the name.
func (n name) hint() string {
	if n == name(analysis.InternalFault) {
		return "an internal fault can be neither hidden nor graded; leave the file out with exclude"
	}
	if ruleNames().known[n] {
		return ""
	}
	if strings.ContainsAny(string(n), " ;\n") {
		return "put commas between the names"
	}
	if meant, near := nearest.To(string(n), ruleNames().ids); near {
		return "no rule has that id; did you mean " + meant + "?"
	}
	return "no rule has that id or code; knvet rules lists them"
}
