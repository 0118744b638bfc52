package rules

import (
	"fmt"
	"slices"

	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = register(Rule{
	ID: "too-many-objects", Code: "KNV1070", Severity: Error,
	Doc: `A cluster would receive more objects than the threshold setting allows.

The inventory of a sync is one object, and etcd stores none above 1.5 MiB.
Inherited and selected copies count. Split the source over several syncs.`,
	Example: Example{Args: "--threshold=1", Diff: exampleConfigMap + `
== more.yaml` + removed(exampleNamespace)},
	Check: checkTooManyObjects,
})

func checkTooManyObjects(p *Pass) {
	if p.Settings.Threshold == 0 {
		return
	}
	bySet := map[target.ClusterSet]int{}
	for _, c := range p.Copies {
		if !c.Unsure {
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
		p.ReportPackage(Finding{
			On:      target.ClusterSetOf(over...),
			Message: fmt.Sprintf("a cluster would receive %d objects, and the threshold is %d", slices.Max(counts), p.Settings.Threshold),
			Help:    "split the source over several syncs, or raise threshold",
		})
	}
}
