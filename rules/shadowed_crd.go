package rules

import (
	"fmt"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
)

var _ = analysis.Register(analysis.Rule{
	ID: "shadowed-crd", Severity: diag.Warning,
	Doc: `The crds setting names two different CRDs for one kind.

The first is used, and it may not be the one that the cluster has. Keep only
the cluster's.`,
	Example: example.Example{Args: "--crds crds", Diff: example.ConfigMap + `
== crds/new.yaml` + example.CRD + `
== crds/old.yaml` + example.Removed(example.CRD) + `
-    deprecated: true`},
	Check: func(p *analysis.Pass) {
		for _, shadow := range p.Library.Shadowed {
			p.ReportDocument(shadow.Loser.Source.Doc, diag.Finding{
				At: shadow.Loser.Source.Metadata.Get("name").Position(),
				Message: fmt.Sprintf("this CRD of %s differs from the one in %s, which is used",
					shadow.Loser.Kind, shadow.Winner.Source.Where()),
				Related: shadow.Winner.Source.Related("the CRD that is used"),
				Help:    "keep only the one that the cluster has in crds",
			})
		}
	},
})
