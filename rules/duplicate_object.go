package rules

import (
	"fmt"
	"slices"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = register(Rule{
	ID: "duplicate-object", Code: "KNV1029", Severity: Error, Stops: WholePackage,
	Doc: `Two objects have the same group, kind, namespace and name.

Config Sync refuses the commit. Other appliers send both, and the later one
silently replaces the earlier. Names are compared after cluster selection,
inheritance and namespace defaults. Rename one, or delete it.`,
	Example: Example{Diff: exampleConfigMap + `
 ---
 apiVersion: v1
 kind: ConfigMap
 metadata:
-  name: settings
+  name: more-settings
   namespace: default`},
	Check: checkDuplicateObject,
})

func checkDuplicateObject(p *Pass) {
	for twins := range p.Namesakes() {
		var taken target.ClusterSet
		twins = slices.DeleteFunc(twins, func(c target.Copy) bool { return c.Unsure || c.Name == "" })
		for i, later := range twins {
			clash := taken.And(later.On)
			if taken = taken.Or(later.On); clash == "" {
				continue
			}
			if j := slices.IndexFunc(twins[:i], func(c target.Copy) bool { return collide(p, c, later) }); j >= 0 {
				reportDuplicate(p, twins[j], later, clash)
			}
		}
	}
}

// collide leaves out what another rule's fault explains: an object copied into
// a Namespace that is declared twice, two Namespaces in one directory, two inventories.
func collide(p *Pass, a, b target.Copy) bool {
	sameDirectory := p.Tree != nil && a.Is(known.Namespace) && a.Doc.File.Dir() == b.Doc.File.Dir()
	inventories := p.Applier == settings.Kpt && a.Is(known.ResourceGroup)
	return a.Object != b.Object && a.On.And(b.On) != "" && !sameDirectory && !inventories
}

func reportDuplicate(p *Pass, first, later target.Copy, on target.ClusterSet) {
	f := Finding{
		Path: atName, On: on, Help: "rename one of them, or delete it",
		Message: fmt.Sprintf("%s is already declared in %s", later.ID(), first.Where()),
	}
	switch p.Applier {
	case settings.Server:
		f.Severity = Warning
		fallthrough
	case settings.Kpt:
		f.Message, f.Stops = f.Message+", and only the later one would count", new(Unsaid)
	}
	p.ReportCopy(later, f)
}
