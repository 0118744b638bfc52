package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/kustomizer"
)

var _ = analysis.Register(analysis.Rule{
	ID: kustomizer.UnhashedReference, Severity: diag.Warning,
	Doc: `A field names a generated ConfigMap or Secret without its hash.

kustomize appends a hash to a generated name, and rewrites the references that
it knows of, within the same namespace. Any other is left naming an object that
does not exist: a Pod then fails to start, and a controller to find its values.`,
	Example: example.Example{Diff: `
 apiVersion: v1
 kind: Pod
 metadata: {name: web, namespace: kube-public}
 spec:
   containers:
   - name: web
     image: images.example.com/web:1.4
     envFrom:
     - configMapRef: {name: settings}
== kustomization.yaml
 resources: [app.yaml]
 configMapGenerator:
 - name: settings
+  namespace: kube-public
   literals: [MODE=fast]`},
	Check: analysis.RenderWarnings,
})
