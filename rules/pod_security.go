package rules

import (
	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
)

var _ = analysis.Register(analysis.Rule{
	ID: "pod-security", Code: "KNV2009", Severity: diag.Error, Blocks: diag.BlocksObject,
	Doc: `A Pod breaks the Pod Security level that its Namespace's labels set.

The API server refuses such a Pod. A workload with such a template is a warning:
it is stored, so the apply succeeds, and it never gets a Pod. So is a breach of
the level of warn mode. Change the Pod as the finding says, or run it in a
Namespace whose level allows it. A Namespace with an unknown level or version in
those labels is refused too.`,
	Example: example.Example{Diff: `
 apiVersion: v1
 kind: Namespace
 metadata:
   name: shop
   labels:
     pod-security.kubernetes.io/enforce: baseline
 ---
 apiVersion: v1
 kind: Pod
 metadata:
   name: probe
   namespace: shop
 spec:
-  hostPID: true
   containers:
   - name: probe
     image: probe:2`},
	Check: analysis.Denials(plugin.PodSecurity),
})
