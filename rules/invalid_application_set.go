package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/applier/argocd"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: argocd.InvalidApplicationSet, Severity: diag.Error, Blocks: diag.BlocksSync,
	Doc: `An ApplicationSet cannot generate its Applications.

A template fails, a generator is malformed, or the Applications do not get valid
labels and valid names that differ, also from those of other sets. The controller
reports that in the ApplicationSet's status, and does not create or update them.
A missing parameter that leaves "<no value>" in another field is a warning.`,
	Example: example.Example{Args: example.ArgoArgs, Diff: `
== argocd/shop.yaml
 apiVersion: argoproj.io/v1alpha1
 kind: ApplicationSet
 metadata: {name: shop, namespace: argocd}
 spec:
   generators:
   - list:
       elements: [{cluster: east}, {cluster: west}]
   template:
-    metadata: {name: shop}
+    metadata: {name: "shop-{{cluster}}"}
     spec:
       project: default
       destination: {name: "{{cluster}}"}
       source: {repoURL: "https://git.example.com/fleet.git", path: apps}` + example.AppSettings},
	Check: func(p *analysis.Pass) {
		analysis.DeclarationFaults(p)
		checkGeneratedNames(p)
	},
})

// checkGeneratedNames reports each set of the sync that generates a name which an earlier set of the cluster has.
func checkGeneratedNames(p *analysis.Pass) {
	for _, child := range p.Declaration.Children {
		if child.Inputs.Generated == nil {
			continue
		}
		first, own := firstGenerators(p.Cluster)[child.Name], child.Object
		if first == nil || first.Name == own.Name {
			continue
		}
		p.Report(&target.Object{Object: own, PlacementUnknown: true}, diag.Finding{
			Path: diag.At("spec", "template", "metadata", "name"), Group: own.Name,
			Message: "the ApplicationSet " + first.Name + " generates the " + child.Name + " too, and only one can own it",
			Help:    "give the Applications of one of the two other names", Related: first.Related("the other set"),
		})
	}
}

// firstGenerators gives the first ApplicationSet that generates each Application, by the name of its sync.
var firstGenerators = target.PerCluster(func(c *target.Cluster) map[string]*manifest.Object {
	first := map[string]*manifest.Object{}
	for _, t := range c.Syncs {
		for _, child := range t.Declaration.Children {
			if child.Inputs.Generated != nil && first[child.Name] == nil {
				first[child.Name] = child.Object
			}
		}
	}
	return first
})
