package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/check/variable"
	"github.com/knvet/knvet/internal/diag"
)

var _ = analysis.Register(analysis.Rule{
	ID: "unsubstituted-variable", Severity: diag.Warning, Requires: analysis.Flux,
	Doc: `An object uses one of the cluster's variables, and its Kustomization does not substitute it.

The text ${NAME} then reaches the cluster as it is. Either the Kustomization has no
postBuild, which is not inherited, or the object is marked substitute: disabled.
Only a name that some Kustomization of the cluster sets counts, and not in a
script that is marked so. Nothing is reported if a policy of the cluster adds postBuild.`,
	Example: example.Example{Args: example.FluxArgs, Diff: example.FluxApp + example.ShopConfigMap + `
-  annotations:
-    kustomize.toolkit.fluxcd.io/substitute: disabled
 data:
   home: https://shop.${DOMAIN}` + example.FluxSync + `
   postBuild:
     substitute:
       DOMAIN: example.com`},
	Check: func(p *analysis.Pass) {
		for object := range p.Applied() {
			for _, use := range variable.Unsubstituted(p.Sync, object) {
				if refuses(p, object, use.Path) {
					continue
				}
				p.Report(object, diag.Finding{
					Path: use.Path, Group: p.Declaration.Name + " " + use.Name, Help: "ignore this",
					Message: "the cluster's variable " + use.Name + " is applied as it is written",
				})
			}
		}
	},
})
