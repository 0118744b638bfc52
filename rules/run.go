package rules

import (
	"slices"
	"sync"

	"github.com/knvet/knvet/internal/check/admission"
	"github.com/knvet/knvet/internal/check/apiserver"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/target"
	"github.com/knvet/knvet/internal/support/parallel"
)

// Run checks the target against every rule that is meant for its applier. It
// also returns the objects that some rule could not check.
func Run(t *target.Target, verdicts map[*target.Object]apiserver.Verdict) (reports []*Report, unchecked []*target.Object) {
	objections := sync.OnceValue(func() []admission.Objection { return admission.Review(t) })
	for _, pass := range parallel.Map(byID(registered), func(rule *Rule) *Pass {
		pass := &Pass{Target: t, Verdicts: verdicts, rule: rule, objections: objections}
		if rule.For.includes(t) && rule.Check != nil {
			rule.Check(pass)
			pass.finish()
		}
		return pass
	}) {
		reports, unchecked = append(reports, pass.reports...), append(unchecked, pass.unchecked...)
	}
	return withoutDoubles(append(reports, checkAdvisories(t)...)), unchecked
}

// withoutDoubles makes one finding of a fault that a source rule and the API
// server both refuse. The source rule leads, and the server's code joins its aliases.
func withoutDoubles(reports []*Report) []*Report {
	leaders := map[copyKey]*Report{}
	for _, r := range reports {
		if r.Rule.Preempts && r.Object != nil {
			leaders[copyKey{r.Object, r.Path.String()}] = r
		}
	}
	if len(leaders) == 0 {
		return reports
	}
	return slices.DeleteFunc(reports, func(r *Report) bool {
		for end := len(r.Path); end > 0 && r.Rule.Yields; end-- {
			if leader := leaders[copyKey{r.Object, r.Path[:end].String()}]; leader != nil && leader.absorb(r, end == len(r.Path)) {
				return true
			}
		}
		return false
	})
}

// absorb reports whether r stands for the server's finding on its field, or on one within it.
func (r *Report) absorb(server *Report, sameField bool) bool {
	if server.Severity == Error && r.Severity != Error {
		if !sameField || r.softened == nil {
			return false
		}
		// It is not only Config Sync that refuses it, after all.
		r.Finding, r.Effect = *r.softened, server.Effect
	}
	if code := server.Rule.Code; sameField && code != "" && code != r.Rule.Code && !slices.Contains(r.Aliases, code) {
		r.Aliases = append(r.Aliases, code)
	}
	return true
}

// Paths that many rules report.
var (
	atKind        = diag.At("kind")
	atAPIVersion  = diag.At("apiVersion")
	atName        = diag.At("metadata", "name")
	atNamespace   = diag.At("metadata", "namespace")
	atAnnotations = diag.At("metadata", "annotations")
	atLabels      = diag.At("metadata", "labels")
)

// removal is the fix that deletes a finding's field.
var removal = &diag.Fix{Action: diag.Remove}

func codes(list ...diag.Code) []diag.Code { return list }
