package rules

import "fmt"

var _ = register(Rule{
	ID: "shadowed-crd", Severity: Warning,
	Doc: `The crds setting names two different CRDs for one kind.

The first is used, and it may not be the one that the cluster has. Keep only
the cluster's.`,
	Example: Example{Args: "--crds crds", Diff: exampleConfigMap + `
== crds/new.yaml` + exampleCRD + `
== crds/old.yaml` + removed(exampleCRD) + `
-    deprecated: true`},
	Check: func(p *Pass) {
		for _, shadow := range p.Library.Shadowed {
			p.ReportDocument(shadow.Loser.Source.Doc, Finding{
				At:      shadow.Loser.Source.Metadata.Get("name").Position(),
				Message: fmt.Sprintf("this CRD of %s differs from the one in %s, which is used", shadow.Loser.Kind, shadow.Winner.Source.Doc.Where()),
				Help:    "keep only the one that the cluster has in crds",
			})
		}
	},
})
