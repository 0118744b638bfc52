package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/kustomizer"
)

var _ = analysis.Register(analysis.Rule{
	ID: kustomizer.UnmatchedPatch, Severity: diag.Warning,
	Doc: `The target of a patch matches no object.

kustomize drops such a patch without a word, and the objects are applied as
they were. A target sees only the objects of its own kustomization and its
bases, by the names that they have or first had.`,
	Example: example.Example{Diff: `
 apiVersion: v1
 kind: Pod
 metadata: {name: web, namespace: default}
 spec:
   containers:
   - name: web
     image: images.example.com/web:1.4
== kustomization.yaml
 resources: [app.yaml]
 patches:
-- target: {kind: Pod, name: shop}
+- target: {kind: Pod, name: web}
   patch: '[{"op": "add", "path": "/spec/restartPolicy", "value": "Never"}]'`},
	Check: analysis.RenderWarnings,
})
