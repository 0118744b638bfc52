package rules

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/apiserver"
	"github.com/knvet/knvet/internal/check/configconnector"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "destructive-prune", Severity: diag.Warning, OnRemoval: true,
	Doc: `The apply would delete a Namespace, a CRD, a volume claim or a cloud resource.

It has left its sync, or moves to another, or its sync is removed, or the applier
recreates it by force. A Namespace takes all that is in it along, a CRD every
object of its kind, and a claim often its data. A Config Connector object takes
its cloud resource, unless it already has the annotation
cnrm.cloud.google.com/deletion-policy: abandon. To give an object up without
deleting it, first apply it with the applier's annotation against pruning, such as
client.lifecycle.config.k8s.io/deletion: detach. This needs a snapshot or --base.

With --base, it is also reported where a changed selector or label makes Config
Sync prune objects of any kind from a cluster, although they stay in the source.`,
	Example: example.Example{Diff: example.ShopConfigMap + `
+---
+apiVersion: v1
+kind: Namespace
+metadata:
+  name: cart` + example.Inventory + example.Snapshot + example.LiveInventory + `
     - {kind: Namespace, name: cart}`},
	Check: checkDestructivePrune,
})

const abandon = configconnector.DeletionPolicy + ": " + configconnector.Abandon

// lossOf says what goes when an object is deleted, and is empty if its manifest can bring it all back. live may be nil.
func lossOf(kind schema.GroupKind, live *manifest.Object) string {
	switch isCloud := configconnector.Manages(kind.Group); {
	case isCloud && live == nil:
		return "its cloud resource, unless it has the annotation " + abandon
	case isCloud && !configconnector.IsAbandoned(live):
		return "its cloud resource"
	}
	return map[schema.GroupKind]string{
		known.Namespace:                 "everything in it",
		known.CRD:                       "every object of its kind",
		{Kind: "PersistentVolumeClaim"}: "its data, unless the volume's reclaim policy is Retain",
	}[kind]
}

func checkDestructivePrune(p *analysis.Pass) {
	p.EachFault(apiserver.Immutable, func(object *target.Object, f diag.Finding) {
		if loss := lossOf(object.GroupKind(), object.Object); loss != "" && p.ApplyOf(object).Force {
			f.Message += fmt.Sprintf("; %s would recreate it by force, and so delete %s", p.Applier.Title, loss)
			p.Report(object, f)
		}
	})
	if len(p.Pruned()) > 0 && allNamespacesRemoved(p) != nil {
		return
	}
	deselected := reportDeselections(p)
	for _, pruned := range p.Pruned() {
		if loss := lossOf(pruned.GroupKind, pruned.Live); loss != "" && !deselected[pruned.ID] {
			p.ReportPruned(pruned, lossByPruning(p, pruned.ID, loss))
		}
	}
}

// reportDeselections makes one finding of all that a changed field takes off the same clusters.
func reportDeselections(p *analysis.Pass) map[known.ID]bool {
	type cause struct {
		object         *target.Object
		path, clusters string
	}
	var causes []cause
	byCause := map[cause][]target.Deselection{}
	deselected := map[known.ID]bool{}
	for _, d := range p.Plan().Deselections {
		key := cause{d.Cause, d.Path.String(), clustersInWords(p, d.Clusters)}
		if byCause[key] == nil {
			causes = append(causes, key)
		}
		byCause[key] = append(byCause[key], d)
		deselected[d.Earlier.ID()] = true
	}
	for _, key := range causes {
		p.Report(key.object, lossByDeselection(p, byCause[key], key.clusters))
	}
	return deselected
}

func clustersInWords(p *analysis.Pass, clusters []string) string {
	named := slices.DeleteFunc(slices.Clone(clusters), func(name string) bool { return name == "" })
	switch {
	case len(named) == len(clusters):
		return strings.Join(named, ", ")
	case len(named) > 0:
		return strings.Join(named, ", ") + " and any cluster that the source does not name"
	case len(p.Clusters) > 1:
		return "any cluster that the source does not name"
	default:
		return "the cluster"
	}
}

// lossByDeselection names an object whose loss is worst, and counts the others.
func lossByDeselection(p *analysis.Pass, all []target.Deselection, clusters string) diag.Finding {
	lossIn := func(d target.Deselection) string { return lossOf(d.Earlier.GroupKind(), d.Earlier.Object.Object) }
	worst := all[max(slices.IndexFunc(all, func(d target.Deselection) bool { return lossIn(d) != "" }), 0)]
	message := fmt.Sprintf("%s is no longer selected for %s, so %s would prune it there",
		worst.Earlier.ID(), clusters, p.Applier.Title)
	if loss := lossIn(worst); loss != "" {
		message += ", and so delete " + loss
	}
	if len(all) > 1 {
		message += fmt.Sprintf(" (the first of %d objects)", len(all))
	}
	return diag.Finding{
		Path: worst.Path, Message: message,
		Help: "if that is not meant, undo this change; to leave an object there unmanaged, " +
			"first apply it with the annotation " + p.Applier.Keep.String(),
	}
}

func lossByPruning(p *analysis.Pass, id known.ID, loss string) diag.Finding {
	name, title, mark, orphans := p.Declaration.Name, p.Applier.Title, p.Applier.Keep, p.Applier.Orphans
	if own := p.Declaration.Keep; own.Key != "" {
		mark, orphans = own, "the annotation "+own.String()+" on each of them"
	}
	keep := "first apply it with the annotation " + mark.String()
	if configconnector.Manages(id.Group) {
		keep = "first apply it with the annotation " + abandon
	}
	switch owner := p.NewOwner(id); {
	case p.Declaration.Removed:
		return diag.Finding{
			Message: fmt.Sprintf("%s %s, so %s would delete its %s, and with that %s", name, p.Declaration.Removal, title, id, loss),
			Help:    "if that is not meant, undo it; to keep its objects, first apply it with " + orphans,
		}
	case owner != nil:
		return diag.Finding{
			Message: fmt.Sprintf("%s moves from %s to %s, so %s may prune it before the new sync takes it over, and so delete %s", id, name, owner.Declaration.Name, title, loss),
			Help:    "move it in two changes: " + keep + ", and then move it",
		}
	default:
		return diag.Finding{
			Message: fmt.Sprintf("%s is no longer in the package, so %s would prune it, and so delete %s", id, title, loss),
			Help:    "if that is not meant, put it back; to give it up without deleting it, " + keep,
		}
	}
}
