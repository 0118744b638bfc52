package rules

import (
	"strings"

	"github.com/knvet/knvet/internal/kube/known"
)

var _ = register(Rule{
	ID: "several-repos", Code: "KNV2012", Severity: Error, For: HierarchyOnly, Stops: WholePackage,
	Doc: `A hierarchy has more than one Repo object.

It takes exactly one, in system/. Delete the others.`,
	Example: Example{Diff: exampleRepo + removed(strings.Replace(exampleRepo, "repo.yaml", "repo-old.yaml", 1))},
	Check: func(p *Pass) {
		for i, repo := range p.OfKind(known.Repo) {
			if i > 0 {
				p.Report(repo, Finding{
					Path: atKind, Message: "this is a second Repo; the first is in " + p.OfKind(known.Repo)[0].Where(), Help: "delete one of them",
				})
			}
		}
	},
})
