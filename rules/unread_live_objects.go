package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/snapshot"
)

var _ = analysis.Register(analysis.Rule{
	ID: "unread-live-objects", Severity: diag.Warning,
	Doc: `The snapshot could not read some objects, so what depends on them goes unchecked.

They are not taken to be absent. Record the snapshot as a user who may get and
list them.`,
	Example: example.Example{Diff: example.ShopConfigMap + example.SnapshotHead + `
-unread:
+searched:
 - kind: ConfigMap
   namespace: shop
   names: [settings]`},
	Check: checkUnreadLiveObjects,
})

func checkUnreadLiveObjects(p *analysis.Pass) {
	if p.Live == nil {
		return
	}
	markUncompared(p)
	for _, area := range slices.CompactFunc(slices.Clone(p.Live.Unread()), func(a, b snapshot.Area) bool { return a.GroupKind() == b.GroupKind() }) {
		p.ReportPackage(diag.Finding{
			Message: fmt.Sprintf("the snapshot could not read %s objects (%s), so checks that need them are left unchecked", area.GroupKind(), cmp.Or(area.Reason, "forbidden")),
			Help:    "record the snapshot as a user who may get and list them",
		})
	}
}

// markUncompared counts as unchecked what may be live, but could not be compared: an object that was
// not read, one that only some clusters get, and one whose namespace is left to the kubeconfig.
func markUncompared(p *analysis.Pass) {
	somewhere := map[known.ID]bool{}
	for _, live := range p.Live.All() {
		somewhere[known.ID{GroupKind: live.GroupKind(), Name: live.Name}] = true
	}
	for _, c := range p.Placed {
		switch {
		case !p.Actuates(c) || p.LiveOf(c) != nil:
		case p.Live.CouldNotRead(c.ID()):
			p.MarkUnchecked(c.Object, "the snapshot could not read the live object")
		case p.Live.Get(c.ID()) != nil:
			p.MarkUnchecked(c.Object, "the snapshot has it, but it is not certain that this manifest goes to that cluster")
		case c.Namespace == "" && c.Scope != catalog.ClusterScoped && somewhere[c.ID()]:
			p.MarkUnchecked(c.Object, "it names no namespace, so it cannot be matched with the live object; set namespace")
		}
	}
}
