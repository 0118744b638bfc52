package rules

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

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
			if len(p.OfKind(kind)) == 0 {
				continue
			}
			bySync := syncCycles.Get(p.Cluster, kind, func() map[*target.Sync][]syncCycle {
				return findSyncCycles(p.Cluster.OfKind(kind))
			})
			for _, cycle := range bySync[p.Sync] {
				cycle.report(p)
			}
		}
	},
})

// syncCycle starts at an entry of the first member's dependsOn.
type syncCycle struct {
	first target.ClusterObject
	entry diag.Path
	// names are those of the members that follow, up to the first again.
	names []string
}

var syncCycles target.Shared[schema.GroupKind, map[*target.Sync][]syncCycle]

// findSyncCycles gives each cycle to the sync that applies its first member.
func findSyncCycles(all []target.ClusterObject) map[*target.Sync][]syncCycle {
	index := map[known.ID]int{}
	for i, a := range slices.Backward(all) {
		index[a.ID()] = i
	}
	var edges []depends.Edge
	var paths []diag.Path
	for i, a := range all {
		for _, dependency := range flux.Dependencies(a.Object.Object) {
			// An expression stands in for readiness, and may hold at once.
			hasExpression := a.Object.At(dependency.Path[:len(dependency.Path)-1]).Get("readyExpr").IsSet()
			if j, found := index[dependency.On]; found && !hasExpression {
				edges, paths = append(edges, depends.Edge{From: i, To: j}), append(paths, dependency.Path)
			}
		}
	}
	bySync := map[*target.Sync][]syncCycle{}
	for _, members := range depends.Cycles(edges) {
		cycle := syncCycle{first: all[edges[members[0]].From], entry: paths[members[0]]}
		for _, i := range members {
			cycle.names = append(cycle.names, all[edges[i].To].Name)
		}
		bySync[cycle.first.By] = append(bySync[cycle.first.By], cycle)
	}
	return bySync
}

func (c syncCycle) report(p *analysis.Pass) {
	p.Report(c.first.Object, applier.Effect{
		Blocks: diag.BlocksSync, Text: "Flux would wait for ever, and apply none of them",
	}.Of(diag.Finding{
		Path: c.entry, Message: c.first.String() + " waits for " + strings.Join(c.names, ", which waits for "),
		Help: "to break the cycle, take one of these entries out of dependsOn",
	}))
}
