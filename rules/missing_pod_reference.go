package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/check/reference"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "missing-pod-reference", Code: "KNV2009", Severity: diag.Error, Blocks: diag.BlocksObject,
	Doc: `A Pod names a ServiceAccount, PriorityClass or RuntimeClass that the cluster lacks.

The server refuses it with "error looking up service account" or "no PriorityClass with name".
For a workload this is a warning: it is stored, and never gets a Pod. Add the
object, or correct the name. This needs a ClusterSnapshot that records that it
looked for the object, or that its Namespace does not exist yet.`,
	Example: example.Example{Diff: example.Deployment + `
       serviceAccountName: web
+---
+apiVersion: v1
+kind: ServiceAccount
+metadata:
+  name: web` + example.SnapshotHead + `
 searched:
 - {kind: ServiceAccount, namespace: default}`},
	Check: checkMissingPodReference,
})

func checkMissingPodReference(p *analysis.Pass) {
	if p.Live == nil {
		return
	}
	for c, pod := range newPods(p) {
		// A namespace that nothing creates is the fault, and has a rule of its own.
		lacksNamespace := p.Lookup(target.NamespaceID(c.Namespace)).Searched
		for _, r := range reference.ToAdmitPod(pod, c.Namespace) {
			answer := p.Lookup(r.ID)
			if !answer.Searched || c.On != p.Everywhere || r.Namespace != "" && lacksNamespace {
				continue
			}
			f := diag.Finding{
				Path: r.Path, Absence: true, Message: r.String() + " is neither applied nor on the cluster",
				Help: "add it to the package, or correct the name",
			}
			if !c.Is(known.Pod) {
				f.Accepted = true
				f.Message += ", so " + c.String() + " would get no Pod"
			}
			p.ReportPlaced(c, unlessUnread(answer, f))
		}
	}
}
