package rules

import (
	"fmt"
	"strings"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
)

var _ = analysis.Register(analysis.Rule{
	ID: "repo-version", Code: "KNV1027", Severity: diag.Error, Requires: analysis.Hierarchy, Blocks: diag.BlocksSync,
	Doc: `The Repo has no spec.version, or one that Config Sync does not know.

The field gives the version of the hierarchy format, not of your configuration.
Set it to 1.0.0.`,
	Example: example.Example{Diff: strings.Replace(example.Repo, "   version: 1.0.0", "-  version: 2.0.0\n+  version: 1.0.0", 1)},
	Check: func(p *analysis.Pass) {
		for _, repo := range p.OfKind(known.Repo) {
			if spec, err := specOf[repoSpec](repo); err == nil && spec.Version != "1.0.0" && spec.Version != "0.1.0" {
				f := diag.Finding{
					Path:    diag.At("spec", "version"),
					Message: "the Repo has no spec.version",
					Help:    "set spec.version to 1.0.0",
				}
				if spec.Version != "" {
					f.Message = fmt.Sprintf("the Repo's version is %q, which Config Sync does not know", spec.Version)
				}
				p.Report(repo, f)
			}
		}
	},
})
