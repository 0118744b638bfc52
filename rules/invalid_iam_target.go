package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/configconnector"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
)

var _ = analysis.Register(analysis.Rule{
	ID: "invalid-iam-target", Code: "KNV2009", Severity: diag.Error, Blocks: diag.BlocksObject,
	Doc: `A Config Connector IAM object refers to a kind that takes no policy, or to a misspelt one.

The webhook refuses a kind that it does not know, and one that is built on DCL and
takes no policy. For a kind that is built on Terraform, the object is stored and the
controller answers "does not support IAM policies", which is a warning. So is a kind
that a later Config Connector may know.`,
	Example: example.Example{Args: "--unknown-kinds ignore", Diff: `
 apiVersion: iam.cnrm.cloud.google.com/v1beta1
 kind: IAMPolicyMember
 metadata: {name: readers, namespace: shop}
 spec:
   member: group:team@example.com
   role: roles/storage.objectViewer
   resourceRef:
-    kind: StorageBuckett
+    kind: StorageBucket
     external: shop-logs`},
	Check: func(p *analysis.Pass) {
		for object := range p.Applied() {
			if f, isFaulty := configconnector.IAMTargetFault(object); isFaulty {
				p.Report(object, f)
			}
		}
	},
})
