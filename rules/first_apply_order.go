package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/check/order"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/applier"
)

var _ = analysis.Register(analysis.Rule{
	ID: "first-apply-order", Severity: diag.Warning, Blocks: diag.BlocksSync,
	Requires: &analysis.Requirement{Applier: func(p *applier.Profile) bool { return p.Order.StepOf != nil || p.Order.WaitsFor != nil }},
	Doc: `An object needs another that its applier only brings later, so a first apply never finishes.

A cluster that has the other object already takes the sync, and a new cluster
does not. kpt looks up a constraint's kind before it applies the template. Flux
dry-runs a Pod before it applies the ServiceAccount. Argo CD and Helm wait for a
hook whose account, Secret or claim comes in a later phase. What a sync brings
comes later than the sync that declares it, or that it depends on. It is an error
where a snapshot proves that the other object is not there yet, and no finding
where a snapshot, the base or an independent sync has it.`,
	Example: example.Example{Args: "--applier argocd", Diff: `
 apiVersion: v1
 kind: ServiceAccount
 metadata:
   name: migrate
   namespace: shop
+  annotations:
+    argocd.argoproj.io/hook: PreSync
+    argocd.argoproj.io/sync-wave: "-1"
 ---
 apiVersion: batch/v1
 kind: Job
 metadata:
   name: migrate
   namespace: shop
   annotations:
     argocd.argoproj.io/hook: PreSync
 spec:
   template:
     spec:
       serviceAccountName: migrate
       restartPolicy: Never
       containers:
       - {name: migrate, image: "example.com/migrate:1.0"}`},
	Check: checkFirstApplyOrder,
})

func checkFirstApplyOrder(p *analysis.Pass) {
	for _, d := range order.Deadlocks(p.Sync) {
		if d.StopsKpt(p.Sync) {
			// That is unknown-kind.
			continue
		}
		f := d.Finding
		if d.Proved && d.PlacedObject.On == p.Everywhere {
			f.Severity, f.Effect = diag.Error, "the snapshot shows that the cluster does not have it yet, so the apply would not finish"
		}
		p.Report(d.PlacedObject.Object, f)
	}
}
