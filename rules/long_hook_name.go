package rules

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/applier/argocd"
)

var _ = analysis.Register(analysis.Rule{
	ID: "long-hook-name", Severity: diag.Error, Requires: analysis.ArgoCD, Blocks: diag.BlocksObject,
	Doc: `The name that Argo CD makes of a hook's generateName is too long.

Argo CD does not leave the name to the server, which would shorten the prefix. It
adds the commit, the phase and the time: 26 characters for a PreSync hook.`,
	Example: example.Example{Args: "--applier argocd", Diff: example.Job + `
-  generateName: shop-northern-region-database-migration-
+  generateName: shop-north-migration-
   annotations: {argocd.argoproj.io/hook: PreSync}`},
	Check: func(p *analysis.Pass) {
		for object := range p.Applied() {
			name := argocd.GeneratedName(object.Object)
			limit := cmp.Or(nameLimits[object.GroupKind().String()], validation.DNS1123SubdomainMaxLength)
			if len(name) <= limit {
				continue
			}
			const format = "Argo CD makes a name of %d characters of this, and that of a %s may have %d"
			p.Report(object, diag.Finding{
				Path:    diag.At("metadata", "generateName"),
				Message: fmt.Sprintf(format, len(name), object.Kind, limit),
				Help:    fmt.Sprintf("shorten it by %d characters", len(name)-limit),
			})
		}
	},
})

// nameLimits has the kinds whose names are shorter than most.
var nameLimits = map[string]int{"Job.batch": 63, "CronJob.batch": 52, "Service": 63, "Namespace": 63}
