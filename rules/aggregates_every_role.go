package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/tree"
)

var _ = analysis.Register(analysis.Rule{
	ID: "aggregates-every-role", Severity: diag.Warning,
	Doc: `An aggregated ClusterRole has an empty selector, which matches every ClusterRole.

It gathers cluster-admin's wildcards with the rest, so whoever is bound to it
may do anything. Labels written without matchLabels come to the same, wherever
unknown fields are dropped. Name the contributors' label under matchLabels.`,
	Example: example.Example{Diff: exampleAggregatedRole + `
-  - {}
+  - matchLabels: {example.com/aggregate-to-shop: "true"}`},
	Check: func(p *analysis.Pass) {
		at := diag.At("aggregationRule", "clusterRoleSelectors")
		for _, role := range p.OfKind(known.ClusterRole) {
			for i, selector := range role.Tree().At(at).Items() {
				if p.Sends(role) && selectsAll(&selector) {
					p.Report(role, diag.Finding{
						Path:    at.Index(i),
						Message: "an entry of clusterRoleSelectors has no matchLabels or matchExpressions, so the role would gather every ClusterRole, cluster-admin included",
						Help:    "put the label of the contributing roles under matchLabels",
					})
				}
			}
		}
	},
})

// selectsAll leaves a selector of the wrong type to the server.
func selectsAll(selector *tree.Node) bool {
	isEmpty := func(n *tree.Node, kind tree.Kind) bool { return !n.IsSet() || n.Kind() == kind && len(n.Children) == 0 }
	return (!selector.IsSet() || selector.Kind() == tree.Map) &&
		isEmpty(selector.Get("matchLabels"), tree.Map) && isEmpty(selector.Get("matchExpressions"), tree.List)
}
