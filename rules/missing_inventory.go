package rules

import "github.com/knvet/knvet/internal/kube/known"

var _ = register(Rule{
	ID: "missing-inventory", Code: "KNV1062", Severity: Error, For: KptOnly, Stops: WholePackage,
	Doc: `kpt is the applier, and the package has no inventory.

kpt live apply records what it applied in a ResourceGroup, and will not run
without one. Published packages leave it to their users, so this is reported
only when the applier is set to kpt.`,
	Example: Example{Args: "--applier kpt", Diff: exampleConfigMap + exampleKptfile + added(exampleInventory)},
	Check:   checkMissingInventory,
})

func checkMissingInventory(p *Pass) {
	if len(p.Inventories) > 0 || p.Inferred || p.MayHaveMissed(known.ResourceGroup.Kind) || p.MayHaveMissed("inventory") {
		return
	}
	f := Finding{Message: "the package has no inventory", Help: "run kpt live init, and commit the resourcegroup.yaml that it writes", Absence: true}
	for _, object := range p.All {
		if object.Is(known.Kptfile) && object.Doc.File.Dir() == "." {
			p.Report(object, f)
			return
		}
	}
	p.ReportPackage(f)
}
