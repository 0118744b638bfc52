package rules

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "replicas-under-autoscaler", Code: "KNV2005", Severity: diag.Warning,
	Requires: analysis.LikelyConfigSync, Preempts: true,
	Doc: `A workload sets replicas, and an autoscaler of the same cluster scales it.

Config Sync puts the declared number back each time that the autoscaler changes
it, so the workload never scales. Delete replicas. If it is there to seed the
workload, annotate that with client.lifecycle.config.k8s.io/mutation: ignore.`,
	Example: example.Example{Diff: example.Deployment + `
-  replicas: 3
 ---
 apiVersion: autoscaling/v2
 kind: HorizontalPodAutoscaler
 metadata:
   name: web
 spec:
   scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
   maxReplicas: 8`},
	Check: checkReplicasUnderAutoscaler,
})

var scaledObject = schema.GroupKind{Group: "keda.sh", Kind: "ScaledObject"}

// autoscaler is an HPA or ScaledObject, with the number that it keeps if it allows only one.
type autoscaler struct {
	target.ClusterObject
	pinned int64
}

func checkReplicasUnderAutoscaler(p *analysis.Pass) {
	byTarget := autoscalers(p.Cluster)
	if len(byTarget) == 0 {
		return
	}
	for _, scaled := range p.Placed {
		for _, scaler := range byTarget[scaled.ID()] {
			replicas, on := scaled.Tree().Get("spec", "replicas"), p.SharedClusters(scaled, scaler.ClusterObject)
			if mutation, _ := scaled.Annotation(known.Mutation); replicas.IsSet() && on != "" && replicas.Int() != scaler.pinned && mutation != "ignore" && p.Sends(scaled.Object) {
				p.ReportPlaced(scaled, diag.Finding{
					Path: diag.At("spec", "replicas"), On: on, Help: "delete replicas, and leave the number to the autoscaler",
					Message: fmt.Sprintf("%s also sets the replicas of %s, so it and the applier would keep undoing each other", scaler.Object, scaled.Object),
				})
			}
		}
	}
}

var autoscalers = target.PerCluster(autoscalersOf)

func autoscalersOf(cluster *target.Cluster) map[known.ID][]autoscaler {
	byTarget := map[known.ID][]autoscaler{}
	for _, applied := range slices.Concat(cluster.OfKind(known.Autoscaler), cluster.OfKind(scaledObject)) {
		spec, scaler := applied.Tree().Get("spec"), autoscaler{applied, -1}
		if most := spec.Get("maxReplicas").Int(); most == max(spec.Get("minReplicas").Int(), 1) {
			scaler.pinned = most
		}
		ref := spec.Get("scaleTargetRef")
		kind := schema.FromAPIVersionAndKind(cmp.Or(ref.Get("apiVersion").Str(), "apps/v1"), cmp.Or(ref.Get("kind").Str(), "Deployment"))
		id := known.ID{GroupKind: kind.GroupKind(), Namespace: applied.Namespace, Name: ref.Get("name").Str()}
		byTarget[id] = append(byTarget[id], scaler)
	}
	return byTarget
}
