package rules

import (
	"fmt"
	"strings"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/clusterset"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/depends"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "dependency-cycle", Code: "KNV2009", Severity: diag.Error, Requires: analysis.Inventory, Blocks: diag.BlocksSync,
	Doc: `Objects wait for each other, so that none can be applied first.

Beside depends-on and apply-time-mutation, every object waits for its Namespace
and its CRD when those are in the package. Delete one link of the chain.`,
	Example: example.Example{Diff: example.ShopConfigMap + `
 ---
 apiVersion: v1
 kind: Namespace
 metadata:
   name: shop
-  annotations:
-    config.kubernetes.io/depends-on: /namespaces/shop/ConfigMap/settings`},
	Check: checkDependencyCycle,
})

// longestChain is the most links that a message spells out.
const longestChain = 12

func checkDependencyCycle(p *analysis.Pass) {
	links := p.Plan().Links
	if len(p.Plan().Dependencies) == 0 || len(cyclesOn(links, p.Everywhere)) == 0 {
		return
	}
	// Links that never meet on one cluster make no cycle.
	said := map[string]bool{}
	for cluster := range p.Everywhere.Indexes() {
		for _, cycle := range cyclesOn(links, clusterset.Of(cluster)) {
			first, on := cycle[0], p.Everywhere
			for _, link := range cycle {
				on = on.And(link.On)
			}
			if key := fmt.Sprint(cycle); !said[key] && first.Annotation != "" {
				said[key] = true
				p.Report(p.Placed[first.From].Object, diag.Finding{
					Path: diag.AtAnnotations.Key(first.Annotation), On: on,
					Message: "dependency cycle: " + chainOf(p, cycle), Help: "delete one of these references, so that some object can go first",
				})
			}
		}
	}
}

func cyclesOn(all []target.Link, clusters clusterset.Set) (cycles [][]target.Link) {
	var links []target.Link
	var edges []depends.Edge
	for _, link := range all {
		if link.On.And(clusters) != "" {
			links, edges = append(links, link), append(edges, link.Edge)
		}
	}
	for _, indexes := range depends.Cycles(edges) {
		cycle := make([]target.Link, len(indexes))
		for i, index := range indexes {
			cycle[i] = links[index]
		}
		cycles = append(cycles, cycle)
	}
	return cycles
}

func chainOf(p *analysis.Pass, cycle []target.Link) string {
	names := []string{p.Placed[cycle[0].From].ID().String()}
	for i, link := range cycle {
		to := p.Placed[link.To]
		switch name := to.ID().String(); {
		case i == longestChain-1 && len(cycle) > longestChain:
			names = append(names, fmt.Sprintf("(%d more)", len(cycle)-longestChain))
		case i >= longestChain && i < len(cycle)-1:
		case link.Annotation != "":
			names = append(names, name)
		case to.Is(known.Namespace):
			names = append(names, name+" (its namespace)")
		default:
			names = append(names, name+" (its CRD)")
		}
	}
	return strings.Join(names, " -> ")
}
