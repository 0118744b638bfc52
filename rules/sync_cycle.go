package rules

import (
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/applier/flux"
	"github.com/knvet/knvet/internal/resolve/depends"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "sync-cycle", Severity: diag.Error, Blocks: diag.BlocksSync,
	Doc: `Flux's Kustomizations or HelmReleases wait for each other.

Each stays at DependencyNotReady for ever, and so does all that depends on it.
Take one of the entries out of dependsOn.`,
	Example: example.Example{Args: example.FluxArgs, Diff: example.FluxApp + example.ShopConfigMap + example.FluxSync + `
-  dependsOn:
-  - name: apps`},
	Check: func(p *analysis.Pass) {
		for _, kind := range kindsWithDependsOn {
			if slices.ContainsFunc(p.OfKind(kind), func(o *target.Object) bool { return len(flux.Dependencies(o.Object)) > 0 }) {
				reportSyncCycles(p, p.Cluster.OfKind(kind))
			}
		}
	},
})

// reportSyncCycles leaves each cycle to the sync that applies its first member.
func reportSyncCycles(p *analysis.Pass, all []target.ClusterObject) {
	index := map[known.ID]int{}
	for i, a := range slices.Backward(all) {
		index[a.ID()] = i
	}
	var edges []depends.Edge
	var paths []diag.Path
	for i, a := range all {
		for _, dependency := range flux.Dependencies(a.Object.Object) {
			// An expression stands in for readiness, and may hold at once.
			hasExpression := a.Tree().At(dependency.Path[:len(dependency.Path)-1]).Get("readyExpr").IsSet()
			if j, found := index[dependency.On]; found && !hasExpression {
				edges, paths = append(edges, depends.Edge{From: i, To: j}), append(paths, dependency.Path)
			}
		}
	}
	for _, cycle := range depends.Cycles(edges) {
		first := all[edges[cycle[0]].From]
		if first.By != p.Sync {
			continue
		}
		var names []string
		for _, i := range cycle {
			names = append(names, all[edges[i].To].Name)
		}
		p.Report(first.Object, applier.Effect{
			Blocks: diag.BlocksSync, Text: "Flux would wait for ever, and apply nothing of these",
		}.Of(diag.Finding{
			Path: paths[cycle[0]], Message: first.String() + " waits for " + strings.Join(names, ", which waits for "),
			Help: "take one of these entries out of dependsOn",
		}))
	}
}
