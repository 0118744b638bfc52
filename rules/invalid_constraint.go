package rules

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
)

var _ = analysis.Register(analysis.Rule{
	ID: "invalid-constraint", Code: "KNV2009", Severity: diag.Error, Blocks: diag.BlocksObject,
	Doc: `Gatekeeper's webhook refuses a constraint for its enforcement action or a selector.

It answers "unrecognized enforcementAction" to any action but deny, dryrun, warn
and scoped. With scoped, each entry needs one of the first three and a known
enforcement point. An unknown match.scope is stored and matches every scope, so
that is a warning.`,
	Example: example.Example{Args: "--unknown-kinds ignore", Diff: `
 apiVersion: constraints.gatekeeper.sh/v1beta1
 kind: NeedsOwner
 metadata:
   name: everywhere
 spec:
-  enforcementAction: dry-run
+  enforcementAction: dryrun`},
	Check: func(p *analysis.Pass) {
		for object := range p.Applied() {
			if object.GVK.Group == known.ConstraintGroup {
				spec := manifest.Field{Node: object.Tree()}.Child("spec")
				for _, f := range slices.Concat(enforcementFaults(spec), matchFaults(spec.Child("match"))) {
					p.Report(object, f)
				}
			}
		}
	},
})

func enforcementFaults(spec manifest.Field) (faults []diag.Finding) {
	if action := spec.Child("enforcementAction"); action.Str() == "" {
		return nil
	} else if action.Text != "scoped" {
		return unlessAmong(action, "an enforcement action", "deny", "dryrun", "warn", "scoped")
	}
	if scoped := spec.Child("scopedEnforcementActions"); scoped.Node == nil {
		return []diag.Finding{
			{
				Path:    scoped.Path,
				Message: "enforcementAction scoped needs scopedEnforcementActions",
				Help:    "list each action with its enforcementPoints there",
			},
		}
	}
	for entry := range spec.Each("scopedEnforcementActions") {
		faults = append(faults, unlessAmong(entry.Child("action"), "a scoped action", "deny", "dryrun", "warn")...)
		if points := entry.Child("enforcementPoints"); len(points.Items()) == 0 &&
			(!points.IsSet() || points.Kind() == tree.List) {
			faults = append(faults, diag.Finding{
				Path:    points.Path,
				Message: "this action has no enforcement point",
				Help:    `list one, or name: "*" for all`,
			})
		}
		for point := range entry.Each("enforcementPoints") {
			faults = append(faults, unlessAmong(point.Child("name"), "an enforcement point",
				"validation.gatekeeper.sh", "audit.gatekeeper.sh", "gator.gatekeeper.sh", "vap.k8s.io", "*")...)
		}
	}
	return faults
}

func matchFaults(match manifest.Field) (faults []diag.Finding) {
	if scope := match.Child("scope"); scope.Str() != "" {
		for _, f := range unlessAmong(scope, "a scope", "Cluster", "Namespaced", "*") {
			f.Accepted = true
			f.Message += ", so the constraint matches objects of every scope"
			faults = append(faults, f)
		}
	}
	for _, key := range []string{"labelSelector", "namespaceSelector"} {
		var selector metav1.LabelSelector
		// The schema has a word on what does not decode, and on a missing key or operator.
		if match.Get(key).Decode(&selector) != nil || slices.ContainsFunc(selector.MatchExpressions, func(e metav1.LabelSelectorRequirement) bool {
			return e.Key == "" || e.Operator == ""
		}) {
			continue
		}
		if _, err := metav1.LabelSelectorAsSelector(&selector); err != nil {
			faults = append(faults, diag.Finding{
				Path:    match.Path.Key(key),
				Message: "match." + key + " is invalid: " + selectorProblem(err),
				Help:    validSelector,
			})
		}
	}
	return faults
}

// unlessAmong returns the fault of a field that has none of the values. A wrong type is the schema's to report.
func unlessAmong(field manifest.Field, what string, values ...string) []diag.Finding {
	if field.IsSet() && field.Kind() != tree.String || slices.Contains(values, field.Str()) {
		return nil
	}
	return []diag.Finding{
		{
			Path:    field.Path,
			Message: fmt.Sprintf("%q is not %s", field.Str(), what),
			Help:    "use one of " + strings.Join(values, ", "),
		},
	}
}
