package rules

import (
	"fmt"
	"slices"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/clusterset"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "duplicate-object", Code: "KNV1029", Severity: diag.Error, Blocks: diag.BlocksSync,
	// Two names that one setter or value fills in stay equal, whatever it is changed to.
	OnKey: true,
	Doc: `Two objects have the same group, kind, namespace and name.

Config Sync refuses the commit. Under most other appliers, the later one
replaces the earlier. Names are compared after cluster selection,
inheritance and namespace defaults. Rename one, or delete it.`,
	Example: example.Example{Diff: example.ConfigMap + `
 ---
 apiVersion: v1
 kind: ConfigMap
 metadata:
-  name: settings
+  name: more-settings
   namespace: default`},
	Check: checkDuplicateObject,
})

func checkDuplicateObject(p *analysis.Pass) {
	for same := range p.Duplicates() {
		var taken clusterset.Set
		same = slices.DeleteFunc(same, func(c target.PlacedObject) bool { return c.PlacementUnknown || c.Name == "" })
		for i, later := range same {
			clash := taken.And(later.On)
			if taken = taken.Or(later.On); clash == "" {
				continue
			}
			if j := slices.IndexFunc(same[:i], func(c target.PlacedObject) bool { return collide(p, c, later) }); j >= 0 {
				reportDuplicate(p, same[j], later, clash)
			}
		}
	}
}

// collide leaves out what another rule's fault explains: an object copied into
// a Namespace that is declared twice, two Namespaces in one directory, two inventories.
func collide(p *analysis.Pass, a, b target.PlacedObject) bool {
	sameDirectory := configsync.IsHierarchy(p.Sync) && a.Is(known.Namespace) && a.Doc.File.Dir() == b.Doc.File.Dir()
	inventories := p.Applier.Is(applier.Kpt) && a.Is(known.ResourceGroup)
	return a.Object != b.Object && a.On.And(b.On) != "" && !sameDirectory && !inventories
}

func reportDuplicate(p *analysis.Pass, first, later target.PlacedObject, on clusterset.Set) {
	f := diag.Finding{
		Path: diag.AtName, On: on, Help: "rename one of them, or delete it",
		Message: fmt.Sprintf("%s is already declared in %s", later.ID(), first.Where()),
		Related: first.Related("the first declaration"),
	}
	if p.Assumed {
		f.Doubts = f.Doubts.With(diag.ApplierAssumed, "")
	}
	switch p.Applier.Duplicates {
	case applier.DuplicatesUnordered:
		f.Accepted = true
		f.Message += ", and either one may win"
	case applier.DuplicatesAllowed, applier.DuplicatesOverride:
		f.Accepted = true
		fallthrough
	case applier.DuplicatesLost:
		f.Message, f.Blocks = f.Message+", and only the later one would count", diag.BlocksNothing
	}
	p.ReportPlaced(later, f)
}
