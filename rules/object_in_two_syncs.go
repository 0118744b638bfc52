package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/applier/argocd"
	"github.com/knvet/knvet/internal/resolve/applier/cliutils"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "object-in-two-syncs", Code: "KNV1060", Severity: diag.Error, Blocks: diag.BlocksObject,
	Doc: `Two syncs of one cluster declare the same object.

Config Sync and kpt let one inventory own an object, and the other sync fails
on it. Other appliers keep taking it from each other, and either may prune it,
so there it is a warning. Declare the object in one sync only.`,
	Example: example.Example{Args: "./...", Diff: example.Fleet + `
     syncs: [{path: cart}, {path: shop}]
== cart/app.yaml` + example.ConfigMap + `
== shop/app.yaml` + strings.Replace(example.ConfigMap, "   name: settings", "-  name: settings\n+  name: shop", 1)},
	Check: checkObjectInTwoSyncs,
})

func checkObjectInTwoSyncs(p *analysis.Pass) {
	// An entry point often holds a first copy of what its syncs then take over.
	if len(p.Cluster.Syncs) == 1 || !p.Declaration.IsKnown() {
		return
	}
	for _, c := range p.Placed {
		own := target.ClusterObject{PlacedObject: c, By: p.Sync}
		// A sync that manages itself is another rule's.
		if !p.Sends(c.Object) || !claims(own) || p.Applier.Is(applier.ConfigSync) && c.ID() == configsync.SyncID(p.Sync) {
			continue
		}
		for _, other := range p.Cluster.Find(c.ID()) {
			if other.By == p.Sync {
				break
			}
			if claims(other) && shareCluster(own, other) {
				p.ReportPlaced(c, conflictWith(own, other))
				break
			}
		}
	}
}

// claims reports whether the sync would keep the object as it declares it.
func claims(a target.ClusterObject) bool {
	return a.By.Declaration.IsKnown() && a.Name != "" && !a.PlacementUnknown && !a.Unknown.Touches(diag.AtName) &&
		!a.Unknown.Touches(diag.AtNamespace) &&
		!onlyCreates(a)
}

// onlyCreates is true of what Flux creates if it is absent, and of the files under a chart's crds/.
func onlyCreates(a target.ClusterObject) bool {
	return (a.By.Applier.Is(applier.Flux) || a.By.Applier.Is(applier.Helm)) && a.By.ApplyOf(a.Object).CreateOnly
}

// shareCluster is false if Config Sync's selectors keep the two apart.
func shareCluster(a, b target.ClusterObject) bool {
	names, others := a.By.ClusterNames(a.On), b.By.ClusterNames(b.On)
	isAnywhere := func(x target.ClusterObject) bool { return x.On == x.By.Everywhere && len(x.By.Settings.Clusters) == 0 }
	return isAnywhere(a) || isAnywhere(b) || slices.ContainsFunc(names, func(name string) bool { return slices.Contains(others, name) })
}

func conflictWith(own, other target.ClusterObject) diag.Finding {
	f := diag.Finding{
		Path: diag.AtName, Help: "declare it in one sync only",
		Message: fmt.Sprintf("%s is also applied by %s, from %s", own.ID(), other.By.Declaration.Name, other.Where()),
		Related: other.Related("the other declaration"),
	}
	const failsOnShared = "FailOnSharedResource=true"
	if argocd.HasOption(own.By, failsOnShared) || argocd.HasOption(other.By, failsOnShared) {
		f.Message += ", and " + failsOnShared + " forbids that"
		f.Blocks = diag.BlocksSync
	} else if !cliutils.Uses(&own.By.Applier.Profile) || !cliutils.Uses(&other.By.Applier.Profile) {
		f.Accepted, f.Group = true, other.By.Declaration.Name
		f.Message += ", so each would keep taking it from the other"
	}
	return f
}
