package rules

import (
	"fmt"
	"slices"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/configconnector"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "missing-cloud-reference", Severity: diag.Warning,
	Doc: `A Config Connector object refers to an object that will not exist.

No sync of the cluster declares the target, and either the snapshot did not
find it or this apply prunes it. The object is accepted, and then waits with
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
	if !p.KnowsPast() {
		return
	}
	kinds := configconnector.Kinds{}
	for _, c := range p.Placed {
		if !p.Sends(c.Object) || c.PlacementUnknown {
			continue
		}
		for _, reference := range kinds.References(c) {
			i := slices.IndexFunc(reference.Targets, func(id known.ID) bool {
				return p.Live.Lacks(id) || p.Cluster.Prunes(id)
			})
			if i < 0 || p.Cluster.Lookup(reference.Targets[i]).Presence != target.Absent {
				continue
			}
			if c.Unknown.Touches(reference.Path[:len(reference.Path)-1]) {
				continue
			}
			id, absence := reference.Targets[i], "which no sync declares and the cluster lacks"
			if p.Cluster.Prunes(id) {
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

// nearestTarget starts a help text with what may have been meant.
func nearestTarget(p *analysis.Pass, id known.ID) string {
	if namespaces := p.Cluster.NamespacesOf(id.GroupKind, id.Name); len(namespaces) > 0 {
		return fmt.Sprintf("did you mean the one in namespace %s? If not, ", namespaces[0])
	}
	if meant, found := p.Cluster.NearestName(id); found {
		return "did you mean " + meant + "? If not, "
	}
	return ""
}
