package kyverno

import (
	"slices"

	"github.com/knvet/knvet/internal/check/admission/kyverno/pattern"
	"github.com/knvet/knvet/internal/check/admission/kyverno/variable"
	"github.com/knvet/knvet/internal/check/admission/plugin"
)

// mutation is the body of a mutate rule or of one of its loops. It has a patch of one kind, or loops.
type mutation struct {
	MergePatch map[string]any `json:"patchStrategicMerge"`
	JSONPatch  string         `json:"patchesJson6902"`
	ForEach    []mutationLoop `json:"foreach"`
	// Targets are other objects, which are changed after admission.
	Targets []struct{} `json:"targets"`
}

type mutationLoop struct {
	List  string `json:"list"`
	Order string `json:"order"`
	guard
	mutation
}

// isDescending holds by default for a merge patch, which puts each new item first.
func (l *mutationLoop) isDescending() bool {
	if l.Order == "" {
		return l.MergePatch != nil
	}
	return l.Order == "Descending"
}

func (m *mutation) hasJSONPatch() bool {
	inLoop := slices.ContainsFunc(m.ForEach, func(loop mutationLoop) bool { return loop.JSONPatch != "" })
	return m.JSONPatch != "" || inLoop
}

func (p *rulePolicy) mutate(e *evaluation) (verdicts []verdict) {
	for _, r := range p.rules {
		if r.Mutate == nil || len(r.Mutate.Targets) > 0 {
			continue
		}
		applies := r.selects(e.subject)
		if applies.truth != no {
			applies = applies.and(p.admits(e))
		}
		if applies.truth == no {
			continue
		}
		v := r.mutate(e, applies)
		switch {
		case v.status == pattern.Undecided:
			e.mayChange(r.Mutate.fields(r.template))
		case v.status == pattern.Error && p.failsClosed():
			v.rule = r.Name
			verdicts = append(verdicts, v)
		case v.status == pattern.Pass && p.ApplyRules == applyOne:
			return verdicts
		}
	}
	return verdicts
}

// mutate passes if it has changed the object, and is undecided if it would or might have, but for something unknown.
func (r *rule) mutate(e *evaluation, applies answer) verdict {
	exempt, _ := e.exemption(r)
	m := mutator{evaluation: new(*e), template: r.template}
	m.applies = applies.and(exempt.not())
	if m.applies.truth == no {
		return skipped
	}
	body := func(scope *variable.Scope) verdict { return m.apply(r.Mutate, scope) }
	return m.guarded(r.guard, e.scope(), body).given(m.applies)
}

// mayChange notes the fields that a policy may set, where knvet cannot tell how. A nil field stands for any.
func (e *evaluation) mayChange(fields [][]string) {
	mutators := make([]plugin.OpaqueMutator, len(fields))
	for i, field := range fields {
		mutators[i] = plugin.OpaqueMutator{Name: e.policy.title, Field: field}
	}
	e.MayBeMutated(func() []plugin.OpaqueMutator { return mutators })
}

// mutator runs the patches of one rule.
type mutator struct {
	*evaluation
	template []string
	depth    int
}

func (m mutator) apply(body *mutation, scope *variable.Scope) verdict {
	if len(body.ForEach) == 0 {
		return m.patch(body, scope)
	}
	outcome := skipped
	for i := range body.ForEach {
		switch v := m.forEach(&body.ForEach[i], scope); {
		case v.objects():
			return v
		case v.status == pattern.Pass:
			outcome = v
			// Later loops see what the earlier ones have done.
			scope = scope.WithLazy("request", func() (any, error) { return m.scope().Query("request") })
		}
	}
	return outcome
}

func (m mutator) forEach(loop *mutationLoop, scope *variable.Scope) verdict {
	elements, v := m.elements(loop.List, scope)
	if v.objects() {
		return v
	}
	order := slices.All(elements)
	if loop.isDescending() {
		order = slices.Backward(elements)
	}
	inner := m
	inner.depth++
	body := func(scope *variable.Scope) verdict { return inner.apply(&loop.mutation, scope) }
	outcome := skipped
	for index, element := range order {
		if element == nil {
			continue
		}
		switch v := m.guarded(loop.guard, withElement(scope, m.depth, index, element), body); {
		case v.objects():
			return v
		case v.status == pattern.Pass:
			outcome = v
		}
	}
	return outcome
}
