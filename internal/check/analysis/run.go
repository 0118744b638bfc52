package analysis

import (
	"maps"
	"slices"

	"github.com/knvet/knvet/internal/check/admission"
	"github.com/knvet/knvet/internal/check/validate"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/target"
	"github.com/knvet/knvet/internal/support/parallel"
)

// Run checks the target against every rule whose requirement it meets. It
// also returns the objects that some rule could not check.
func Run(
	t *target.Sync, verdicts validate.Verdicts, admitted []admission.Finding,
) (reports []*Report, unchecked Unchecked) {
	unchecked = Unchecked{}
	for _, pass := range parallel.Map(rulesWhere(func(r *Requirement) bool { return r.holds(t) }), func(rule *Rule) *Pass {
		pass := &Pass{Sync: t, Verdicts: verdicts, Admission: admitted, rule: rule}
		if rule.Check != nil && (rule.OnRemoval || !t.Declaration.Removed) {
			rule.Check(pass)
			pass.finish()
			pass.markEdits()
		}
		return pass
	}) {
		reports = append(reports, pass.reports...)
		maps.Copy(unchecked, pass.unchecked)
	}
	return withoutDoubles(reports), unchecked
}

// withoutDoubles makes one finding of a fault that a source rule and the API
// server both refuse. The source rule leads, and the server's code joins its aliases.
func withoutDoubles(reports []*Report) []*Report {
	leaders := map[copyKey]*Report{}
	for _, r := range reports {
		if r.rule.Preempts && r.Object != nil {
			leaders[copyKey{r.Object, r.Path.String()}] = r
		}
	}
	if len(leaders) == 0 {
		return reports
	}
	return slices.DeleteFunc(reports, func(r *Report) bool {
		for end := len(r.Path); end > 0 && r.rule.Yields; end-- {
			if leader := leaders[copyKey{r.Object, r.Path[:end].String()}]; leader != nil && leader.absorb(r, end == len(r.Path)) {
				return true
			}
		}
		return false
	})
}

// absorb reports whether r stands for the server's finding on its field, or on one within it.
func (r *Report) absorb(server *Report, sameField bool) bool {
	if server.Severity == diag.Error && r.Severity != diag.Error {
		if !sameField || r.softened == nil {
			return false
		}
		// It is not only Config Sync that refuses it, after all.
		r.Finding = *r.softened
		r.Blocks, r.Effect = server.Blocks, server.Effect
	}
	if code := server.Code; sameField && code != "" && code != r.rule.Code && !slices.Contains(r.Aliases, code) {
		r.Aliases = append(r.Aliases, code)
	}
	return true
}
