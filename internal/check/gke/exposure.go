package gke

import (
	"slices"

	"github.com/knvet/knvet/internal/kube/release"
)

// exposure says whether a version has a defect.
type exposure uint8

const (
	unaffected exposure = iota
	// possible is for builds that the source is silent on, and for a version whose builds differ.
	possible
	certain
)

func (e exposure) and(other exposure) exposure {
	if e == other {
		return e
	}
	return possible
}

func (a *Advisory) exposureAt(b build) exposure {
	holds := func(r Range) bool { return r.holds(b) }
	switch {
	// A build that is listed by name can be later than its minor's fix and still lack it.
	case slices.ContainsFunc(a.Affected, func(r Range) bool { return r.span == span{b, b} }):
		return certain
	case slices.ContainsFunc(a.Fixed, func(f Fix) bool { return restOfMinor(f.Version).holds(b) }):
		return unaffected
	case slices.ContainsFunc(a.Affected, holds):
		return certain
	case slices.ContainsFunc(a.Unstated, holds):
		return possible
	}
	return unaffected
}

// exposureOf checks all the builds that a version stands for. The answer can
// only change at the edge of a range, so those are the builds to try.
func (a *Advisory) exposureOf(v release.Version) exposure {
	var edges []build
	for _, r := range slices.Concat(a.Affected, a.Unstated) {
		edges = append(edges, r.first, r.last+1)
	}
	for _, fix := range a.Fixed {
		edges = append(edges, spanOf(fix.Version).first)
	}
	builds := spanOf(v)
	result := a.exposureAt(builds.first)
	for _, edge := range edges {
		if builds.holds(edge) {
			result = result.and(a.exposureAt(edge))
		}
	}
	return result
}
