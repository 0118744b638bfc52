package rules

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/applier/flux"
)

var _ = analysis.Register(analysis.Rule{
	ID: "long-sync-name", Severity: diag.Error, Blocks: diag.BlocksSync,
	Doc: `The name of a Kustomization or a HelmRelease has more than 63 characters.

The cluster stores it. But Flux puts that name in a label of each object that it
applies, and the server then refuses them all.`,
	Example: example.Example{Args: example.FluxArgs, Diff: example.FluxApp + example.ShopConfigMap +
		strings.Replace(example.FluxSync, "\n   name: apps", `
-  name: warehouse-inventory-reconciliation-service-europe-west-production
+  name: warehouse-inventory`, 1)},
	Check: func(p *analysis.Pass) {
		const limit = validation.LabelValueMaxLength
		sync := p.Declaration.Object
		if !flux.DeclaresSync(sync) || len(sync.Name) <= limit || strings.Contains(sync.Name, "${") {
			return
		}
		p.ReportDeclaration(diag.Finding{
			Path: diag.AtName,
			Message: fmt.Sprintf("the name has %d characters, and Flux puts it in a label, which may have at most %d",
				len(sync.Name), limit),
			Effect: "the server would refuse every object of this sync", Help: "shorten the name",
		})
	},
})
