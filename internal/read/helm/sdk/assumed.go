package sdk

import (
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/diag"
)

func groupOf(api string) string {
	group, _, _ := strings.Cut(api, "/")
	return group
}

// impliedAPIs returns what the templates ask about in the groups that nothing shows, and that the output uses all the
// same. The cluster must have such a group, and a chart that finds no version of it falls back on its oldest.
func (r *release) impliedAPIs(p *run) (implied []string) {
	for _, probed := range r.ProbedAPIs {
		group := groupOf(probed)
		isShown := slices.ContainsFunc(p.served, func(api string) bool { return groupOf(api) == group })
		if !isShown && p.hasObjectOf(group) {
			implied = append(implied, probed)
		}
	}
	return implied
}

func (p *run) hasObjectOf(group string) bool {
	for _, output := range p.output {
		for _, start := range []string{"\napiVersion: ", "\napiVersion: \""} {
			if strings.Contains(output, start+group+"/") || strings.HasPrefix(output, start[1:]+group+"/") {
				return true
			}
		}
	}
	return false
}

// doubtVersion marks an object whose version the chart may have chosen by an assumed answer.
func (r *release) doubtVersion(m *manifest) {
	group := groupOf(m.root.At(diag.AtAPIVersion).Str())
	if slices.ContainsFunc(r.assumed, func(api string) bool { return groupOf(api) == group }) {
		m.Doubts = append(m.Doubts, diag.Doubt{Cause: diag.APIAssumed, Path: diag.AtAPIVersion})
	}
}
