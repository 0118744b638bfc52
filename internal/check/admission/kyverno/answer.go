package kyverno

import "cmp"

// truth is in an order that makes min "and" and max "or".
type truth uint8

const (
	no truth = iota
	maybe
	yes
)

// answer is a truth. If that is maybe, unknown names what it depends on.
type answer struct {
	truth   truth
	unknown string
}

func certainly(holds bool) answer {
	if holds {
		return answer{truth: yes}
	}
	return answer{truth: no}
}

// unless is yes if nothing is unknown.
func unless(unknown string) answer { return qualified(true, unknown) }

// qualified takes the results of a test that reports true for what may hold.
func qualified(holds bool, unknown string) answer {
	if holds && unknown != "" {
		return answer{maybe, unknown}
	}
	return certainly(holds)
}

func (a answer) and(b answer) answer { return a.with(min(a.truth, b.truth), b) }
func (a answer) or(b answer) answer  { return a.with(max(a.truth, b.truth), b) }
func (a answer) not() answer         { return answer{yes - a.truth, a.unknown} }

func (a answer) with(result truth, b answer) answer {
	if result != maybe {
		return answer{truth: result}
	}
	return answer{maybe, cmp.Or(a.unknown, b.unknown)}
}
