package rules

import (
	"fmt"
	"slices"
	"sync"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/configconnector"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/target"
	"github.com/knvet/knvet/internal/support/nearest"
)

var _ = analysis.Register(analysis.Rule{
	ID: "missing-cloud-reference", Severity: diag.Warning,
	Doc: `A Config Connector object refers to an object that will not exist.

No sync of the cluster declares the target, and either the snapshot looked for
it in vain or this apply prunes it. The object is accepted, and then waits with
the reason DependencyNotFound. Correct the name or the namespace, declare the
target, or name a resource that is managed elsewhere with external.`,
	Example: example.Example{Diff: example.Bucket + `
 ---
 apiVersion: storage.cnrm.cloud.google.com/v1beta1
 kind: StorageBucket
 metadata:
   name: shop-media
   namespace: shop
 spec:
   logBucketRef:
-    name: shop-lgos
+    name: shop-logs` + example.CloudCRDs + example.SnapshotHead + `
 searched:
 - {group: storage.cnrm.cloud.google.com, kind: StorageBucket, namespace: shop}`},
	Check: checkCloudReferences,
})

func checkCloudReferences(p *analysis.Pass) {
	if !p.KnowsPast() || !p.Cluster.Complete() {
		return
	}
	kinds, pruned := configconnector.Kinds{}, sync.OnceValue(func() map[known.ID]bool { return prunedOnCluster(p.Cluster) })
	for _, c := range p.Placed {
		if !p.Sends(c.Object) || c.PlacementUnknown {
			continue
		}
		for _, reference := range kinds.References(c) {
			i := slices.IndexFunc(reference.Targets, func(id known.ID) bool { return p.Live.Lacks(id) || pruned()[id] })
			if i < 0 || declaresTarget(p.Cluster, reference.Targets[i]) || c.Unknown.Touches(reference.Path[:len(reference.Path)-1]) {
				continue
			}
			id, absence := reference.Targets[i], "which no sync declares and the cluster lacks"
			if pruned()[id] {
				absence = "which this apply prunes"
			}
			p.ReportPlaced(c, diag.Finding{
				Path:    reference.Path,
				Message: fmt.Sprintf("this refers to %s, %s, so the object would wait as DependencyNotFound", id, absence),
				Help:    nearestTarget(p, id) + "declare that object, or name the cloud resource with external",
			})
		}
	}
}

func prunedOnCluster(cluster *target.Cluster) map[known.ID]bool {
	pruned := map[known.ID]bool{}
	for _, t := range cluster.Syncs {
		for _, candidate := range t.Pruned() {
			pruned[candidate.ID] = true
		}
	}
	return pruned
}

// declaresTarget also counts an object of that name whose namespace is not known.
func declaresTarget(cluster *target.Cluster, id known.ID) bool {
	return len(cluster.Find(id))+len(cluster.Find(known.ID{GroupKind: id.GroupKind, Name: id.Name})) > 0
}

// nearestTarget starts a help text with what may have been meant.
func nearestTarget(p *analysis.Pass, id known.ID) string {
	var names []string
	declared := p.Cluster.OfKind(id.GroupKind)
	for _, other := range declared[:min(len(declared), analysis.MaxCounted)] {
		if other.Name == id.Name {
			return fmt.Sprintf("did you mean the one in namespace %s? If not, ", other.Namespace)
		}
		if other.Namespace == id.Namespace {
			names = append(names, other.Name)
		}
	}
	if meant, found := nearest.To(id.Name, names); found {
		return "did you mean " + meant + "? If not, "
	}
	return ""
}
