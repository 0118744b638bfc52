package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/configconnector"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
)

var _ = analysis.Register(analysis.Rule{
	ID: "invalid-cloud-id", Severity: diag.Warning,
	Doc: `Google would refuse the id of a Config Connector object's resource.

The id is spec.resourceID, or else the object's name. Many kinds allow less than
Kubernetes does: a service account 6 to 30 characters, a dataset no hyphen. The
object is stored and never becomes ready.`,
	Example: example.Example{Args: "--unknown-kinds ignore", Diff: `
 apiVersion: iam.cnrm.cloud.google.com/v1beta1
 kind: IAMServiceAccount
 metadata: {name: ci, namespace: shop}
 spec:
   displayName: CI
+  resourceID: shop-ci`},
	Check: func(p *analysis.Pass) {
		for object := range p.Applied() {
			if !configconnector.Manages(object.GVK.Group) {
				continue
			}
			if f, isFaulty := configconnector.IDFault(object); isFaulty {
				p.Report(object, f)
			}
		}
	},
})
