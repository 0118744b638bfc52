package rules

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "replicas-under-autoscaler", Code: "KNV2005", Severity: diag.Warning, Requires: analysis.LikelySourceRules, Preempts: true,
	Doc: `A workload sets replicas, and an autoscaler in the package scales it.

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

func checkReplicasUnderAutoscaler(p *analysis.Pass) {
	specs := map[*target.Object]*tree.Node{}
	spec := func(o *target.Object) *tree.Node {
		if _, read := specs[o]; !read {
			specs[o] = o.Tree().Get("spec").Filter(func(field *tree.Node) bool { return field.Key != "template" })
		}
		return specs[o]
	}
	for _, scaler := range p.Copies {
		if !scaler.Is(known.Autoscaler) && !scaler.Is(scaledObject) || !p.Sends(scaler.Object) {
			continue
		}
		ref := spec(scaler.Object).Get("scaleTargetRef")
		kind := schema.FromAPIVersionAndKind(cmp.Or(ref.Get("apiVersion").Str(), "apps/v1"), cmp.Or(ref.Get("kind").Str(), "Deployment"))
		for scaled := range p.Find(known.ID{GroupKind: kind.GroupKind(), Namespace: scaler.Namespace, Name: ref.Get("name").Str()}) {
			replicas, on := spec(scaled.Object).Get("replicas"), scaled.On.And(scaler.On)
			least, most := max(spec(scaler.Object).Get("minReplicas").Int(), 1), spec(scaler.Object).Get("maxReplicas").Int()
			pinned := least == most && replicas.Int() == most
			if mutation, _ := scaled.Annotation(known.Mutation); replicas.IsSet() && on != "" && !pinned && mutation != "ignore" && p.Sends(scaled.Object) {
				p.ReportCopy(scaled, diag.Diagnostic{
					Path: diag.At("spec", "replicas"), On: on, Help: "delete replicas, and leave the number to the autoscaler",
					Message: fmt.Sprintf("%s also sets the replicas of %s, so it and the applier would keep undoing each other", scaler.Object, scaled.Object),
				})
			}
		}
	}
}
