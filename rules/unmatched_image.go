package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/kustomizer"
)

var _ = analysis.Register(analysis.Rule{
	ID: kustomizer.UnmatchedImage, Severity: diag.Warning,
	Doc: `An entry of a kustomization's images matches no image.

kustomize passes over it without a word, so the old image keeps running. The
name must be the whole one, with its registry, as the base leaves it. Outside
lists of containers, kustomize looks only where configurations tell it to.`,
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
 images:
-- {name: web, newTag: "1.5"}
+- {name: images.example.com/web, newTag: "1.5"}`},
	Check: analysis.RenderWarnings,
})
