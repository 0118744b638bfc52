package rules

import (
	"fmt"
	"slices"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/check/gke"
	"github.com/knvet/knvet/internal/check/workload"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
)

const hpaTargetMismatch = "hpa-target-mismatch"

var _ = analysis.Register(analysis.Rule{
	ID: hpaTargetMismatch, Severity: diag.Warning,
	Doc: `An HPA's target has its value in the field of another type.

The API server accepts it, but the autoscaler goes by the field that is set and
not by the type, or fails to read the metric. Give Utilization an
averageUtilization, AverageValue an averageValue, and Value a value. On some
builds of GKE it halts autoscaling for the whole cluster, and
gke-hpa-target-mismatch is reported instead.`,
	Example: example.Example{Diff: example.Deployment + `
 ---
 apiVersion: autoscaling/v2
 kind: HorizontalPodAutoscaler
 metadata:
   name: web
 spec:
   scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
   maxReplicas: 8
   metrics:
   - type: Resource
     resource:
       name: cpu
       target:
         type: Utilization
-        averageValue: 70
+        averageUtilization: 70`},
	Check: checkHPATargetMismatch,
})

func checkHPATargetMismatch(p *analysis.Pass) {
	advised := slices.ContainsFunc(gkeAdvisories(p.Sync), func(t gke.ApplicableAdvisory) bool {
		return t.ID == hpaTargetMismatch
	})
	for _, hpa := range p.OfKind(known.Autoscaler) {
		if !p.Sends(hpa) {
			continue
		}
		for _, metric := range workload.MismatchedTargets(hpa.Tree()) {
			if advised && gke.HaltsAutoscaling(hpa.GVK, metric) || refuses(p, hpa, metric.Path[:len(metric.Path)-1]) {
				continue
			}
			p.Report(hpa, diag.Finding{
				Path:    metric.Path,
				Message: fmt.Sprintf("a target of type %s has %s and no %s, so the autoscaler will not do what the type says", metric.Type, metric.Has, metric.Needs),
				Help:    fmt.Sprintf("set %s in place of %s, or change the type", metric.Needs, metric.Has),
			})
		}
	}
}
