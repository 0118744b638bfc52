package rules

import (
	"strings"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
)

var _ = analysis.Register(analysis.Rule{
	ID: "several-repos", Code: "KNV2012", Severity: diag.Error, Requires: analysis.Hierarchy, Blocks: diag.BlocksSync,
	Doc: `A hierarchy has more than one Repo object.

It takes exactly one, in system/. Delete the others.`,
	Example: example.Example{Diff: example.Repo + example.Removed(strings.Replace(example.Repo, "repo.yaml", "repo-old.yaml", 1))},
	Check: func(p *analysis.Pass) {
		for i, repo := range p.OfKind(known.Repo) {
			if i > 0 {
				p.Report(repo, diag.Finding{
					Path: diag.AtKind, Message: "this is a second Repo; the first is in " + p.OfKind(known.Repo)[0].Where(), Help: "delete one of them",
					Related: p.OfKind(known.Repo)[0].Related("the first Repo"),
				})
			}
		}
	},
})
