package rules

import (
	"path"
	"strings"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "applied-kptfile", Code: "KNV2009", Severity: diag.Error, Requires: analysis.Inventory, Blocks: diag.BlocksSync,
	Doc: `A Kptfile object stands in a file that is read as a manifest.

Only a file named Kptfile is kept from the cluster. In a .yaml file the object
is sent, and no cluster has the kind. Rename the file, or mark the object as
local config.`,
	Example: example.Example{Args: "--applier config-sync", Diff: example.ConfigMap + example.Moved("kptfile.yaml", "Kptfile", strings.TrimPrefix(example.Kptfile, "\n== Kptfile"))},
	Check: func(p *analysis.Pass) {
		for _, object := range p.All {
			if file := object.Doc.File; object.Is(known.Kptfile) && file.Name != "" && !file.IsKptfile() && !target.IsMarkedLocal(object.Object) {
				p.Report(object, diag.Finding{
					Path: diag.AtKind, Help: "name the file Kptfile, or annotate the object with " + markLocal,
					Message: "this Kptfile is in " + path.Base(file.Name) + ", so it would be applied, and no cluster has that kind (unknown resource type)",
				})
			}
		}
	},
})
