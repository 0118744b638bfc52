package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
)

var _ = analysis.Register(analysis.Rule{
	ID: "aggregated-role-rules", Code: "KNV2005", Severity: diag.Warning,
	Doc: `An aggregated ClusterRole also lists rules of its own.

The aggregation controller replaces them with those that it gathers, and each
apply puts them back, which briefly takes away the gathered permissions. Leave
rules out, and put those permissions in a ClusterRole that a selector matches.`,
	Example: example.Example{Diff: exampleAggregatedRole + `
   - matchLabels: {example.com/aggregate-to-shop: "true"}
-rules:
-- {apiGroups: [""], resources: [pods], verbs: [get]}`},
	Check: func(p *analysis.Pass) {
		for _, role := range p.OfKind(known.ClusterRole) {
			if root := role.Tree(); p.Sends(role) && root.Get("aggregationRule").IsSet() && len(root.Get("rules").Items()) > 0 {
				p.Report(role, diag.Finding{
					Path:    diag.At("rules"),
					Message: role.String() + " has an aggregationRule, so a controller replaces its rules, and each apply would put them back",
					Help:    "delete rules here, and move them to a ClusterRole that clusterRoleSelectors matches",
				})
			}
		}
	},
})
