package rules

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/check/kptfile"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/applier/kpt"
)

var _ = analysis.Register(analysis.Rule{
	ID: "incomplete-inventory", Code: "KNV1062", Severity: diag.Error,
	Requires: analysis.Kpt, Blocks: diag.BlocksSync, Preempts: true,
	Doc: `The inventory lacks its name, namespace or id, or one of them is not valid.

kpt live apply derives none of the three. The id must be a valid label value.
If the package has been applied before, use the id of the live ResourceGroup:
with any other, kpt no longer owns the live objects.`,
	Example: example.Example{Diff: example.ConfigMap + example.Kptfile + `
 inventory:
   name: inventory
   namespace: shop
+  inventoryID: shop-1`},
	Check: checkIncompleteInventory,
})

func checkIncompleteInventory(p *analysis.Pass) {
	for _, inventory := range kpt.Inventories(p.Sync) {
		// In a Kptfile that kpt cannot read, a misspelt field is the fault, and not that the right one is missing.
		if inventory.Form == kpt.InConfigMap || inventory.Object.Doc.File.IsKptfile() &&
			len(kptfile.Decode(inventory.Object.Object)) > 0 {
			continue
		}
		check := func(called string, part kpt.InventoryField, problems []string, shape string) {
			switch {
			case part.Value == "" && slices.Equal(part.Path, diag.AtName) && !inventory.Object.Local:
				// Any object without a name is reported as such.
			case part.Value == "":
				p.Report(inventory.Object, diag.Finding{
					Path: part.Path, Message: "the inventory has no " + part.Path.String(),
					Help: "set it as on the live ResourceGroup; for a package never applied, kpt live init --force writes a new inventory",
				})
			case len(problems) > 0:
				p.Report(inventory.Object, diag.Finding{
					Path: part.Path, Message: fmt.Sprintf("%q is not valid as the %s of an inventory", part.Value, called), Help: "use " + shape,
				})
			}
		}
		check("name", inventory.Name, validation.IsDNS1123Subdomain(inventory.Name.Value), subdomainShape)
		check("namespace", inventory.Namespace, validation.IsDNS1123Label(inventory.Namespace.Value), labelShape)
		check("id", inventory.ID, validation.IsValidLabelValue(inventory.ID.Value),
			"at most 63 letters, digits, dots, dashes and underscores, with a letter or digit at each end")
	}
}
