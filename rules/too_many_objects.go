package rules

import (
	"fmt"
	"slices"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/clusterset"
)

var _ = analysis.Register(analysis.Rule{
	ID: "too-many-objects", Code: "KNV1070", Severity: diag.Error, Blocks: diag.BlocksNothing,
	Doc: `A cluster would receive more objects than the threshold setting allows.

The inventory of a sync is one object, and etcd stores none above 1.5 MiB.
Inherited and selected copies count. Split the source over several syncs.`,
	Example: example.Example{Args: "--threshold=1", Diff: example.ConfigMap + `
== more.yaml` + example.Removed(example.Namespace)},
	Check: checkTooManyObjects,
})

func checkTooManyObjects(p *analysis.Pass) {
	if p.Settings.Threshold == 0 {
		return
	}
	bySet := map[clusterset.Set]int{}
	for _, c := range p.Placed {
		if !c.PlacementUnknown {
			bySet[c.On]++
		}
	}
	counts := make([]int, len(p.Clusters))
	for set, count := range bySet {
		for i := range set.Indexes() {
			counts[i] += count
		}
	}
	var over []int
	for i, count := range counts {
		if count > p.Settings.Threshold {
			over = append(over, i)
		}
	}
	if len(over) > 0 {
		p.ReportPackage(diag.Finding{
			On:      clusterset.Of(over...),
			Message: fmt.Sprintf("a cluster would receive %d objects, and the threshold is %d", slices.Max(counts), p.Settings.Threshold),
			Help:    "split the source over several syncs, or raise threshold",
		})
	}
}
