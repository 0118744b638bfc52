package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/applier/kpt"
)

var _ = analysis.Register(analysis.Rule{
	ID: "missing-inventory", Code: "KNV1062", Severity: diag.Error, Requires: analysis.Kpt, Blocks: diag.BlocksSync,
	Doc: `kpt is the applier, and the package has no inventory.

kpt live apply records what it applied in a ResourceGroup, and will not run
without one. Published packages leave it to their users, so this is reported
only when the applier is set to kpt.`,
	Example: example.Example{Args: "--applier kpt", Diff: example.ConfigMap + example.Kptfile + example.Added(example.Inventory)},
	Check:   checkMissingInventory,
})

func checkMissingInventory(p *analysis.Pass) {
	if len(kpt.Inventories(p.Sync)) > 0 || p.Inferred || p.MayHaveMissed(known.ResourceGroup.Kind) ||
		p.MayHaveMissed("inventory") {
		return
	}
	f := diag.Finding{
		Message: "the package has no inventory",
		Help:    "run kpt live init, and commit the resourcegroup.yaml that it writes",
		Absence: true,
	}
	for _, object := range p.All {
		if object.Is(known.Kptfile) && object.Doc.File.Dir() == "." {
			p.Report(object, f)
			return
		}
	}
	p.ReportPackage(f)
}
